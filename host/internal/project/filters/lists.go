package filters

import (
	"errors"
	"fmt"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

func listFilters() table {
	return table{
		"length count": unary(length),
		"list":         unary(toList),
		"first":        unary(func(v any) (any, error) { return edge(v, "first") }),
		"last":         keepingMarkup(unary(func(v any) (any, error) { return edge(v, "last") })),
		"reverse":      keepingMarkup(unary(reverse)),
		"join":         define(join, "d attribute", "", nil),
		"flatten":      define(flatten, "levels skip_nulls", nil, true),
		"batch":        define(batch, "linecount fill_with", nil),
		"slice":        define(slice, "slices fill_with", nil),
	}
}

func length(v any) (int, error) {
	if n, ok := value.Length(v); ok {
		return n, nil
	}
	return 0, fmt.Errorf("a value of the type %s has no length", value.TypeName(v))
}

// toList copies, because a template may go on to append to the result.
func toList(v any) (any, error) {
	items, err := itemsOf(v)
	return value.NewList(slices.Clone(items)...), err
}

func edge(v any, which string) (any, error) {
	switch items, err := value.Iterate(v); {
	case len(items) == 0:
		return noItem(which), err
	case which == "first":
		return items[0], nil
	default:
		return items[len(items)-1], nil
	}
}

func noItem(which string) *value.Undefined {
	return &value.Undefined{Reason: "there is no " + which + " item, because the sequence is empty"}
}

func reverse(v any) (any, error) {
	items, err := itemsOf(v)
	items = slices.Clone(items)
	slices.Reverse(items)
	if _, ok := v.(string); ok {
		return joinItems(items, "")
	}
	return value.NewList(items...), err
}

// itemsAt returns the subject's items, or of each the attribute that argument i names.
func (a *args) itemsAt(i int) []any {
	items := a.items(0)
	if !a.given(i) {
		return items
	}
	keys, found := parseKeyPath(a.values[i]), make([]any, len(items))
	for n, item := range items {
		found[n] = keys.follow(a.Runtime, item, nil)
	}
	a.note(defined(found...))
	return found
}

func join(a *args) (any, error) { return joinItems(a.itemsAt(2), a.text(1)) }

func joinItems(items []any, separator string) (joined string, err error) {
	parts, size := make([]string, len(items)), 0
	for i, item := range items {
		if parts[i], err = value.Printed(item); err != nil {
			return "", err
		}
		if size += len(parts[i]); size > value.MaxText && i > 0 {
			return "", value.ErrTextTooLong
		}
	}
	return value.Join(parts, separator)
}

// deepest is more levels than any list has, unless it holds itself.
const deepest = 1000

func flatten(a *args) (any, error) {
	if err := value.CheckSize(a.values[0]); err != nil {
		return nil, err
	}
	flat, err := appendFlat(nil, a.items(0), min(a.integerOr(1, deepest), deepest), a.truth(2))
	return value.NewList(flat...), err
}

func appendFlat(flat, items []any, levels int, skipNulls bool) ([]any, error) {
	err := defined(items...)
	for _, item := range items {
		switch inner, nested := sequence(item); {
		case err != nil:
			return nil, err
		case len(flat) >= value.MaxItems:
			return nil, value.ErrTooManyItems
		case nested && levels > 0:
			flat, err = appendFlat(flat, inner, levels-1, skipNulls)
		case !skipNulls || item != nil && !value.Equal(item, "None") && !value.Equal(item, "null"):
			flat = append(flat, item)
		}
	}
	return flat, err
}

func batch(a *args) (any, error) {
	size, rows := a.size(1), value.NewList()
	if size == 0 {
		return nil, errors.New("linecount must be at least 1")
	}
	for chunk := range slices.Chunk(a.items(0), size) {
		row := value.NewList(slices.Clone(chunk)...)
		for a.given(2) && len(row.Items) < size {
			row.Append(a.values[2])
		}
		rows.Append(row)
	}
	return rows, nil
}

func slice(a *args) (any, error) {
	items, count, columns := a.items(0), a.size(1), value.NewList()
	if count == 0 {
		return nil, errors.New("slices must be at least 1")
	}
	size, longer := len(items)/count, len(items)%count
	for i := range count {
		column := value.NewList(slices.Clone(items[i*size+min(i, longer) : (i+1)*size+min(i+1, longer)])...)
		if a.given(2) && i >= longer {
			column.Append(a.values[2])
		}
		columns.Append(column)
	}
	return columns, nil
}
