package value

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
)

// Hashable reports whether Python accepts v as a dictionary's key.
func Hashable(v any) bool {
	_, ok := hashKey(v)
	return ok
}

// Keys of the types that Go's == does not compare as Python does.
type (
	bigKey   string
	tupleKey string
	timeKey  struct {
		micros          int64
		dateOnly, zoned bool
	}
)

// hashKey returns a key for a Go map, which is the same for values that are Equal.
func hashKey(v any) (any, bool) {
	v = Base(v)
	switch x := v.(type) {
	case nil, string, int, Bytes, Duration:
		return v, true
	case bool:
		return boolToInt(x), true
	case float64:
		if x != math.Trunc(x) || math.IsInf(x, 0) {
			return v, true
		}
		whole, _ := big.NewFloat(x).Int(nil)
		return hashKey(whole)
	case *big.Int:
		if x.IsInt64() {
			return Shrink(x), true
		}
		return bigKey(x.String()), true
	case *Template:
		return x.Text, true
	case Time:
		return timeKey{x.UnixMicro(), x.DateOnly, x.Zoned}, true
	case Tuple:
		var text strings.Builder
		if CheckSize(x) != nil || !writeTupleKey(&text, x) {
			return nil, false
		}
		return tupleKey(text.String()), true
	case *List, *Map, Mapping, Iterable:
		return nil, false
	}
	return v, reflect.ValueOf(v).Comparable()
}

func writeTupleKey(text *strings.Builder, tuple Tuple) bool {
	text.WriteByte('(')
	for _, item := range tuple {
		if inner, nested := item.(Tuple); nested {
			if !writeTupleKey(text, inner) {
				return false
			}
			continue
		}
		key, ok := hashKey(item)
		if !ok {
			return false
		}
		fmt.Fprintf(text, "%T%#v,", key, key)
	}
	text.WriteByte(')')
	return true
}

// Set is Python's set, except that it keeps insertion order and takes unhashable items too. The zero value is empty.
type Set struct {
	items  []any
	hashed map[any]struct{}
	others []any
}

// NewSet returns a set of the distinct items.
func NewSet(items ...any) *Set {
	s := EmptySet(len(items))
	for _, item := range items {
		s.Add(item)
	}
	return s
}

// EmptySet returns a set with room for size items.
func EmptySet(size int) *Set {
	return &Set{items: make([]any, 0, size), hashed: make(map[any]struct{}, size)}
}

// Add adds an item, and reports whether it is new.
func (s *Set) Add(item any) bool {
	if key, ok := hashKey(item); ok {
		if s.hashed == nil {
			s.hashed = map[any]struct{}{}
		}
		size := len(s.hashed)
		s.hashed[key] = struct{}{}
		if len(s.hashed) == size {
			return false
		}
	} else {
		if s.Has(item) {
			return false
		}
		s.others = append(s.others, item)
	}
	s.items = append(s.items, item)
	return true
}

// Has reports whether the set holds an item that is Equal to this one.
func (s *Set) Has(item any) bool {
	if key, ok := hashKey(item); ok {
		_, found := s.hashed[key]
		return found
	}
	return slices.ContainsFunc(s.others, func(other any) bool { return Equal(item, other) })
}

// Items returns the items in the order in which they were added.
func (s *Set) Items() []any { return s.items }

// TypeName returns "set".
func (s *Set) TypeName() string { return "set" }

func (s *Set) String() string {
	if len(s.items) == 0 {
		return "set()"
	}
	return string(append(appendReprs([]byte{'{'}, s.items, nil), '}'))
}
