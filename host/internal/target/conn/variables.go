package conn

import (
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// variables reads a host's variables, and keeps the first error. Each method takes the first of its names that is
// set, or else the fallback.
type variables struct {
	lookup func(name string) (any, bool, error)
	err    error
}

func (v *variables) fail(err error) {
	if v.err == nil {
		v.err = err
	}
}

func (v *variables) first(names []string) (string, any) {
	for _, name := range names {
		if v.lookup == nil {
			break
		}
		found, ok, err := v.lookup(name)
		if err != nil {
			v.fail(fmt.Errorf("%s: %w", name, err))
		} else if ok && found != nil && found != value.Omit {
			return name, found
		}
	}
	return "", nil
}

func (v *variables) text(fallback string, names ...string) string {
	switch name, found := v.first(names); found := found.(type) {
	case nil:
		return fallback
	case value.Bytes:
		return string(found)
	case *value.List, value.Tuple, *value.Map:
		v.fail(fmt.Errorf("%s must be a string, not a %s", name, value.TypeName(found)))
		return fallback
	default:
		return value.Str(found)
	}
}

func (v *variables) integer(fallback int, names ...string) int {
	name, found := v.first(names)
	if found == nil || found == "" {
		return fallback
	}
	n, ok := value.Int(found)
	if !ok {
		v.fail(fmt.Errorf("%s must be a whole number, not %s", name, value.Repr(found)))
	}
	return n
}

func (v *variables) boolean(fallback bool, names ...string) bool {
	name, found := v.first(names)
	if found == nil || found == "" {
		return fallback
	}
	b, ok := value.Boolean(found)
	if !ok {
		v.fail(fmt.Errorf("%s must be true or false, not %s", name, value.Repr(found)))
	}
	return b
}

// lines reads a list, or a string with commas, and returns its items one a line.
func (v *variables) lines(fallback []string, names ...string) string {
	name, found := v.first(names)
	if found == nil {
		return strings.Join(fallback, "\n")
	}
	if text, ok := found.(string); ok {
		return strings.ReplaceAll(text, ",", "\n")
	}
	items, err := value.Iterate(found)
	if err != nil {
		v.fail(fmt.Errorf("%s must be a list, not %s", name, value.Repr(found)))
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = value.Str(item)
	}
	return strings.Join(texts, "\n")
}
