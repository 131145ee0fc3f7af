package journal

import (
	"fmt"
	"math"
	"math/big"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// This file writes how a list, a map or a string differs from an earlier one, and reads that back.

// parts is the items of a list, whose keys are nil, or the entries of a map.
type parts struct {
	items   []any
	entries *value.Map
}

func partsOf(v any) (p parts, ok bool) {
	switch v := v.(type) {
	case *value.List:
		return parts{items: v.Items}, true
	case *value.Map:
		return parts{entries: v}, v != nil
	}
	return parts{}, false
}

// bothParts returns the parts of two lists, or of two maps.
func bothParts(a, b any) (these, those parts, ok bool) {
	these, isA := partsOf(a)
	those, isB := partsOf(b)
	return these, those, isA && isB && these.isMap() == those.isMap()
}

func (p parts) isMap() bool { return p.entries != nil }
func (p parts) len() int    { return len(p.items) + p.entries.Len() }

func (p parts) at(i int) (key, item any) {
	if p.isMap() {
		return p.entries.Entry(i)
	}
	return nil, p.items[i]
}

// matches reports whether both parts exist, and are the same.
func (p parts) matches(i int, other parts, j, depth int) bool {
	if i >= p.len() || j >= other.len() {
		return false
	}
	key, item := p.at(i)
	otherKey, otherItem := other.at(j)
	return same(item, otherItem, depth+1) && same(key, otherKey, depth+1)
}

// common counts the parts that are the same from two places on.
func (p parts) common(i int, other parts, j, depth int) (count int) {
	// A list or a map that has grown mostly shares its memory with the old one.
	if i < len(p.items) && j < len(other.items) && &p.items[i] == &other.items[j] {
		return min(len(p.items)-i, len(other.items)-j)
	}
	if i == j && p.entries.SharesStart(other.entries) {
		return min(p.len(), other.len()) - i
	}
	for p.matches(i+count, other, j+count, depth) {
		count++
	}
	return count
}

// starts reports whether other begins with p.
func (p parts) starts(other parts, depth int) bool { return p.common(0, other, 0, depth) == p.len() }

// same reports whether two values are stored alike. Python's equality will not do: it takes 1 for true, and ignores
// the order of keys.
func same(a, b any, depth int) bool {
	switch a := a.(type) {
	case nil, bool, int, string, value.Bytes, value.Time, value.Duration, value.Omitted, *value.Template, *value.Undefined:
		return a == b
	case float64:
		other, ok := b.(float64)
		return ok && math.Float64bits(a) == math.Float64bits(other)
	case *big.Int:
		other, ok := b.(*big.Int)
		return ok && a.Cmp(other) == 0
	case *value.Encrypted:
		other, ok := b.(*value.Encrypted)
		return ok && a.Ciphertext == other.Ciphertext && a.Kept == other.Kept
	case value.Tuple:
		other, ok := b.(value.Tuple)
		return ok && depth < deepest && len(a) == len(other) && parts{items: a}.starts(parts{items: other}, depth)
	case *value.List, *value.Map:
		if a == b {
			return true
		}
	}
	these, those, ok := bothParts(a, b)
	return ok && depth < deepest && these.len() == those.len() && these.starts(those, depth)
}

// extends reports whether a list or a map is an earlier one with more at its end.
func extends(old, v any) bool {
	before, now, ok := bothParts(old, v)
	return ok && before.starts(now, 0)
}

// edit writes the steps that make v of old. If v keeps nothing of it, edit writes nothing, and reports false.
func (e *encoder) edit(old, v any, depth int) (kept bool) {
	start := len(e.out)
	e.out = append(e.out, `["edit"`...)
	oldText, wasText := old.(string)
	text, isText := v.(string)
	before, now, haveParts := bothParts(old, v)
	switch {
	case wasText && isText:
		kept = e.editText(oldText, text)
	case haveParts && depth < deepest:
		kept = e.editParts(before, now, depth)
	}
	e.out = append(e.out, ']')
	if !kept {
		e.out = e.out[:start]
	}
	return kept
}

func (e *encoder) keep(from, count int) {
	if count > 0 {
		e.out = fmt.Appendf(e.out, `,["keep",%d,%d]`, from, count)
	}
}

// editText keeps the two ends of a string.
func (e *encoder) editText(old, text string) (kept bool) {
	// A cut could leave part of a password in the file, and positions would not fit a playbook that has moved.
	if e.base != "" || e.holdsPassword(old) || e.holdsPassword(text) {
		return false
	}
	shorter, head, tail := min(len(old), len(text)), 0, 0
	for head < shorter && old[head] == text[head] {
		head++
	}
	for head+tail < shorter && old[len(old)-1-tail] == text[len(text)-1-tail] {
		tail++
	}
	e.keep(0, head)
	e.out = append(e.out, `,["add",`...)
	e.piece(text[head : len(text)-tail])
	e.out = append(e.out, ']')
	e.keep(len(old)-tail, tail)
	return head+tail >= leastShared/4
}

// editParts goes through both once. That finds parts which were added, dropped or changed, but not those that moved.
func (e *encoder) editParts(old, now parts, depth int) (kept bool) {
	for i, j := 0, 0; j < now.len(); {
		run := old.common(i, now, j, depth)
		surplus := (now.len() - j) - (old.len() - i)
		switch {
		case run > 0:
			e.keep(i, run)
			i, j, kept = i+run, j+run, true
		case i == old.len() || old.matches(i, now, j+1, depth):
			e.add(now, j, depth)
			j++
		case old.matches(i+1, now, j, depth):
			i++
		case surplus == 0 || inSamePlace(old, i, now, j, depth):
			kept = e.change(old, i, now, j, depth) || kept
			i, j = i+1, j+1
		case surplus > 0:
			e.add(now, j, depth)
			j++
		default:
			i++
		}
	}
	return kept
}

// inSamePlace reports whether one part has most likely taken the other's place.
func inSamePlace(old parts, i int, now parts, j, depth int) bool {
	oldKey, _ := old.at(i)
	key, _ := now.at(j)
	return old.isMap() && same(oldKey, key, depth) || old.matches(i+1, now, j+1, depth)
}

func (e *encoder) add(now parts, j, depth int) {
	key, item := now.at(j)
	e.out = append(e.out, `,["add"`...)
	if now.isMap() {
		e.key(key, depth)
	} else {
		e.out = append(e.out, ',')
	}
	e.value(item, depth+1)
	e.out = append(e.out, ']')
}

// change writes a part as an edit of an old one, or else adds it whole.
func (e *encoder) change(old parts, i int, now parts, j, depth int) (kept bool) {
	oldKey, oldItem := old.at(i)
	key, item := now.at(j)
	start := len(e.out)
	e.out = fmt.Appendf(e.out, `,["change",%d,`, i)
	if same(oldKey, key, depth) && isLarge(item) && e.edit(oldItem, item, depth+1) {
		e.out = append(e.out, ']')
		return true
	}
	e.out = e.out[:start]
	e.add(now, j, depth)
	return false
}

// step is one step of an edit: its name, and the trees that follow that.
type step struct {
	name any
	rest []any
}

func stepOf(tree any) step {
	list, _ := tree.([]any)
	if len(list) == 0 {
		return step{}
	}
	return step{list[0], list[1:]}
}

// span returns what a step keeps of so many parts or bytes.
func (s step) span(size int) (from, to int, ok bool) {
	if s.name != "keep" || len(s.rest) != 2 {
		return 0, 0, false
	}
	from, count := natural(s.rest[0]), natural(s.rest[1])
	return from, from + count, from >= 0 && count >= 0 && count <= size-from
}

// edited returns what an edit makes of a value.
func (d *decoder) edited(old, tree any) any {
	edit := stepOf(tree)
	if missing, ok := old.(*value.Undefined); ok {
		return missing
	}
	if text, ok := old.(string); ok && edit.name == "edit" {
		return d.editedText(text, edit.rest)
	}
	before, ok := partsOf(old)
	if !ok || edit.name != "edit" {
		return unreadable()
	}
	steps, grows := edit.rest, false
	if len(steps) > 0 {
		from, to, keeps := stepOf(steps[0]).span(before.len())
		grows = keeps && from == 0 && to == before.len()
	}
	if grows {
		steps = steps[1:]
	}
	made := d.partsFrom(before, steps)
	if !grows {
		return made
	}
	// Plus shares memory with the old value, which the items of a replayed loop all hold.
	switch more := made.(type) {
	case *value.List:
		return old.(*value.List).Plus(more)
	case *value.Map:
		return before.entries.Plus(more)
	}
	return made
}

// partsFrom returns the list or the map that steps make.
func (d *decoder) partsFrom(old parts, steps []any) any {
	var flat []any
	put := func(key, item any) {
		if old.isMap() {
			flat = append(flat, key)
		}
		flat = append(flat, item)
	}
	for _, tree := range steps {
		s := stepOf(tree)
		from, to, keeps := s.span(old.len())
		switch {
		case keeps:
			for i := from; i < to; i++ {
				put(old.at(i))
			}
		case s.name == "add":
			for _, added := range s.rest {
				flat = append(flat, d.value(added))
			}
		case s.name == "change" && len(s.rest) == 2 && natural(s.rest[0]) >= 0 && natural(s.rest[0]) < old.len():
			key, item := old.at(natural(s.rest[0]))
			put(key, d.edited(item, s.rest[1]))
		default:
			return unreadable()
		}
	}
	if old.isMap() {
		return d.tagged("map", flat)
	}
	return d.tagged("list", flat)
}

func (d *decoder) editedText(old string, steps []any) any {
	var pieces []any
	for _, tree := range steps {
		s := stepOf(tree)
		from, to, keeps := s.span(len(old))
		switch {
		case keeps:
			pieces = append(pieces, old[from:to])
		case s.name == "add" && len(s.rest) == 1:
			pieces = append(pieces, d.value(s.rest[0]))
		default:
			return unreadable()
		}
	}
	return d.tagged("joined", pieces)
}
