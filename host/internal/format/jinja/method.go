package jinja

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// attribute returns a method or a property of a value. owner resolves what a dictionary or a list holds.
func (s *state) attribute(of any, owner Vars, name string) (any, bool) {
	switch of := of.(type) {
	case *value.Map, value.Mapping:
		return containerMethod(s, dictMethods, of, owner, name)
	case string:
		return stringMethods.bind(of, name)
	case value.Markup, value.Vaulted:
		return markedMethod(of, name)
	case *value.List:
		return containerMethod(s, listMethods, of, owner, name)
	case value.Tuple:
		return tupleMethods.bind(of, name)
	case value.Bytes:
		return bytesMethod(of, name)
	case int, bool, *big.Int:
		return intAttribute(of, name)
	case float64:
		return floatAttribute(of, name)
	case value.Time:
		return timeAttribute(of, name)
	case value.Duration:
		return durationAttribute(of, name)
	case *value.NamedTuple:
		if v, ok := of.Attr(name); ok {
			return v, true
		}
		return tupleMethods.bind(of.Tuple, name)
	case interface{ attribute(string) (any, bool) }:
		return of.attribute(name)
	case interface{ Attr(string) (any, bool) }:
		return of.Attr(name)
	}
	return nil, false
}

// methods holds the methods of one type. A signature names the parameters, each optional one with a final "?".
// The signature "*" takes any arguments without names, and "**" any at all.
type methods[T any] map[string]struct {
	signature string
	do        func(T, *params) any
}

func (m methods[T]) bind(self T, name string) (any, bool) {
	method, ok := m[name]
	if !ok {
		return nil, false
	}
	return &boundMethod{name: name, signature: method.signature, do: func(a *params) any {
		result := method.do(self, a)
		if textSize(result) > value.MaxText && overgrown(result, self) {
			return a.or(nil, value.ErrTextTooLong)
		}
		return result
	}}, true
}

// containerMethod binds a method of a container whose contents may be raw. They are resolved when it is called,
// unless it can do without.
func containerMethod[T any](s *state, m methods[T], self any, owner Vars, name string) (any, bool) {
	method, ok := m[name]
	if !ok {
		return nil, false
	}
	if _, lazy := self.(value.Mapping); lazy && mutators[name] {
		return nil, false
	}
	return &boundMethod{name: name, signature: method.signature, do: func(a *params) any {
		if mutators[name] {
			if err := s.checkMutation(self, a.Call); err != nil {
				return a.or(nil, err)
			}
		}
		if a.owner = owner; name == "get" || name == "keys" {
			return method.do(self.(T), a)
		}
		return method.do(s.resolve(self, owner).(T), a)
	}}, true
}

// boundMethod is a method with its receiver, or a function.
type boundMethod struct {
	name, signature string
	do              func(*params) any
}

func (m *boundMethod) TypeName() string { return "builtin_function_or_method" }
func (m *boundMethod) String() string   { return "<built-in method " + m.name + ">" }

func (m *boundMethod) call(s *state, c *Call) (any, error) {
	if missing := firstUndefined(c.Args, c.Kwargs); missing != nil {
		return missing, nil
	}
	c.Name = m.name
	a := &params{Call: c, state: s}
	if err := a.bind(m.signature); err != nil {
		return nil, err
	}
	result := m.do(a)
	if a.err != nil {
		return nil, fmt.Errorf("%s() failed: %w", m.name, a.err)
	}
	return result, nil
}

// params gives a method its arguments. It keeps the first problem, which then replaces the method's result.
type params struct {
	*Call
	state *state
	owner Vars
	// values holds an argument for each parameter, or nil. present says which were given.
	values  []any
	present uint
	err     error
}

// notGiven is the default of an optional parameter, as None may be given.
type notGiven struct{}

func (a *params) bind(signature string) error {
	if signature == "**" || signature == "*" && a.Kwargs.Len() == 0 {
		return nil
	}
	names := strings.Fields(strings.Trim(signature, "*"))
	var defaults []any
	for i, name := range names {
		if names[i] = strings.TrimSuffix(name, "?"); names[i] != name {
			defaults = append(defaults, notGiven{})
		}
	}
	values, err := a.Bind(names, defaults...)
	a.values = slices.Clone(values)
	for i, v := range values {
		if _, left := v.(notGiven); left {
			a.values[i] = nil
		} else {
			a.present |= 1 << i
		}
	}
	return err
}

func (a *params) given(i int) bool { return a.present&(1<<i) != 0 }

func (a *params) any(i int, fallback any) any {
	if a.given(i) {
		return a.values[i]
	}
	return fallback
}

// text returns a string argument. None counts as left out, if the parameter is optional.
func (a *params) text(i int, fallback string) string {
	text, ok := value.AsString(a.values[i])
	if ok {
		return text
	}
	if a.values[i] != nil {
		a.wrongType(i, "a string")
	}
	return fallback
}

// string returns a string argument that must be there.
func (a *params) string(i int) string {
	text, ok := value.AsString(a.values[i])
	if !ok {
		a.wrongType(i, "a string")
	}
	return text
}

func (a *params) int(i, fallback int) int {
	n, ok := asIndex(a.values[i])
	if ok {
		return n
	}
	if a.values[i] != nil {
		a.wrongType(i, "a whole number")
	}
	return fallback
}

func (a *params) items(i int) []any {
	items, err := value.Iterate(a.values[i])
	a.or(nil, err)
	return items
}

func (a *params) wrongType(i int, wanted string) {
	a.fail("argument %d must be %s, not a value of the type %s", i+1, wanted, value.TypeName(a.values[i]))
}

func (a *params) fail(format string, args ...any) any { return a.or(nil, fmt.Errorf(format, args...)) }

// or returns v, and notes err.
func (a *params) or(v any, err error) any {
	if a.err == nil {
		a.err = err
	}
	return v
}
