package jinja

import (
	"errors"
	"fmt"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Limits that turn a runaway template into an error.
const (
	maxCallDepth = 300
	maxCalls     = 5_000_000
	maxRounds    = 30_000_000
	maxIntBits   = 1 << 20
)

// state is one rendering of a template, with the files that it pulls in.
type state struct {
	host    Host
	library Library
	depth   int
	// calls and rounds count what is nested, and the rounds of all loops.
	calls, rounds int
	// private is set when the template may change containers, and so works on copies. See private.go.
	private  bool
	copies   map[variable]any
	literals map[any]bool
	// grown holds the lists whose spare room no other list shares.
	grown map[*value.List]bool
	// failure is the last error that became an undefined value. It knows where that value came from.
	failure *diag.Error
	// resources are closed when the rendering has ended. See Hold.
	resources map[any]Resource
	ended     bool

	root frame
	doc  document
	out  output
}

// frame is a scope of local variables.
type frame struct {
	*state
	parent   *frame
	vars     []binding
	template *Template
	doc      *document
}

type binding struct {
	name  string
	value any
}

func (f *frame) child() *frame {
	return &frame{state: f.state, parent: f, template: f.template, doc: f.doc}
}

func (f *frame) set(name string, v any) {
	for i := range f.vars {
		if f.vars[i].name == name {
			f.vars[i].value = v
			return
		}
	}
	f.vars = append(f.vars, binding{name, v})
}

func (f *frame) local(name string) (any, bool) {
	for ; f != nil; f = f.parent {
		for i := range f.vars {
			if f.vars[i].name == name {
				return f.vars[i].value, true
			}
		}
	}
	return nil, false
}

// nested runs something that may come back to itself: a macro, a recursive loop or another file.
func (s *state) nested(run func() error) error {
	if s.depth >= maxCallDepth {
		return diag.Errorf(diag.Pos{}, "macros, loops or files are nested more than %d deep", maxCallDepth).
			WithHint("look for one that uses itself without end")
	}
	if s.calls++; s.calls > maxCalls {
		return fmt.Errorf("the template makes more than %d calls of macros, recursive loops or files", maxCalls)
	}
	s.depth++
	err := run()
	s.depth--
	return err
}

// round counts one round of a loop.
func (s *state) round() error {
	if s.rounds++; s.rounds > maxRounds {
		return diag.Errorf(diag.Pos{}, "the template's loops make more than %d rounds", maxRounds).
			WithHint("in place of a loop within a loop, look the item up in a dictionary, or use selectattr or groupby")
	}
	return nil
}

// place gives an error the position of a statement, unless it has one.
func (f *frame) place(at int, err error) error {
	if known, ok := errors.AsType[*diag.Error](err); ok && known.Pos.Known() {
		return err
	}
	if missing := Missing(err); missing != nil && f.failure != nil && Missing(f.failure) == missing {
		return f.failure
	}
	return diag.At(f.template.position(at), err)
}

// Missing returns the undefined value that caused err, or nil if err has another cause.
func Missing(err error) *value.Undefined {
	if missing, ok := errors.AsType[*value.Undefined](err); ok && missing.Broken == nil {
		return missing
	}
	return nil
}

// Loosely returns v, or the *value.Undefined that stands for err.
func Loosely(v any, err error) any {
	if err == nil {
		return v
	}
	if missing := Missing(err); missing != nil {
		return missing
	}
	return &value.Undefined{Broken: err}
}

// deferred turns a failure that an undefined value caused into that value, so that a default can still replace it.
func (s *state) deferred(v any, err error) (any, error) {
	if err == nil {
		return v, nil
	}
	missing := Missing(err)
	if missing == nil {
		return nil, err
	}
	if placed, ok := errors.AsType[*diag.Error](err); ok && placed.Pos.Known() {
		s.failure = placed
	}
	return missing, nil
}

func undefined(format string, args ...any) *value.Undefined {
	return &value.Undefined{Reason: fmt.Sprintf(format, args...)}
}

// use evaluates an expression whose value must be there.
func (f *frame) use(e expr) (any, error) {
	v, err := e.eval(f)
	if missing, ok := v.(*value.Undefined); ok {
		return nil, missing
	}
	return v, err
}

func (f *frame) truth(e expr) (bool, error) {
	v, _, err := f.walk(e)
	if missing, ok := v.(*value.Undefined); ok {
		return false, missing
	}
	return value.Truth(v), err
}

// whole fails if any of the values is or holds an undefined one.
func whole(values ...any) error {
	for _, v := range values {
		if missing := value.FindUndefined(v); missing != nil {
			return missing
		}
	}
	return nil
}
