package main

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/pyre"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.replace", replace) }

type replaceArgs struct {
	textfile.Args
	Regexp  string `json:"regexp"`
	Replace string `json:"replace"`
	After   string `json:"after"`
	Before  string `json:"before"`
}

func replace(c *module.Call, a replaceArgs) (*module.Result, error) {
	var search *abi.Search
	re, err := pyre.Compile(a.Regexp, pyre.Multiline)
	if err == nil && a.After == "" && a.Before == "" { // A bad pattern is reported once the file has been found.
		search = searchFor(re)
	}
	return editText(c, a.Args, search, func(file *textfile.File) (*module.Result, error) {
		if file.IsExcerpt() && dependsOnGaps(re, file.Text) {
			return nil, textfile.ErrNeedsWhole
		}
		return a.apply(c, file)
	})
}

func (a *replaceArgs) apply(c *module.Call, file *textfile.File) (*module.Result, error) {
	if !file.Exists() {
		return nil, file.Missing("Path")
	}
	before := textfile.Unix(file.Text)
	start, end, err := a.section(before)
	if err != nil {
		return nil, err
	}
	if start < 0 {
		msg := "Pattern for before/after params did not match the given file: " + a.sectionPattern()
		return module.NewResult().Set("rc", 0).Msg(msg), nil
	}
	section, count, err := a.substitute(before[start:end])
	if err != nil {
		return nil, err
	}
	after := before[:start] + section + before[end:]
	var saved *textfile.Saved
	if after == before {
		saved, err = file.Keep()
	} else {
		saved, err = file.Save(after)
	}
	if err != nil {
		return nil, err
	}
	r := saved.Result(strconv.Itoa(count)+" replacements made").Set("rc", 0)
	if c.Diff && saved.Rewritten {
		r.Diffs = []module.Diff{{Before: before, After: after, BeforeHeader: a.Path, AfterHeader: a.Path}}
	}
	if saved.Backup != "" {
		r.Set("backup_file", saved.Backup)
	}
	return r, nil
}

const sectionGroup = "subsection"

func (a *replaceArgs) sectionPattern() string {
	between := ".*"
	if a.After != "" && a.Before != "" {
		between = ".*?"
	}
	return a.After + "(?P<" + sectionGroup + ">" + between + ")" + a.Before
}

// section returns the part of text that after and before leave open to change. Its start is -1 if they do not match.
func (a *replaceArgs) section(text string) (start, end int, err error) {
	if a.After == "" && a.Before == "" {
		return 0, len(text), nil
	}
	pattern := a.sectionPattern()
	if a.Before == "" { // The section runs to the end, which a large text is too long to have a pattern find out.
		pattern = a.After + "(?P<" + sectionGroup + ">)"
	}
	re, err := compile("after or before", pattern, pyre.DotAll)
	if err != nil {
		return -1, -1, err
	}
	match, err := re.Search(text)
	if match == nil {
		return -1, -1, err
	}
	if _, took := match.Named(sectionGroup); !took {
		return -1, -1, fmt.Errorf("%s matches without the text between after and before: put each | in parentheses", a.sectionPattern())
	}
	start, end = match.Span(slices.Index(re.GroupNames(), sectionGroup))
	if a.Before == "" {
		end = len(text)
	}
	return start, end, nil
}

func (a *replaceArgs) substitute(text string) (edited string, count int, err error) {
	re, err := compile("regexp", a.Regexp, pyre.Multiline)
	if err != nil {
		return "", 0, err
	}
	if edited, count, err = re.Sub(text, a.Replace, 0); err != nil {
		return "", 0, module.Fail("Unable to process replace: %w", err)
	}
	return edited, count, nil
}
