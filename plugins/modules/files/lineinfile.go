package main

import (
	"errors"
	"fmt"
	"slices"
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
	return editText(c, a.Args, a.search(), a.apply)
}

// search returns one that finds every line that the edit looks for, or nil if there is none.
func (a *lineArgs) search() *abi.Search {
	var patterns []*pyre.Regexp
	for _, pattern := range []*string{a.Regexp, &a.InsertAfter, &a.InsertBefore} {
		if pattern == nil || pattern != a.Regexp && *pattern == "" {
			continue
		}
		re, err := pyre.Compile(*pattern, 0)
		if err != nil { // It is reported when it is used.
			return nil
		}
		patterns = append(patterns, re)
	}
	search := searchFor(patterns...)
	// Text with a line end in it equals no line, and can only be at the end of one.
	if search != nil && a.Line != nil && !strings.Contains(*a.Line, "\n") {
		search.Lines = []string{*a.Line}
	}
	if search != nil && a.SearchString != nil {
		needle, _, _ := strings.Cut(*a.SearchString, "\n")
		if needle == "" {
			return nil
		}
		search.Needles = append(search.Needles, needle)
	}
	return search
}

func (a *lineArgs) apply(file *textfile.File) (*module.Result, error) {
	switch {
	case !file.Exists() && a.State == "absent":
		return module.NewResult().Msg("file not present"), nil
	case !file.Exists() && !a.Create:
		return nil, file.Missing("Destination")
	}
	lines := textfile.Lines(textfile.Unix(file.Text))
	before := len(lines)
	after, msg, err := a.edit(lines)
	if err != nil {
		return nil, err
	}
	var saved *textfile.Saved
	if msg == "" {
		saved, err = file.Keep()
	} else {
		saved, err = file.Save(strings.Join(after, ""))
	}
	if err != nil {
		return nil, err
	}
	r := saved.Result(msg).Set("backup", saved.Backup)
	r.Diffs = saved.Diffs()
	if a.State == "absent" {
		r.Set("found", before-len(after))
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

// edit returns the new lines and an account of the change, which is empty if there is none.
func (a *lineArgs) edit(lines []string) (edited []string, msg string, err error) {
	matches, err := a.matching(lines)
	switch {
	case err != nil:
		return nil, "", err
	case a.State == "absent":
		return a.remove(lines, matches)
	case len(matches) > 0:
		return a.replace(lines, matches[0])
	}
	anchors, err := a.anchors(lines)
	if err != nil {
		return nil, "", err
	}
	// With firstmatch, the line counts as present only up to its anchor.
	searched := lines
	if a.FirstMatch && len(anchors) > 0 {
		searched = lines[:anchors[0].index+1]
	}
	if same := selectLines(searched, lastLine, a.isLine); len(same) > 0 {
		return a.replace(lines, same[0])
	}
	if a.Backrefs {
		return lines, "", nil
	}
	return a.insert(lines, anchors)
}

func (a *lineArgs) isLine(line string) bool { return strings.TrimSuffix(line, "\n") == *a.Line }

// matching returns the lines that regexp or search_string selects: all that are to go, or the one that is to be replaced.
func (a *lineArgs) matching(lines []string) ([]lineMatch, error) {
	which := a.preferred()
	if a.State == "absent" {
		which = everyLine
	}
	switch {
	case a.Regexp != nil:
		return searchLines("regexp", *a.Regexp, lines, which, nil)
	case a.SearchString != nil:
		return selectLines(lines, which, func(line string) bool { return strings.Contains(line, *a.SearchString) }), nil
	}
	return nil, nil
}

func (a *lineArgs) preferred() selection {
	if a.FirstMatch {
		return firstLine
	}
	return lastLine
}

// anchors returns the line that insertafter or insertbefore selects, if any, leaving out the wanted line itself.
func (a *lineArgs) anchors(lines []string) ([]lineMatch, error) {
	switch {
	case a.InsertAfter != "" && a.InsertAfter != endOfFile && a.InsertAfter != startOfFile:
		return searchLines("insertafter", a.InsertAfter, lines, a.preferred(), a.isLine)
	case a.InsertBefore != "" && a.InsertBefore != startOfFile:
		return searchLines("insertbefore", a.InsertBefore, lines, a.preferred(), a.isLine)
	}
	return nil, nil
}

func (a *lineArgs) remove(lines []string, matches []lineMatch) ([]string, string, error) {
	if a.Regexp == nil && a.SearchString == nil {
		matches = selectLines(lines, everyLine, a.isLine)
	}
	if len(matches) == 0 {
		return lines, "", nil
	}
	for _, m := range matches {
		lines[m.index] = ""
	}
	kept := slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	return kept, strconv.Itoa(len(matches)) + " line(s) removed", nil
}

func (a *lineArgs) replace(lines []string, at lineMatch) (edited []string, msg string, err error) {
	line := *a.Line
	if a.Backrefs && at.by != nil {
		match, err := at.by.Search(lines[at.index])
		if err == nil {
			line, err = match.Expand(line)
		}
		if err != nil {
			return nil, "", fmt.Errorf("line cannot be filled in from regexp's groups: %w", err)
		}
	}
	if line = textfile.Ended(line); lines[at.index] == line {
		return lines, "", nil
	}
	lines[at.index] = line
	return lines, "line replaced", nil
}

func (a *lineArgs) insert(lines []string, anchors []lineMatch) ([]string, string, error) {
	at := len(lines)
	switch {
	case a.InsertBefore == startOfFile || a.InsertAfter == startOfFile:
		at = 0
	case len(anchors) > 0 && a.InsertAfter == "":
		at = anchors[0].index
	case len(anchors) > 0:
		if at = anchors[0].index + 1; at < len(lines) && a.isLine(lines[at]) {
			return lines, "", nil
		}
	}
	if at > 0 {
		lines[at-1] = textfile.Ended(lines[at-1])
	}
	return slices.Insert(lines, at, *a.Line+"\n"), "line added", nil
}

// The words that insertafter and insertbefore take in place of a pattern.
const (
	startOfFile = "BOF"
	endOfFile   = "EOF"
)
