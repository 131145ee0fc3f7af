package jinja

import (
	"errors"
	"fmt"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// stmt is a piece of text, an output or a tag.
type stmt interface {
	run(*frame, *output) error
}

// step is a statement with its offset in the source.
type step struct {
	stmt
	at int
}

type body []step

func (b body) run(f *frame, out *output) error {
	for _, step := range b {
		if err := step.run(f, out); err != nil {
			if _, jumps := errors.AsType[jump](err); jumps {
				return err
			}
			return f.place(step.at, err)
		}
	}
	return nil
}

// textStmt holds a string, which is boxed once.
type textStmt struct{ text any }

func (s *textStmt) run(_ *frame, out *output) error {
	if out.muted {
		return nil
	}
	return out.write(s.text)
}

type printStmt struct{ value expr }

func (s *printStmt) run(f *frame, out *output) error {
	if out.muted {
		return nil
	}
	v, err := s.value.eval(f)
	if err != nil {
		return err
	}
	if missing, ok := v.(*value.Undefined); ok {
		return unprintable{missing}
	}
	return out.write(v)
}

// unprintable is the error of printing an undefined value. A set block gives that value in place of its text.
type unprintable struct{ error }

func (e unprintable) Unwrap() error { return e.error }

type ifStmt struct {
	branches  []branch
	otherwise body
}

type branch struct {
	at   int
	test expr
	body body
}

func (s *ifStmt) run(f *frame, out *output) error {
	for _, b := range s.branches {
		yes, err := f.truth(b.test)
		if err != nil {
			return f.place(b.at, err)
		}
		if yes {
			return b.body.run(f, out)
		}
	}
	return s.otherwise.run(f, out)
}

// setStmt assigns a value. Without a target it only evaluates it.
type setStmt struct {
	target *target
	value  expr
}

func (s *setStmt) run(f *frame, _ *output) error {
	v, err := s.value.eval(f)
	if err != nil || s.target == nil {
		return err
	}
	return s.target.assign(f, v)
}

// target is a variable, an attribute of a namespace, or parts to unpack into.
type target struct {
	name, attr string
	parts      []*target
}

func (t *target) binds(name string) bool {
	return t.name == name || slices.ContainsFunc(t.parts, func(part *target) bool { return part.binds(name) })
}

func (t *target) assign(f *frame, v any) error {
	switch {
	case t.parts != nil:
		return t.unpack(f, v)
	case t.attr == "":
		f.set(t.name, v)
		return nil
	}
	holder, err := f.use(&nameExpr{t.name})
	if err != nil {
		return err
	}
	ns, ok := holder.(*namespace)
	if !ok {
		return diag.Errorf(diag.Pos{}, "%s is a value of the type %s, whose attributes cannot be set", t.name, value.TypeName(holder)).
			WithHint("only a namespace() has such attributes")
	}
	ns.attrs.Set(t.attr, v)
	return nil
}

func (t *target) unpack(f *frame, v any) error {
	items, err := value.Iterate(v)
	if err != nil {
		return err
	}
	if len(items) != len(t.parts) {
		return fmt.Errorf("cannot unpack %d values into %d variables", len(items), len(t.parts))
	}
	for i, part := range t.parts {
		if err := part.assign(f, items[i]); err != nil {
			return err
		}
	}
	return nil
}

type withStmt struct {
	sets []setStmt
	body body
}

func (s *withStmt) run(f *frame, out *output) error {
	inner := f.child()
	for _, set := range s.sets {
		v, err := set.value.eval(f)
		if err == nil {
			err = set.target.assign(inner, v)
		}
		if err != nil {
			return err
		}
	}
	return s.body.run(inner, out)
}

// captureExpr is the body of a set or filter block.
type captureExpr struct{ body body }

func (e *captureExpr) eval(f *frame) (any, error) {
	v, err := f.capture(func(out *output) error { return e.body.run(f.child(), out) })
	if _, ok := errors.AsType[unprintable](err); ok {
		return f.deferred(nil, err)
	}
	return v, err
}

// capture returns what run gives as output.
func (s *state) capture(run func(*output) error) (any, error) {
	var out output
	if err := s.nested(func() error { return run(&out) }); err != nil {
		return nil, err
	}
	return out.result(), nil
}
