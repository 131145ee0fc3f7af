package jinja

import (
	"cmp"
	"errors"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Variables are shared between hosts, so a template that may call a method such as append is private: it copies each
// variable when it first reads it, and keeps the copy so that it sees its own changes.

// mutators are the methods that change a list or a dictionary.
var mutators = wordSet("append extend insert remove pop clear sort reverse update setdefault popitem")

type variable struct {
	owner Vars
	name  string
}

// variable reads a variable. If that is a container, its contents may still be raw.
func (s *state) variable(from Vars, name string) (v any, owner Vars, ok bool) {
	if s.private {
		if v, ok = s.copies[variable{from, name}]; ok {
			return v, from, true
		}
	}
	if v, ok = from.Peek(name); !ok {
		return nil, nil, false
	}
	v, owner = s.open(s.own(v), from)
	if s.private {
		if s.copies == nil {
			s.copies = map[variable]any{}
		}
		s.copies[variable{from, name}] = v
	}
	return v, owner, true
}

// own returns a value from outside the template in a form that the template may change.
func (s *state) own(v any) any {
	if s.private {
		return value.DeepCopy(v)
	}
	return v
}

func (s *state) resolveInPlace(v any, owner Vars) any {
	if !value.IsRaw(v) {
		return v
	}
	switch v := v.(type) {
	case *value.List:
		for i, item := range v.Items {
			v.Items[i] = s.resolveInPlace(item, owner)
		}
		return v
	case *value.Map:
		for key, item := range v.All() {
			if value.IsRaw(item) {
				v.Set(key, s.resolveInPlace(item, owner))
			}
		}
		return v
	}
	return s.own(owner.Resolve(v))
}

// literal notes a container that the template wrote out.
func (s *state) literal(container any) any {
	if s.private {
		if s.literals == nil {
			s.literals = map[any]bool{}
		}
		s.literals[container] = true
	}
	return container
}

// detach copies the literal containers in v. In Ansible, what goes into a call or a filter and what comes out is such
// a copy, and changes to it do not reach the original.
func (s *state) detach(v any) any {
	if s.literals == nil {
		return v
	}
	if s.roomAfter(v, value.MaxValues, 0) < 0 {
		return &value.Undefined{Broken: value.ErrTooLarge}
	}
	return s.copyLiterals(v)
}

// roomAfter takes from room the values that copyLiterals would copy, and stops when none is left.
func (s *state) roomAfter(v any, room, depth int) int {
	var items []any
	switch v := v.(type) {
	case value.Tuple:
		items = v
	case *value.List:
		if s.literals[v] {
			items = v.Items
		}
	case *value.Map:
		if s.literals[v] {
			for _, item := range v.All() {
				items = append(items, item)
			}
		}
	}
	if depth > maxNesting {
		return -1
	}
	for i := 0; i < len(items) && room >= 0; i++ {
		room = s.roomAfter(items[i], room-1, depth+1)
	}
	return room
}

func (s *state) copyLiterals(v any) any {
	switch v := v.(type) {
	case value.Tuple:
		return mapItems(v, s.copyLiterals)
	case *value.List:
		if s.literals[v] {
			return mapItems(v, s.copyLiterals)
		}
	case *value.Map:
		if s.literals[v] {
			m := value.NewMap(v.Len())
			for key, item := range v.All() {
				m.Set(key, s.copyLiterals(item))
			}
			return m
		}
	}
	return v
}

// checkMutation refuses a change that could reach shared data, or that would put a container inside itself.
func (s *state) checkMutation(container any, c *Call) error {
	if !s.private {
		return errors.New("the method " + c.Name + " changes its container, so its name cannot come from a variable")
	}
	if err := cmp.Or(value.CheckSize(value.Tuple(c.Args)), value.CheckSize(c.Kwargs)); err != nil {
		return err
	}
	inside := func(v any) bool { return holds(v, container) }
	if c.Name == "extend" || c.Name == "update" {
		inside = func(v any) bool { return v != container && holds(v, container) }
	}
	if slices.ContainsFunc(c.Args, inside) || holds(c.Kwargs, container) {
		return errors.New("a list or a dictionary cannot be put inside itself")
	}
	return nil
}

func holds(v, container any) bool {
	if m, ok := v.(*value.Map); ok {
		for _, item := range m.All() {
			if holds(item, container) {
				return true
			}
		}
	}
	items, _ := value.Seq(v)
	return v == container || slices.ContainsFunc(items, func(item any) bool { return holds(item, container) })
}
