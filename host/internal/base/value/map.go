package value

import (
	"iter"
	"maps"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// indexFrom is the size at which a hash index beats a scan.
const indexFrom = 9

// Map is Python's dict: it keeps insertion order, and its keys need not be strings. A nil *Map reads as empty.
type Map struct {
	entries []entry
	index   map[string]int // string keys
	others  map[any]int    // the other hashable keys, by hashKey
	pos     []entryPos
	raw     bool
	// room is set if all the above may be shared with other maps. The indexes then lack the last unindexed entries.
	unindexed int32
	room      *room[entry]
}

// entry is a key with its value. Read that with get, since what is stored may stand for one that is yet to be made.
type entry struct{ key, stored any }

type entryPos struct{ key, value diag.Pos }

// NewMap returns an empty map with room for size entries.
func NewMap(size int) *Map { return &Map{entries: make([]entry, 0, size)} }

// MapOf returns a map of alternating keys and values.
func MapOf(pairs ...any) *Map {
	m := NewMap(len(pairs) / 2)
	for i := 0; i+1 < len(pairs); i += 2 {
		m.Set(pairs[i], pairs[i+1])
	}
	return m
}

// AsMap returns v as a map. A Mapping is worked out in full, so look its keys up one by one where you can.
func AsMap(v any) (*Map, bool) {
	switch v := v.(type) {
	case *Map:
		return v, true
	case Mapping:
		names := v.Names()
		m := NewMap(len(names))
		for _, name := range names {
			item, _ := v.Lookup(name)
			m.Set(name, item)
		}
		return m, true
	}
	return nil, false
}

// Len returns the number of entries.
func (m *Map) Len() int {
	if m == nil {
		return 0
	}
	return len(m.entries)
}

func (m *Map) findString(key string) int {
	if m == nil {
		return -1
	}
	from := 0
	if m.index != nil {
		if i, ok := m.index[key]; ok {
			return i
		}
		from = len(m.entries) - int(m.unindexed)
	}
	for i := from; i < len(m.entries); i++ {
		name, ok := m.entries[i].key.(string)
		if !ok { // rare, and this loop is the engine's hottest
			name, ok = Source(m.entries[i].key)
		}
		if ok && name == key {
			return i
		}
	}
	return -1
}

func (m *Map) find(key any) int {
	if name, ok := Source(key); ok {
		return m.findString(name)
	}
	if m == nil {
		return -1
	}
	from := 0
	if m.index != nil {
		if hash, ok := hashKey(key); ok {
			if i, found := m.others[hash]; found {
				return i
			}
			from = len(m.entries) - int(m.unindexed)
		}
	}
	for i := from; i < len(m.entries); i++ {
		if Equal(m.entries[i].key, key) {
			return i
		}
	}
	return -1
}

// Get returns the value under a string key.
func (m *Map) Get(key string) (any, bool) { return m.at(m.findString(key)) }

// GetKey returns the value under a key of any type.
func (m *Map) GetKey(key any) (any, bool) { return m.at(m.find(key)) }

// Value returns the value under a string key, or nil.
func (m *Map) Value(key string) any {
	v, _ := m.Get(key)
	return v
}

// Has reports whether a string key is there.
func (m *Map) Has(key string) bool { return m.findString(key) >= 0 }

func (m *Map) at(i int) (any, bool) {
	if i < 0 {
		return nil, false
	}
	return m.entries[i].get(), true
}

// Set stores a value. A key that is already there keeps its place.
func (m *Map) Set(key, v any) { m.set(key, v) }

func (m *Map) set(key, v any) int {
	m.unshare()
	m.raw = m.raw || IsRaw(v)
	if i := m.find(key); i >= 0 {
		m.entries[i].stored = v
		return i
	}
	last := len(m.entries)
	m.entries = append(m.entries, entry{key, v})
	if m.index == nil {
		m.reindex()
	} else {
		m.indexKey(key, last)
	}
	return last
}

func (m *Map) indexKey(key any, i int) {
	if name, ok := Source(key); ok {
		m.index[name] = i
	} else if hash, ok := hashKey(key); ok {
		if m.others == nil {
			m.others = map[any]int{}
		}
		m.others[hash] = i
	}
}

func (m *Map) reindex() {
	m.index, m.others = nil, nil
	if len(m.entries) < indexFrom {
		return
	}
	m.index = make(map[string]int, cap(m.entries))
	for i, e := range m.entries {
		m.indexKey(e.key, i)
	}
}

// SetAt stores a value, and records where it and its key were written.
func (m *Map) SetAt(key, v any, keyPos, valuePos diag.Pos) {
	i := m.set(key, v)
	if m.pos == nil {
		m.pos = make([]entryPos, 0, cap(m.entries))
	}
	for len(m.pos) <= i {
		m.pos = append(m.pos, entryPos{})
	}
	m.pos[i] = entryPos{keyPos, valuePos}
}

// KeyPos returns where a key was written, if that is known.
func (m *Map) KeyPos(key any) diag.Pos { return m.posAt(m.find(key)).key }

// ValuePos returns where a key's value was written, if that is known.
func (m *Map) ValuePos(key any) diag.Pos { return m.posAt(m.find(key)).value }

func (m *Map) posAt(i int) entryPos {
	if i < 0 || i >= len(m.pos) {
		return entryPos{}
	}
	return m.pos[i]
}

// Delete removes a key, if it is there.
func (m *Map) Delete(key any) {
	i := m.find(key)
	if i < 0 {
		return
	}
	m.unshare()
	m.entries = slices.Delete(m.entries, i, i+1)
	if i < len(m.pos) {
		m.pos = slices.Delete(m.pos, i, i+1)
	}
	m.reindex()
}

// Update stores each of other's entries, with its position.
func (m *Map) Update(other *Map) {
	if other.Len() >= shareFrom && m.Len() == 0 { // copying an index is much faster than making one
		*m = *other.Clone()
		return
	}
	for i := range other.Len() {
		e, pos := other.entries[i], other.posAt(i)
		if pos.key.Known() || m.pos != nil {
			m.SetAt(e.key, e.stored, pos.key, pos.value)
		} else {
			m.set(e.key, e.stored)
		}
	}
}

// Clone returns a shallow copy that the caller may change.
func (m *Map) Clone() *Map {
	if m == nil {
		return &Map{}
	}
	clone := &Map{
		entries: slices.Clone(m.entries), index: maps.Clone(m.index), others: maps.Clone(m.others),
		pos: slices.Clone(m.pos), raw: m.raw,
	}
	for i := len(m.entries) - int(m.unindexed); i < len(m.entries); i++ {
		clone.indexKey(m.entries[i].key, i)
	}
	return clone
}

// All yields keys and values in order.
func (m *Map) All() iter.Seq2[any, any] {
	return func(yield func(any, any) bool) {
		for i := 0; i < m.Len(); i++ {
			if !yield(m.entries[i].key, m.entries[i].get()) {
				return
			}
		}
	}
}

// Named yields entries in order, with each key as text.
func (m *Map) Named() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for key, v := range m.All() {
			if !yield(Str(key), v) {
				return
			}
		}
	}
}

// Keys returns the keys in order.
func (m *Map) Keys() []any {
	keys := make([]any, m.Len())
	for i := range keys {
		keys[i] = m.entries[i].key
	}
	return keys
}
