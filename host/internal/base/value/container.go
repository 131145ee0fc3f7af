package value

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Iterable is an Object that can be looped over, such as a range, a view of a dictionary or a set.
type Iterable interface {
	Object
	// Items returns the items, which the caller must not change.
	Items() []any
}

// Iterate returns what a loop over v yields: a string's characters, a map's keys. The caller must not change the slice.
func Iterate(v any) ([]any, error) {
	switch v := v.(type) {
	case *List:
		return v.Items, nil
	case Tuple:
		return v, nil
	case *Map:
		return v.Keys(), nil
	case string:
		return characters(v)
	case *Template, Markup, Vaulted:
		return characters(Str(v))
	case Bytes:
		if len(v) > MaxItems {
			return nil, ErrTooManyItems
		}
		items := make([]any, len(v))
		for i := range items {
			items[i] = int(v[i])
		}
		return items, nil
	case Iterable:
		return v.Items(), nil
	case Mapping:
		return ListOf(v.Names()).Items, nil
	case *Undefined:
		return nil, v
	}
	return nil, fmt.Errorf("a value of the type %s is not iterable", TypeName(v))
}

func characters(text string) ([]any, error) {
	if len(text) > MaxItems && utf8.RuneCountInString(text) > MaxItems {
		return nil, ErrTooManyItems
	}
	items := make([]any, 0, len(text))
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		items = append(items, text[:size])
		text = text[size:]
	}
	return items, nil
}

// Length is Python's len. It reports false for a value that has none. An Object may give its own through Len() int.
func Length(v any) (int, bool) {
	switch v := v.(type) {
	case string:
		return utf8.RuneCountInString(v), true
	case *List:
		return len(v.Items), true
	case Tuple:
		return len(v), true
	case Bytes:
		return len(v), true
	case *Template, Markup, Vaulted:
		return Length(Str(v))
	case interface{ Len() int }:
		return v.Len(), true
	case Iterable:
		return len(v.Items()), true
	case Mapping:
		return len(v.Names()), true
	}
	return 0, false
}

// Contains is Python's in. It fails with an *Undefined that it would have to compare.
func Contains(container, item any) (bool, error) {
	if missing := FindUndefined(item); missing != nil {
		return false, missing
	}
	container, item = Unmarked(container), Unmarked(item)
	switch c := container.(type) {
	case string:
		if part, ok := item.(string); ok {
			return strings.Contains(c, part), nil
		}
		return false, fmt.Errorf("only a string can be looked for in a string, not a value of the type %s", TypeName(item))
	case Bytes:
		if part, ok := item.(Bytes); ok {
			return strings.Contains(string(c), string(part)), nil
		}
	case *Map:
		if !Hashable(item) {
			return false, fmt.Errorf("a value of the type %s cannot be a dictionary's key", TypeName(item))
		}
		return c.find(item) >= 0, nil
	case Mapping:
		return mappingHas(c, item), nil
	}
	items, err := Iterate(container)
	for _, candidate := range items {
		if missing, ok := candidate.(*Undefined); ok {
			return false, missing
		}
		if Equal(item, candidate) {
			return true, nil
		}
	}
	return false, err
}

// mappingHas looks for a key without working its value out. A Mapping may speed it up with Has(string) bool.
func mappingHas(m Mapping, key any) bool {
	name, ok := key.(string)
	if fast, has := m.(interface{ Has(string) bool }); has {
		return ok && fast.Has(name)
	}
	return ok && slices.Contains(m.Names(), name)
}

// Merge returns base with over's entries on top. Where both hold a map under one key, those are merged in turn.
// It changes neither, and the result shares their values.
func Merge(base, over *Map) *Map {
	merged := base.Clone()
	merged.Update(over)
	for key, item := range over.All() {
		top, isMap := item.(*Map)
		if !isMap {
			continue
		}
		old, _ := base.GetKey(key)
		if bottom, ok := old.(*Map); ok {
			merged.Set(key, Merge(bottom, top))
		}
	}
	return merged
}

// DeepCopy returns v with each of its lists, tuples and maps copied, positions included. If v is too large to use, it
// returns a broken *Undefined.
func DeepCopy(v any) any {
	if err := CheckSize(v); err != nil {
		return &Undefined{Broken: err}
	}
	return deepCopy(v)
}

func deepCopy(v any) any {
	switch v := v.(type) {
	case *List:
		return &List{Items: copyItems(v.Items), pos: slices.Clone(v.pos), raw: v.raw}
	case Tuple:
		return Tuple(copyItems(v))
	case *Map:
		m := v.Clone()
		for i := range m.entries {
			m.entries[i].stored = deepCopy(m.entries[i].get())
		}
		return m
	}
	return v
}

func copyItems(items []any) []any {
	copied := make([]any, len(items))
	for i, item := range items {
		copied[i] = deepCopy(item)
	}
	return copied
}
