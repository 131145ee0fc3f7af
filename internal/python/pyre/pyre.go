// Package pyre matches regular expressions and shell patterns as Python's re and fnmatch do.
//
// A pattern is parsed into a tree, and that is compiled into a program for a backtracking matcher, which works on UTF-8
// in place. A byte that is not UTF-8 counts as one character.
//
// The matcher is our own because none fits. Go's regexp has no references or looks. The library regexp2 has them, but
// needs four bytes for each character, is up to twenty times slower than Python, and would add a megabyte to the agent.
package pyre

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Flags change what a pattern means.
type Flags uint8

// The flags have the meanings of Python's of the same names.
const (
	IgnoreCase Flags = 1 << iota
	Multiline
	DotAll
	Verbose
	ASCII
)

const cacheSize = 2048

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	program
	pattern string
	names   []string
}

type cacheKey struct {
	pattern string
	flags   Flags
}

var cache struct {
	sync.RWMutex
	compiled map[cacheKey]*Regexp
}

// Compile parses a pattern. Results are cached, so calling it for each use is cheap.
func Compile(pattern string, flags Flags) (*Regexp, error) {
	key := cacheKey{pattern, flags}
	cache.RLock()
	re := cache.compiled[key]
	cache.RUnlock()
	if re != nil {
		return re, nil
	}
	p := &parser{rest: appendRunes(nil, pattern), flags: flags, names: []string{""}, groups: []*node{nil}}
	root, err := p.parse()
	if err != nil {
		return nil, fmt.Errorf("invalid regular expression '%s': %w", pattern, err)
	}
	re = &Regexp{program: compileTree(root, p.groups), pattern: pattern, names: p.names}
	cache.Lock()
	defer cache.Unlock()
	if cache.compiled == nil || len(cache.compiled) >= cacheSize {
		cache.compiled = map[cacheKey]*Regexp{}
	}
	cache.compiled[key] = re
	return re, nil
}

// String returns the pattern as it was written.
func (re *Regexp) String() string { return re.pattern }

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return len(re.names) - 1 }

// GroupNames returns each group's name by its number. It is empty for the whole match and for a group without one.
func (re *Regexp) GroupNames() []string { return re.names }

// MayMatch is a quick look at a text. If it reports false, no part of the text has a match.
func (re *Regexp) MayMatch(s string) bool {
	return strings.Contains(s, re.needle) && strings.Contains(s, re.lead.text)
}

// Search returns the first match anywhere in s, or nil.
func (re *Regexp) Search(s string) (*Match, error) { return re.Matcher().Search(s) }

// Match returns the match at the start of s, or nil.
func (re *Regexp) Match(s string) (*Match, error) { return re.Matcher().Match(s) }

// FullMatch returns the match of all of s, or nil.
func (re *Regexp) FullMatch(s string) (*Match, error) { return re.Matcher().matchUpTo(s, len(s)) }

// each visits the first limit matches, or all of them if limit is zero.
func (re *Regexp) each(s string, limit int, visit func(*Match)) error {
	if limit < 0 {
		return nil
	}
	return re.Matcher().Each(s, 0, func(m *Match) bool {
		visit(m)
		limit--
		return limit != 0
	})
}

// FindAll returns every match that does not overlap an earlier one.
func (re *Regexp) FindAll(s string) (matches []*Match, err error) {
	err = re.each(s, 0, func(m *Match) { matches = append(matches, &Match{re, s, slices.Clone(m.offsets)}) })
	return matches, err
}

// maxGrowth bounds what Sub adds to a text.
const maxGrowth = 64 << 20

// Sub replaces the first count matches, or all if count is zero, with the template repl, which is as for
// Match.Expand. It also returns how many it replaced.
func (re *Regexp) Sub(s, repl string, count int) (string, int, error) {
	template, err := re.Template(repl)
	if err != nil {
		return "", 0, err
	}
	var out strings.Builder
	var piece []byte
	from, replaced := 0, 0
	err = re.each(s, count, func(m *Match) {
		if out.Len()-from > maxGrowth {
			return
		}
		if replaced == 0 { // Growing by steps would take several times the memory of a large text.
			out.Grow(len(s) + len(s)/8)
		}
		start, end := m.Span(0)
		piece = template.Append(piece[:0], m)
		out.WriteString(s[from:start])
		out.Write(piece)
		from = end
		replaced++
	})
	if out.Len()-from > maxGrowth {
		return "", 0, fmt.Errorf("the text would be longer than %d MiB", maxGrowth>>20)
	}
	if replaced == 0 {
		return s, 0, err
	}
	out.WriteString(s[from:])
	return out.String(), replaced, err
}

// Split cuts s at the first count matches, or at all if count is zero. The text of each group comes between the
// parts, and is empty for a group that took no part.
func (re *Regexp) Split(s string, count int) (parts []string, err error) {
	from := 0
	err = re.each(s, count, func(m *Match) {
		start, end := m.Span(0)
		parts, from = append(parts, s[from:start]), end
		for i := range re.Groups() {
			text, _ := m.Group(i + 1)
			parts = append(parts, text)
		}
	})
	return append(parts, s[from:]), err
}

// Escape returns a pattern that matches exactly s.
func Escape(s string) string {
	const special = "()[]{}?*+-|^$\\.&~# \t\n\r\v\f"
	var out strings.Builder
	for i := range len(s) {
		if strings.IndexByte(special, s[i]) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(s[i])
	}
	return out.String()
}
