package value

import (
	"slices"
	"sync"
	"sync/atomic"
	"weak"
)

const (
	// largeText is the length from which a string is worth storing as an edit.
	largeText = 1 << 10
	// historyDepth is how many levels of maps a History looks into.
	historyDepth = 5
)

// History stores the values that variables have one after the other, as in the results of a loop, without a whole copy
// of each. It is one goroutine's, but what it returns may be shared like any value. The zero value is ready for use.
type History struct {
	// latest is the last large value under this name, and stored is what stands for it in a map's entry.
	latest, stored any
	// The one of these that fits its type is set.
	items   *version[[]any]
	entries *version[[]entry]
	text    *version[string]
	// positions is those of the latest map, which the next one mostly has too.
	positions []entryPos
	// pinned holds the latest value for its readers, since that is the one which the variable keeps.
	pinned *atomic.Pointer[any]

	byName map[string]*History
}

// Compact returns a map that reads as variables does, and is variables itself if that holds nothing large. A large
// value is stored as an edit of the one before it under its name, and is put together again when it is read.
func (h *History) Compact(variables *Map) *Map { return h.compactMap(variables, historyDepth) }

func (h *History) compactMap(m *Map, depth int) *Map {
	if !holdsLarge(m, depth) {
		return m
	}
	m = m.Clone()
	h.compactEntries(m.entries, depth)
	return m
}

func holdsLarge(m *Map, depth int) bool {
	return m != nil && depth > 0 && slices.ContainsFunc(m.entries, func(e entry) bool { return isLarge(e.stored, depth-1) })
}

func isLarge(v any, depth int) bool {
	switch v := v.(type) {
	case string:
		return len(v) >= largeText
	case *List:
		return len(v.Items) >= shareFrom
	case *Map:
		return v.Len() >= shareFrom || holdsLarge(v, depth)
	}
	return false
}

func (h *History) compactEntries(entries []entry, depth int) {
	for i, e := range entries {
		if depth == 0 || !isLarge(e.stored, depth-1) {
			continue
		}
		if h.byName == nil {
			h.byName = map[string]*History{}
		}
		name := Str(e.key)
		if h.byName[name] == nil {
			h.byName[name] = &History{}
		}
		entries[i].stored = h.byName[name].store(e.stored, depth-1)
	}
}

// store returns what to put in a map's entry for the next value, which is large.
func (h *History) store(v any, depth int) any {
	if m, ok := v.(*Map); ok && m.Len() < shareFrom {
		return h.compactMap(m, depth)
	}
	if v == h.latest {
		return h.stored
	}
	if h.pinned != nil {
		h.pinned.Store(nil)
	}
	before := *h
	*h = History{latest: v, stored: v, byName: h.byName}
	var edited *later
	switch v := v.(type) {
	case string:
		edited = h.storeText(&before, v)
	case *List:
		edited = h.storeList(&before, v)
	case *Map:
		edited = h.storeMap(&before, v, depth)
	}
	if edited != nil {
		h.pinned = &atomic.Pointer[any]{}
		h.pinned.Store(&v)
		h.stored = &later{get: unlessPinned(h.pinned, edited.get), contents: unlessPinned(h.pinned, edited.contents), raw: IsRaw(v)}
	}
	return h.stored
}

func unlessPinned(pinned *atomic.Pointer[any], build func() any) func() any {
	return func() any {
		if v := pinned.Load(); v != nil {
			return *v
		}
		return build()
	}
}

// storeText, storeList and storeMap return nil for a value that stays whole. What they return must not refer to it.
func (h *History) storeText(before *History, text string) *later {
	old, _ := before.latest.(string)
	edit := editText(before.text, old, text)
	h.text = edit
	if edit.base == nil {
		return nil
	}
	build := func() any { return allText(edit) }
	return &later{get: build, contents: build}
}

func (h *History) storeList(before *History, l *List) *later {
	old, _ := Seq(before.latest)
	edit := editParts(before.items, old, l.Items, func(a, b any) bool { return interchangeable(a, b, historyDepth) })
	h.items = edit
	if edit.base == nil {
		return nil
	}
	pos, raw := l.pos, l.raw
	build := whileInUse(func() *List { return &List{Items: allParts(edit), pos: pos, raw: raw} })
	return &later{get: build, contents: build}
}

func (h *History) storeMap(before *History, m *Map, depth int) *later {
	var old []entry
	if latest, ok := before.latest.(*Map); ok {
		old = latest.entries
	}
	edit := editParts(before.entries, old, m.entries, func(a, b entry) bool { return interchangeableEntries(a, b, historyDepth) })
	h.entries = edit
	if edit.base == nil {
		return nil
	}
	for _, r := range edit.runs {
		if r.added != nil {
			h.compactEntries(*r.added, depth)
		}
	}
	pos, raw := knownPositions(m.pos, before.positions), m.raw
	h.positions = pos
	return &later{
		contents: func() any { return &Map{entries: allParts(edit)} },
		get: whileInUse(func() *Map {
			whole := &Map{entries: allParts(edit), pos: pos, raw: raw}
			whole.reindex()
			return whole
		}),
	}
}

// knownPositions returns positions without the unknown ones at their end, in the memory of earlier if that is equal.
func knownPositions(positions, earlier []entryPos) []entryPos {
	for len(positions) > 0 && positions[len(positions)-1] == (entryPos{}) {
		positions = positions[:len(positions)-1]
	}
	if slices.Equal(positions, earlier) {
		return earlier
	}
	return slices.Clone(positions)
}

// whileInUse gives what build made until the garbage collector takes it. To keep it for good would let one pass over
// a loop's results bring all the copies back.
func whileInUse[T any](build func() *T) func() any {
	var lock sync.Mutex
	var last weak.Pointer[T]
	return func() any {
		lock.Lock()
		defer lock.Unlock()
		made := last.Value()
		if made == nil {
			made = build()
			last = weak.Make(made)
		}
		return made
	}
}
