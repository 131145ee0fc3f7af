package main

import (
	"slices"
	"strings"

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
	file, err := openText(c, a.Args, nil)
	switch {
	case err != nil:
		return nil, err
	case !file.Exists() && !a.Create:
		return nil, file.Missing("Path")
	case !file.Exists() && a.State == "absent":
		return module.NewResult().Msg("File " + a.Path + " not present"), nil
	}
	text, err := a.edit(file.Text)
	if err != nil {
		return nil, err
	}
	saved, err := file.Save(text)
	if err != nil {
		return nil, err
	}
	msg := "Block inserted"
	if !file.Exists() {
		msg = "File created"
	} else if a.State == "absent" || a.Block == "" {
		msg = "Block removed"
	}
	r := saved.Result(msg)
	r.Diffs = saved.Diffs()
	if saved.Backup != "" {
		r.Set("backup_file", saved.Backup)
	}
	return r, nil
}

func (a *blockArgs) edit(text string) (edited string, err error) {
	lines := textfile.Lines(text)
	begin, end := a.marker(a.MarkerBegin), a.marker(a.MarkerEnd)
	first, last := lastIndex(lines, begin), lastIndex(lines, end)
	at := min(first, last)
	if at >= 0 {
		lines = slices.Delete(lines, at, max(first, last)+1)
	} else if at, err = a.place(text, lines); err != nil {
		return "", err
	}
	if at > 0 {
		lines[at-1] = textfile.Ended(lines[at-1])
	}
	if a.State == "absent" {
		return strings.Join(lines, ""), nil
	}
	var block string
	if a.Block != "" {
		block = begin + textfile.Ended(a.Block) + end
	}
	if a.PrependNewline && at > 0 && lines[at-1] != "\n" {
		block = "\n" + block
	}
	if a.AppendNewline && at < len(lines) && lines[at] != "\n" {
		block += "\n"
	}
	return strings.Join(slices.Insert(lines, at, block), ""), nil
}

func (a *blockArgs) marker(mark string) string {
	return strings.ReplaceAll(a.Marker, "{mark}", mark) + "\n"
}

func lastIndex(lines []string, wanted string) int {
	for i, line := range slices.Backward(lines) {
		if line == wanted {
			return i
		}
	}
	return -1
}

// place returns the number of lines that go before a new block.
func (a *blockArgs) place(text string, lines []string) (int, error) {
	option, pattern, after := "insertafter", a.InsertAfter, 1
	if pattern == nil {
		option, pattern, after = "insertbefore", a.InsertBefore, 0
	}
	switch {
	case pattern == nil || after == 1 && *pattern == endOfFile:
		return len(lines), nil
	case after == 0 && *pattern == startOfFile:
		return 0, nil
	}
	whole := spansLines(*pattern)
	searched := lines
	if whole {
		searched = []string{text}
	}
	found, err := searchLines(option, *pattern, searched, lastLine, nil)
	if len(found) == 0 {
		return len(lines), err
	}
	if !whole {
		return found[0].index + after, nil
	}
	match, err := found[0].by.Search(text)
	if err != nil {
		return 0, err
	}
	offset, end := match.Span(0)
	if after == 1 {
		offset = end
	}
	return min(strings.Count(text[:offset], "\n")+after, len(lines)), nil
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
