package templar

import (
	"maps"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Scope gives variables, as raw values.
type Scope interface {
	Lookup(name string) (any, bool)
	Names() []string
}

// ScopeSet may be a variable's value, as hostvars is. Templates see a mapping of mappings, whose values are resolved
// in their own scope.
type ScopeSet interface {
	Scope(name string) (Scope, bool)
	Names() []string
}

// MapScope returns the scope of a map's entries.
func MapScope(vars *value.Map) Scope { return &overlay{vars: vars} }

// overlay is a map on top of a scope, which may be nil.
type overlay struct {
	vars  *value.Map
	below Scope
}

func (o *overlay) Lookup(name string) (any, bool) {
	if v, ok := o.vars.Get(name); ok || o.below == nil {
		return v, ok
	}
	return o.below.Lookup(name)
}

func (o *overlay) Names() []string {
	var names []string
	if o.below != nil {
		names = slices.DeleteFunc(slices.Clone(o.below.Names()), o.vars.Has)
	}
	for name := range o.vars.Named() {
		names = append(names, name)
	}
	return names
}

// peek returns a raw variable, as a template is to see it.
func (t *Templar) peek(name string) (any, bool) {
	raw, ok := t.scope.Lookup(name)
	if set, isSet := raw.(ScopeSet); isSet {
		return t.setView(name, set), true
	}
	if ok && t.run.tracing {
		t.trace(name)
	}
	if ok && secrets.IsVariable(name) {
		t.watchPassword(raw)
	}
	if !ok && name == "vars" {
		return scopeView{t: t}, true
	}
	return raw, ok
}

// scopeView shows a scope as a dictionary: vars, or one host's hostvars.
type scopeView struct {
	t *Templar
	// member is set for a scope of a ScopeSet, which does not show that set again.
	member bool
}

func (v scopeView) Peek(name string) (any, bool) {
	raw, ok := v.t.peek(name)
	switch raw.(type) {
	case scopeView:
		return nil, false
	case *setView:
		return raw, !v.member
	}
	return raw, ok
}

func (v scopeView) Resolve(raw any) any { return v.t.loose(raw) }

func (v scopeView) Has(name string) bool {
	_, ok := v.Peek(name)
	return ok
}

func (v scopeView) Lookup(name string) (any, bool) {
	raw, ok := v.Peek(name)
	if !ok {
		return nil, false
	}
	if v.t.run.mutating > 0 {
		return value.DeepCopy(v.t.loose(raw)), true
	}
	return v.t.loose(raw), true
}

func (v scopeView) Names() []string {
	return slices.DeleteFunc(slices.Clone(v.t.scope.Names()), func(name string) bool { return !v.Has(name) })
}

// setView shows a ScopeSet as a dictionary of dictionaries. A run has one of each, with one Templar for each scope,
// so that a loop through other hosts' variables is seen to come back.
type setView struct {
	name    string
	set     ScopeSet
	parent  *Templar
	members map[string]*member
	// last is the member that was asked for last, which in a loop over hosts is mostly the next too.
	last *member
	next *setView
}

// manyMembers is where a setView makes room for all its members at once.
const manyMembers = 56

// member is one scope of a set, with its Templar and its view in one allocation.
type member struct {
	name    string
	templar Templar
	view    scopeView
}

func (t *Templar) setView(name string, set ScopeSet) *setView {
	for v := t.run.sets; v != nil; v = v.next {
		if v.name == name {
			return v
		}
	}
	t.run.sets = &setView{name: name, set: set, parent: t, members: map[string]*member{}, next: t.run.sets}
	return t.run.sets
}

func (v *setView) Lookup(name string) (any, bool) {
	if v.last != nil && v.last.name == name {
		return &v.last.view, true
	}
	m, ok := v.members[name]
	if !ok {
		scope, ok := v.set.Scope(name)
		if !ok {
			return nil, false
		}
		m = &member{name: name, templar: *v.parent}
		m.templar.scope, m.view = scope, scopeView{t: &m.templar, member: true}
		if len(v.members) == manyMembers { // a loop over all of them is under way
			all := make(map[string]*member, len(v.set.Names()))
			maps.Copy(all, v.members)
			v.members = all
		}
		v.members[name] = m
	}
	v.last = m
	return &m.view, true
}

func (v *setView) Has(name string) bool {
	_, ok := v.Lookup(name)
	return ok
}

func (v *setView) Names() []string { return v.set.Names() }

// Absent says why a key is undefined.
func (v *setView) Absent(key any) string { return v.name + "[" + value.Repr(key) + "] is undefined" }
