package jinja

import (
	"fmt"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// macroExpr defines a macro, or the caller of a call block.
type macroExpr struct {
	name     string
	params   []string
	defaults []expr // of the last parameters
	body     body
	// The body uses these special variables.
	varargs, kwargs, caller bool
}

func (e *macroExpr) eval(f *frame) (any, error) {
	return &macro{macroExpr: e, home: f, template: f.template}, nil
}

type macro struct {
	*macroExpr
	home     *frame
	template *Template
}

func (m *macro) TypeName() string { return "Macro" }
func (m *macro) String() string   { return "<Macro " + value.Repr(m.name) + ">" }

func (m *macro) attribute(name string) (any, bool) {
	return value.MapOf("name", m.name, "arguments", value.Tuple(value.ListOf(m.params).Items),
		"catch_varargs", m.varargs, "catch_kwargs", m.kwargs, "caller", m.caller).Get(name)
}

func (m *macro) call(s *state, c *Call) (any, error) {
	f := m.home.child()
	f.template = m.template
	return s.capture(func(out *output) error {
		if err := m.bind(f, c); err != nil {
			return err
		}
		return m.body.run(f, out)
	})
}

// bind sets the parameters in f. A default is evaluated there, and so sees the other parameters.
func (m *macro) bind(f *frame, c *Call) error {
	var left []int
	for i, name := range m.params {
		v, named := c.Kwargs.Get(name)
		switch {
		case i < len(c.Args):
			v = c.Args[i]
		case named:
			c.Kwargs.Delete(name)
		default:
			v, left = undefined("the parameter '%s' was not given", name), append(left, i)
		}
		f.set(name, v)
	}
	if err := m.bindSpecial(f, c); err != nil {
		return err
	}
	for _, i := range left {
		if n := i - len(m.params) + len(m.defaults); n >= 0 {
			v, err := m.defaults[n].eval(f)
			if err != nil {
				return err
			}
			f.set(m.params[i], v)
		}
	}
	return nil
}

// bindSpecial gives the arguments that no parameter took to caller, kwargs and varargs.
func (m *macro) bindSpecial(f *frame, c *Call) error {
	if m.caller {
		caller, given := c.Kwargs.Get("caller")
		if c.Kwargs.Delete("caller"); !given {
			caller = undefined("the macro %s has no caller, as it was not used in a call block", m.name)
		}
		f.set("caller", caller)
	}
	if m.kwargs {
		f.set("kwargs", c.Kwargs.Clone())
	} else if c.Kwargs.Len() > 0 {
		name := value.Str(c.Kwargs.Keys()[0])
		if slices.Contains(m.params, name) {
			return fmt.Errorf("the macro %s got the argument %q twice", m.name, name)
		}
		return fmt.Errorf("the macro %s takes no argument %q", m.name, name)
	}
	extra := c.Args[min(len(m.params), len(c.Args)):]
	if m.varargs {
		f.set("varargs", value.Tuple(extra))
	} else if len(extra) > 0 {
		return fmt.Errorf("the macro %s takes at most %d arguments, and got %d", m.name, len(m.params), len(c.Args))
	}
	return nil
}
