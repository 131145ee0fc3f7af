package option

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// Passwords are those of the command line. They beat settings, and lose to variables.
type Passwords struct {
	Password, BecomePassword string
}

// Source gives the options of one task on one host, and keeps the first error. Each method that takes an Option
// returns its variable, or else what the environment or ansible.cfg says, or else the fallback.
type Source struct {
	Keywords
	Passwords
	Config *config.Config
	// Variable gives the host's variables, resolved. It may be nil.
	Variable func(name string) (v any, found bool, err error)
	// NoteSecret is told each password and private key.
	NoteSecret func(string)
	// Used, if set, gets what each option that is no secret came to, as the variable that would set it so.
	Used map[string]any
	Own  *OwnPlugins

	err error
}

// Fail records err, unless there is an earlier one.
func (s *Source) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Err returns the first error.
func (s *Source) Err() error { return s.err }

// Value returns an option as it was given, or nil, and the name under which it was.
func (s *Source) Value(o *Option) (name string, v any) {
	for _, name := range o.variables {
		if s.Variable == nil {
			break
		}
		found, ok, err := s.Variable(name)
		if err != nil {
			s.Fail(fmt.Errorf("%s: %w", name, err))
		} else if ok && found != nil && found != value.Omit {
			return name, found
		}
	}
	if name, text := o.Configured(s.Config); name != "" {
		return name, text
	}
	return "", nil
}

// use notes an option under its most general variable, which any other then beats.
func (s *Source) use(o *Option, v any) {
	if len(o.variables) > 0 {
		s.Used[o.variables[len(o.variables)-1]] = v
	}
}

// Withhold notes that an option had a value that cannot be kept in Used.
func (s *Source) Withhold(o *Option) {
	if s.Used != nil {
		s.use(o, nil)
	}
}

// Text returns an option that is a string.
func (s *Source) Text(o *Option, fallback string) string {
	text := s.text(o, fallback)
	if s.Used != nil {
		s.use(o, text)
	}
	return text
}

func (s *Source) text(o *Option, fallback string) string {
	name, found := s.Value(o)
	switch found := found.(type) {
	case nil:
		return fallback
	case value.Bytes:
		return string(found)
	case *value.List, value.Tuple, *value.Map:
		s.Fail(fmt.Errorf("%s must be a string, not a %s", name, value.TypeName(found)))
		return fallback
	default:
		return value.Str(found)
	}
}

// Secret is Text for what must never be shown.
func (s *Source) Secret(o *Option, fallback string) string {
	text := s.text(o, fallback)
	s.NoteSecret(text)
	return text
}

// Integer returns an option that is a whole number.
func (s *Source) Integer(o *Option, fallback int) (n int) {
	if s.Used != nil {
		defer func() { s.use(o, strconv.Itoa(n)) }()
	}
	name, found := s.Value(o)
	if found == nil || found == "" {
		return fallback
	}
	n, ok := value.Int(found)
	if !ok {
		s.Fail(fmt.Errorf("%s must be a whole number, not %s", name, value.Repr(found)))
	}
	return n
}

// Boolean returns an option that is true or false.
func (s *Source) Boolean(o *Option, fallback bool) (b bool) {
	if s.Used != nil {
		defer func() { s.use(o, strconv.FormatBool(b)) }()
	}
	name, found := s.Value(o)
	if found == nil || found == "" {
		return fallback
	}
	b, ok := value.Boolean(found)
	if !ok {
		s.Fail(fmt.Errorf("%s must be true or false, not %s", name, value.Repr(found)))
	}
	return b
}

// Lines reads a list, or a string with commas, and returns its items one a line, so that they can be compared with ==.
func (s *Source) Lines(o *Option, fallback []string) (lines string) {
	if s.Used != nil {
		defer func() { s.use(o, strings.ReplaceAll(lines, "\n", ",")) }()
	}
	name, found := s.Value(o)
	if found == nil {
		return strings.Join(fallback, "\n")
	}
	if text, ok := found.(string); ok {
		return strings.ReplaceAll(text, ",", "\n")
	}
	items, err := value.Iterate(found)
	if err != nil {
		s.Fail(fmt.Errorf("%s must be a list, not %s", name, value.Repr(found)))
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = value.Str(item)
	}
	return strings.Join(texts, "\n")
}

// Environment reads a mapping, and returns its entries as NAME=value.
func (s *Source) Environment(o *Option) (entries []string) {
	name, found := s.Value(o)
	if found == nil {
		return nil
	}
	mapping, ok := value.AsMap(found)
	if !ok {
		s.Fail(fmt.Errorf("%s must be a mapping, not a %s", name, value.TypeName(found)))
		return nil
	}
	used := map[string]any{}
	for key, v := range mapping.Named() {
		used[key] = value.Str(v)
		entries = append(entries, key+"="+value.Str(v))
	}
	if s.Used != nil {
		s.use(o, used)
	}
	return entries
}
