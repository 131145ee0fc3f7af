package pyre

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const maxNesting = 200

// translator reads Python's syntax. What it writes needs no options: it applies the flags itself, and only
// numbers its groups.
type translator struct {
	rest  []rune
	flags Flags
	names []string
	open  []int // the groups being read; zero for one that does not capture
	// lastCondition is the highest group that a condition asks about. It may come later in the pattern.
	lastCondition int
}

func translate(pattern string, flags Flags) (source string, names []string, err error) {
	t := &translator{rest: appendRunes(nil, pattern), flags: flags, names: []string{""}}
	t.globalFlags()
	branches, err := t.branches()
	switch {
	case err != nil:
		return "", nil, err
	case len(t.rest) > 0:
		return "", nil, errors.New("a ) closes nothing")
	case t.lastCondition >= len(t.names):
		return "", nil, fmt.Errorf("there is no group %d", t.lastCondition)
	}
	return strings.Join(branches, "|"), t.names, nil
}

func (t *translator) has(flag Flags) bool { return t.flags&flag != 0 }

func (t *translator) sees(prefix string) bool {
	return len(t.rest) >= len(prefix) && string(t.rest[:len(prefix)]) == prefix
}

func (t *translator) accept(prefix string) bool {
	if !t.sees(prefix) {
		return false
	}
	t.rest = t.rest[len(prefix):]
	return true
}

func (t *translator) next() rune {
	r := t.rest[0]
	t.rest = t.rest[1:]
	return r
}

// until returns the text before end and moves past end, if there is one.
func (t *translator) until(end rune) (string, bool) {
	i := slices.Index(t.rest, end)
	if i < 0 {
		return "", false
	}
	text := string(t.rest[:i])
	t.rest = t.rest[i+1:]
	return text, true
}

func (t *translator) skipComments() {
	for len(t.rest) > 0 {
		switch {
		case t.sees("(?#") && slices.Contains(t.rest, ')'):
			t.until(')')
		case t.has(Verbose) && strings.ContainsRune(" \t\n\r\v\f", t.rest[0]):
			t.next()
		case t.has(Verbose) && t.rest[0] == '#':
			if _, ok := t.until('\n'); !ok {
				t.rest = nil
			}
		default:
			return
		}
	}
}

func (t *translator) flagLetters() (flags Flags) {
	const letters = "imsxau" // in the order of the flags; u is the default
	for len(t.rest) > 0 && strings.ContainsRune(letters, t.rest[0]) {
		flags |= 1 << strings.IndexRune(letters, t.next())
	}
	return flags
}

func (t *translator) globalFlags() {
	for {
		t.skipComments()
		start := t.rest
		if !t.accept("(?") {
			return
		}
		flags := t.flagLetters()
		if flags == 0 || !t.accept(")") {
			t.rest = start
			return
		}
		t.flags |= flags
	}
}

// branches reads alternatives up to a closing bracket or the end.
func (t *translator) branches() ([]string, error) {
	var branches []string
	var branch strings.Builder
	for t.skipComments(); len(t.rest) > 0 && t.rest[0] != ')'; t.skipComments() {
		if t.accept("|") {
			branches = append(branches, branch.String())
			branch.Reset()
			continue
		}
		term, err := t.term()
		if err != nil {
			return nil, err
		}
		branch.WriteString(term)
	}
	return append(branches, branch.String()), nil
}

// term reads an anchor, or an atom with its repetition.
func (t *translator) term() (string, error) {
	if anchor := t.anchor(); anchor != "" {
		return anchor, nil
	}
	if repeat, _ := t.repetition(); repeat != "" {
		return "", fmt.Errorf("%s follows nothing that it can repeat", repeat)
	}
	atom, err := t.atom()
	if err != nil {
		return "", err
	}
	t.skipComments()
	repeat, err := t.repetition()
	switch {
	case repeat != "" && t.accept("?"):
		return atom + repeat + "?", err
	case repeat != "" && t.accept("+"):
		return "(?>" + atom + repeat + ")", err
	}
	return atom + repeat, err
}

func (t *translator) anchor() string {
	switch {
	case t.has(Multiline) && t.accept("^"):
		return `(?m:^)`
	case t.has(Multiline) && t.accept("$"):
		return `(?m:$)`
	case t.accept("^"), t.accept(`\A`):
		return `\A`
	case t.accept("$"):
		return `\Z`
	case t.accept(`\Z`):
		return `\z`
	case t.accept(`\b`):
		return fmt.Sprintf(`(?>(?<![%[1]s])(?=[%[1]s])|(?<=[%[1]s])(?![%[1]s]))`, t.category('w'))
	case t.accept(`\B`):
		return fmt.Sprintf(`(?>(?<=[%[1]s])(?=[%[1]s])|(?<![%[1]s])(?![%[1]s])(?!\A\z))`, t.category('w'))
	}
	return ""
}

