package value

import (
	"errors"
	"fmt"
	"strings"
)

// Limits on what a template may make.
const (
	MaxText  = 64 << 20
	MaxItems = 5_000_000
)

// Limits on a whole value. A list that holds another twice, level upon level, is small only until it is walked.
const (
	// MaxValues counts what a value holds at any depth, and maxTotalText its strings' bytes, each as often as it occurs.
	MaxValues    = 30_000_000
	maxTotalText = 1 << 30
	// maxDepth also stops the walk of a container that holds itself.
	maxDepth = 1000
)

// The errors for going past the limits.
var (
	ErrTextTooLong  = fmt.Errorf("the text would be longer than %d MiB", MaxText>>20)
	ErrTooManyItems = fmt.Errorf("there would be more than %d items", MaxItems)
	ErrTooLarge     = fmt.Errorf("the value is too large to use: it holds more than %d values or %d GiB of text", MaxValues, maxTotalText>>30)

	errTooDeep = errors.New("the value is nested too deeply, or holds itself")
)

// FindUndefined returns the first *Undefined that v is or holds, or nil. It works a Mapping out in full. A value that
// is too large to use counts as a broken one.
func FindUndefined(v any) *Undefined { return (&walk{room: maxTotalText}).visit(v, 0) }

// CheckSize fails if v is too large to use. It does not look inside a Mapping or an Iterable.
func CheckSize(v any) error {
	if problem := (&walk{room: maxTotalText, sizeOnly: true}).visit(v, 0); problem != nil {
		return problem.Broken
	}
	return nil
}

// Printable fails with the first *Undefined in v, or if v holds more than a text has room for.
func Printable(v any) error {
	w := walk{room: MaxText}
	problem := w.visit(v, 0)
	switch {
	case w.room < 0:
		return ErrTextTooLong
	case problem != nil:
		return problem
	}
	return nil
}

// Printed is Str for a value that is Printable.
func Printed(v any) (string, error) {
	if text, ok := AsString(v); ok {
		return text, nil
	}
	if err := Printable(v); err != nil {
		return "", err
	}
	return Str(v), nil
}

// walk goes through a value until it has seen too much.
type walk struct {
	values int
	// room is how many more bytes of text there may be.
	room     int
	sizeOnly bool
}

func (w *walk) visit(v any, depth int) *Undefined {
	if depth > maxDepth {
		return &Undefined{Broken: errTooDeep}
	}
	if pending, isLater := v.(*later); isLater && pending.contents != nil {
		v = pending.contents()
	}
	// Whatever is inside a container prints with a separator of two bytes, and at least one of its own.
	w.values, w.room = w.values+1, w.room-3
	switch v := v.(type) {
	case string:
		w.room -= len(v)
	case Bytes:
		w.room -= len(v)
	case Markup, Vaulted:
		w.room -= len(Str(v))
	case *Undefined:
		if !w.sizeOnly {
			return v
		}
	case *List:
		return w.items(v.Items, depth)
	case Tuple:
		return w.items(v, depth)
	case *Map:
		return w.entries(v, depth)
	case Iterable:
		if !w.sizeOnly {
			return w.items(v.Items(), depth)
		}
	case Mapping:
		if !w.sizeOnly {
			m, _ := AsMap(v)
			return w.entries(m, depth)
		}
	}
	return w.spent()
}

func (w *walk) spent() *Undefined {
	if w.values > MaxValues || w.room < 0 {
		return &Undefined{Broken: ErrTooLarge}
	}
	return nil
}

func (w *walk) items(items []any, depth int) *Undefined {
	for _, item := range items {
		if problem := w.visit(item, depth+1); problem != nil {
			return problem
		}
	}
	return w.spent()
}

func (w *walk) entries(m *Map, depth int) *Undefined {
	for i := range m.Len() {
		if key, ok := AsString(m.entries[i].key); ok {
			w.room -= len(key)
		}
		if problem := w.visit(m.entries[i].stored, depth+1); problem != nil {
			return problem
		}
	}
	return w.spent()
}

// Join is strings.Join within MaxText.
func Join(parts []string, separator string) (string, error) {
	size := -len(separator)
	for _, part := range parts {
		if size += len(separator) + len(part); size > MaxText && len(parts) > 1 {
			return "", ErrTextTooLong
		}
	}
	return strings.Join(parts, separator), nil
}

// Repeat is strings.Repeat within MaxText. A negative count is zero.
func Repeat(text string, count int) (string, error) {
	if text != "" && count > MaxText/len(text) {
		return "", ErrTextTooLong
	}
	return strings.Repeat(text, max(count, 0)), nil
}

// Replace is strings.Replace, and fails if it makes the text grow past MaxText.
func Replace(text, old, with string, count int) (string, error) {
	if growth := len(with) - len(old); growth > 0 {
		found := strings.Count(text, old)
		if count >= 0 {
			found = min(found, count)
		}
		if found > 0 && len(text)+found*growth > MaxText {
			return "", ErrTextTooLong
		}
	}
	return strings.Replace(text, old, with, count), nil
}
