package value

import (
	"errors"
	"testing"
)

// doubled holds 2^levels copies of leaf.
func doubled(leaf any, levels int, pair func(a, b any) any) any {
	for range levels {
		leaf = pair(leaf, leaf)
	}
	return leaf
}

func TestSharedContainersAreComparedOnce(t *testing.T) {
	for _, pair := range []func(a, b any) any{
		func(a, b any) any { return NewList(a, b) },
		func(a, b any) any { return Tuple{a, b} },
		func(a, b any) any { return MapOf("a", a, "b", b) },
	} {
		one, twin, other := doubled(1, 100, pair), doubled(1, 100, pair), doubled(2, 100, pair)
		if !Equal(one, twin) || Equal(pair(one, one), pair(twin, other)) {
			t.Errorf("a %s compares wrongly", TypeName(one))
		}
		if err := CheckSize(one); !errors.Is(err, ErrTooLarge) {
			t.Errorf("the size of a %s gave %v", TypeName(one), err)
		}
	}
}

func TestNestedTuplesAreDistinctKeys(t *testing.T) {
	deep := doubled("x", 200, func(a, _ any) any { return Tuple{a} })
	keys := []any{Tuple{Tuple{1}, 2}, Tuple{1, Tuple{2}}, Tuple{Tuple{1, 2}}, Tuple{1, 2}, Tuple{"(", 1}, deep}
	if set := NewSet(append(keys, Tuple{1.0, Tuple{2}})...); len(set.Items()) != len(keys) {
		t.Errorf("got %d keys, want %d", len(set.Items()), len(keys))
	}
}
