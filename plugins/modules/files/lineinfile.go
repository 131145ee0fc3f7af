package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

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
	file, err := openText(c, a.Args)
	switch {
	case err != nil:
		return nil, err
	case !file.Exists() && a.State == "absent":
		return module.NewResult().Msg("file not present"), nil
	case !file.Exists() && !a.Create:
		return nil, file.Missing("Destination")
	}
	before := textfile.Lines(textfile.Unix(file.Text))
	after, msg, err := a.edit(slices.Clone(before))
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
		r.Set("found", len(before)-len(after))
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
		return a.replace(lines, pick(matches, a.FirstMatch))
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
	if same := selectLines(searched, a.isLine); len(same) > 0 {
		return a.replace(lines, pick(same, false))
	}
	if a.Backrefs {
		return lines, "", nil
	}
	return a.insert(lines, anchors)
}

func (a *lineArgs) isLine(line string) bool { return strings.TrimSuffix(line, "\n") == *a.Line }

// matching returns the lines that regexp or search_string selects.
func (a *lineArgs) matching(lines []string) ([]lineMatch, error) {
	switch {
	case a.Regexp != nil:
		return searchLines("regexp", *a.Regexp, lines)
	case a.SearchString != nil:
		return selectLines(lines, func(line string) bool { return strings.Contains(line, *a.SearchString) }), nil
	}
	return nil, nil
}

// anchors returns the lines that insertafter or insertbefore selects, leaving out the wanted line itself.
func (a *lineArgs) anchors(lines []string) (found []lineMatch, err error) {
	switch {
	case a.InsertAfter != "" && a.InsertAfter != endOfFile && a.InsertAfter != startOfFile:
		found, err = searchLines("insertafter", a.InsertAfter, lines)
	case a.InsertBefore != "" && a.InsertBefore != startOfFile:
		found, err = searchLines("insertbefore", a.InsertBefore, lines)
	}
	return slices.DeleteFunc(found, func(m lineMatch) bool { return a.isLine(lines[m.index]) }), err
}

func (a *lineArgs) remove(lines []string, matches []lineMatch) ([]string, string, error) {
	if a.Regexp == nil && a.SearchString == nil {
		matches = selectLines(lines, a.isLine)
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
	if a.Backrefs && at.match != nil {
		if line, err = at.match.Expand(line); err != nil {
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
		at = pick(anchors, a.FirstMatch).index
	case len(anchors) > 0:
		if at = pick(anchors, a.FirstMatch).index + 1; at < len(lines) && a.isLine(lines[at]) {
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

// lineMatch is a line that was selected, with the match if a pattern did it.
type lineMatch struct {
	index int
	match *pyre.Match
}

func pick(matches []lineMatch, first bool) lineMatch {
	if first {
		return matches[0]
	}
	return matches[len(matches)-1]
}

func selectLines(lines []string, wanted func(string) bool) (found []lineMatch) {
	for i, line := range lines {
		if wanted(line) {
			found = append(found, lineMatch{index: i})
		}
	}
	return found
}

func searchLines(option, pattern string, lines []string) (found []lineMatch, err error) {
	re, err := compile(option, pattern, 0)
	if err != nil {
		return nil, err
	}
	for i, line := range lines {
		match, err := re.Search(line)
		if err != nil {
			return nil, err
		}
		if match != nil {
			found = append(found, lineMatch{i, match})
		}
	}
	return found, nil
}
