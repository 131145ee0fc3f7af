package value

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"testing"
	"time"
)

func huge() *big.Int { return new(big.Int).Lsh(big.NewInt(1), 70) }

func TestRepr(t *testing.T) {
	moment := time.Date(2024, 1, 2, 3, 4, 5, 6000, time.FixedZone("", -3600))
	loop := NewList(1)
	loop.Append(loop)
	for want, v := range map[string]any{
		`[None, True, 1, 1180591620717411303424]`:         NewList(nil, true, 1, huge()),
		`[1.0, 0.0001, 1e-05, 1e+16, 1234567890123456.0]`: NewList(1.0, 1e-4, 1e-5, 1e16, 1234567890123456.0),
		`[-0.0, inf, nan]`:                                NewList(math.Copysign(0, -1), math.Inf(1), math.NaN()),
		`["it's", '\'"', 'é\n\x00\xa0\u200b', '\udcff']`:  NewList("it's", `'"`, "é\n\x00\u00a0\u200b", "\xff"),
		`{'a': (1,), 2: (), None: b'\xc3\xa9'}`:           MapOf("a", Tuple{1}, 2, Tuple{}, nil, Bytes("é")),
		`[set(), {1, 'a'}, '{{ x }}']`:                    NewList(NewSet(), NewSet(1, "a", 1.0), &Template{Text: "{{ x }}"}),
		`datetime.date(2024, 1, 2)`:                       Time{Time: moment, DateOnly: true},
		`datetime.timedelta(days=-1, seconds=86399)`:      Duration(-time.Second),
		`[1, [...]]`: loop,
	} {
		if got := Repr(v); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for want, v := range map[string]any{
		"2024-01-02 03:04:05.000006-01:00": Time{Time: moment, Zoned: true},
		"-1 day, 23:59:59":                 Duration(-time.Second),
		"2 days, 1:00:00":                  Duration(49 * time.Hour),
	} {
		if got := Str(v); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEqualAndCompare(t *testing.T) {
	const unordered = 2
	for _, c := range []struct {
		a, b  any
		equal bool
		order int
	}{
		{1, 1.0, true, 0}, {true, 1, true, 0}, {1<<53 + 1, float64(1 << 53), false, 1}, {huge(), 0x1p70, true, 0},
		{huge(), math.Inf(1), false, -1}, {math.NaN(), math.NaN(), false, 0}, {"a", "b", false, -1},
		{"1", 1, false, unordered}, {nil, nil, true, unordered}, {"a", Bytes("a"), false, unordered},
		{NewList(1, nil, 2), NewList(1.0, nil, 3), false, -1}, {Tuple{1}, Tuple{1, 2}, false, -1},
		{NewList(1), Tuple{1}, false, unordered}, {MapOf("a", 1, "b", 2), MapOf("b", 2, "a", 1), true, unordered},
		{MapOf("a", nil), MapOf("b", nil), false, unordered}, {NewSet(1, 2), NewSet(2, 1), true, unordered},
		{Time{}, Time{Zoned: true}, false, unordered},
	} {
		order, err := Compare(c.a, c.b)
		if err != nil {
			order = unordered
		}
		if Equal(c.a, c.b) != c.equal || Equal(c.b, c.a) != c.equal || order != c.order {
			t.Errorf("%s and %s: equal is %v, order is %d", Repr(c.a), Repr(c.b), Equal(c.a, c.b), order)
		}
	}
}

func TestUndefinedIsNeverCompared(t *testing.T) {
	missing := &Undefined{Reason: "gone"}
	_, ordering := Compare(NewList(1), NewList(missing))
	_, searching := Contains(NewList(missing, 1), 1)
	_, iterating := Iterate(missing)
	_, writing := AppendJSON(nil, MapOf("a", missing), JSONOptions{})
	for i, err := range []error{ordering, searching, iterating, writing, FindUndefined(Tuple{MapOf("a", NewList(missing))})} {
		if !errors.Is(err, missing) {
			t.Errorf("case %d gave %v", i, err)
		}
	}
}

func TestMapKeys(t *testing.T) {
	for _, size := range []int{0, 100} { // below and above the size that has an index
		m := NewMap(0)
		for i := range size {
			m.Set(-1-i, i)
		}
		for i, key := range []any{1, "1", Tuple{1, "a"}, huge(), nil, true, 1.0, Tuple{1.0, "a"}, 0x1p70, 1.5} {
			m.Set(key, i)
		}
		clone := m.Clone()
		m.Delete("1")
		var got []any
		for _, key := range []any{1, "1", Tuple{true, "a"}, huge(), nil, 1.5, 2} {
			item, _ := m.GetKey(key)
			got = append(got, item)
		}
		if want := []any{6, nil, 7, 8, 4, 9, nil}; !slices.Equal(got, want) || clone.Len() != size+6 || clone.Value("1") != 1 {
			t.Errorf("with %d others: got %v, want %v", size, got, want)
		}
	}
}

func TestMergeAndDeepCopyLeaveTheirInputs(t *testing.T) {
	base, over := MapOf("a", MapOf("x", 1), "l", NewList(1)), MapOf("l", NewList(2), "a", MapOf("y", 2))
	if got, want := Repr(Merge(base, over)), "{'a': {'x': 1, 'y': 2}, 'l': [2]}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	DeepCopy(base).(*Map).Value("l").(*List).Items[0] = 9
	if got := Repr(base); got != "{'a': {'x': 1}, 'l': [1]}" {
		t.Errorf("the base became %s", got)
	}
}

func TestConversions(t *testing.T) {
	for v, want := range map[any]string{
		" Yes": "(True, None, None)", "0": "(False, 0, 0.0)", 1.0: "(True, 1, 1.0)", "1_000": "(None, 1000, 1000.0)",
		"2.0": "(None, 2, 2.0)", "2.5": "(None, None, 2.5)", "-inf": "(None, None, -inf)", "0x10": "(None, None, None)",
		"_1": "(None, None, None)", "": "(None, None, None)", nil: "(None, None, None)", "1e30": "(None, None, 1e+30)",
	} {
		if got := Repr(Tuple{orNone(Boolean(v)), orNone(Int(v)), orNone(Float(v))}); got != want {
			t.Errorf("%s: got %s, want %s", Repr(v), got, want)
		}
	}
	for text, want := range map[string]any{"0x_1F": 31, "-0b11": -3, "0o17": 15, "00": 0, "017": nil, "+-1": nil, "0x": nil} {
		if got, _ := ParseInt(text, 0); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func orNone[T any](v T, ok bool) any {
	if !ok {
		return nil
	}
	return v
}
