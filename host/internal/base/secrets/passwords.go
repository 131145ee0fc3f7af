package secrets

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// AddPassword is Add for what a login or become needs, which is not stored anywhere either.
func (s *Set) AddPassword(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	s.mu.RLock()
	known := s.isPassword[text]
	s.mu.RUnlock()
	if !known {
		s.mu.Lock()
		if s.isPassword == nil {
			s.isPassword = map[string]bool{}
		}
		s.isPassword[text], s.passwords = true, append(s.passwords, text)
		s.mu.Unlock()
	}
	// Even a known one may not be masked yet: whoever named it first may still be between the two steps.
	s.Add(text)
}

// AddVariable makes a password of a variable's final value, if its name is among Variables.
func (s *Set) AddVariable(name string, v any) {
	if _, isText := v.(string); IsVariable(name) && (isText || value.IsNumber(v)) {
		s.AddPassword(value.Str(v))
	}
}

// AddVariablesIn is AddVariable for each entry of each mapping in a value.
func (s *Set) AddVariablesIn(v any) { walk(v, s.AddVariable) }

// Passwords returns what AddPassword was given.
func (s *Set) Passwords() []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Clip(s.passwords)
}

// Added returns all secrets in the order in which they became known.
func (s *Set) Added() []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Clip(s.order)
}
