package config

import (
	"reflect"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Support says what becomes of a setting.
type Support int

// The three things that can become of a setting.
const (
	Works Support = iota
	NoEffect
	Refused
)

// Definition describes a setting.
type Definition struct {
	// Name is the one that ansible-config shows. A plugin's option is named plugin.option.
	Name string
	// Type is one of the keys of parsers.
	Type string
	// Env and Ini name the variables and the section.key pairs that set it. In each, a later one beats an earlier one.
	Env, Ini []string
	Choices  []string
	Support  Support
	// Secret marks a value that is never shown.
	Secret bool

	// fallback is the default, as it would be written. It is empty for the type's zero value.
	fallback string
	// hint says what to do instead of using a refused setting.
	hint string
	// harmless is a value besides the default that a refused setting may have.
	harmless any
	index    int
}

// definitions holds every setting. It is complete once the package is initialised.
var definitions []*Definition

// define adds a setting. Of the words of sources, those in capitals are variables. The others are section.key, or a
// key under [defaults].
func define(name, kind, sources, fallback string) *Definition {
	d := &Definition{Name: name, Type: kind, fallback: fallback, index: len(definitions)}
	for source := range strings.FieldsSeq(sources) {
		switch {
		case source == strings.ToUpper(source):
			d.Env = append(d.Env, source)
		case strings.Contains(source, "."):
			d.Ini = append(d.Ini, source)
		default:
			d.Ini = append(d.Ini, "defaults."+source)
		}
	}
	definitions = append(definitions, d)
	return d
}

// Setting is a setting that works, with the type of its value.
type Setting[T any] struct{ d *Definition }

// Get returns the setting's value. Do not change a slice that it returns.
func (s Setting[T]) Get(c *Config) T {
	v, _ := c.orDefaults().values[s.d.index].value.(T)
	return v
}

// IsSet reports whether the file, the environment or Set gave the value.
func (s Setting[T]) IsSet(c *Config) bool { return c.orDefaults().values[s.d.index].origin != "" }

// Set overrides the value, as a flag does. Call it before c is shared.
func (s Setting[T]) Set(c *Config, v T) {
	c.values[s.d.index] = resolved{value: v, origin: "command line", configured: s.Configured(c)}
}

// Configured returns the value that the setting had before any Set.
func (s Setting[T]) Configured(c *Config) T {
	if v, ok := c.orDefaults().values[s.d.index].configured.(T); ok {
		return v
	}
	return s.Get(c)
}

type resolved struct {
	value any
	// origin is empty for the default.
	origin string
	// configured is the value that Set replaced.
	configured any
}

func (c *Config) resolveAll() error {
	var problems diag.List
	c.values = make([]resolved, len(definitions))
	// The defaults of other settings start in ANSIBLE_HOME.
	for _, d := range append([]*Definition{AnsibleHome.d}, definitions...) {
		var err error
		c.values[d.index], err = c.resolve(d)
		problems.Add(err)
	}
	return problems.Err()
}

func (c *Config) resolve(d *Definition) (resolved, error) {
	fallback, err := c.defaultOf(d)
	if err != nil {
		return resolved{}, err
	}
	source, ok := c.find(d)
	if !ok || source.text == "" && emptyMeansUnset(d) {
		return resolved{value: fallback}, nil
	}
	v, err := parsers[d.Type](c, source)
	if err != nil {
		return resolved{}, diag.Errorf(source.pos, "%s %w", source.name, err)
	}
	if text, _ := v.(string); d.Choices != nil && !slices.Contains(d.Choices, text) {
		return resolved{}, diag.Errorf(source.pos, "%s cannot be %q", source.name, text).
			WithHint("use one of %s", strings.Join(d.Choices, ", "))
	}
	if d.Support == Refused && !reflect.DeepEqual(v, fallback) && v != d.harmless {
		return resolved{}, diag.Errorf(source.pos, "the setting %s is not supported", source.name).WithHint("%s", d.hint)
	}
	if source.pos.Known() {
		return resolved{value: v, origin: c.File()}, nil
	}
	return resolved{value: v, origin: "env: " + source.name}, nil
}

func emptyMeansUnset(d *Definition) bool {
	return d.Type == "integer" || d.Type == "float" || d.Type == "path" || d.Support == Refused
}

func (c *Config) defaultOf(d *Definition) (any, error) {
	if d.fallback == "" {
		return nil, nil
	}
	home, _ := c.values[AnsibleHome.d.index].value.(string)
	return parsers[d.Type](c, given{text: strings.ReplaceAll(d.fallback, homeMark, home)})
}

func (c *Config) find(d *Definition) (given, bool) {
	for _, name := range slices.Backward(d.Env) {
		if text, ok := c.env(name); ok {
			return given{text: text, name: name}, true
		}
	}
	for _, name := range slices.Backward(d.Ini) {
		section, key, _ := strings.Cut(name, ".")
		if source, ok := c.file.get(section, key); ok {
			return source, true
		}
	}
	return given{}, false
}

// Entry is a setting with its value.
type Entry struct {
	*Definition
	// Value and Default are values as playbooks see them.
	Value, Default any
	// Origin is the file's path, "env: " and a variable's name, or empty for the default.
	Origin string
}

// Entries returns every setting, sorted by name.
func (c *Config) Entries() []Entry {
	c = c.orDefaults()
	entries := make([]Entry, len(definitions))
	for i, d := range definitions {
		fallback, _ := c.defaultOf(d) // Load has parsed it before
		entries[i] = Entry{Definition: d, Value: d.asValue(c.values[i].value), Default: d.asValue(fallback), Origin: c.values[i].origin}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries
}

func (d *Definition) asValue(v any) any {
	if items, ok := v.([]string); ok || d.Type == "list" {
		return value.ListOf(items)
	}
	return v
}
