package value

import (
	"slices"
	"strings"
)

// NamedTuple is a tuple whose items also have names. It exists only inside templates.
type NamedTuple struct {
	Tuple Tuple
	// Names may go on past the items. Those attributes are None.
	Names []string
	// Type is the name of the Python type. With a Module it prints as a call of that type, and otherwise as a tuple.
	Module, Type string
}

// TypeName returns t.Type.
func (t *NamedTuple) TypeName() string { return t.Type }

// Items returns t.Tuple.
func (t *NamedTuple) Items() []any { return t.Tuple }

// Attr returns the item of a name.
func (t *NamedTuple) Attr(name string) (any, bool) {
	i := slices.Index(t.Names, name)
	if i < 0 || i >= len(t.Tuple) {
		return nil, i >= 0
	}
	return t.Tuple[i], true
}

func (t *NamedTuple) String() string {
	if t.Module == "" {
		return Repr(t.Tuple)
	}
	fields := make([]string, len(t.Tuple))
	for i, item := range t.Tuple {
		fields[i] = t.Names[i] + "=" + Repr(item)
	}
	return t.Module + "." + t.Type + "(" + strings.Join(fields, ", ") + ")"
}

// Base returns v as the built-in type that Python derives its type from: a *NamedTuple as a Tuple, and a marked string
// as a string.
func Base(v any) any {
	if named, ok := v.(*NamedTuple); ok {
		return named.Tuple
	}
	if text, ok := keptText(v); ok {
		return text
	}
	return Unmarked(v)
}
