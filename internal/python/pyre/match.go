package pyre

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Match is one match of a pattern. Group 0 is all of it.
type Match struct {
	re   *Regexp
	text string
	// offsets holds each group's start and end.
	offsets []int
}

// Span returns a group's byte offsets. Both are -1 if there is no such group, or it took no part.
func (m *Match) Span(i int) (start, end int) {
	if i < 0 || i > m.re.Groups() || m.offsets[2*i+1] < 0 {
		return -1, -1
	}
	return m.offsets[2*i], m.offsets[2*i+1]
}

// Group returns a group's text, and whether it took part in the match.
func (m *Match) Group(i int) (string, bool) {
	start, end := m.Span(i)
	if start < 0 {
		return "", false
	}
	return m.text[start:end], true
}

// Named is Group for a group with a name.
func (m *Match) Named(name string) (string, bool) { return m.Group(groupNumber(m.re.names, name)) }

func groupNumber(names []string, name string) int {
	if name == "" {
		return -1
	}
	return slices.Index(names, name)
}

// Expand fills in a template, in which \1, \g<1> and \g<name> stand for groups, and \n and the like for characters.
func (m *Match) Expand(template string) (string, error) {
	parsed, err := m.re.Template(template)
	return string(parsed.Append(nil, m)), err
}

// Template is a template as for Match.Expand, read once for many matches.
type Template []piece

// piece is some text of a template, and then a group, unless that is negative.
type piece struct {
	text  string
	group int
}

// Append adds the template, filled in from a match, to out.
func (t Template) Append(out []byte, m *Match) []byte {
	for _, p := range t {
		group, _ := m.Group(p.group)
		out = append(append(out, p.text...), group...)
	}
	return out
}

// Template reads a template that may refer to the pattern's groups.
func (re *Regexp) Template(template string) (Template, error) {
	var pieces Template
	for rest := template; ; {
		text, escape, found := strings.Cut(rest, `\`)
		if !found {
			return append(pieces, piece{text, -1}), nil
		}
		p, size, err := re.templateEscape(escape)
		if err == nil && p.group > re.Groups() {
			err = fmt.Errorf("the pattern has no group %d", p.group)
		}
		if err != nil {
			return nil, fmt.Errorf("invalid replacement for the regular expression '%s': %w", re.pattern, err)
		}
		pieces, rest = append(pieces, piece{text + p.text, p.group}), escape[size:]
	}
}

// templateEscape reads what follows a backslash, and returns how many bytes that takes.
func (re *Regexp) templateEscape(text string) (p piece, size int, err error) {
	if text == "" {
		return p, 0, errors.New("it ends in a backslash")
	}
	switch c := rune(text[0]); {
	case c == 'g':
		name, _, closed := strings.Cut(text, ">")
		name, opened := strings.CutPrefix(name, "g<")
		if !opened || !closed {
			return p, 0, errors.New(`\g needs a group between < and >`)
		}
		p.group, err = groupReference(re.names, name)
		return p, len("g<>") + len(name), err
	case isDigit(c):
		n, size, octal := digitEscape([]rune(text[:min(len(text), 3)]))
		if !octal {
			return piece{"", n}, size, nil
		}
		if n > maxOctal {
			return p, 0, fmt.Errorf(`the octal escape \%s is too large`, text[:size])
		}
		return piece{string(rune(n)), -1}, size, nil
	case c == '\\':
		return piece{`\`, -1}, 1, nil
	case isLetter(c):
		if r, ok := controlEscape(c); ok {
			return piece{string(r), -1}, 1, nil
		}
		return p, 0, fmt.Errorf(`\%c is not an escape sequence`, c)
	}
	return piece{`\`, -1}, 0, nil
}

// groupReference returns the number that reference spells or names.
func groupReference(names []string, reference string) (int, error) {
	if n, err := strconv.ParseUint(reference, 10, 16); err == nil {
		return int(n), nil
	}
	if n := groupNumber(names, reference); n >= 0 {
		return n, nil
	}
	return 0, fmt.Errorf("the pattern has no group named %q", reference)
}
