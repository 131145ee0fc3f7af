package filters

import (
	"errors"
	"fmt"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

func combinationFilters() table {
	return table{
		"zip":          variadic(zip, "strict", false),
		"zip_longest":  variadic(zipLongest, "fillvalue", nil),
		"product":      variadic(product, "repeat", 1),
		"permutations": define(permutations, "r", nil),
		"combinations": define(combinations, "r"),
	}
}

// lists returns the items of the subject and of each further argument, and the least and greatest of their lengths.
func (a *args) lists() (lists [][]any, shortest, longest int) {
	lists = [][]any{a.items(0)}
	shortest, longest = len(lists[0]), len(lists[0])
	for _, v := range a.rest {
		items, err := itemsOf(v)
		a.note(err)
		lists, shortest, longest = append(lists, items), min(shortest, len(items)), max(longest, len(items))
	}
	return lists, shortest, longest
}

func zip(a *args) (any, error) {
	lists, shortest, longest := a.lists()
	if a.truth(1) && shortest != longest {
		return nil, fmt.Errorf("strict is set, and the lists have from %d to %d items", shortest, longest)
	}
	return transpose(lists, shortest, nil), nil
}

func zipLongest(a *args) (any, error) {
	lists, _, longest := a.lists()
	return transpose(lists, longest, a.values[1]), nil
}

func transpose(lists [][]any, count int, fill any) *value.List {
	rows := make([]any, count)
	for i := range rows {
		row := make(value.Tuple, len(lists))
		for j, items := range lists {
			if row[j] = fill; i < len(items) {
				row[j] = items[i]
			}
		}
		rows[i] = row
	}
	return value.NewList(rows...)
}

func product(a *args) (any, error) {
	lists, _, _ := a.lists()
	if len(lists)*a.size(1) > maxSize {
		return nil, value.ErrTooManyItems
	}
	lists = slices.Repeat(lists, a.size(1))
	count := 1
	for _, items := range lists {
		count = min(count*len(items), maxSize+1)
	}
	if count*len(lists) > maxSize {
		return nil, value.ErrTooManyItems
	}
	rows := make([]any, count)
	for i := range rows {
		row, rest := make(value.Tuple, len(lists)), i
		for j, items := range slices.Backward(lists) {
			row[j], rest = items[rest%len(items)], rest/len(items)
		}
		rows[i] = row
	}
	return value.NewList(rows...), nil
}

func permutations(a *args) (any, error) {
	items := a.items(0)
	return choose(items, a.integerOr(1, len(items)), true)
}

func combinations(a *args) (any, error) { return choose(a.items(0), a.integer(1), false) }

// choose lists the ways to take size items, in every order or only in the given one.
func choose(items []any, size int, everyOrder bool) (any, error) {
	if size < 0 {
		return nil, errors.New("the size cannot be negative")
	}
	count := 1.0
	for i := range min(size, len(items)+1) {
		if count *= float64(len(items) - i); !everyOrder {
			count /= float64(i + 1)
		}
	}
	if count*float64(size) > maxSize {
		return nil, value.ErrTooManyItems
	}
	rows, taken := value.NewList(), make([]bool, len(items))
	var extend func(row value.Tuple, from int)
	extend = func(row value.Tuple, from int) {
		if len(row) == size {
			rows.Append(append(value.Tuple{}, row...))
			return
		}
		for i := from; i < len(items); i++ {
			switch left := len(items) - i; {
			case everyOrder && !taken[i] && size <= len(items):
				taken[i] = true
				extend(append(row, items[i]), 0)
				taken[i] = false
			case !everyOrder && size-len(row) <= left:
				extend(append(row, items[i]), i+1)
			}
		}
	}
	extend(nil, 0)
	return rows, nil
}
