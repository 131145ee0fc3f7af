// Package pyre matches regular expressions and shell patterns as Python's re and fnmatch do.
//
// A pattern is parsed as Python's syntax and rewritten into a small, explicit subset of regexp2's, so that none of
// that engine's own extensions or defaults show through. A byte that is not UTF-8 counts as one character.
package pyre

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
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

const (
	cacheSize    = 2048
	stackSlots   = 1 << 25 // the engine's default is too small for a match of a megabyte
	matchTimeout = 30 * time.Second
)

// A mode is one way to apply a pattern. Each is a program of its own, compiled when it is first needed.
type mode int

const (
	anywhere mode = iota
	atStart
	whole
	advancing // as anywhere, but the match may not end where the search starts
)

var wrappers = [...]string{anywhere: `%s`, atStart: `\A(?:%s)`, whole: `\A(?:%s)\z`, advancing: `(?:%s)(?!\G)`}

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	pattern  string
	names    []string
	shape    func() *shape
	programs [len(wrappers)]func() (*regexp2.Regexp, error)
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
	source, names, err := translate(pattern, flags)
	if err != nil {
		return nil, fmt.Errorf("invalid regular expression '%s': %w", pattern, err)
	}
	re = &Regexp{pattern: pattern, names: names, shape: sync.OnceValue(func() *shape { return shapeOf(source) })}
	for i, wrapper := range wrappers {
		re.programs[i] = sync.OnceValues(func() (*regexp2.Regexp, error) { return build(fmt.Sprintf(wrapper, source)) })
	}
	cache.Lock()
	defer cache.Unlock()
	if cache.compiled == nil || len(cache.compiled) >= cacheSize {
		cache.compiled = map[cacheKey]*Regexp{}
	}
	cache.compiled[key] = re
	return re, nil
}

func build(source string) (*regexp2.Regexp, error) {
	program, err := regexp2.Compile(source, regexp2.OptionMaxBacktrackingStackSize(stackSlots))
	// The timeout needs a goroutine that keeps time. A Wasm guest has none, and its sandbox stops it instead.
	if err == nil && runtime.GOOS != "wasip1" {
		program.MatchTimeout = matchTimeout
	}
	return program, err
}

// String returns the pattern as it was written.
func (re *Regexp) String() string { return re.pattern }

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return len(re.names) - 1 }

// GroupNames returns each group's name by its number. It is empty for the whole match and for a group without one.
func (re *Regexp) GroupNames() []string { return re.names }

// Search returns the first match anywhere in s, or nil.
func (re *Regexp) Search(s string) (found *Match, err error) {
	if len(s) <= windowSize {
		return re.first(anywhere, s)
	}
	err = re.each(s, 1, func(m *Match) { found = m })
	return found, err
}

// Match returns the match at the start of s, or nil.
func (re *Regexp) Match(s string) (*Match, error) { return re.first(atStart, s) }

// FullMatch returns the match of all of s, or nil.
func (re *Regexp) FullMatch(s string) (*Match, error) { return re.first(whole, s) }

func (re *Regexp) first(how mode, s string) (found *Match, err error) {
	in := newInput(s)
	defer in.release()
	err = re.run(how, in, 0, func(view regexp2.MatchView) bool {
		found = re.capture(in, view)
		return false
	})
	return found, err
}

func (re *Regexp) run(how mode, in *input, from int, yield func(regexp2.MatchView) bool) error {
	program, err := re.programs[how]()
	if err != nil {
		return fmt.Errorf("invalid regular expression '%s': %w", re.pattern, err)
	}
	// The engine's own error quotes the input, which may be secret.
	switch err := program.FindRunesMatches(in.runes, from, yield); {
	case errors.Is(err, regexp2.ErrBacktrackingStackLimit):
		return fmt.Errorf("the regular expression '%s' needs too much memory for this text", re.pattern)
	case err != nil:
		return fmt.Errorf("the regular expression '%s' took more than %s on this text", re.pattern, matchTimeout)
	}
	return nil
}

// FindAll returns every match that does not overlap an earlier one.
func (re *Regexp) FindAll(s string) (matches []*Match, err error) {
	err = re.each(s, 0, func(m *Match) { matches = append(matches, m) })
	return matches, err
}

// maxGrowth bounds what Sub adds to a text.
const maxGrowth = 64 << 20

// Sub replaces the first count matches, or all if count is zero, with the template repl, which is as for
// Match.Expand. It also returns how many it replaced.
func (re *Regexp) Sub(s, repl string, count int) (string, int, error) {
	pieces, err := re.parseTemplate(repl)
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
		piece = m.appendPieces(piece[:0], pieces)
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
