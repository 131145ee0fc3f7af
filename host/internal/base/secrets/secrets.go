// Package secrets remembers the texts that must stay out of all output, and masks them in other texts.
package secrets

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/printable"
)

// Mask stands in for a secret.
const Mask = "********"

const (
	// Shortest is the size of the shortest secret that is looked for inside other text. A shorter one is hidden only
	// where it is a whole value, since it would otherwise tear holes in unrelated words, and so give itself away.
	Shortest = 4
	// shortestPart is the fewest characters of a vault's value, or of one line of a secret, that are masked.
	shortestPart = 6
)

// Set is the secrets of one command. The zero value is empty. It is safe for concurrent use.
type Set struct {
	used atomic.Bool

	mu sync.RWMutex
	// added holds each text as it was given, and documents the checksums of those that AddDocument has taken apart.
	added     map[string]bool
	documents map[[32]byte]bool
	index     index
	// order lists the texts as they came, and passwords those that are one.
	order, passwords []string
	isPassword       map[string]bool
}

// Add keeps a text out of all later output, with the forms that it takes when it is quoted, encoded or split.
func (s *Set) Add(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	s.mu.RLock()
	known := s.added[text]
	s.mu.RUnlock()
	if known {
		return
	}
	all := forms(text)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.added == nil {
		s.added = map[string]bool{}
	}
	s.added[text], s.added[strings.TrimSpace(text)], s.order = true, true, append(s.order, text)
	for _, form := range all {
		s.index.insert(form)
	}
	s.used.Store(true)
}

// Redact returns text with one mask over each run of secrets. Its time does not grow with their number.
func (s *Set) Redact(text string) string {
	if !s.used.Load() {
		return text
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.cover(text, 0, s.index.find(text))
}

// Shown returns text as it may be printed: without secrets, and with control characters escaped.
func (s *Set) Shown(text string) string { return printable.Text(s.Redact(text)) }

// Outside moves a cut in text back until it parts no secret, nor what more text could make one.
func (s *Set) Outside(text string, cut int) int {
	const stretch = 4 // how much longer white space may have made a secret
	s.mu.RLock()
	defer s.mu.RUnlock()
	for start := cut - 1; start >= max(0, cut-stretch*s.index.widest); start-- {
		if end, open := s.index.root.longest(text, start); open || end > cut {
			cut = start
		}
	}
	return cut
}

// RedactWords is Redact for a list of strings, over which a secret may have been split at its spaces or line breaks.
// It reports false if there is no such danger, or an item is no string.
func (s *Set) RedactWords(items []any) ([]any, bool) {
	if !s.used.Load() || len(items) < 2 {
		return nil, false
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if !s.index.spaced || slices.ContainsFunc(items, func(item any) bool { _, ok := item.(string); return !ok }) {
		return nil, false
	}
	var joined strings.Builder
	for _, item := range items {
		joined.WriteString(item.(string))
		joined.WriteByte(' ')
	}
	found, offset := s.index.find(joined.String()), 0
	redacted := make([]any, len(items))
	for i, item := range items {
		for len(found) > 0 && found[0].to <= offset {
			found = found[1:]
		}
		redacted[i] = s.cover(item.(string), offset, found)
		offset += len(item.(string)) + 1
	}
	return redacted, true
}

// cover masks what the spans touch of text, which starts at offset in what they were found in.
func (s *Set) cover(text string, offset int, found []span) string {
	if len(text) < shortestPart && s.added[text] {
		return Mask
	}
	var out []byte
	done := 0
	for _, at := range found {
		if text == "" || at.from >= offset+len(text) {
			break
		}
		out = append(append(out, text[done:max(at.from-offset, 0)]...), Mask...)
		done = min(at.to-offset, len(text))
	}
	if out == nil {
		return text
	}
	return string(append(out, text[done:]...))
}

// RedactValue returns a copy of a raw value, in which each scalar that holds a secret has become masked text.
func (s *Set) RedactValue(v any) any {
	switch v := v.(type) {
	case nil, bool, *value.Encrypted:
		return v
	case *value.Map:
		m := v.Clone()
		for key, item := range v.All() {
			m.Set(key, s.RedactValue(item))
		}
		return m
	case *value.List:
		list := value.NewList()
		for _, item := range v.Items {
			list.Append(s.RedactValue(item))
		}
		return list
	}
	if text := value.Str(v); s.Redact(text) != text {
		return s.Redact(text)
	}
	return v
}
