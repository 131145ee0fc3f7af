package jinja

import (
	"errors"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Finalize returns a resolved value as plain data. It drops omitted entries, and turns tuples into lists and mappings
// into maps, and marked strings into plain ones. It fails on an undefined value, and on what else exists only inside
// templates, such as a range or a macro.
// What needs no change is shared with v, and a map keeps its positions.
func Finalize(v any) (any, error) {
	v, _, err := (&finisher{purpose: forUse}).start(v)
	return v, err
}

// FinalizeVaulted is Finalize, but puts what keep returns in the place of each value.Vaulted, unless that is a key.
func FinalizeVaulted(v any, keep func(value.Vaulted) any) (any, error) {
	v, _, err := (&finisher{purpose: forUse, keep: keep}).start(v)
	return v, err
}

// FinalizeLoosely is Finalize, but leaves a *value.Undefined in the place of each thing that fails.
func FinalizeLoosely(v any) any {
	v, _, _ = (&finisher{purpose: forDisplay}).start(v)
	return v
}

type purpose uint8

const (
	forUse purpose = iota
	forDisplay
	forText
)

type finisher struct {
	purpose purpose
	keep    func(value.Vaulted) any
	visited int
}

// start measures v first, so that nothing is copied of a value that is too large.
func (p *finisher) start(v any) (result any, changed bool, err error) {
	if err := value.CheckSize(v); err != nil {
		return p.refuse(err)
	}
	return p.finish(v, 0)
}

func (p *finisher) finish(v any, depth int) (result any, changed bool, err error) {
	if p.visited++; depth > maxNesting || p.visited > value.MaxValues { // by way of a Mapping
		return p.refuse(errors.New("the value is too large to use, or nested too deeply"))
	}
	switch v := v.(type) {
	case nil, string, int, bool, float64, value.Time:
	case value.Markup, clock:
		return value.Str(v), true, nil
	case value.Vaulted:
		if p.keep != nil {
			return p.keep(v), true, nil
		}
		return v.Text, true, nil
	case *value.Undefined:
		if p.purpose != forDisplay {
			return nil, false, v
		}
	case *value.List:
		return p.list(v, value.IsRaw(v), depth)
	case value.Tuple:
		return p.list(&value.List{Items: v}, true, depth)
	case *value.Set, *value.NamedTuple:
		items, _ := value.Iterate(v)
		return p.list(&value.List{Items: items}, true, depth)
	case *value.Map:
		return p.dict(v, value.IsRaw(v), depth)
	case value.Mapping:
		m, _ := value.AsMap(v)
		if err := value.CheckSize(m); err != nil {
			return p.refuse(err)
		}
		return p.dict(m, true, depth)
	case value.Object, value.Duration:
		if p.purpose != forText {
			return p.refuse(notData(v))
		}
	}
	return v, false, nil
}

func (p *finisher) refuse(err error) (any, bool, error) {
	if p.purpose == forDisplay {
		return &value.Undefined{Broken: err}, true, nil
	}
	return nil, false, err
}

func notData(v any) error {
	problem := diag.Errorf(diag.Pos{}, "a value of the type %s cannot leave a template", value.TypeName(v))
	switch v.(type) {
	case blank:
		return diag.At(diag.Pos{}, errBlank).WithHint("add one, such as \"else ''\" or \"else omit\"")
	case value.Iterable:
		return problem.WithHint("add \"| list\"")
	case *boundMethod:
		return problem.WithHint("call the method with (); or, for an entry of that name, write ['name'] in place of .name")
	}
	return problem.WithHint("add \"| string\" to get its text")
}

// list finishes a list. changed says that it must not come back as it is.
func (p *finisher) list(l *value.List, changed bool, depth int) (any, bool, error) {
	var items []any // nil while all are as they were
	for i, item := range l.Items {
		item, differs, err := p.finish(item, depth+1)
		if err != nil {
			return nil, false, err
		}
		_, omitted := item.(value.Omitted)
		if items == nil && (differs || omitted) {
			items = append(make([]any, 0, len(l.Items)), l.Items[:i]...)
		}
		if items != nil && !omitted {
			items = append(items, item)
		}
	}
	switch {
	case items != nil:
		return value.NewList(items...), true, nil
	case changed:
		return &value.List{Items: slices.Clone(l.Items)}, true, nil
	}
	return l, false, nil
}

func (p *finisher) dict(m *value.Map, changed bool, depth int) (any, bool, error) {
	result, markedKeys := m, false
	for key, item := range m.All() {
		if _, plain := key.(string); !plain {
			parts, _ := key.(value.Tuple)
			markedKeys = markedKeys || value.IsMarked(key) || slices.ContainsFunc(parts, value.IsMarked)
		}
		item, differs, err := p.finish(item, depth+1)
		if err != nil {
			if pos := m.ValuePos(key); pos.Known() && p.purpose == forUse {
				err = diag.At(pos, err)
			}
			return nil, false, err
		}
		_, omitted := item.(value.Omitted)
		if result == m && (differs || omitted) {
			result = m.Clone()
		}
		if omitted {
			result.Delete(key)
		} else if differs {
			result.Set(key, item)
		}
	}
	if markedKeys {
		result = withPlainKeys(result)
	}
	if value.IsRaw(result) { // it was resolved in place, and only a new map forgets that it was raw
		fresh := value.NewMap(result.Len())
		fresh.Update(result)
		result = fresh
	}
	return result, changed || result != m, nil
}

func withPlainKeys(m *value.Map) *value.Map {
	plain := value.NewMap(m.Len())
	for key, item := range m.All() {
		plain.Set(mapItems(key, value.Unmarked), item)
	}
	return plain
}
