package value

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

func TestEveryValueOfAHistoryReadsAsItWas(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lookalikes := []any{
		0, false, 0.0, math.Copysign(0, -1), "0", nil, Tuple{0}, NewList(0), NewList(false), MapOf("a", 1, "b", 2), MapOf("b", 2, "a", 1),
	}
	var history History
	var items []any
	var given, stored []*Map
	for round := range 500 {
		items = slices.Clone(items)
		for range 1 + random.IntN(4) {
			at := random.IntN(len(items) + 1)
			item := Tuple{random.IntN(1000), lookalikes[random.IntN(len(lookalikes))]}
			if at < len(items) && random.IntN(2) == 0 {
				item[0] = items[at].(Tuple)[0]
				items = slices.Delete(items, at, at+1)
			}
			if random.IntN(4) > 0 {
				items = slices.Insert(items, at, any(item))
			}
		}
		list, m := NewList(items...), NewMap(0)
		m.SetAt("first", list, diag.Pos{Line: 1}, diag.Pos{Line: int32(1 + round/100)})
		for _, item := range items {
			m.Set(item.(Tuple)[0], item.(Tuple)[1])
		}
		variables := MapOf("list", list, "map", m, "text", Repr(list), "nested", MapOf("map", m), "any", []any{list, m, Repr(list)}[round/7%3])
		given, stored = append(given, variables), append(stored, history.Compact(variables))
	}
	for _, i := range random.Perm(len(given)) {
		want, got := given[i].Value("map").(*Map), stored[i].Value("map").(*Map)
		if Repr(stored[i]) != Repr(given[i]) || !Equal(want, got) || got.ValuePos("first") != want.ValuePos("first") {
			t.Fatalf("value %d is %s, not %s", i, Repr(stored[i]), Repr(given[i]))
		}
	}
}

func TestAnEditIsMeasuredAndResolvedAsTheWholeIs(t *testing.T) {
	var history History
	items := slices.Repeat([]any{1}, 100)
	history.Compact(MapOf("list", NewList(items...)))
	stored := history.Compact(MapOf("list", NewList(slices.Concat(items, []any{&Encrypted{}, &Undefined{}})...)))
	history.Compact(MapOf("list", NewList(items...)))
	copied := NewMap(0)
	copied.Update(stored)
	if !IsRaw(copied) || FindUndefined(stored) == nil {
		t.Errorf("raw is %v, and the undefined value is %v", IsRaw(copied), FindUndefined(stored))
	}
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestAHistoryTakesMemoryInStepWithItsValues(t *testing.T) {
	const rounds, bytesPerRound = 1500, 2000 // whole copies take 12,000 bytes a round or more
	numbers := make([]any, 2*rounds)
	for i := range numbers {
		numbers[i] = i
	}
	m := NewMap(0)
	for name, valueAt := range map[string]func(i int) any{
		"prepended": func(i int) any { return ListOf(numbers[rounds-i : rounds]) },
		"sliding":   func(i int) any { return ListOf(numbers[i : i+rounds]) },
		"nested":    func(i int) any { return MapOf("inner", ListOf(numbers[:i])) },
		"text":      func(i int) any { return strings.Repeat("ten bytes ", 2*i) + "end" },
		"replaced": func(i int) any {
			m = m.Plus(MapOf(i%(rounds/2), i, "count", i))
			return m
		},
	} {
		before := liveBytes()
		var history History
		var stored []*Map
		for i := range rounds {
			stored = append(stored, history.Compact(MapOf("v", valueAt(i))))
		}
		for _, variables := range stored {
			variables.Value("v") // Reading must not bring the copies back.
		}
		if taken := (liveBytes() - before) / rounds; taken > bytesPerRound {
			t.Errorf("%s: %d bytes a round", name, taken)
		}
		runtime.KeepAlive(stored)
	}
}
