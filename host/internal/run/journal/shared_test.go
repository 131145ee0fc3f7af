package journal

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// storeAll writes each value as a host's variable, and returns the journal as a resumed run has it, with the file.
func storeAll(t *testing.T, values []any, hostOf func(i int) string) (resumed *Journal, stored []Value, file []byte) {
	t.Helper()
	o := Options{Path: filepath.Join(t.TempDir(), "journal"), Secrets: &secrets.Set{}}
	o.Secrets.AddPassword("swordfish")
	j, err := Open(o)
	if err != nil {
		t.Fatal(err)
	}
	for i, v := range values {
		stored = append(stored, j.EncodeFor(hostOf(i), value.MapOf("v", v)))
	}
	if err := j.Close(false); err != nil {
		t.Fatal(err)
	}
	o.Resume = true
	resumed, err = Open(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = resumed.Close(false) })
	file, _ = os.ReadFile(o.Path)
	return resumed, stored, file
}

// mutator makes values that are much like the one before.
type mutator struct{ *rand.Rand }

func (m mutator) fresh(depth int) any {
	scalars := []any{1, 1.0, true, nil, "1", "é\xff", "sword", "fish", "swordfish", value.Tuple{1}, value.Bytes("1"), strings.Repeat("é", 120)}
	switch {
	case depth > 2 || m.IntN(3) > 0:
		return scalars[m.IntN(len(scalars))]
	case m.IntN(2) == 0:
		return value.NewList(m.fresh(depth+1), m.fresh(depth+1))
	}
	return value.MapOf("a", m.fresh(depth+1), m.IntN(3), m.fresh(depth+1))
}

func (m mutator) changed(v any, depth int) any {
	switch v := v.(type) {
	case string:
		v = strings.ReplaceAll(v, "swordfish", "sword") // Or it would never be an edit again.
		at := m.IntN(len(v) + 1)
		return v[:at] + value.Str(m.fresh(3)) + v[min(at+m.IntN(3), len(v)):]
	case *value.List:
		items, at := slices.Clone(v.Items), m.IntN(len(v.Items)+1)
		switch way := m.IntN(5); {
		case way < 2 || at == len(items):
			return v.Plus(value.NewList(m.fresh(depth)))
		case way == 2:
			items = slices.Insert(items, at, m.fresh(depth))
		case way == 3:
			items = slices.Delete(items, at, at+1)
		default:
			items[at] = m.changed(items[at], depth+1)
		}
		return value.NewList(items...)
	case *value.Map:
		if v.Len() == 0 || m.IntN(2) == 0 {
			return v.Plus(value.MapOf(fmt.Sprint(m.IntN(500)), m.fresh(depth)))
		}
		key, item := v.Entry(m.IntN(v.Len()))
		clone := v.Clone()
		if m.IntN(3) == 0 {
			clone.Delete(key)
		}
		if m.IntN(4) > 0 {
			clone.Set(key, m.changed(item, depth+1))
		}
		return clone
	}
	return m.fresh(depth)
}

func TestEditedValuesComeBackInAnyOrder(t *testing.T) {
	for seed, v := range []any{"", value.NewList(), value.NewMap(0), value.MapOf("in", value.NewList()), value.NewList("")} {
		m := mutator{rand.New(rand.NewPCG(uint64(seed), 0))}
		var values []any
		for range 150 {
			for range m.IntN(4) {
				v = m.changed(v, 0)
			}
			values = append(values, v)
		}
		j, stored, file := storeAll(t, values, func(int) string { return fmt.Sprint(m.IntN(3)) })
		if bytes.Contains(file, []byte("swordfish")) || !bytes.Contains(file, []byte(`"keep"`)) {
			t.Errorf("seed %d: the journal holds the password, or no edit", seed)
		}
		shuffled := m.Perm(len(values))
		for _, i := range slices.Concat(slices.Sorted(slices.Values(shuffled)), shuffled[:30]) {
			got := j.Decode(stored[i], nil).(*value.Map).Value("v")
			if !bytes.Equal(j.Encode(got), j.Encode(values[i])) {
				t.Fatalf("seed %d: value %d is\n%s\nand comes back as\n%s", seed, i, value.Repr(values[i]), value.Repr(got))
			}
		}
	}
}

func TestAGrowingValueTakesRoomInStep(t *testing.T) {
	list := func(v any) *value.List {
		items, _ := value.Seq(v)
		return value.NewList(slices.Clone(items)...)
	}
	entries := func(v any) *value.Map {
		m, _ := v.(*value.Map)
		return m.Clone()
	}
	for name, grow := range map[string]func(v any, i int) any{
		"appended":  func(v any, i int) any { return list(v).Plus(value.NewList(i)) },
		"prepended": func(v any, i int) any { return value.NewList(i).Plus(list(v)) },
		"sorted":    func(v any, i int) any { return value.NewList(slices.Insert(list(v).Items, i/2, any(i))...) },
		"combined":  func(v any, i int) any { return entries(v).Plus(value.MapOf(i, i)) },
		"text":      func(v any, i int) any { return fmt.Sprint(value.StrOrEmpty(v), ",", i) },
		"nested": func(v any, i int) any {
			return entries(v).Plus(value.MapOf("count", i, i%3, list(entries(v).Value("all")), "all", list(entries(v).Value("all")).Plus(value.NewList(i))))
		},
	} {
		values := []any{grow(nil, 0)}
		for i := 1; i < 600; i++ {
			values = append(values, grow(values[i-1], i))
		}
		_, _, file := storeAll(t, values, func(int) string { return "host" })
		if len(file) > 300*len(values) {
			t.Errorf("%s: %d bytes for each item", name, len(file)/len(values))
		}
	}
}
