package jsonquery

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// expression is the value of &expr, which a function applies to each item.
type expression func(item any) any

var kinds = map[string]string{
	"NoneType": "null", "bool": "boolean", "int": "number", "float": "number", "str": "string",
	"list": "array", "tuple": "array", "dict": "object",
}

// kindOf returns the JMESPath type of v.
func kindOf(v any) string {
	if _, ok := v.(expression); ok {
		return "expression"
	}
	if _, ok := v.(value.Mapping); ok {
		return "object"
	}
	name := value.TypeName(value.Unmarked(v))
	return cmp.Or(kinds[name], name)
}

const ordered, orderedArray = "number|string", "[number]|[string]"

// fits reports whether v has one of the types that wanted lists between bars. [t] is an array whose items are all t.
func fits(v any, wanted string) bool {
	return slices.ContainsFunc(strings.Split(wanted, "|"), func(kind string) bool {
		if itemKind := strings.Trim(kind, "[]"); itemKind != kind {
			items, ok := value.Seq(v)
			return ok && !slices.ContainsFunc(items, func(item any) bool { return kindOf(item) != itemKind })
		}
		return kind == kindOf(v) || kind == "any" && kindOf(v) != "expression"
	})
}

type function struct {
	// params lists the types of the arguments. If it ends in "...", the last may be repeated.
	params string
	do     func(s *search, args []any) any
}

var functions = map[string]function{
	"abs":         {"number", func(_ *search, a []any) any { return abs(a[0]) }},
	"avg":         {"[number]", average},
	"ceil":        {"number", func(s *search, a []any) any { return s.whole(a[0], math.Ceil) }},
	"floor":       {"number", func(s *search, a []any) any { return s.whole(a[0], math.Floor) }},
	"sum":         {"[number]", func(s *search, a []any) any { return s.checked(value.Sum(items(a[0]))) }},
	"contains":    {"array|string any", func(s *search, a []any) any { return s.checked(value.Contains(a[0], a[1])) }},
	"starts_with": {"string string", func(_ *search, a []any) any { return strings.HasPrefix(a[0].(string), a[1].(string)) }},
	"ends_with":   {"string string", func(_ *search, a []any) any { return strings.HasSuffix(a[0].(string), a[1].(string)) }},
	"join":        {"string [string]", func(_ *search, a []any) any { return join(items(a[1]), a[0].(string)) }},
	"keys":        {"object", func(_ *search, a []any) any { return value.NewList(items(a[0])...) }},
	"values":      {"object", func(_ *search, a []any) any { return valuesOf(a[0]) }},
	"merge":       {"object...", merge},
	"length":      {"string|array|object", func(_ *search, a []any) any { return len(items(a[0])) }},
	"map":         {"expression array", mapItems},
	"max":         {orderedArray, func(s *search, a []any) any { return s.extreme(a, 1) }},
	"min":         {orderedArray, func(s *search, a []any) any { return s.extreme(a, -1) }},
	"max_by":      {"array expression", func(s *search, a []any) any { return s.extreme(a, 1) }},
	"min_by":      {"array expression", func(s *search, a []any) any { return s.extreme(a, -1) }},
	"sort":        {orderedArray, sortItems},
	"sort_by":     {"array expression", sortItems},
	"reverse":     {"array|string", reverse},
	"not_null":    {"any...", notNull},
	"to_array":    {"any", toArray},
	"to_number":   {"any", toNumber},
	"to_string":   {"any", toString},
	"type":        {"any", func(_ *search, a []any) any { return kindOf(a[0]) }},
}

