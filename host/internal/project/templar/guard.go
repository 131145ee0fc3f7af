package templar

import (
	"errors"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

// Guard keeps a Templar from having effects, or hears of them.
type Guard struct {
	// Guessing is for working a value out before its time. What anyone could notice then fails, or is left out: lookups,
	// plugins, chance, the time, warnings and the noting of secrets.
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
	derived.opaque = guard.Opaque
	if guard.Guessing {
		derived.engine = t.engine.forGuesses()
	}
	return &derived
}

// forGuesses returns an engine that is like e, but neither warns nor notes secrets.
func (e *Engine) forGuesses() *Engine {
	e.guessesOnce.Do(func() {
		e.guesses = &Engine{options: e.options, guessing: true}
		e.guesses.options.Warn, e.guesses.options.Secret = nil, nil
	})
	e.guesses.env.Store(e.env.Load())
	return e.guesses
}

// admit passes on a parse, unless it is for a guess and may depend on the time or on chance.
func (e *Engine) admit(p *parse) (*jinja.Template, error) {
	if e.guessing && p.err == nil && (p.template.Dependence().Time || p.template.Dependence().Chance) {
		return nil, errGuessing
	}
	return p.template, p.err
}

func (t *Templar) guessing() bool { return t.engine.guessing }

// Guessing implements jinja.Guarded.
func (h *host) Guessing() bool { return h.t.guessing() }

// AdmitOpaque implements jinja.Guarded.
func (h *host) AdmitOpaque() error { return h.t.admitOpaque() }

func (t *Templar) admitOpaque() error {
	if t.guessing() {
		return errGuessing
	}
	if t.opaque != nil {
		t.opaque()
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
