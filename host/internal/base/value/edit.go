package value

import (
	"math"
	"slices"
	"sort"
	"strings"
)

// version is the parts of a list, a map or a string, told as runs of an earlier version's parts and of new ones. S is
// a slice of the parts, or a string. A version does not change.
type version[S any] struct {
	// base is nil if all parts are new. depth counts the bases.
	base        *version[S]
	depth, size int
	runs        []run[S]
}

// run is count parts, which are at start in their version. They are those of added, or else the base's at from.
type run[S any] struct {
	start, count, from int
	added              *S
}

func wholeVersion[S any](parts S, size int) *version[S] {
	v := &version[S]{}
	v.add(parts, size)
	return v
}

// next begins an edit of v. It returns nil if there is no v, or if its chain of bases is as long as a reader should
// have to follow. A longer value gets a longer chain, since its whole copies cost more.
func (v *version[S]) next() *version[S] {
	const shortest, longest = 128, 1024
	if v == nil || v.depth >= min(max(v.size/64, shortest), longest) {
		return nil
	}
	return &version[S]{base: v, depth: v.depth + 1}
}

func (v *version[S]) keep(from, count int) { v.append(run[S]{from: from, count: count}) }

func (v *version[S]) add(parts S, count int) { v.append(run[S]{added: &parts, count: count}) }

func (v *version[S]) append(r run[S]) {
	if r.count > 0 {
		r.start = v.size
		v.runs, v.size = append(v.runs, r), v.size+r.count
	}
}

// saves reports whether an edit is clearly smaller than the whole.
func (v *version[S]) saves() bool {
	const partsPerRun = 4
	cost := partsPerRun * len(v.runs)
	for _, r := range v.runs {
		if r.added != nil {
			cost += r.count
		}
	}
	return cost < v.size/2
}

// read gives emit the parts from one place up to another, in order, as ranges of what was added.
func (v *version[S]) read(from, to int, emit func(parts S, from, to int)) {
	i := sort.Search(len(v.runs), func(i int) bool { return v.runs[i].start+v.runs[i].count > from })
	for ; i < len(v.runs) && v.runs[i].start < to; i++ {
		r := &v.runs[i]
		low, high := max(from-r.start, 0), min(to-r.start, r.count)
		if r.added != nil {
			emit(*r.added, low, high)
		} else {
			v.base.read(r.from+low, r.from+high, emit)
		}
	}
}

func allParts[T any](v *version[[]T]) []T {
	all := make([]T, 0, v.size)
	v.read(0, v.size, func(parts []T, from, to int) { all = append(all, parts[from:to]...) })
	return all
}

func allText(v *version[string]) string {
	var all strings.Builder
	all.Grow(v.size)
	v.read(0, v.size, func(text string, from, to int) { all.WriteString(text[from:to]) })
	return all.String()
}

// editText returns the version of text that follows base, which is that of old. An edit keeps the two ends.
func editText(base *version[string], old, text string) *version[string] {
	edit := base.next()
	if edit == nil {
		return wholeVersion(text, len(text))
	}
	const block = 64 // comparing blocks is many times faster than comparing bytes
	shorter, head, tail := min(len(old), len(text)), 0, 0
	for _, step := range []int{block * block, block, 1} {
		for head+step <= shorter && old[head:head+step] == text[head:head+step] {
			head += step
		}
	}
	for _, step := range []int{block * block, block, 1} {
		for head+tail+step <= shorter && old[len(old)-tail-step:][:step] == text[len(text)-tail-step:][:step] {
			tail += step
		}
	}
	edit.keep(0, head)
	edit.add(strings.Clone(text[head:len(text)-tail]), len(text)-head-tail)
	edit.keep(len(old)-tail, tail)
	if !edit.saves() {
		return wholeVersion(text, len(text))
	}
	return edit
}

// editParts returns the version of now that follows base, which is that of old. An edit finds parts that were added,
// dropped or changed, but not those that moved far.
func editParts[T any](base *version[[]T], old, now []T, same func(a, b T) bool) *version[[]T] {
	edit := base.next()
	// Two that share their memory already, as after Plus, cost nothing as they are.
	if edit == nil || &old[0] == &now[0] {
		return wholeVersion(now, len(now))
	}
	tail := 0
	for tail < min(len(old), len(now)) && same(old[len(old)-1-tail], now[len(now)-1-tail]) {
		tail++
	}
	oldEnd, end := len(old)-tail, len(now)-tail
	for i, j := 0, 0; j < end; {
		dropped, added := nextMatch(old[i:oldEnd], now[j:end], same)
		edit.add(slices.Clone(now[j:j+added]), added)
		i, j = i+dropped, j+added
		count := 0
		for i+count < oldEnd && j+count < end && same(old[i+count], now[j+count]) {
			count++
		}
		edit.keep(i, count)
		i, j = i+count, j+count
	}
	edit.keep(oldEnd, tail)
	if !edit.saves() {
		return wholeVersion(now, len(now))
	}
	return edit
}

// nextMatch returns the nearest places at which both have the same part, or their ends if there are none near.
func nextMatch[T any](old, now []T, same func(a, b T) bool) (i, j int) {
	const near = 32
	for distance := range near {
		for i := range min(distance+1, len(old)) {
			if j := distance - i; j < len(now) && same(old[i], now[j]) {
				return i, j
			}
		}
	}
	return len(old), len(now)
}

// interchangeable reports whether nothing can tell two values apart, and may say no in doubt. It looks depth levels
// into containers. Equal will not do: it takes 1 for true, and ignores the order of keys.
func interchangeable(a, b any, depth int) bool {
	switch a := a.(type) {
	case nil, bool, int, string, Bytes, Time, Duration, *Encrypted, *later:
		return a == b
	case float64:
		b, ok := b.(float64)
		return ok && math.Float64bits(a) == math.Float64bits(b)
	case Tuple:
		b, ok := b.(Tuple)
		return ok && interchangeableItems(a, b, depth)
	case *List:
		b, ok := b.(*List)
		return ok && (a == b || slices.Equal(a.pos, b.pos) && interchangeableItems(a.Items, b.Items, depth))
	case *Map:
		b, ok := b.(*Map)
		if !ok || a == b || a == nil || b == nil || depth == 0 {
			return ok && a == b
		}
		same := func(x, y entry) bool { return interchangeableEntries(x, y, depth-1) }
		return slices.Equal(a.pos, b.pos) && slices.EqualFunc(a.entries, b.entries, same)
	}
	return false
}

func interchangeableItems(a, b []any, depth int) bool {
	return depth > 0 && slices.EqualFunc(a, b, func(x, y any) bool { return interchangeable(x, y, depth-1) })
}

func interchangeableEntries(a, b entry, depth int) bool {
	return interchangeable(a.key, b.key, depth) && interchangeable(a.stored, b.stored, depth)
}
