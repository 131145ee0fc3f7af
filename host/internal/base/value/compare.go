package value

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
)

// Equal is Python's ==. An *Undefined equals only itself, so look for one with FindUndefined first.
func Equal(a, b any) bool { return new(comparer).equal(a, b, 0) }

// comparer remembers the large containers that it has found equal, since a value may hold one very many times.
type comparer struct {
	steps int
	same  map[containers]bool
}

// containers identifies two maps, or two sequences by their first items.
type containers struct {
	a, b   any
	length int
}

// remember notes two equal containers, if they took many steps from start on.
func (c *comparer) remember(pair containers, start int) {
	if c.steps-start < 1000 {
		return
	}
	if c.same == nil {
		c.same = map[containers]bool{}
	}
	c.same[pair] = true
}

func (c *comparer) equal(a, b any, depth int) bool {
	a, b = Base(a), Base(b)
	switch a := a.(type) {
	case nil:
		return b == nil
	case string:
		text, ok := Source(b)
		return ok && a == text
	case *Template:
		return c.equal(a.Text, b, depth)
	case bool, int, float64, *big.Int:
		order, ok := compareNumbers(a, b)
		return ok && order == 0
	case Time:
		b, ok := b.(Time)
		return ok && a.DateOnly == b.DateOnly && a.Zoned == b.Zoned && a.Equal(b.Time)
	case *List:
		b, ok := b.(*List)
		return ok && (a == b || c.equalItems(a.Items, b.Items, depth))
	case Tuple:
		b, ok := b.(Tuple)
		return ok && c.equalItems(a, b, depth)
	case *Map, Mapping:
		return c.equalMaps(a, b, depth)
	case Iterable:
		b, ok := b.(Iterable)
		return ok && c.equalIterables(a, b, depth)
	}
	return reflect.ValueOf(a).Comparable() && a == b
}

func (c *comparer) equalItems(a, b []any, depth int) bool {
	if len(a) != len(b) || depth >= maxDepth {
		return false
	}
	if len(a) == 0 {
		return true
	}
	pair, start := containers{&a[0], &b[0], len(a)}, c.steps
	if c.same != nil && c.same[pair] {
		return true
	}
	for i := range a {
		if c.steps++; !c.equal(a[i], b[i], depth+1) {
			return false
		}
	}
	c.remember(pair, start)
	return true
}

func (c *comparer) equalMaps(a, b any, depth int) bool {
	right, ok := AsMap(b)
	if !ok || depth >= maxDepth {
		return false
	}
	left, _ := AsMap(a)
	pair, start := containers{a: left, b: right}, c.steps
	if left == right || c.same != nil && c.same[pair] {
		return true
	}
	if left.Len() != right.Len() {
		return false
	}
	for key, item := range left.All() {
		c.steps++
		if other, found := right.GetKey(key); !found || !c.equal(item, other, depth+1) {
			return false
		}
	}
	c.remember(pair, start)
	return true
}

func (c *comparer) equalIterables(a, b Iterable, depth int) bool {
	left, right := a.Items(), b.Items()
	if !isSetLike(a) || !isSetLike(b) {
		return a.TypeName() == b.TypeName() && c.equalItems(left, right, depth)
	}
	set := NewSet(left...)
	return len(left) == len(right) && !slices.ContainsFunc(right, func(item any) bool { return !set.Has(item) })
}

func isSetLike(v Iterable) bool {
	name := v.TypeName()
	return name == "set" || name == "dict_keys" || name == "dict_items"
}

// Compare is Python's ordering: negative if a < b, positive if a > b, and zero otherwise, as for a NaN.
// It fails for types that have no order, and with the *Undefined itself where it meets one.
func Compare(a, b any) (int, error) { return compare(a, b, 0) }

func compare(a, b any, depth int) (int, error) {
	a, b = Base(a), Base(b)
	switch a := a.(type) {
	case string:
		if b, ok := b.(string); ok {
			return strings.Compare(a, b), nil
		}
	case bool, int, float64, *big.Int:
		if order, ok := compareNumbers(a, b); ok || IsNumber(b) {
			return order, nil
		}
	case Bytes:
		if b, ok := b.(Bytes); ok {
			return cmp.Compare(a, b), nil
		}
	case Duration:
		if b, ok := b.(Duration); ok {
			return cmp.Compare(a, b), nil
		}
	case Time:
		if b, ok := b.(Time); ok && a.DateOnly == b.DateOnly {
			if a.Zoned != b.Zoned {
				return 0, fmt.Errorf("cannot order %s and %s, because only one has a time zone", Str(a), Str(b))
			}
			return a.Compare(b.Time), nil
		}
	case *List:
		if b, ok := b.(*List); ok {
			return compareItems(a.Items, b.Items, depth)
		}
	case Tuple:
		if b, ok := b.(Tuple); ok {
			return compareItems(a, b, depth)
		}
	case *Undefined:
		return 0, a
	}
	if missing, ok := b.(*Undefined); ok {
		return 0, missing
	}
	return 0, fmt.Errorf("cannot order values of the types %s and %s", TypeName(a), TypeName(b))
}

func compareItems(a, b []any, depth int) (int, error) {
	if depth >= maxDepth {
		return 0, errTooDeep
	}
	for i := range min(len(a), len(b)) {
		if !new(comparer).equal(a[i], b[i], depth+1) {
			return compare(a[i], b[i], depth+1)
		}
	}
	return cmp.Compare(len(a), len(b)), nil
}

// compareNumbers orders two numbers exactly. It reports false if one is a NaN or no number.
func compareNumbers(a, b any) (int, bool) {
	switch x := a.(type) {
	case int:
		if y, ok := b.(int); ok {
			return cmp.Compare(x, y), true
		}
	case float64:
		if y, ok := b.(float64); ok && !math.IsNaN(x) && !math.IsNaN(y) {
			return cmp.Compare(x, y), true
		}
	case bool:
		return compareNumbers(boolToInt(x), b)
	}
	if y, ok := b.(bool); ok {
		return compareNumbers(a, boolToInt(y))
	}
	if !IsNumber(b) {
		return 0, false
	}
	x, y := exact(a), exact(b)
	if x == nil || y == nil {
		return 0, false
	}
	return x.Cmp(y), true
}

func exact(v any) *big.Float {
	switch v := v.(type) {
	case int:
		return new(big.Float).SetInt64(int64(v))
	case *big.Int:
		return new(big.Float).SetInt(v)
	case float64:
		if !math.IsNaN(v) {
			return big.NewFloat(v)
		}
	}
	return nil
}

// Truth is Python's bool. An *Undefined is false, so look for one first.
func Truth(v any) bool {
	switch v := v.(type) {
	case nil, *Undefined:
		return false
	case bool:
		return v
	case string:
		return v != ""
	case int:
		return v != 0
	case float64:
		return v != 0
	case *big.Int:
		return v.Sign() != 0
	case Duration:
		return v != 0
	}
	n, sized := Length(v)
	return !sized || n > 0
}
