package filters

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

func setFilters() table {
	return table{
		"union":                setFilter(intSet.union, func(inLeft, inRight bool) bool { return inLeft || inRight }),
		"intersect":            setFilter(intSet.intersect, func(inLeft, inRight bool) bool { return inLeft && inRight }),
		"difference":           setFilter(intSet.difference, func(_, inRight bool) bool { return !inRight }),
		"symmetric_difference": setFilter(intSet.symmetric, func(inLeft, inRight bool) bool { return inLeft != inRight }),
	}
}

// setFilter keeps items in the order in which they first occur. Python's order changes from run to run, except for
// integers, and those come as they do there.
func setFilter(onInts func(left, right intSet) intSet, keep func(inLeft, inRight bool) bool) jinja.Func {
	return define(func(a *args) (any, error) {
		left, right := a.items(0), a.items(1)
		if allPlainInts(left) && allPlainInts(right) {
			return value.ListOf(onInts(newIntSet(left), newIntSet(right)).members()), nil
		}
		all := slices.Concat(left, right)
		if len(all) > 1 {
			a.note(complete(all...))
		}
		if keep(true, false) && keep(false, true) && keep(true, true) { // a union need not ask where an item is
			return value.NewList(value.NewSet(all...).Items()...), nil
		}
		leftSet, rightSet := value.NewSet(left...), value.NewSet(right...)
		var kept value.Set
		for _, item := range all {
			if keep(leftSet.Has(item), rightSet.Has(item)) {
				kept.Add(item)
			}
		}
		return value.NewList(kept.Items()...), nil
	}, "b")
}
