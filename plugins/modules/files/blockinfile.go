package main

import (
	"cmp"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.blockinfile", blockinfile) }

type blockArgs struct {
	textfile.Args
	State          string  `json:"state"`
	Block          string  `json:"block"`
	Marker         string  `json:"marker"`
	MarkerBegin    string  `json:"marker_begin"`
	MarkerEnd      string  `json:"marker_end"`
	InsertAfter    *string `json:"insertafter"`
	InsertBefore   *string `json:"insertbefore"`
	AppendNewline  bool    `json:"append_newline"`
	PrependNewline bool    `json:"prepend_newline"`
	Create         bool    `json:"create"`
}

func blockinfile(c *module.Call, a blockArgs) (*module.Result, error) {
	return editText(c, a.Args, false, a.markerQuery(a.MarkerBegin), a.apply)
}

func (a *blockArgs) apply(d *document) (*module.Result, error) {
	switch {
	case !d.Exists() && !a.Create:
		return nil, d.Missing("Path")
	case !d.Exists() && a.State == "absent":
		return module.NewResult().Msg("File " + a.Path + " not present"), nil
	}
	edit, err := a.edit(d)
	if err != nil {
		return nil, err
	}
	saved, err := d.change(edit, false)
	if err != nil {
		return nil, err
	}
	msg := "Block inserted"
	if !d.Exists() {
		msg = "File created"
	} else if a.State == "absent" || a.Block == "" {
		msg = "Block removed"
	}
	r := saved.Result(msg)
	r.Diffs = d.shown(saved.Diffs())
	if saved.Backup != "" {
		r.Set("backup_file", saved.Backup)
	}
	return r, nil
}

func (a *blockArgs) edit(d *document) (edit abi.Edit, err error) {
	at, err := a.oldBlock(d)
	if at == nil && err == nil {
		var offset int64
		offset, err = a.place(d)
		at = &abi.Span{Start: offset, End: offset}
	}
	if err != nil {
		return edit, err
	}
	edit = abi.Edit{Stretch: between(at.Start, at.End), EndLine: true}
	if a.State == "absent" {
		return edit, nil
	}
	if a.Block != "" {
		edit.Text = a.marker(a.MarkerBegin) + textfile.Ended(a.Block) + a.marker(a.MarkerEnd)
	}
	before, errBefore := needsBlankLine(d, a.PrependNewline, at.Start-1)
	after, errAfter := needsBlankLine(d, a.AppendNewline, at.End)
	edit.Text = before + edit.Text + after
	return edit, cmp.Or(errBefore, errAfter)
}

// needsBlankLine returns one if it is wanted, and the byte at an offset is in a line that is not blank.
func needsBlankLine(d *document, wanted bool, offset int64) (string, error) {
	if !wanted {
		return "", nil
	}
	found, err := d.find("", abi.Query{Pattern: inLines(`\A[^\n]`), Stretch: between(offset, offset+1)})
	if found == nil {
		return "", err
	}
	return "\n", nil
}

func (a *blockArgs) marker(mark string) string {
	return strings.ReplaceAll(a.Marker, "{mark}", mark) + "\n"
}

func (a *blockArgs) markerQuery(mark string) abi.Query {
	return abi.Query{Pattern: wholeLine(a.marker(mark), ""), Last: true}
}

// oldBlock returns the lines from the last of one marker to the last of the other, or nil if either is missing.
func (a *blockArgs) oldBlock(d *document) (*abi.Span, error) {
	begin, err := d.find("marker", a.markerQuery(a.MarkerBegin))
	if begin == nil {
		return nil, err
	}
	end, err := d.find("marker", a.markerQuery(a.MarkerEnd))
	if end == nil {
		return nil, err
	}
	return &abi.Span{Start: min(begin.Start, end.Start), End: max(begin.End, end.End)}, nil
}

// place returns the offset of a new block.
func (a *blockArgs) place(d *document) (int64, error) {
	option, pattern, after := "insertafter", a.InsertAfter, true
	if pattern == nil {
		option, pattern, after = "insertbefore", a.InsertBefore, false
	}
	switch {
	case pattern == nil || after && *pattern == endOfFile:
		return d.size(), nil
	case !after && *pattern == startOfFile:
		return 0, nil
	}
	anchor, err := findAnchor(d, option, *pattern, after)
	switch {
	case anchor == nil:
		return d.size(), err
	case after:
		return anchor.End, nil
	}
	return anchor.Start, nil
}

// findAnchor returns the last line that a pattern matches. If it spans lines, that is the line in which its first match
// starts, or with after the one in which that ends.
func findAnchor(d *document, option, pattern string, after bool) (*match, error) {
	if !spansLines(pattern) {
		return d.find(option, abi.Query{Pattern: inLines(pattern), Last: true})
	}
	found, err := d.find(option, abi.Query{Pattern: abi.Pattern{Regexp: pattern}})
	if found == nil {
		return nil, err
	}
	offset := found.Start
	if after {
		offset = found.End
	}
	// The end of the text is in its last line, unless that has ended.
	if offset == d.size() {
		return d.find(option, abi.Query{Pattern: inLines(`[^\n]\Z`), Stretch: abi.Stretch{From: offset - 1}})
	}
	return d.find(option, abi.Query{Pattern: anyLine, Stretch: abi.Stretch{From: offset}})
}

// spansLines reports whether a pattern opens with the flag m, which makes it search the whole text.
func spansLines(pattern string) bool {
	for strings.HasPrefix(pattern, "(?") {
		flags, rest, _ := strings.Cut(pattern[2:], ")")
		if strings.Trim(flags, "aiLmsux") != "" {
			return false
		}
		if strings.Contains(flags, "m") {
			return true
		}
		pattern = rest
	}
	return false
}