func (s *search) call(name string, args []any) any {
	f, known := functions[name]
	list, repeats := strings.CutSuffix(f.params, "...")
	params := strings.Fields(list)
	switch {
	case !known:
		return s.fail(fmt.Errorf("a query has no function named %s", name))
	case len(args) < len(params) || len(args) > len(params) && !repeats:
		return s.fail(fmt.Errorf("%s takes %d arguments, and got %d", name, len(params), len(args)))
	}
	for i, arg := range args {
		if wanted := params[min(i, len(params)-1)]; !fits(arg, wanted) {
			if missing := value.FindUndefined(arg); missing != nil {
				return missing
			}
			return s.fail(fmt.Errorf("argument %d of %s must be of the type %s, not %s", i+1, name, wanted, kindOf(arg)))
		}
		args[i] = value.Unmarked(arg)
	}
	return f.do(s, args)
}

func (s *search) checked(result any, err error) any {
	s.fail(err)
	return result
}

func items(v any) []any {
	all, _ := value.Iterate(v)
	return all
}

func abs(number any) any {
	if n, ok := value.BigInt(number); ok {
		return value.Shrink(n.Abs(n))
	}
	return math.Abs(number.(float64))
}

func average(s *search, args []any) any {
	numbers := items(args[0])
	if len(numbers) == 0 {
		return nil
	}
	total, _ := value.Float(s.checked(value.Sum(numbers)))
	return total / float64(len(numbers))
}

func (s *search) whole(number any, round func(float64) float64) any {
	if f, ok := number.(float64); ok {
		return s.checked(value.Truncate(round(f)))
	}
	return number
}

func join(parts []any, separator string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = value.Str(part)
	}
	return strings.Join(texts, separator)
}

func merge(_ *search, args []any) any {
	merged := value.NewMap(0)
	for _, arg := range args {
		m, _ := value.AsMap(arg)
		merged.Update(m)
	}
	return merged
}

func mapItems(_ *search, args []any) any {
	results := value.NewList()
	for _, item := range items(args[1]) {
		results.Append(args[0].(expression)(item))
	}
	return results
}

type keyed struct{ key, item any }

// withKeys pairs the items of the first argument with what the second gives for them, or with themselves.
func (s *search) withKeys(args []any) []keyed {
	var pairs []keyed
	for _, item := range items(args[0]) {
		key := item
		if len(args) > 1 {
			key = args[1].(expression)(item)
		}
		if !fits(key, ordered) {
			s.fail(fmt.Errorf("items can be ordered by a number or a string, not by a value of the type %s", kindOf(key)))
		}
		pairs = append(pairs, keyed{key, item})
	}
	return pairs
}

func (s *search) extreme(args []any, sign int) any {
	pairs := s.withKeys(args)
	if len(pairs) == 0 {
		return nil
	}
	return slices.MaxFunc(pairs, func(a, b keyed) int { return sign * s.order(a.key, b.key) }).item
}

func sortItems(s *search, args []any) any {
	pairs, sorted := s.withKeys(args), value.NewList()
	slices.SortStableFunc(pairs, func(a, b keyed) int { return s.order(a.key, b.key) })
	for _, pair := range pairs {
		sorted.Append(pair.item)
	}
	return sorted
}

func reverse(_ *search, args []any) any {
	reversed := slices.Clone(items(args[0]))
	slices.Reverse(reversed)
	if kindOf(args[0]) == "string" {
		return join(reversed, "")
	}
	return value.NewList(reversed...)
}

func notNull(_ *search, args []any) any {
	if i := slices.IndexFunc(args, func(arg any) bool { return arg != nil }); i >= 0 {
		return args[i]
	}
	return nil
}

func toArray(_ *search, args []any) any {
	if list, ok := args[0].(*value.List); ok {
		return list
	}
	return value.NewList(args[0])
}

func toNumber(_ *search, args []any) any {
	if kindOf(args[0]) == "number" {
		return args[0]
	}
	text, _ := args[0].(string)
	if n, ok := value.ParseInt(text, 10); ok {
		return n
	}
	if f, ok := value.Float(text); ok {
		return f
	}
	return nil
}

func toString(s *search, args []any) any {
	if text, ok := args[0].(string); ok {
		return text
	}
	data, err := value.AppendJSON(nil, args[0], value.JSONOptions{ASCII: true})
	return s.checked(string(data), err)
}
