package templar

import (
	"errors"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
)

// Guard keeps a Templar from having effects, or hears of them.
type Guard struct {
	// Guessing is for working a value out before its time. What anyone could notice then fails, or is left out: lookups,
	// plugins, vaults, chance, the time, warnings and the noting of secrets.
	Guessing bool
	// Opaque, if set, is called before a lookup or a plugin runs that may change something.
	Opaque func()
}

var errGuessing = errors.New("this cannot be worked out ahead")

// guessableLookups read nothing that could be used up, and give no warning.
var guessableLookups = []string{"env", "vars"}

// GuardedBy returns a Templar that has a guard, as do those derived from it.
func (t *Templar) GuardedBy(guard *Guard) *Templar {
	derived := *t
	derived.guard = guard
	return &derived
}

func (t *Templar) guessing() bool { return t.guard != nil && t.guard.Guessing }

// Guessing implements jinja.Guarded.
func (h *host) Guessing() bool { return h.t.guessing() }

// AdmitOpaque implements jinja.Guarded.
func (h *host) AdmitOpaque() error { return h.t.admitOpaque() }

func (t *Templar) admitOpaque() error {
	if t.guessing() {
		return errGuessing
	}
	if t.guard != nil && t.guard.Opaque != nil {
		t.guard.Opaque()
	}
	return nil
}

func (t *Templar) admitLookup(l Lookup, name string) error {
	switch {
	case !l.OnlyReads:
		return t.admitOpaque()
	case t.guessing() && !slices.Contains(guessableLookups, fqcn.Short(name)):
		return errGuessing
	}
	return nil
}
