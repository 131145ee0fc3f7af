package filters

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

func comparisonTests() table {
	return table{
		"eq equalto ==":           relation("other", func(x, y any) (bool, error) { return value.Equal(x, y), complete(x, y) }),
		"ne !=":                   relation("other", func(x, y any) (bool, error) { return !value.Equal(x, y), complete(x, y) }),
		"lt lessthan <":           ordering(-1, false),
		"le <=":                   ordering(-1, true),
		"gt greaterthan >":        ordering(1, false),
		"ge >=":                   ordering(1, true),
		"sameas":                  relation("other", same),
		"in":                      relation("seq", func(item, container any) (bool, error) { return value.Contains(container, item) }),
		"contains":                relation("value", value.Contains),
		"subset issubset":         relation("b", isSubset),
		"superset issuperset":     relation("b", func(x, y any) (bool, error) { return isSubset(y, x) }),
		"any":                     unary(func(v any) (bool, error) { return holdsTruth(v, true) }),
		"all":                     unary(func(v any) (bool, error) { found, err := holdsTruth(v, false); return !found, err }),
		"even":                    unary(func(v any) (bool, error) { return leaves(v, 2, 0) }),
		"odd":                     unary(func(v any) (bool, error) { return leaves(v, 2, 1) }),
		"divisibleby":             relation("num", func(v, divisor any) (bool, error) { return leaves(v, divisor, 0) }),
		"version version_compare": define(versionTest, "version operator strict version_type", "eq", nil, nil),
	}
}

// relation makes a test of the subject and one argument.
func relation(param string, holds func(subject, other any) (bool, error)) jinja.Func {
	names := []string{"its input", param}
	return jinja.Func{Do: func(c *jinja.Call) (any, error) {
		values, err := c.Bind(names)
		if err != nil {
			return nil, err
		}
		return holds(values[0], values[1])
	}}
}

func ordering(wanted int, orEqual bool) jinja.Func {
	return relation("other", func(x, y any) (bool, error) {
		order, err := value.Compare(x, y)
		return order*wanted > 0 || orEqual && value.Equal(x, y), err
	})
}

// same is Python's is, with every scalar taken to be the only one of its value.
func same(x, y any) (bool, error) {
	switch x.(type) {
	case *value.List, *value.Map:
		return x == y, nil
	}
	return value.TypeName(x) == value.TypeName(y) && value.Equal(x, y), nil
}

func isSubset(part, whole any) (bool, error) {
	items, err := itemsOf(part)
	others, otherErr := itemsOf(whole)
	set := value.NewSet(others...)
	return !slices.ContainsFunc(items, func(item any) bool { return !set.Has(item) }),
		cmp.Or(err, otherErr, complete(items...), complete(others...))
}

// holdsTruth reports whether some item has this truth. It stops at the first, and needs none after that.
func holdsTruth(v any, wanted bool) (bool, error) {
	items, err := value.Iterate(v)
	for _, item := range items {
		if truth, err := truthOf(item); truth == wanted || err != nil {
			return true, err
		}
	}
	return false, err
}

// leaves reports whether dividing v leaves this remainder, whatever its sign.
func leaves(v, divisor any, remainder int64) (bool, error) {
	for _, operand := range []any{v, divisor} {
		if !value.IsNumber(operand) {
			return false, wrongType("each operand", "a number", operand)
		}
	}
	if !value.Truth(divisor) {
		return false, errors.New("cannot divide by zero")
	}
	n, isInteger := value.BigInt(v)
	if d, ok := value.BigInt(divisor); ok && isInteger {
		return n.Mod(n, d).Cmp(big.NewInt(remainder)) == 0, nil
	}
	x, _ := value.Float(v)
	y, _ := value.Float(divisor)
	return math.Abs(math.Mod(x, y)) == float64(remainder), nil
}
