package jinja

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

var tupleMethods = methods[[]any]{
	"index": {"value start? stop?", indexOf},
	"count": {"value", countOf},
}

func indexOf(items []any, a *params) any {
	picks, err := sliceOf(len(items), [3]any{a.values[1], a.values[2]})
	for i := picks.start; i < picks.stop && err == nil; i++ {
		var same bool
		if same, err = equals(items[i], a.values[0]); same {
			return a.or(i, err)
		}
	}
	a.or(nil, err)
	return a.fail("%s is not in the list", value.Repr(a.values[0]))
}

func countOf(items []any, a *params) any {
	count := 0
	for _, item := range items {
		same, err := equals(item, a.values[0])
		if a.or(nil, err); same {
			count++
		}
	}
	return count
}

// A method that shortens or reorders a list gives it new items, because a slice of the old ones may be in use.
var listMethods = methods[*value.List]{
	"index":  {"value start? stop?", func(l *value.List, a *params) any { return indexOf(l.Items, a) }},
	"count":  {"value", func(l *value.List, a *params) any { return countOf(l.Items, a) }},
	"copy":   {"", func(l *value.List, _ *params) any { return &value.List{Items: slices.Clone(l.Items)} }},
	"append": {"item", func(l *value.List, a *params) any { return extend(l, a.values, a) }},
	"extend": {"items", func(l *value.List, a *params) any { return extend(l, a.items(0), a) }},
	"insert": {"index item", func(l *value.List, a *params) any {
		at, _ := sliceOf(len(l.Items), [3]any{a.int(0, 0)})
		l.Items = slices.Concat(l.Items[:at.start], a.values[1:], l.Items[at.start:])
		return nil
	}},
	"remove": {"value", func(l *value.List, a *params) any {
		a.values = append(a.values, nil, nil)
		if i, found := indexOf(l.Items, a).(int); found {
			l.Items = slices.Concat(l.Items[:i], l.Items[i+1:])
		}
		return nil
	}},
	"pop": {"index?", func(l *value.List, a *params) any {
		i := a.int(0, -1)
		if i < 0 {
			i += len(l.Items)
		}
		if i < 0 || i >= len(l.Items) {
			return a.fail("a list of %d items has no index %d", len(l.Items), a.int(0, -1))
		}
		item := l.Items[i]
		l.Items = slices.Concat(l.Items[:i], l.Items[i+1:])
		return item
	}},
	"clear": {"", func(l *value.List, _ *params) any {
		l.Items = nil
		return nil
	}},
	"reverse": {"", func(l *value.List, _ *params) any {
		l.Items = slices.Clone(l.Items)
		slices.Reverse(l.Items)
		return nil
	}},
	"sort": {"reverse?", func(l *value.List, a *params) any {
		l.Items = slices.SortedStableFunc(slices.Values(l.Items), func(x, y any) int {
			order, err := value.Compare(x, y)
			if a.or(nil, err); value.Truth(a.values[0]) {
				return -order
			}
			return order
		})
		return nil
	}},
}

func extend(l *value.List, items []any, a *params) any {
	if len(l.Items)+len(items) > value.MaxItems {
		return a.or(nil, value.ErrTooManyItems)
	}
	if s := a.state; !s.grown[l] {
		if s.grown == nil {
			s.grown = map[*value.List]bool{}
		}
		l.Items, s.grown[l] = slices.Clone(l.Items), true
	}
	l.Items = append(l.Items, items...)
	return nil
}

// dictMethods take a *value.Map or, unless they change it, a value.Mapping. The views are lists, as in Ansible.
var dictMethods methods[any]

func init() { // get leads back to this table
	dictMethods = methods[any]{
		"get":        {"key default?", dictGet},
		"keys":       {"", func(d any, a *params) any { return a.or(listOf(value.Iterate(d))) }},
		"values":     {"", func(d any, a *params) any { return view(d, a, func(_, v any) any { return v }) }},
		"items":      {"", func(d any, a *params) any { return view(d, a, func(k, v any) any { return value.Tuple{k, v} }) }},
		"copy":       {"", func(d any, _ *params) any { return asMap(d).Clone() }},
		"fromkeys":   {"keys value?", dictFromKeys},
		"update":     {"**", func(d any, a *params) any { update(asMap(d), a); return nil }},
		"clear":      {"", func(d any, _ *params) any { *asMap(d) = value.Map{}; return nil }},
		"setdefault": {"key default?", dictSetDefault},
		"pop":        {"key default?", dictPop},
		"popitem":    {"", dictPopItem},
	}
}

func asMap(d any) *value.Map {
	m, _ := value.AsMap(d)
	return m
}

func listOf(items []any, err error) (any, error) { return &value.List{Items: items}, err }

// view lists a dictionary. That of a variable is undefined if one of its values is.
func view(d any, a *params, item func(key, v any) any) any {
	m := asMap(d)
	items := make([]any, 0, m.Len())
	for key, v := range m.All() {
		if missing, ok := v.(*value.Undefined); ok && a.owner != nil && d == any(m) {
			return missing
		}
		items = append(items, item(key, a.state.detach(v)))
	}
	return &value.List{Items: items}
}

func dictGet(d any, a *params) any {
	if err := checkKey(a.values[0]); err != nil {
		return a.or(nil, err)
	}
	if v, owner, ok := a.state.entry(d, a.owner, a.values[0]); ok {
		return a.state.resolve(v, owner)
	}
	return a.values[1]
}

func dictFromKeys(_ any, a *params) any {
	m := value.NewMap(0)
	for _, key := range a.items(0) {
		a.or(nil, checkKey(key))
		m.Set(key, a.values[1])
	}
	return m
}

func dictSetDefault(d any, a *params) any {
	if v, ok := asMap(d).GetKey(a.values[0]); ok {
		return v
	}
	asMap(d).Set(a.values[0], a.values[1])
	return a.or(a.values[1], checkKey(a.values[0]))
}

func dictPop(d any, a *params) any {
	v, ok := asMap(d).GetKey(a.values[0])
	switch {
	case ok:
		asMap(d).Delete(a.values[0])
		return v
	case a.given(1):
		return a.values[1]
	}
	return a.fail("there is no key %s", value.Repr(a.values[0]))
}

func dictPopItem(d any, a *params) any {
	m := asMap(d)
	if m.Len() == 0 {
		return a.fail("the dictionary is empty")
	}
	key := m.Keys()[m.Len()-1]
	v, _ := m.GetKey(key)
	m.Delete(key)
	return value.Tuple{key, v}
}

// update adds to m what Python's dict takes: a dictionary or pairs, and named arguments.
func update(m *value.Map, a *params) *value.Map {
	if len(a.Args) > 1 {
		a.fail("it takes one dictionary or list of pairs, and got %d arguments", len(a.Args))
	}
	if a.values = a.Args; len(a.Args) == 1 {
		if other, ok := value.AsMap(a.Args[0]); ok {
			m.Update(other)
		} else {
			addPairs(m, a.items(0), a)
		}
	}
	m.Update(a.Kwargs)
	return m
}

func addPairs(m *value.Map, pairs []any, a *params) {
	for i, item := range pairs {
		pair, err := value.Iterate(item)
		if a.or(nil, err); len(pair) != 2 {
			a.fail("item %d is not a pair of a key and a value", i)
			return
		}
		a.or(nil, checkKey(pair[0]))
		m.Set(pair[0], pair[1])
	}
}
