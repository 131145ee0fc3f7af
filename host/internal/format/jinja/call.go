package jinja

import (
	"fmt"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Func is a filter, a test or a global function. It is called concurrently, and must not change its arguments.
type Func struct {
	Do func(*Call) (any, error)
	// TakesUndefined lets a *value.Undefined through as an argument. Otherwise it becomes the call's result.
	// One inside a container always gets through: return it as the error when the value is needed.
	TakesUndefined bool
	// TakesMarks lets a marked string through as an argument. Otherwise it comes as a plain one. One inside a container
	// always gets through: read it with value.AsString.
	TakesMarks bool
	// Foreign says that it is not built in, so that nothing follows from its name.
	Foreign bool
}

// Library finds filters and tests by their short or full names.
type Library interface {
	Filter(name string) (Func, bool)
	Test(name string) (Func, bool)
	// FilterNames and TestNames feed hints.
	FilterNames() []string
	TestNames() []string
}

// Runtime is what a Func may ask of the template that called it.
type Runtime interface {
	// Filter and Test call another by name. The subject is args[0].
	Filter(name string, args []any, kwargs *value.Map) (any, error)
	Test(name string, args []any, kwargs *value.Map) (bool, error)
	// Attr is v.name and Item is v[key]. What is missing comes as a *value.Undefined.
	Attr(v any, name string) any
	Item(v, key any) any
	// Library returns the filters and tests in use.
	Library() Library
}

// HostOf returns the Host of the template that gave a Func its Runtime.
func HostOf(runtime Runtime) Host { return runtime.(*state).host }

// Guarded is a Host that has a say in what a template does besides giving a value.
type Guarded interface {
	// Guessing says that the template is worked out before its time, and so must have no effect, not even a warning.
	Guessing() bool
	// AdmitOpaque comes before each call of a Foreign Func. An error takes the call's place.
	AdmitOpaque() error
}

// Guessing is that of the Host that a Func is called for, if it is Guarded.
func Guessing(runtime Runtime) bool {
	s, ok := runtime.(*state)
	if !ok {
		return false
	}
	guarded, ok := s.host.(Guarded)
	return ok && guarded.Guessing()
}

func (s *state) admitForeign() error {
	if guarded, ok := s.host.(Guarded); ok {
		return guarded.AdmitOpaque()
	}
	return nil
}

// Call is one call of a Func. Its arguments are resolved. For a filter or a test, Args[0] is the subject.
type Call struct {
	Name    string
	Args    []any
	Kwargs  *value.Map
	Runtime Runtime
}

// Bind matches arguments to parameters as Python does. The first required names have no default, and defaults
// holds one value for each of the others.
func (c *Call) Bind(names []string, defaults ...any) ([]any, error) {
	if len(c.Args) == len(names) && c.Kwargs.Len() == 0 {
		return c.Args, nil
	}
	if len(c.Args) > len(names) {
		return nil, fmt.Errorf("%s takes at most %d arguments, and got %d", c.Name, len(names), len(c.Args))
	}
	for name := range c.Kwargs.Named() {
		switch i := slices.Index(names, name); {
		case i < 0:
			return nil, fmt.Errorf("%s has no argument %q", c.Name, name)
		case i < len(c.Args):
			return nil, fmt.Errorf("%s got the argument %q twice", c.Name, name)
		}
	}
	bound := make([]any, len(names))
	required := len(names) - len(defaults)
	for i := copy(bound, c.Args); i < len(names); i++ {
		given, ok := c.Kwargs.Get(names[i])
		switch {
		case ok:
			bound[i] = given
		case i < required:
			return nil, fmt.Errorf("%s needs the argument %q", c.Name, names[i])
		default:
			bound[i] = defaults[i-required]
		}
	}
	return bound, nil
}
