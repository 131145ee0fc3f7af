package templar

import "errors"

// Origin says whether a value may hold what a vault holds. Of several, the greatest counts.
type Origin int

const (
	// Written is a value that stands in a file that is no vault.
	Written Origin = iota
	// Learned is one that the run has found out, in a way that cannot be followed back: a fact, a result or a loop's item.
	Learned
	// Vaulted is one that stands in a vault, or was worked out from one, in whatever form.
	Vaulted
)

// TracedScope is a Scope that knows where its variables come from. The variables of any other count as Learned.
type TracedScope interface {
	// Origin is that of a variable's raw value, and not of what a template in it reads.
	Origin(name string) Origin
	// NoteStored is told the origin of a value that a task stores as a variable.
	NoteStored(name string, origin Origin)
}

// Public resolves a variable that is to be shown to a plugin. It runs no lookup, since any may fetch a secret.
func (t *Templar) Public(name string) (v any, origin Origin, err error) {
	t = (&Templar{engine: t.engine, scope: t.scope, onRead: t.onRead}).begin()
	t.run.noLookups = true
	v, origin, err = t.Traced(name)
	if errors.Is(err, errNoLookups) {
		err = errors.New("it needs a lookup, which may fetch a secret")
	}
	return v, origin, err
}

// Traced resolves a variable, and says where its value came from.
func (t *Templar) Traced(name string) (v any, origin Origin, err error) {
	t = t.begin()
	t.run.tracing = true
	raw, _ := t.scope.Lookup(name)
	t.trace(name)
	v, err = t.final(raw, nil)
	return v, t.run.origin, err
}

// KeepAs is Keep for the value that a task gives the variable name. It tells the scope where that came from.
func (t *Templar) KeepAs(name string, raw any) (any, error) {
	t = t.begin()
	t.run.tracing = true
	v, err := t.final(raw, sealed)
	if scope, ok := t.scope.(TracedScope); ok {
		scope.NoteStored(name, t.run.origin)
	}
	return v, err
}

// trace notes that a variable has been read.
func (t *Templar) trace(name string) {
	t.run.origin = max(t.run.origin, originIn(t.scope, name))
}

func originIn(scope Scope, name string) Origin {
	if traced, ok := scope.(TracedScope); ok {
		return traced.Origin(name)
	}
	return Learned
}

func (o *overlay) Origin(name string) Origin {
	if o.vars.Has(name) {
		return Learned
	}
	return originIn(o.below, name)
}

func (o *overlay) NoteStored(name string, origin Origin) {
	if below, ok := o.below.(TracedScope); ok {
		below.NoteStored(name, origin)
	}
}
