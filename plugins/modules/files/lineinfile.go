package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/pyre"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.lineinfile", lineinfile) }

type lineArgs struct {
	textfile.Args
	State        string  `json:"state"`
	Line         *string `json:"line"`
	Regexp       *string `json:"regexp"`
	SearchString *string `json:"search_string"`
	InsertAfter  string  `json:"insertafter"`
	InsertBefore string  `json:"insertbefore"`
	FirstMatch   bool    `json:"firstmatch"`
	Backrefs     bool    `json:"backrefs"`
	Create       bool    `json:"create"`
}

func lineinfile(c *module.Call, a lineArgs) (*module.Result, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	return editText(c, a.Args, true, a.firstQuery(), a.apply)
}

func (a *lineArgs) apply(d *document) (*module.Result, error) {
	switch {
	case !d.Exists() && a.State == "absent":
		return module.NewResult().Msg("file not present"), nil
	case !d.Exists() && !a.Create:
		return nil, d.Missing("Destination")
	}
	edit, msg, err := a.edit(d)
	if err != nil {
		return nil, err
	}
	var saved *textfile.Saved
	if edit == nil {
		saved, err = d.Keep()
	} else {
		saved, err = d.change(*edit, true)
	}
	if err != nil {
		return nil, err
	}
	if a.State == "absent" {
		msg = strconv.Itoa(saved.Count) + " line(s) removed"
	}
	r := saved.Result(msg).Set("backup", saved.Backup)
	r.Diffs = d.shown(saved.Diffs())
	if a.State == "absent" {
		r.Set("found", saved.Count)
	}
	if a.Regexp != nil && *a.Regexp == "" {
		r.Warn("regexp is empty, so it matches every line; if that is what you mean, write '^'")
	}
	if a.SearchString != nil && *a.SearchString == "" {
		r.Warn("search_string is empty, so it matches every line")
	}
	return r, nil
}

func (a *lineArgs) check() error {
	switch present := a.State != "absent"; {
	case present && a.Backrefs && a.Regexp == nil:
		return errors.New("regexp is required with backrefs=true")
	case present && a.Line == nil:
		return errors.New("line is required with state=present")
	case a.Line == nil && a.Regexp == nil && a.SearchString == nil:
		return errors.New("state=absent needs line, search_string or regexp, to say what to remove")
	}
	return nil
}

// selects reports whether the task has a way to find its line other than by the whole of its text.
func (a *lineArgs) selects() bool { return a.Regexp != nil || a.SearchString != nil }

// firstQuery looks for the line to replace, or for the first to remove.
func (a *lineArgs) firstQuery() abi.Query {
	q := abi.Query{Last: a.State != "absent" && !a.FirstMatch, Quote: a.State != "absent"}
	switch {
	case a.Regexp != nil:
		q.Pattern = inLines(*a.Regexp)
	case a.SearchString != nil:
		q.Pattern = inLines(pyre.Escape(*a.SearchString))
	case a.State == "absent":
		q.Pattern = a.sameLine(abi.Stretch{}).Pattern
	default:
		return a.sameLine(abi.Stretch{})
	}
	return q
}

// sameLine looks for the last line in a stretch that is the wanted one.
func (a *lineArgs) sameLine(within abi.Stretch) abi.Query {
	end := `\n?`
	if strings.HasSuffix(*a.Line, "\n") { // Lines are compared without their ends, so none equals it.
		end = `(?!)`
	}
	return abi.Query{Pattern: wholeLine(*a.Line, end), Stretch: within, Last: true, Quote: true}
}

// edit returns the change, or nil if there is none, and an account of it.
func (a *lineArgs) edit(d *document) (edit *abi.Edit, msg string, err error) {
	if a.State != "absent" && !a.selects() {
		return a.place(d)
	}
	query := a.firstQuery()
	found, err := d.find("regexp", query)
	switch {
	case err != nil, found == nil && a.State == "absent":
		return nil, "", err
	case found == nil:
		return a.place(d)
	case a.State == "absent":
		return &abi.Edit{Each: &query.Pattern, Skip: found.Start}, "", nil
	}
	line := *a.Line
	if a.Backrefs {
		line, err = a.expand(found.text)
	}
	if err != nil {
		return nil, "", fmt.Errorf("line cannot be filled in from regexp's groups: %w", err)
	}
	return replaceLine(found, line)
}

func (a *lineArgs) expand(matched string) (string, error) {
	re, err := pyre.Compile(*a.Regexp, 0)
	if err != nil {
		return "", err
	}
	groups, err := re.Search(matched)
	if groups == nil {
		return "", cmp.Or(err, errors.New("the target has sent a line that does not match"))
	}
	return groups.Expand(*a.Line)
}

func replaceLine(old *match, line string) (*abi.Edit, string, error) {
	line = textfile.Ended(line)
	if old.text == line {
		return nil, "", nil
	}
	return &abi.Edit{Stretch: between(old.Start, old.End), Text: line}, "line replaced", nil
}

// place is edit for a line that regexp or search_string has not found.
func (a *lineArgs) place(d *document) (edit *abi.Edit, msg string, err error) {
	option, query := a.anchorQuery()
	if _, err := compile(option, query.Regexp, 0); err != nil {
		return nil, "", err
	}
	var anchor *match
	var searched abi.Stretch
	if option != "" && a.FirstMatch {
		anchor, err = d.find(option, query)
		if err != nil {
			return nil, "", err
		}
	}
	if anchor != nil { // With firstmatch, the line counts as present only up to its anchor.
		searched.To = &anchor.End
	}
	same, err := d.find("line", a.sameLine(searched))
	switch {
	case same != nil:
		return replaceLine(same, *a.Line)
	case err != nil || a.Backrefs:
		return nil, "", err
	case option != "" && !a.FirstMatch:
		anchor, err = d.find(option, query)
	case anchor != nil && a.InsertAfter != "": // Right after its anchor, it counts too.
		same, err = d.find("line", a.sameLine(between(anchor.End, anchor.End+1)))
	}
	if err != nil || same != nil {
		return nil, "", err
	}
	at := a.position(anchor, d.size())
	return &abi.Edit{Stretch: between(at, at), EndLine: true, Text: *a.Line + "\n"}, "line added", nil
}

// anchorQuery looks for the line that insertafter or insertbefore selects, leaving out the wanted line itself. Option
// says which, and is empty if neither holds a pattern.
func (a *lineArgs) anchorQuery() (option string, q abi.Query) {
	q = abi.Query{Last: !a.FirstMatch, Except: a.Line}
	switch {
	case a.InsertAfter != "" && a.InsertAfter != endOfFile && a.InsertAfter != startOfFile:
		option, q.Pattern = "insertafter", inLines(a.InsertAfter)
	case a.InsertBefore != "" && a.InsertBefore != startOfFile:
		option, q.Pattern = "insertbefore", inLines(a.InsertBefore)
	}
	return option, q
}

// position returns the offset of a new line.
func (a *lineArgs) position(anchor *match, size int64) int64 {
	switch {
	case a.InsertBefore == startOfFile || a.InsertAfter == startOfFile:
		return 0
	case anchor == nil:
		return size
	case a.InsertAfter == "":
		return anchor.Start
	}
	return anchor.End
}

// The words that insertafter and insertbefore take in place of a pattern.
const (
	startOfFile = "BOF"
	endOfFile   = "EOF"
)
