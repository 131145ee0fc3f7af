package main

import (
	"fmt"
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
	first := abi.Query{Pattern: a.pattern()}
	if a.hasSection() {
		first = a.sectionQuery()
	}
	return editText(c, a.Args, true, first, a.apply)
}

func (a *replaceArgs) pattern() abi.Pattern { return abi.Pattern{Regexp: a.Regexp, Multiline: true} }

func (a *replaceArgs) apply(d *document) (*module.Result, error) {
	if !d.Exists() {
		return nil, d.Missing("Path")
	}
	section, err := a.section(d)
	if err != nil {
		return nil, err
	}
	if section == nil {
		msg := "Pattern for before/after params did not match the given file: " + a.sectionPattern()
		return module.NewResult().Set("rc", 0).Msg(msg), nil
	}
	saved, err := a.substitute(d, *section)
	if err != nil {
		return nil, err
	}
	r := saved.Result(strconv.Itoa(saved.Count)+" replacements made").Set("rc", 0)
	if d.call.Diff && saved.Rewritten {
		r.Diffs = d.shown([]module.Diff{{Before: d.before, After: d.after, BeforeHeader: a.Path, AfterHeader: a.Path}})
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

func (a *replaceArgs) hasSection() bool { return a.After != "" || a.Before != "" }

func (a *replaceArgs) sectionQuery() abi.Query {
	return abi.Query{Pattern: abi.Pattern{Regexp: a.sectionPattern(), DotAll: true}, Group: sectionGroup}
}

// section returns the part of the text that after and before leave open to change, or nil if they do not match.
func (a *replaceArgs) section(d *document) (*abi.Stretch, error) {
	if !a.hasSection() {
		return new(abi.Stretch), nil
	}
	found, err := d.find("after or before", a.sectionQuery())
	if found == nil {
		return nil, err
	}
	if found.Start < 0 {
		return nil, fmt.Errorf("%s matches without the text between after and before: put each | in parentheses", a.sectionPattern())
	}
	return new(between(found.Start, found.End)), nil
}

func (a *replaceArgs) substitute(d *document, section abi.Stretch) (*textfile.Saved, error) {
	re, err := compile("regexp", a.Regexp, pyre.Multiline)
	if err != nil {
		return nil, err
	}
	if _, err := re.Template(a.Replace); err != nil {
		return nil, module.Fail("Unable to process replace: %w", err)
	}
	first, err := d.find("regexp", abi.Query{Pattern: a.pattern(), Stretch: section})
	if err != nil {
		return nil, err
	}
	if first == nil {
		return d.Keep()
	}
	return d.change(abi.Edit{Stretch: section, Each: new(a.pattern()), Text: a.Replace, Skip: first.Start}, false)
}
