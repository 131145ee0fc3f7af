package filters

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/internal/python/pystr"
)

func orderFilters() table {
	return table{
		"sort":     define(sortFilter, "reverse case_sensitive attribute", false, false, nil),
		"dictsort": define(dictsort, "case_sensitive by reverse", false, "key", false),
		"min":      extreme(-1),
		"max":      extreme(1),
		"unique":   define(unique, "case_sensitive attribute", nil, nil),
		"groupby":  define(groupby, "attribute default case_sensitive", nil, false),
	}
}

// keyed is an item with what it is compared by.
type keyed struct{ key, item any }

// withKeys pairs each item with what the path leads to, or with a tuple if there are several paths.
func (a *args) withKeys(items []any, caseSensitive bool, fallback any, paths ...keyPath) []keyed {
	keyOf := func(item any, keys keyPath) any {
		key := keys.follow(a.Runtime, item, fallback)
		if text, ok := value.AsString(key); ok && !caseSensitive {
			return pystr.Lower(text)
		}
		if len(items) > 1 {
			a.note(complete(key))
		}
		a.note(defined(key))
		return key
	}
	pairs := make([]keyed, len(items))
	for i, item := range items {
		pairs[i] = keyed{keyOf(item, paths[0]), item}
		if len(paths) > 1 {
			all := value.Tuple{pairs[i].key}
			for _, keys := range paths[1:] {
				all = append(all, keyOf(item, keys))
			}
			pairs[i].key = all
		}
	}
	return pairs
}

// order compares two keys. Equal ones need no order of their own.
func (a *args) order(x, y any) int {
	order, err := value.Compare(x, y)
	if err != nil && !value.Equal(x, y) {
		a.note(err)
	}
	return order
}

func (a *args) sorted(pairs []keyed, reverse bool) []keyed {
	slices.SortStableFunc(pairs, func(x, y keyed) int {
		if reverse {
			x, y = y, x
		}
		return a.order(x.key, y.key)
	})
	return pairs
}

func withoutKeys(pairs []keyed) *value.List {
	items := make([]any, len(pairs))
	for i, pair := range pairs {
		items[i] = pair.item
	}
	return value.NewList(items...)
}

func sortFilter(a *args) (any, error) {
	paths := []keyPath{parseKeyPath(a.values[3])}
	if names, ok := a.values[3].(string); ok {
		paths = paths[:0]
		for name := range strings.SplitSeq(names, ",") {
			paths = append(paths, parseKeyPath(name))
		}
	}
	return withoutKeys(a.sorted(a.withKeys(a.items(0), a.truth(2), nil, paths...), a.truth(1))), nil
}

func dictsort(a *args) (any, error) {
	by := keyPath{0}
	if a.choice(2, "key", "value") == "value" {
		by = keyPath{1}
	}
	return withoutKeys(a.sorted(a.withKeys(entries(a.mapping(0)), a.truth(1), nil, by), a.truth(3))), nil
}

func extreme(sign int) jinja.Func {
	return define(func(a *args) (any, error) {
		pairs := a.withKeys(a.items(0), a.truth(1), nil, parseKeyPath(a.values[2]))
		if len(pairs) == 0 {
			return noItem("least or greatest"), nil
		}
		return slices.MaxFunc(pairs, func(x, y keyed) int { return sign * a.order(x.key, y.key) }).item, nil
	}, "case_sensitive attribute", false, nil)
}

// unique ignores case unless told otherwise, or unless an item is unhashable, for which Ansible has another method.
func unique(a *args) (any, error) {
	items := a.items(0)
	exact := a.truth(1) || !a.given(1) && !a.given(2) && !allHashable(items)
	seen := value.EmptySet(len(items))
	pairs := a.withKeys(items, exact, nil, parseKeyPath(a.values[2]))
	return withoutKeys(slices.DeleteFunc(pairs, func(pair keyed) bool { return !seen.Add(pair.key) })), nil
}

func allHashable(items []any) bool {
	return !slices.ContainsFunc(items, func(item any) bool { return !value.Hashable(item) })
}

func groupby(a *args) (any, error) {
	keys, groups := parseKeyPath(a.values[1]), value.NewList()
	pairs := a.sorted(a.withKeys(a.items(0), a.truth(3), a.values[2], keys), false)
	for len(pairs) > 0 {
		size := 1
		for size < len(pairs) && value.Equal(pairs[size].key, pairs[0].key) {
			size++
		}
		group := value.Tuple{keys.follow(a.Runtime, pairs[0].item, a.values[2]), withoutKeys(pairs[:size])}
		groups.Append(&value.NamedTuple{Tuple: group, Names: groupNames, Type: "GroupTuple"})
		pairs = pairs[size:]
	}
	return groups, nil
}

var groupNames = []string{"grouper", "list"}
