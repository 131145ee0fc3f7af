package value

import (
	"slices"
	"strings"
	"sync/atomic"
)

// A loop that adds to a list or a dictionary makes a new one for each item, and its results keep them all. Copies
// would take memory with the square of the items. So a large container is made with spare room, and the first to add
// to it takes that room and shares the rest. Any other who adds to the same container gets a copy.

// shareFrom is the size from which sharing pays.
const shareFrom = 64

// room is an array that several containers are each a prefix of.
type room[T any] struct {
	array []T
	// used is the length of the longest of them.
	used atomic.Int64
}

// extend returns items followed by more, without changing what any container holds. r may be nil.
func (r *room[T]) extend(items, more []T) ([]T, *room[T]) {
	size := len(items) + len(more)
	mayFit := r != nil && size <= len(r.array) && &items[0] == &r.array[0]
	if !mayFit || !r.used.CompareAndSwap(int64(len(items)), int64(size)) {
		spare := 0 // most containers are added to only once
		if r != nil {
			spare = size / 2
		}
		r = &room[T]{array: make([]T, size+spare)}
		r.used.Store(int64(size))
		copy(r.array, items)
	}
	copy(r.array[len(items):], more)
	return r.array[:size:size], r
}

// Plus returns a list of l's items and then other's. It may share them with l: replace its Items, do not write to them.
func (l *List) Plus(other *List) *List {
	if len(l.Items) < shareFrom {
		return &List{Items: slices.Concat(l.Items, other.Items), raw: l.raw || other.raw}
	}
	items, room := l.room.extend(l.Items, other.Items)
	return &List{Items: items, raw: l.raw || other.raw, room: room}
}

// Plus returns a map of m's entries with other's on top, which the caller may change.
func (m *Map) Plus(other *Map) *Map {
	replaces := func(e entry) bool { return m.find(e.key) >= 0 }
	if m.Len() < shareFrom || other.Len() == 0 || slices.ContainsFunc(other.entries, replaces) {
		sum := m.Clone()
		if other.Len() >= max(m.Len(), shareFrom) { // or the index would be made again each time it doubles
			sum.entries = slices.Grow(sum.entries, other.Len())
			sum.reindex()
		}
		for key, item := range other.All() {
			sum.Set(key, item)
		}
		return sum
	}
	sum := &Map{raw: m.raw || other.raw}
	sum.entries, sum.room = m.room.extend(m.entries, other.entries)
	// The index is shared too, and so never written to. It is made anew when the entries past it are slow to scan.
	unindexed := int(m.unindexed) + other.Len()
	if m.room != nil && unindexed <= max(shareFrom, sum.Len()/shareFrom) {
		sum.index, sum.others, sum.pos, sum.unindexed = m.index, m.others, m.pos, int32(unindexed)
		return sum
	}
	sum.pos = slices.Clone(m.pos)
	sum.reindex()
	return sum
}

// Entry returns the key and the value at a place in a map's order.
func (m *Map) Entry(i int) (key, v any) {
	v, _ = m.at(i)
	return m.entries[i].key, v
}

// SharesStart reports whether the shorter of two maps is known to be the start of the other, as after Plus.
func (m *Map) SharesStart(other *Map) bool {
	return m.Len() > 0 && other.Len() > 0 && &m.entries[0] == &other.entries[0]
}

// unshare comes before any change to m.
func (m *Map) unshare() {
	if m.room != nil {
		*m = *m.Clone()
	}
}

// GrowingText lets the versions of a string that is added to share their memory. It must not be copied.
type GrowingText struct{ latest strings.Builder }

// Share returns a string that equals text, which is the next version.
func (g *GrowingText) Share(text string) string {
	more, grown := strings.CutPrefix(text, g.latest.String())
	if !grown {
		g.latest.Reset()
	}
	g.latest.WriteString(more)
	return g.latest.String()
}
