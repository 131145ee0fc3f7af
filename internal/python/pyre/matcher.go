package pyre

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// matchTimeout bounds the search for one match, unless a Matcher has an Interrupt.
var matchTimeout = 30 * time.Second

// Matcher applies one pattern to many texts, or often to one, without allocating. It is not safe for concurrent use, and
// the Match that it returns lasts only until its next use.
type Matcher struct {
	// Interrupt, if set, is called every few milliseconds. Its error ends the search.
	Interrupt func() error

	re    *Regexp
	text  string
	match Match
	// registers holds each group's two offsets, and then those of the loops.
	registers []int
	stack     []frame
	// leastEnd is the offset before which no match may end.
	leastEnd int
	// needleAt is where the pattern's needle was last found.
	needleAt int
	steps    int
	deadline time.Time
	err      error
}

// Matcher returns a matcher for the pattern.
func (re *Regexp) Matcher() *Matcher {
	m := &Matcher{re: re, registers: make([]int, re.registers)}
	m.match = Match{re: re, offsets: m.registers[:2*len(re.names)]}
	return m
}

// Search returns the first match anywhere in text, or nil.
func (m *Matcher) Search(text string) (*Match, error) {
	m.begin(text, 0)
	return m.search(0)
}

// Match returns the match at the start of text, or nil.
func (m *Matcher) Match(text string) (*Match, error) { return m.matchUpTo(text, 0) }

func (m *Matcher) matchUpTo(text string, leastEnd int) (*Match, error) {
	m.begin(text, leastEnd)
	const short = 4 << 10 // A longer text could cost more to look through than the match does.
	if m.err != nil || len(text) < short && !strings.Contains(text, m.re.needle) {
		return nil, m.err
	}
	return m.attempt(0), m.err
}

// Each visits the matches that start at the offset from or later and do not overlap, until visit returns false.
func (m *Matcher) Each(text string, from int, visit func(*Match) bool) error {
	for leastEnd := 0; ; {
		m.begin(text, leastEnd)
		match, err := m.search(from)
		if match == nil || !visit(match) {
			return err
		}
		// After an empty match, Python looks for a longer one at the same place.
		start, end := match.Span(0)
		from, leastEnd = end, end
		if start == end {
			leastEnd++
		}
	}
}

func (m *Matcher) begin(text string, leastEnd int) {
	m.text, m.leastEnd, m.needleAt = text, leastEnd, failed
	m.stack, m.deadline, m.err = m.stack[:0], time.Time{}, nil
	for i := range m.registers {
		m.registers[i] = failed
	}
	if len(text) >= unbounded {
		m.err = fmt.Errorf("the regular expression '%s' cannot search a text of 2 GiB", m.re.pattern)
	}
}

func (m *Matcher) interrupt() error {
	switch {
	case m.Interrupt != nil:
		return m.Interrupt()
	case m.deadline.IsZero(): // Most searches end before they would look at the clock.
		m.deadline = time.Now().Add(matchTimeout)
	case time.Now().After(m.deadline):
		return fmt.Errorf("the regular expression '%s' took more than %s on this text", m.re.pattern, matchTimeout)
	}
	return nil
}

func (m *Matcher) attempt(start int) *Match {
	end := m.execute(0, start)
	if end == failed {
		return nil
	}
	m.registers[0], m.registers[1], m.match.text = start, end, m.text
	return &m.match
}

func (m *Matcher) search(start int) (*Match, error) {
	for m.err == nil {
		start = m.nextStart(start)
		if start == failed {
			break
		}
		if match := m.attempt(start); match != nil {
			return match, nil
		}
		if start == len(m.text) {
			break
		}
		_, size := utf8.DecodeRuneInString(m.text[start:])
		if m.re.skipsRun {
			size = max(size, m.re.lead.set.skipAll(m.text, start)-start)
		}
		start += size
	}
	return nil, m.err
}

// nextStart returns the first offset from start on at which a match is worth trying.
func (m *Matcher) nextStart(start int) int {
	re, text := m.re, m.text
	if re.lead.kind == textStart && (start > 0 || !re.first.allows(text, 0)) {
		return failed
	}
	if re.needle != "" && m.needleAt < start {
		m.needleAt = indexFrom(text, start, re.needle)
		if m.needleAt == failed {
			return failed
		}
		if re.withinLine {
			start += strings.LastIndexByte(text[start:m.needleAt], '\n') + 1
		}
	}
	switch re.lead.kind {
	case literal:
		return indexFrom(text, start, re.lead.text)
	case lineStart:
		if start == 0 {
			return 0
		}
		if lineFeed := indexFrom(text, start-1, "\n"); lineFeed != failed {
			return lineFeed + 1
		}
		return failed
	}
	for first := re.first; !first.allows(text, start); {
		start++
	}
	return start
}

func indexFrom(text string, from int, wanted string) int {
	if distance := strings.Index(text[from:], wanted); distance >= 0 {
		return from + distance
	}
	return failed
}
