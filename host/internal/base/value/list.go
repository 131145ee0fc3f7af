package value

import "github.com/playwarden/playwarden/host/internal/base/diag"

// List is Python's list.
type List struct {
	// Items may be read freely. A raw item must arrive through NewList or Append, or IsRaw misses it.
	Items []any
	pos   []diag.Pos
	raw   bool
	room  *room[any]
}

// NewList returns a list that owns items.
func NewList(items ...any) *List {
	l := &List{Items: items}
	for _, item := range items {
		l.raw = l.raw || IsRaw(item)
	}
	return l
}

// ListOf returns a list of a slice's elements, each of which must be a value.
func ListOf[T any](elements []T) *List {
	items := make([]any, len(elements))
	for i, element := range elements {
		items[i] = element
	}
	return NewList(items...)
}

// Append adds an item.
func (l *List) Append(item any) {
	l.Items = append(l.Items, item)
	l.raw = l.raw || IsRaw(item)
}

// AppendAt adds an item, and records where it was written. Use it for every item of a list or for none.
func (l *List) AppendAt(item any, pos diag.Pos) {
	l.Append(item)
	l.pos = append(l.pos, pos)
}

// Pos returns where item i was written, if that is known.
func (l *List) Pos(i int) diag.Pos {
	if i < len(l.pos) {
		return l.pos[i]
	}
	return diag.Pos{}
}

// Seq returns the items of a list or a tuple.
func Seq(v any) ([]any, bool) {
	switch v := v.(type) {
	case *List:
		return v.Items, true
	case Tuple:
		return v, true
	}
	return nil, false
}
