package filters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

func dictFilters() table {
	return table{
		"combine":                variadic(combine, "recursive list_merge", false, "replace"),
		"items":                  define(func(a *args) (any, error) { return value.NewList(entries(a.mapping(0))...), nil }, ""),
		"dict2items":             define(dictToItems, "key_name value_name", "key", "value"),
		"items2dict":             define(itemsToDict, "key_name value_name", "key", "value"),
		"rekey_on_member":        define(rekey, "key duplicates", "error"),
		"subelements":            define(subelements, "subelements skip_missing", false),
		"community.general.dict": define(pairsToDict, ""),
	}
}

// entries returns a tuple of key and value for each entry.
func entries(m *value.Map) []any {
	pairs := make([]any, 0, m.Len())
	for key, item := range m.All() {
		pairs = append(pairs, value.Tuple{key, item})
	}
	return pairs
}

// pairsOf returns the keys and values of a dictionary, or of a list of pairs.
func pairsOf(v any) ([][2]any, error) {
	if m, ok := value.AsMap(v); ok {
		v = value.Tuple(entries(m))
	}
	items, err := itemsOf(v)
	pairs := make([][2]any, len(items))
	for i, item := range items {
		pair, err := itemsOf(item)
		if err != nil || len(pair) != 2 {
			return nil, cmp.Or(err, fmt.Errorf("each item must be a pair, and one has %d parts", len(pair)))
		}
		pairs[i] = [2]any(pair)
	}
	return pairs, err
}

// store is m.Set for a key that comes from the data.
func (a *args) store(m *value.Map, key, v any) {
	if a.note(cmp.Or(defined(v), complete(key))); value.Hashable(key) {
		m.Set(key, v)
	} else {
		a.note(wrongType("a dictionary's key", "a string or a number", key))
	}
}

func pairsToDict(a *args) (any, error) {
	pairs, err := pairsOf(a.values[0])
	m := value.NewMap(len(pairs))
	for _, pair := range pairs {
		a.store(m, pair[0], pair[1])
	}
	return m, err
}

// combine works from the last dictionary back to the first, which matters when a key's type changes on the way.
func combine(a *args) (any, error) {
	how := merger{a.truth(1), a.choice(2, "replace", "keep", "append", "prepend", "append_rp", "prepend_rp")}
	terms, err := appendFlat(nil, append([]any{a.values[0]}, a.rest...), 1, true)
	switch {
	case len(terms) == 0:
		return value.NewMap(0), err
	case len(terms) == 1 && !isMapping(terms[0]):
		return terms[0], nil
	}
	var result *value.Map
	for _, term := range slices.Backward(terms) {
		base, err := mappingOf("each value to combine", term)
		if err == nil && how.recursive {
			err = value.CheckSize(base)
		}
		if err != nil {
			return nil, err
		}
		if result == nil && len(terms) > 1 {
			result = base // The next round copies it.
			continue
		}
		result = how.maps(base, result)
	}
	return result, nil
}

// Accumulate merges two maps as combine does with recursive and append_rp, which is how several modules' facts add up.
func Accumulate(base, over *value.Map) *value.Map { return merger{true, "append_rp"}.maps(base, over) }

type merger struct {
	recursive bool
	lists     string
}

// maps returns a new map. Two that are equal are not merged, so that their lists are not doubled.
func (how merger) maps(base, over *value.Map) *value.Map {
	if base.Len() == 0 || value.Equal(base, over) {
		return over.Clone()
	}
	if !how.recursive && how.lists == "replace" {
		return base.Plus(over)
	}
	changes := value.NewMap(over.Len())
	for key, item := range over.All() {
		if old, ok := base.GetKey(key); ok {
			item = how.values(old, item)
		}
		changes.Set(key, item)
	}
	return base.Plus(changes)
}

func (how merger) values(old, item any) any {
	if how.recursive && isMapping(old) && isMapping(item) {
		base, _ := value.AsMap(old)
		over, _ := value.AsMap(item)
		return how.maps(base, over)
	}
	base, wasList := old.(*value.List)
	over, isList := item.(*value.List)
	if !wasList || !isList || how.lists == "replace" {
		return item
	}
	kept := base.Items
	if strings.HasSuffix(how.lists, "_rp") {
		if err := complete(base, over); err != nil {
			return err
		}
		kept = slices.DeleteFunc(slices.Clone(kept), value.NewSet(over.Items...).Has)
	}
	switch strings.TrimSuffix(how.lists, "_rp") {
	case "append":
		return value.NewList(slices.Concat(kept, over.Items)...)
	case "prepend":
		return value.NewList(slices.Concat(over.Items, kept)...)
	}
	return old
}

func dictToItems(a *args) (any, error) {
	m := a.mapping(0)
	items := make([]any, 0, m.Len())
	for key, item := range m.All() {
		items = append(items, value.MapOf(a.values[1], key, a.values[2], item))
	}
	return value.NewList(items...), nil
}

// member returns an entry of an item that must be a dictionary, and whether it is there.
func (a *args) member(item, key any) (any, bool) {
	if lazy, ok := item.(value.Mapping); ok {
		return lazy.Lookup(value.Str(key))
	}
	m, ok := item.(*value.Map)
	if !ok {
		a.note(wrongType("what is to hold the key "+value.Repr(key), "a dictionary", item))
	}
	return m.GetKey(key)
}

func (a *args) requiredMember(item, key any) any {
	v, ok := a.member(item, key)
	if !ok {
		a.note(fmt.Errorf("an item has no key %s", value.Repr(key)))
	}
	return v
}

func itemsToDict(a *args) (any, error) {
	items, ok := sequence(a.values[0])
	a.expect(ok, 0, "a list")
	m := value.NewMap(len(items))
	for _, item := range items {
		a.store(m, a.requiredMember(item, a.values[1]), a.requiredMember(item, a.values[2]))
	}
	return m, nil
}

// records returns the items of a subject that is a list, or the values of one that is a dictionary.
func (a *args) records() []any {
	items, ok := sequence(a.values[0])
	if !ok {
		a.expect(isMapping(a.values[0]), 0, "a list or a dictionary")
		for _, item := range a.mapping(0).All() {
			items = append(items, item)
		}
	}
	return items
}

func rekey(a *args) (any, error) {
	overwrite, m := a.choice(2, "error", "overwrite") == "overwrite", value.NewMap(0)
	for _, item := range a.records() {
		key := a.requiredMember(item, a.values[1])
		if _, taken := m.GetKey(key); taken && !overwrite {
			return nil, fmt.Errorf("the key %s is not unique; duplicates='overwrite' keeps the last", value.Repr(key))
		}
		a.store(m, key, item)
	}
	return m, nil
}

func subelements(a *args) (any, error) {
	keys, ok := value.Seq(a.values[1])
	if !ok {
		keys = value.ListOf(strings.Split(a.str(1), ".")).Items
	}
	pairs := value.NewList()
	for _, item := range a.records() {
		for _, element := range a.listInside(item, keys, a.truth(2)) {
			pairs.Append(value.Tuple{item, element})
		}
	}
	return pairs, nil
}

func (a *args) listInside(item any, keys []any, skipMissing bool) []any {
	for _, key := range keys {
		if _, found := a.member(item, key); !found && skipMissing {
			return nil
		}
		item = a.requiredMember(item, key)
	}
	list, ok := item.(*value.List)
	if !ok {
		a.note(wrongType("the entry "+value.Str(a.values[1]), "a list", item))
		return nil
	}
	return list.Items
}