// repetition reads *, +, ? or a count in braces, if that comes next.
func (t *translator) repetition() (string, error) {
	if t.sees("*") || t.sees("+") || t.sees("?") {
		return string(t.next()), nil
	}
	start := t.rest
	if !t.accept("{") {
		return "", nil
	}
	counts, _ := t.until('}')
	low, high, ranged := strings.Cut(counts, ",")
	if counts == "" || strings.Trim(low+high, "0123456789") != "" {
		t.rest = start
		return "", nil
	}
	least, err := strconv.ParseInt("0"+low, 10, 32)
	most, highErr := strconv.ParseInt("0"+high, 10, 32)
	switch {
	case err != nil || highErr != nil || high != "" && most < least:
		err = fmt.Errorf("{%s} is not a valid count", counts)
	case !ranged:
		return "{" + low + "}", nil
	}
	return fmt.Sprintf("{%d,%s}", least, high), err
}

func (t *translator) atom() (string, error) {
	switch r := t.next(); {
	case r == '.' && t.has(DotAll):
		return `(?s:.)`, nil
	case r == '.':
		return `.`, nil
	case r == '[':
		return t.class()
	case r == '(':
		return t.group()
	case r == '\\':
		return t.escape()
	default:
		return t.literal(r), nil
	}
}

func (t *translator) group() (string, error) {
	for _, opener := range [...]string{"?:", "?=", "?!", "?<=", "?<!", "?>"} {
		if t.accept(opener) {
			return t.body("("+opener, 0)
		}
	}
	switch {
	case t.accept("?P<"):
		name, _ := t.until('>')
		if !isIdentifier(name) || slices.Contains(t.names, name) {
			return "", fmt.Errorf("a group's name must be an identifier that is used once, and %q is not", name)
		}
		return t.capturing(name)
	case t.accept("?P="):
		name, _ := t.until(')')
		if n := groupNumber(t.names, name); n > 0 {
			return t.backreference(n)
		}
		return "", fmt.Errorf("there is no group named %q", name)
	case t.accept("?("):
		return t.conditional()
	case t.accept("?"):
		return t.scopedFlags()
	}
	return t.capturing("")
}

func (t *translator) capturing(name string) (string, error) {
	t.names = append(t.names, name)
	return t.body("(", len(t.names)-1)
}

func (t *translator) body(opener string, number int) (string, error) {
	branches, err := t.enclosed(number)
	return opener + strings.Join(branches, "|") + ")", err
}

func (t *translator) enclosed(number int) ([]string, error) {
	if len(t.open) > maxNesting {
		return nil, errors.New("its groups are nested too deeply")
	}
	t.open = append(t.open, number)
	branches, err := t.branches()
	t.open = t.open[:len(t.open)-1]
	if err == nil && !t.accept(")") {
		err = errors.New("a ( is not closed")
	}
	return branches, err
}

func (t *translator) conditional() (string, error) {
	reference, _ := t.until(')')
	n, err := groupReference(t.names, reference)
	if err != nil {
		return "", err
	}
	t.lastCondition = max(t.lastCondition, n)
	branches, err := t.enclosed(0)
	if err != nil {
		return "", err
	}
	if len(branches) > 2 || n == 0 {
		return "", errors.New("a condition takes a group from 1 up, and at most two branches")
	}
	branches = append(branches, "")
	return fmt.Sprintf("(?(%d)(?:%s)|(?:%s))", n, branches[0], branches[1]), nil
}

func (t *translator) scopedFlags() (string, error) {
	on, off := t.flagLetters(), Flags(0)
	if t.accept("-") {
		off = t.flagLetters()
	}
	switch {
	case on != 0 && t.sees(")"):
		return "", errors.New("flags such as (?i) must come at the very start")
	case on|off == 0 || !t.accept(":"):
		return "", errors.New("(? starts no kind of group that Python has")
	}
	outer := t.flags
	defer func() { t.flags = outer }()
	t.flags = (outer | on) &^ off
	return t.body("(?:", 0)
}

func (t *translator) backreference(n int) (string, error) {
	if n >= len(t.names) || slices.Contains(t.open, n) {
		return "", fmt.Errorf("there is no finished group %d to refer to", n)
	}
	if t.has(IgnoreCase) {
		return fmt.Sprintf(`(?i:\k<%d>)`, n), nil
	}
	return fmt.Sprintf(`\k<%d>`, n), nil
}

func isIdentifier(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != ""
}
