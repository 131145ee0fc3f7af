package jinja

import (
	"fmt"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// callable is a value that a template can call.
type callable interface {
	value.Object
	call(*state, *Call) (any, error)
}

// arguments is what stands between the brackets of a call.
type arguments struct {
	positional          []expr
	names               []string
	named               []expr
	spread, spreadNamed expr
}

// alone reports whether a filter or a test has nothing but its subject.
func (a *arguments) alone() bool {
	return len(a.positional) == 1 && a.names == nil && a.spread == nil && a.spreadNamed == nil
}

func (a *arguments) eval(f *frame, name string) (*Call, error) {
	room := &struct {
		Call
		args [3]any
	}{Call: Call{Name: name, Runtime: f.state}}
	c := &room.Call
	var err error
	if c.Args, err = f.evalAll(room.args[:0], a.positional); err != nil {
		return nil, err
	}
	if a.names != nil || a.spreadNamed != nil {
		c.Kwargs = value.NewMap(len(a.names))
	}
	for i, name := range a.names {
		v, err := a.named[i].eval(f)
		if err != nil {
			return nil, err
		}
		c.Kwargs.Set(name, f.detach(v))
	}
	if err := a.spreadInto(f, c); err != nil {
		return nil, err
	}
	for i := 0; f.private && i < len(c.Args); i++ {
		c.Args[i] = f.detach(c.Args[i])
	}
	return c, nil
}

func (a *arguments) spreadInto(f *frame, c *Call) error {
	if a.spread != nil {
		items, err := f.items(a.spread)
		if err != nil {
			return err
		}
		c.Args = append(c.Args, items...)
	}
	if a.spreadNamed == nil {
		return nil
	}
	v, err := f.use(a.spreadNamed)
	if err != nil {
		return err
	}
	m, ok := value.AsMap(v)
	if !ok {
		return fmt.Errorf("** needs a dictionary, not a value of the type %s", value.TypeName(v))
	}
	for key, item := range m.All() {
		if name, ok := value.AsString(key); !ok || c.Kwargs.Has(name) {
			return fmt.Errorf("** cannot pass %s: an argument's name is a string, and is given once", value.Repr(key))
		}
		c.Kwargs.Set(key, item)
	}
	return nil
}

func (f *frame) items(e expr) ([]any, error) {
	v, err := e.eval(f)
	if err != nil {
		return nil, err
	}
	return value.Iterate(v)
}

func firstUndefined(args []any, kwargs *value.Map) *value.Undefined {
	for _, arg := range args {
		if missing, ok := arg.(*value.Undefined); ok {
			return missing
		}
	}
	for _, arg := range kwargs.All() {
		if missing, ok := arg.(*value.Undefined); ok {
			return missing
		}
	}
	return nil
}

type callExpr struct {
	callee expr
	args   arguments
}

func (e *callExpr) eval(f *frame) (any, error) {
	callee, err := e.callee.eval(f)
	if _, missing := callee.(*value.Undefined); missing || err != nil {
		return callee, err
	}
	target, ok := callee.(callable)
	if !ok {
		return nil, fmt.Errorf("a value of the type %s cannot be called", value.TypeName(callee))
	}
	c, err := e.args.eval(f, "")
	if err != nil {
		return nil, err
	}
	v, err := f.deferred(target.call(f.state, c))
	return f.detach(v), err
}

// applyExpr is a filter or a test. Its subject is its first argument.
type applyExpr struct {
	at   int
	name string
	test bool
	args arguments
	fn   Func
	// missing is set if there is none of that name.
	missing error
}

func (e *applyExpr) eval(f *frame) (any, error) {
	if e.missing != nil {
		return nil, e.missing
	}
	c, err := e.args.eval(f, e.name)
	if err != nil {
		return nil, err
	}
	v, err := f.apply(e.fn, c)
	if err != nil && e.test {
		return nil, fmt.Errorf("the test %s failed: %w", e.name, err)
	} else if err != nil {
		return nil, fmt.Errorf("the filter %s failed: %w", e.name, err)
	}
	return v, nil
}

func (s *state) apply(fn Func, c *Call) (any, error) {
	if len(c.Args) == 1 {
		c.Args = drawFromLongRange(c)
	}
	if missing := firstUndefined(c.Args, c.Kwargs); missing != nil && !fn.TakesUndefined {
		return missing, nil
	}
	if len(c.Args) > 0 {
		if missing, ok := c.Args[0].(*value.Undefined); ok && missing.Broken != nil {
			return missing, nil
		}
	}
	if !fn.TakesMarks {
		c.unmark()
	}
	if fn.Foreign {
		if err := s.admitForeign(); err != nil {
			return nil, err
		}
	}
	result, err := s.deferred(fn.Do(c))
	if len(c.Args) > 0 && overgrown(result, c.Args[0]) {
		return nil, value.ErrTextTooLong
	}
	return result, err
}

// overgrown reports whether a result is text past the limit. One that was already that long, such as a file's, may pass.
func overgrown(result, subject any) bool {
	return textSize(result) > max(value.MaxText, textSize(subject)) && textSize(subject) > 0
}

func textSize(v any) int {
	text, _ := value.AsString(v)
	data, _ := v.(value.Bytes)
	return len(text) + len(data)
}

// find returns a filter or a test.
func find(library Library, name string, test bool) (Func, error) {
	kind, get, names := "filter", Library.Filter, Library.FilterNames
	if test {
		kind, get, names = "test", Library.Test, Library.TestNames
	}
	if library == nil {
		return Func{}, fmt.Errorf("there is no %s named %q here", kind, name)
	}
	if fn, ok := get(library, name); ok {
		return fn, nil
	}
	problem := diag.Errorf(diag.Pos{}, "there is no %s named %q", kind, name)
	if _, ok := library.Test(name); ok {
		return Func{}, problem.WithHint("%s is a test: write \"is %s\"", name, name)
	}
	if _, ok := library.Filter(name); ok {
		return Func{}, problem.WithHint("%s is a filter: write \"| %s\"", name, name)
	}
	return Func{}, problem.Suggest(fqcn.Short(name), names(library))
}

// Library returns the filters and tests in use.
func (s *state) Library() Library { return s.library }

// Filter calls a filter by name.
func (s *state) Filter(name string, args []any, kwargs *value.Map) (any, error) {
	fn, err := find(s.library, name, false)
	if err != nil {
		return nil, err
	}
	return s.apply(fn, &Call{Name: name, Args: args, Kwargs: kwargs, Runtime: s})
}

// Test calls a test by name.
func (s *state) Test(name string, args []any, kwargs *value.Map) (bool, error) {
	fn, err := find(s.library, name, true)
	if err != nil {
		return false, err
	}
	if short := fqcn.Short(name); len(args) == 1 && args[0] == (blank{}) && (short == "defined" || short == "undefined") {
		return short == "undefined", nil
	}
	v, err := s.apply(fn, &Call{Name: name, Args: args, Kwargs: kwargs, Runtime: s})
	if missing, ok := v.(*value.Undefined); ok {
		return false, missing
	}
	return value.Truth(v), err
}
