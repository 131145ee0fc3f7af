package value

import (
	"runtime"
	"sync"
	"testing"
)

func TestEachSumKeepsItsOwnItems(t *testing.T) {
	const size = 400
	maps, lists := []*Map{NewMap(0)}, []*List{NewList()}
	key := func(i int) any { return []any{i, Str(i)}[i%2] }
	for i := range size {
		maps, lists = append(maps, maps[i].Plus(MapOf(key(i), i))), append(lists, lists[i].Plus(NewList(i)))
	}
	var hosts sync.WaitGroup
	for host := range 3 {
		hosts.Go(func() {
			for i := 2; i <= size; i++ {
				m, l := maps[i].Plus(MapOf("host", host)), lists[i].Plus(NewList("host", host))
				m.Set(0, "changed")
				m.Delete("1")
				l.Append("more")
				if m.Len() != i || m.Value("host") != host || l.Items[i+1] != host {
					t.Errorf("host %d, size %d: got %s and %s", host, i, Repr(m), Repr(l))
				}
			}
		})
	}
	hosts.Wait()
	for n := range size + 1 {
		for _, i := range []int{0, 1, n / 2, max(n-2, 0), max(n-1, 0), n, n + 1} {
			item, found := maps[n].GetKey(key(i))
			_, inClone := maps[n].Clone().GetKey(key(i))
			if found != (i < n) || inClone != found || found && (item != i || lists[n].Items[i] != i) || maps[n].Has("host") {
				t.Fatalf("size %d: item %d is %v, %v", n, i, item, found)
			}
		}
	}
}

func TestGrowingTakesMemoryInStepWithTheItems(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	m, l := NewMap(0), NewList()
	for i := range 10_000 {
		m, l = m.Plus(MapOf(Str(i), i)), l.Plus(NewList(i))
	}
	runtime.ReadMemStats(&after)
	if bytes := after.TotalAlloc - before.TotalAlloc; bytes > 100<<20 {
		t.Errorf("10,000 items took %d MiB", bytes>>20)
	}
}
