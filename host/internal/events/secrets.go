package events

import (
	"strconv"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/value"
)

const (
	mask = "********"
	// shortest is the size of the shortest secret that is looked for inside other text. A shorter one is hidden only
	// where it is a whole value, since it would otherwise tear holes in unrelated words, and so give itself away.
	shortest = 4
	// shortestLine is the same for one line of a secret that has several.
	shortestLine = 8
)

// secrets finds known texts in others, in time that does not grow with their number.
type secrets struct {
	mu    sync.RWMutex
	known map[string]bool
	// byStart holds the secrets by their first bytes, and mayStart rules most places out before that look-up.
	byStart  map[string][]string
	mayStart [1 << 16]bool
}

func pairAt(text string, i int) int { return int(text[i])<<8 | int(text[i+1]) }

// add also learns the forms that a secret takes when it is quoted, trimmed or split into lines.
func (s *secrets) add(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known[text] {
		return
	}
	s.learn(text)
	s.learn(strings.TrimSpace(text))
	ascii, _ := value.AppendJSON(nil, text, value.JSONOptions{ASCII: true})
	unicode, _ := value.AppendJSON(nil, text, value.JSONOptions{})
	for _, quoted := range []string{value.Repr(text), strconv.Quote(text), string(ascii), string(unicode)} {
		s.learn(quoted[1 : len(quoted)-1])
	}
	s.learn(strings.ReplaceAll(text, "'", `'"'"'`))
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= shortestLine {
			s.learn(line)
		}
	}
}

func (s *secrets) learn(text string) {
	if s.known == nil {
		s.known, s.byStart = map[string]bool{}, map[string][]string{}
	}
	if !s.known[text] && len(text) >= shortest {
		s.mayStart[pairAt(text, 0)] = true
		s.byStart[text[:shortest]] = append(s.byStart[text[:shortest]], text)
	}
	s.known[text] = true
}

// redact puts one mask over secrets that overlap.
func (s *secrets) redact(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	switch {
	case s.known == nil:
		return text
	case len(text) < shortest && s.known[text]:
		return mask
	}
	var out []byte
	covered := 0
	for i := 0; i+shortest <= len(text); i++ {
		if !s.mayStart[pairAt(text, i)] {
			continue
		}
		for _, secret := range s.byStart[text[i:i+shortest]] {
			if !strings.HasPrefix(text[i:], secret) {
				continue
			}
			if i >= covered {
				out = append(append(out, text[covered:i]...), mask...)
			}
			covered = max(covered, i+len(secret))
		}
	}
	if out == nil {
		return text
	}
	return string(append(out, text[covered:]...))
}
