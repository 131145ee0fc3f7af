package filters

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

func (o Options) regexFilters() table {
	const flags = "ignorecase multiline"
	return table{
		"regex_replace": define(regexReplace, "pattern replacement ignorecase multiline count mandatory_count", "", "", false, false, 0, 0),
		"regex_search":  o.tolerant(flags, variadic(regexSearch, flags, false, false)),
		"regex_findall": define(regexFindAll, "regex multiline ignorecase", false, false),
		"regex_escape":  define(regexEscape, "re_type", "python"),
	}
}

func regexTests() table {
	const params = "pattern ignorecase multiline"
	always := func(kind string) jinja.Func {
		return define(func(a *args) (any, error) { return a.matches(kind) }, params, "", false, false)
	}
	return table{
		"match":  always("match"),
		"search": always("search"),
		"regex": define(func(a *args) (any, error) {
			return a.matches(a.choice(4, "search", "match", "fullmatch"))
		}, params+" match_type", "", false, false, "search"),
	}
}

func compile(pattern any, ignoreCase, multiline bool) (*pyre.Regexp, error) {
	text, ok := pattern.(string)
	if !ok {
		return nil, wrongType("the pattern", "a string", pattern)
	}
	var flags pyre.Flags
	if ignoreCase {
		flags |= pyre.IgnoreCase
	}
	if multiline {
		flags |= pyre.Multiline
	}
	return pyre.Compile(text, flags)
}

var matchers = map[string]func(*pyre.Regexp, string) (*pyre.Match, error){
	"search": (*pyre.Regexp).Search, "match": (*pyre.Regexp).Match, "fullmatch": (*pyre.Regexp).FullMatch,
}

func (a *args) matches(kind string) (any, error) {
	re, err := compile(a.values[1], a.truth(2), a.truth(3))
	if err != nil {
		return nil, err
	}
	m, err := matchers[kind](re, a.text(0))
	return m != nil, err
}

func regexReplace(a *args) (any, error) {
	re, err := compile(a.values[1], a.truth(3), a.truth(4))
	if err != nil {
		return nil, err
	}
	result, count, err := re.Sub(a.text(0), a.str(2), a.integer(5))
	if err == nil && a.truth(6) && count != a.integer(6) {
		err = fmt.Errorf("mandatory_count is %d, but '%s' matched %d times", a.integer(6), re, count)
	}
	return result, err
}

func regexSearch(a *args) (any, error) {
	if len(a.rest) == 0 {
		return nil, errors.New("the pattern is missing")
	}
	re, err := compile(a.rest[0], a.truth(1), a.truth(2))
	if err != nil {
		return nil, err
	}
	m, err := re.Search(a.text(0))
	if m == nil {
		return nil, err
	}
	if len(a.rest) == 1 {
		whole, _ := m.Group(0)
		return whole, nil
	}
	groups := make([]any, len(a.rest)-1)
	for i, reference := range a.rest[1:] {
		n := groupNumber(re, value.Str(reference))
		if n < 0 {
			return nil, fmt.Errorf(`'%s' names no group of the pattern; write \\1 or \\g<name>`, value.Str(reference))
		}
		if text, ok := m.Group(n); ok {
			groups[i] = text
		}
	}
	return value.NewList(groups...), nil
}

var groupReference = regexp.MustCompile(`^\\(?:(\d+)|g<(\S+)>)`)

func groupNumber(re *pyre.Regexp, reference string) int {
	parts := groupReference.FindStringSubmatch(reference)
	switch {
	case parts == nil:
		return -1
	case parts[2] != "":
		return slices.Index(re.GroupNames(), parts[2])
	}
	if n, err := strconv.Atoi(parts[1]); err == nil && n <= re.Groups() {
		return n
	}
	return -1
}

func regexFindAll(a *args) (any, error) {
	re, err := compile(a.values[1], a.truth(3), a.truth(2))
	if err != nil {
		return nil, err
	}
	matches, err := re.FindAll(a.text(0))
	found := make([]any, len(matches))
	for i, m := range matches {
		if re.Groups() <= 1 {
			found[i], _ = m.Group(re.Groups())
			continue
		}
		groups := make(value.Tuple, re.Groups())
		for n := range groups {
			groups[n], _ = m.Group(n + 1)
		}
		found[i] = groups
	}
	return value.NewList(found...), err
}

var basicEscaper = strings.NewReplacer(`\`, `\\`, `.`, `\.`, `*`, `\*`, `^`, `\^`, `$`, `\$`, `[`, `\[`, `]`, `\]`)

func regexEscape(a *args) (any, error) {
	if a.choice(1, "python", "posix_basic") == "python" {
		return pyre.Escape(a.text(0)), nil
	}
	return basicEscaper.Replace(a.text(0)), nil
}
