package lookups

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// flatten replaces each list among items by its elements.
func flatten(items []any) []any {
	flat := make([]any, 0, len(items))
	for _, item := range items {
		if inner, ok := value.Seq(item); ok {
			flat = append(flat, inner...)
		} else {
			flat = append(flat, item)
		}
	}
	return flat
}

// flattenAll flattens at every depth. The word None or null ends the list that it is in.
func flattenAll(items []any) []any {
	var flat []any
	for _, item := range items {
		if text, _ := value.AsString(item); text == "None" || text == "null" {
			break
		}
		if inner, ok := value.Seq(item); ok {
			flat = append(flat, flattenAll(inner)...)
		} else {
			flat = append(flat, item)
		}
	}
	return flat
}

func indexedItems(c *call) ([]any, error) {
	items := flatten(c.terms)
	for i, item := range items {
		items[i] = value.Tuple{i, item}
	}
	return items, nil
}

func dict(c *call) ([]any, error) {
	var entries []any
	for _, term := range c.terms {
		m, ok := value.AsMap(term)
		if !ok {
			return nil, fmt.Errorf("each term must be a dictionary, and one is of the type %s", value.TypeName(term))
		}
		for key, v := range m.All() {
			entries = append(entries, value.MapOf("key", key, "value", v))
		}
	}
	return entries, nil
}

func randomChoice(c *call) ([]any, error) {
	if len(c.terms) == 0 {
		return nil, nil
	}
	return []any{c.terms[rand.IntN(len(c.terms))]}, nil
}

// columns returns the elements of each term.
func (c *call) columns() ([][]any, error) {
	if len(c.terms) == 0 {
		return nil, errors.New("it needs at least one list")
	}
	columns := make([][]any, len(c.terms))
	for i, term := range c.terms {
		var err error
		if columns[i], err = value.Iterate(term); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// nested gives the product of its lists. An element that is a list is spliced into its row, two levels deep.
func nested(c *call) ([]any, error) {
	columns, err := c.columns()
	if err != nil {
		return nil, err
	}
	rows := slices.Clone(columns[0])
	for _, column := range columns[1:] {
		if len(rows)*len(column) > maxItems {
			return nil, errTooMany
		}
		longer := make([]any, 0, len(rows)*len(column))
		for _, row := range rows {
			for _, item := range column {
				longer = append(longer, value.Tuple(flatten([]any{row, item})))
			}
		}
		rows = longer
	}
	for i, row := range rows {
		items, err := value.Iterate(row)
		if err != nil {
			return nil, err
		}
		rows[i] = value.NewList(flatten(items)...)
	}
	return rows, nil
}

func together(c *call) ([]any, error) {
	columns, err := c.columns()
	if err != nil {
		return nil, err
	}
	rows := make([]any, len(slices.MaxFunc(columns, func(a, b []any) int { return len(a) - len(b) })))
	for i := range rows {
		row := make([]any, len(columns))
		for j, column := range columns {
			if i < len(column) {
				row[j] = column[i]
			}
		}
		rows[i] = value.NewList(flatten(row)...)
	}
	return rows, nil
}

func subelements(c *call) ([]any, error) {
	elements, path, skipMissing, err := subelementsArguments(c.terms)
	if err != nil {
		return nil, err
	}
	var pairs []any
	for _, element := range elements {
		m, ok := value.AsMap(element)
		if !ok {
			return nil, fmt.Errorf("each element must be a dictionary, and one is of the type %s", value.TypeName(element))
		}
		if wasSkipped(m) {
			continue
		}
		rest, items, err := detachList(m, path, skipMissing)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			pairs = append(pairs, value.Tuple{rest, item})
		}
	}
	return pairs, nil
}

// wasSkipped recognises the registered result of a task that did not run.
func wasSkipped(m *value.Map) bool {
	skipped, ok := m.Get("skipped")
	return ok && skipped != any(false)
}

func subelementsArguments(terms []any) (elements []any, path []string, skipMissing bool, err error) {
	usage := errors.New("it takes a list or a dictionary, then a key, and then perhaps {skip_missing: true}")
	if len(terms) != 2 && len(terms) != 3 {
		return nil, nil, false, usage
	}
	elements, ok := value.Seq(terms[0])
	if m, isMap := value.AsMap(terms[0]); isMap {
		if ok = true; !wasSkipped(m) {
			for _, element := range m.All() {
				elements = append(elements, element)
			}
		}
	}
	key, isText := value.AsString(terms[1])
	if len(terms) == 3 {
		flags, isMap := value.AsMap(terms[2])
		skipMissing, _ = value.Boolean(flags.Value("skip_missing"))
		ok = ok && isMap
	}
	if !ok || !isText {
		return nil, nil, false, usage
	}
	return elements, strings.Split(key, "."), skipMissing, nil
}

// detachList returns a copy of m without the list at path, and that list's items.
func detachList(m *value.Map, path []string, skipMissing bool) (rest *value.Map, items []any, err error) {
	key := path[0]
	found, ok := m.Get(key)
	inner, isMap := value.AsMap(found)
	switch {
	case skipMissing && (!ok || len(path) > 1 && !isMap):
		return nil, nil, nil
	case !ok:
		return nil, nil, fmt.Errorf("an element has no key %q; {skip_missing: true} as a third term passes over those", key)
	case len(path) > 1 && !isMap:
		return nil, nil, fmt.Errorf("%s must be a dictionary, and is of the type %s", key, value.TypeName(found))
	}
	rest = m.Clone()
	if len(path) > 1 {
		inner, items, err = detachList(inner, path[1:], skipMissing)
		rest.Set(key, inner)
		return rest, items, err
	}
	if items, ok = value.Seq(found); !ok {
		return nil, nil, fmt.Errorf("%s must be a list, and is of the type %s", key, value.TypeName(found))
	}
	rest.Delete(key)
	return rest, items, nil
}
