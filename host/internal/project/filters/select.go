package filters

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

func selectFilters() table {
	return table{
		"map":        {Do: mapFilter, TakesMarks: true},
		"select":     selector(true, false),
		"reject":     selector(false, false),
		"selectattr": selector(true, true),
		"rejectattr": selector(false, true),
		"attr":       define(attr, "name"),
		"extract":    define(extract, "container morekeys", nil),
	}
}

// keyPath leads from an item to something inside it. An empty one leads to the item itself.
type keyPath []any

// parseKeyPath reads an attribute such as "ports.0.name".
func parseKeyPath(attribute any) keyPath {
	text, ok := value.AsString(attribute)
	switch {
	case attribute == nil:
		return nil
	case !ok || !strings.ContainsAny(text, ".0123456789"):
		return keyPath{attribute}
	}
	var keys keyPath
	for part := range strings.SplitSeq(text, ".") {
		if n, err := strconv.ParseUint(part, 10, 31); err == nil {
			keys = append(keys, int(n))
		} else {
			keys = append(keys, part)
		}
	}
	return keys
}

// follow returns what the path leads to, which may be undefined. A fallback other than nil replaces a missing step.
func (p keyPath) follow(rt jinja.Runtime, item, fallback any) any {
	for _, key := range p {
		if _, missing := item.(*value.Undefined); !missing {
			item = rt.Item(item, key)
		}
		if missing, ok := item.(*value.Undefined); ok && missing.Broken == nil && fallback != nil {
			item = fallback
		}
	}
	return item
}

// looseItems returns the items to map or select, which may be undefined. Anything false has none.
func looseItems(subject any) ([]any, error) {
	if !value.Truth(subject) {
		return nil, nil
	}
	return value.Iterate(subject)
}

func mapFilter(c *jinja.Call) (any, error) {
	items, err := looseItems(c.Args[0])
	if len(items) == 0 {
		return value.NewList(), err
	}
	convert, err := converter(c)
	if err != nil {
		return nil, err
	}
	results, grown := make([]any, len(items)), 0
	for i, item := range items {
		if results[i], err = convert(item); err != nil {
			return nil, err
		}
		before, wasText := value.AsString(item)
		if after, ok := value.AsString(results[i]); ok && len(c.Args) > 1 && (wasText || value.IsNumber(item)) {
			if grown += len(after) - len(before); grown > value.MaxText {
				return nil, value.ErrTextTooLong
			}
		}
	}
	return value.NewList(results...), nil
}

var mapParams = []string{"its input", "attribute", "default"}

func converter(c *jinja.Call) (func(item any) (any, error), error) {
	if len(c.Args) == 1 {
		values, err := c.Bind(mapParams, nil)
		if err != nil {
			return nil, err
		}
		keys := parseKeyPath(values[1])
		return func(item any) (any, error) { return keys.follow(c.Runtime, item, values[2]), nil }, nil
	}
	name, call := value.Str(c.Args[1]), slices.Clone(c.Args[1:])
	return func(item any) (any, error) {
		call[0] = item
		result, err := c.Runtime.Filter(name, call, c.Kwargs)
		if missing, ok := errors.AsType[*value.Undefined](err); ok {
			return missing, nil
		}
		return result, err
	}, nil
}

func selector(keep, byAttribute bool) jinja.Func {
	return jinja.Func{Do: func(c *jinja.Call) (any, error) {
		items, err := looseItems(c.Args[0])
		if len(items) == 0 {
			return value.NewList(), err
		}
		var keys keyPath
		rest := c.Args[1:]
		if byAttribute {
			if len(rest) == 0 {
				return nil, errors.New("the name of an attribute is missing")
			}
			keys, rest = parseKeyPath(rest[0]), rest[1:]
		}
		passes, kept := predicate(c, rest), value.NewList()
		for _, item := range items {
			passed, err := passes(keys.follow(c.Runtime, item, nil))
			if err != nil {
				return nil, err
			}
			if passed == keep {
				kept.Append(item)
			}
		}
		return kept, nil
	}}
}

// predicate returns the test that rest names and gives arguments to, or plain truth if rest is empty.
func predicate(c *jinja.Call, rest []any) func(any) (bool, error) {
	if len(rest) == 0 {
		return truthOf
	}
	name, call := value.Str(rest[0]), slices.Clone(rest)
	return func(item any) (bool, error) {
		call[0] = item
		return c.Runtime.Test(name, call, c.Kwargs)
	}
}

func truthOf(v any) (bool, error) { return value.Truth(v), defined(v) }

// attr reads a true attribute, and so never a dictionary's entry.
func attr(a *args) (any, error) {
	subject, name := a.values[0], a.str(1)
	if isMapping(subject) {
		if _, missing := a.Runtime.Attr(value.NewMap(0), name).(*value.Undefined); missing {
			return &value.Undefined{Reason: fmt.Sprintf("a dictionary has no attribute '%s'", name)}, nil
		}
	}
	return a.Runtime.Attr(subject, name), nil
}

func extract(a *args) (any, error) {
	keys := keyPath{a.values[0]}
	if more, ok := a.values[2].(*value.List); ok {
		keys = append(keys, more.Items...)
	} else if a.given(2) {
		keys = append(keys, a.values[2])
	}
	return keys.follow(a.Runtime, a.values[1], nil), defined(keys...)
}
