package templar

import (
	"errors"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

const (
	// maxDepth is how many templates may be waiting for each other.
	maxDepth = 400
	// maxLoops is how often a run may meet a template that is under way. That is no error in itself: the entry of a
	// dictionary may use that dictionary, as long as it does not need itself.
	maxLoops = 100_000
)

// run is one evaluation, from a call of a Templar to its return.
type run struct {
	root Templar
	// active holds the templates under way, the innermost last.
	active []*host
	room   [4]*host
	progress
	// mutating counts the active templates that may change containers.
	mutating int
	// fatal, once set, fails every further template, so that a runaway ends soon.
	fatal    error
	resolved map[resolvedKey]any
	sets     *setView
	// passwords holds the raw values of the password variables that have been read.
	passwords []any
	// noLookups keeps lookups from running.
	noLookups bool
	// origin is the greatest of what has been read. Variables count towards it only while tracing is set.
	origin  Origin
	tracing bool
	// origins says where undefined values were first needed.
	origins map[*value.Undefined]diag.Pos
}

// progress counts the events that make a result unfit to be used again.
type progress struct{ volatile, loops int }

// resolvedKey names a raw value in a scope. A volatile value is kept only for the template that asked for it.
type resolvedKey struct {
	t     *Templar
	raw   any
	asker *host
}

// begin returns t as part of a run.
func (t *Templar) begin() *Templar {
	if t.run != nil {
		return t
	}
	r := &run{root: *t}
	r.root.run, r.active = r, r.room[:0]
	return &r.root
}

func (r *run) recall(t *Templar, raw any) (any, bool) {
	if r.resolved == nil || len(r.active) == 0 {
		return nil, false
	}
	if v, ok := r.resolved[resolvedKey{t, raw, nil}]; ok {
		return v, true
	}
	v, ok := r.resolved[resolvedKey{t, raw, r.active[len(r.active)-1]}]
	if ok {
		r.volatile++
	}
	return v, ok
}

func (r *run) remember(t *Templar, raw, v any, before progress) {
	if len(r.active) == 0 || r.loops != before.loops && broken(v) != nil {
		return
	}
	key := resolvedKey{t: t, raw: raw}
	if r.volatile != before.volatile {
		key.asker = r.active[len(r.active)-1]
	}
	if r.resolved == nil {
		r.resolved = map[resolvedKey]any{}
	}
	r.resolved[key] = v
}

// broken returns the first failure in v that is more than an undefined value. It does not look into mappings.
func broken(v any) error {
	switch v := v.(type) {
	case *value.Undefined:
		return v.Broken
	case *value.Map:
		for _, item := range v.All() {
			if err := broken(item); err != nil {
				return err
			}
		}
	}
	items, _ := value.Seq(v)
	for _, item := range items {
		if err := broken(item); err != nil {
			return err
		}
	}
	return nil
}

// render evaluates a template under the guard against recursion.
func (t *Templar) render(parsed *jinja.Template, h *host) (any, error) {
	r := t.run
	if err := r.admit(h); err != nil {
		return nil, err
	}
	t.noteDependence(parsed)
	if parsed.Volatile() {
		r.volatile++
	}
	mutating := r.mutating
	if parsed.Mutates() {
		r.mutating++
	}
	r.active = append(r.active, h)
	v, err := parsed.Render(h)
	r.active, r.mutating = r.active[:len(r.active)-1], mutating
	if err != nil {
		return nil, diag.At(h.pos, err)
	}
	return v, nil
}

func (r *run) admit(h *host) error {
	if r.fatal != nil {
		return r.fatal
	}
	again := h.source != nil && slices.ContainsFunc(r.active, func(other *host) bool {
		return other.source == h.source && other.t == h.t
	})
	if !again && len(r.active) < maxDepth {
		return nil
	}
	err := diag.Errorf(h.pos, "recursive loop: this template needs its own value").
		WithHint("a variable cannot be defined by itself, not even with a default; give one of the two another name")
	if !again {
		err = diag.Errorf(h.pos, "recursive loop: more than %d templates are waiting for each other", maxDepth)
	}
	if r.loops++; !again || r.loops > maxLoops {
		r.fatal = err
	}
	return err
}

// loosely returns v, or the *value.Undefined that stands for err.
func (r *run) loosely(v any, err error) any {
	if err != nil {
		r.noteOrigin(err)
	}
	return jinja.Loosely(v, err)
}

func (r *run) noteOrigin(err error) {
	missing := jinja.Missing(err)
	placed, ok := errors.AsType[*diag.Error](err)
	if missing == nil || !ok || r.origins[missing].Known() {
		return
	}
	if r.origins == nil {
		r.origins = map[*value.Undefined]diag.Pos{}
	}
	r.origins[missing] = placed.Pos
}

// explain returns an error that leaves the run. An undefined value is reported where it was first needed.
func (r *run) explain(pos diag.Pos, err error) error {
	problem := diag.At(pos, err)
	if origin := r.origins[jinja.Missing(err)]; origin.Known() {
		problem.Pos = origin
	}
	return problem
}
