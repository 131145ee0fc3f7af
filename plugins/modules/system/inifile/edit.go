package inifile

import (
	"slices"
	"strings"
)

// The accounts of an edit, which playbooks compare.
const (
	untouched     = "OK"
	optionAdded   = "option added"
	optionChanged = "option changed"
)

// edit returns the file's text as the task wants it, and an account of what was done.
func (a *iniArgs) edit(text string) (edited, msg string) {
	d := parse(text)
	e := editor{a, d.eol}
	i := slices.IndexFunc(d.sections, func(s *section) bool {
		return s.isNamed(a.Section) && (s.header == "" ||
			!slices.ContainsFunc(a.SectionHasValues, func(want setting) bool { return !s.has(want) }))
	})
	switch absent := a.State == "absent"; {
	case i < 0 && absent, i >= 0 && !absent && a.Option == "":
		msg = untouched
	case i < 0:
		msg = e.addSection(d)
	case !absent:
		msg = e.set(d.sections[i])
	case a.Option != "":
		msg = e.remove(d.sections[i])
	case i == 0 && (len(d.sections[0].lines) == 0 || text == ""):
		msg = untouched
	default:
		d.sections, msg = slices.Delete(d.sections, i, i+1), "section removed"
	}
	if msg == untouched && text == d.mark {
		return text, msg
	}
	return d.String(), msg
}

type editor struct {
	*iniArgs
	eol string
}

func (e editor) line(option, value string) string {
	if e.NoExtraSpaces {
		return option + "=" + value + e.eol
	}
	return option + " = " + value + e.eol
}

// lines spells a setting.
func (e editor) lines(s setting) (lines []string) {
	for _, value := range s.values() {
		lines = append(lines, e.line(s.Option, value))
	}
	if len(lines) == 0 && e.AllowNoValue {
		return []string{s.Option + e.eol}
	}
	return lines
}

func (e editor) addSection(d *document) (msg string) {
	s := &section{header: "[" + e.Section + "]" + e.eol}
	d.sections = append(d.sections, s)
	for _, required := range e.SectionHasValues {
		if required.Option != e.Option {
			s.add(e.lines(required)...)
		}
	}
	if e.Option == "" {
		return "only section added"
	}
	s.add(e.lines(e.setting)...)
	return "section and option added"
}

func (e editor) remove(s *section) (msg string) {
	before, values := len(s.lines), e.values()
	s.lines = slices.DeleteFunc(s.lines, func(line string) bool {
		found, ok := parseEntry(line, e.Option)
		return ok && !found.inactive && (e.Exclusive || slices.Contains(values, found.value))
	})
	if len(s.lines) == before {
		return untouched
	}
	return optionChanged
}

// set reuses the lines that name the option, and adds more for the values that are left over.
func (e editor) set(s *section) (msg string) {
	for _, line := range e.lines(e.setting) {
		s.join(line)
	}
	before := strings.Join(s.lines, "")
	spare, missing := e.claim(s)
	if e.Exclusive && len(e.values()) > 0 {
		for _, i := range spare {
			if s.lines[i] = ""; len(missing) > 0 {
				s.lines[i], missing = missing[0], missing[1:]
			}
		}
	}
	switch {
	case len(missing) > 0:
		s.add(missing...)
		return optionAdded
	case strings.Join(s.lines, "") != before:
		return optionChanged
	}
	return untouched
}

// claim respells each line that has a wanted value already. It returns the places of the option's other lines, and
// the wanted lines that have no place yet.
func (e editor) claim(s *section) (spare []int, missing []string) {
	missing = e.lines(e.setting)
	for i, line := range s.lines {
		found, ok := parseEntry(line, e.Option)
		if !ok || found.inactive && !e.ModifyInactive {
			continue
		}
		want := slices.IndexFunc(missing, func(want string) bool {
			return want == line || want == e.line(e.Option, found.value) || want == e.Option+e.eol
		})
		switch {
		case want >= 0:
			wanted, _ := parseEntry(missing[want], e.Option)
			if withoutEnd(line) != withoutEnd(missing[want]) && (!e.IgnoreSpaces || found != wanted) {
				s.lines[i] = missing[want]
			}
			missing = slices.Delete(missing, want, want+1)
		case found.value != "" || !e.AllowNoValue:
			spare = append(spare, i)
		}
	}
	return spare, missing
}
