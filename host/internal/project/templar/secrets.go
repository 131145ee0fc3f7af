package templar

import (
	"errors"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

var errNoLookups = errors.New("lookups are not run here")

// ResolveWithoutLookups is ResolveLoose for a value that nobody has asked for yet: it runs no lookup, and gives no warning.
func (t *Templar) ResolveWithoutLookups(raw any) any {
	t = (&Templar{engine: t.engine, scope: t.scope, onRead: t.onRead}).begin()
	t.run.noLookups = true
	return t.ResolveLoose(raw)
}

// NotePasswords makes the scope's login and become passwords secrets before they are needed, as far as that needs no
// lookup. An inline vault waits until it is used, because opening one is slow.
func (t *Templar) NotePasswords() {
	for _, name := range secrets.Variables {
		raw, _ := t.scope.Lookup(name)
		if _, sealed := raw.(*value.Encrypted); !sealed && raw != nil {
			t.notePassword(t.ResolveWithoutLookups(raw))
		}
	}
}

// watchPassword makes a secret of a password variable that a template reads: now, or once it has been resolved.
func (t *Templar) watchPassword(raw any) {
	switch raw.(type) {
	case *value.Template, *value.Encrypted:
		if !slices.Contains(t.run.passwords, raw) {
			t.run.passwords = append(t.run.passwords, raw)
		}
	default:
		t.notePassword(raw)
	}
}

func (t *Templar) notePassword(v any) {
	switch v.(type) {
	case string, int, value.Vaulted, value.Markup:
		if note := t.engine.options.Secret; note != nil {
			note(value.Str(v))
		}
	}
}

// warn is for the warnings that may quote a value or a template. Under no_log, they say only where they arose.
func (t *Templar) warn() diag.Warn {
	warn, scope := t.engine.options.Warn, t.scope
	if t.run != nil {
		scope = t.run.root.scope
	}
	switch {
	case warn == nil || t.run != nil && t.run.noLookups:
		return nil
	case !hides(scope):
		return warn
	}
	return func(w diag.Warning) {
		w.Msg = "no_log hides a warning about this template"
		warn(w)
	}
}

// hides reports whether a scope is that of a no_log task, which it says through the method Hides.
func hides(scope Scope) bool {
	if top, ok := scope.(*overlay); ok {
		return hides(top.below)
	}
	task, ok := scope.(interface{ Hides() bool })
	return ok && task.Hides()
}
