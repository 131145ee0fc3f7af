package templar_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/yaml"
	"github.com/playwarden/playwarden/host/internal/project/filters"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

const files = "testdata/files"

// lookups stands in for the real ones, which are tested in their own package.
type lookups map[string]templar.Lookup

func (l lookups) Lookup(name string) (templar.Lookup, bool) { found, ok := l[name]; return found, ok }
func (l lookups) Names() []string                           { return []string{"list", "template", "vars"} }

func someLookups() lookups {
	calls := 0
	return lookups{
		"list":  {Run: func(c *templar.LookupCall) ([]any, error) { return c.Terms, nil }},
		"fail":  {Run: func(*templar.LookupCall) ([]any, error) { return nil, errors.New("no luck") }},
		"count": {Run: func(*templar.LookupCall) ([]any, error) { calls++; return []any{calls}, nil }},
		"defined": {TakesUndefined: true, Run: func(c *templar.LookupCall) ([]any, error) {
			return slices.DeleteFunc(slices.Clone(c.Terms), func(v any) bool { return value.FindUndefined(v) != nil }), nil
		}},
		"template": {Run: func(c *templar.LookupCall) ([]any, error) {
			v, err := c.Templar.RenderFileValue(templar.File{Path: filepath.Join(files, value.Str(c.Terms[0]))})
			return []any{v}, err
		}},
		"vars": {Run: func(c *templar.LookupCall) ([]any, error) {
			v, ok := c.Templar.Value(value.Str(c.Terms[0]))
			if !ok {
				if v, ok = c.Options.Get("default"); !ok {
					v = &value.Undefined{Reason: "no such variable"}
				}
			}
			return []any{v}, nil
		}},
	}
}

// hosts is a ScopeSet of maps, each of which also has hostvars.
type hosts struct{ vars *value.Map }

func (h hosts) Scope(name string) (templar.Scope, bool) {
	vars, ok := h.vars.Value(name).(*value.Map)
	vars = vars.Clone()
	vars.Update(value.MapOf("hostvars", h, "inventory_hostname", name, "playbook_dir", files))
	return templar.MapScope(vars), ok
}

func (h hosts) Names() (names []string) {
	for name := range h.vars.Named() {
		names = append(names, name)
	}
	return names
}

func parse(t testing.TB, text string) *value.Map {
	t.Helper()
	v, err := yaml.Parse("vars.yml", []byte(text), yaml.Options{Trusted: true})
	if err != nil {
		t.Fatal(err)
	}
	return v.(*value.Map)
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func options() templar.Options {
	return templar.Options{
		Library: filters.New(filters.Options{}), Lookups: someLookups(), AllowEmbeddedTemplates: true,
		Wrote: func(text string) bool { return text == "num == 5" },
	}
}

// onHost returns a Templar for the first of the hosts.
func onHost(o templar.Options, vars *value.Map) *templar.Templar {
	all := hosts{vars}
	scope, _ := all.Scope(all.Names()[0])
	return templar.New(o).For(scope)
}

func withVars(t testing.TB, text string) *templar.Templar {
	return onHost(options(), value.MapOf("localhost", parse(t, text)))
}

func render(t *templar.Templar, text string) string {
	return outcome(t.Resolve(value.Trust(text, diag.Pos{})))
}

// outcome returns a result in the form that the tables use.
func outcome(v any, err error) string {
	switch {
	case templar.IsUndefined(err):
		return "UNDEFINED"
	case err != nil:
		return "ERROR"
	case v == value.Omit:
		return "OMIT"
	}
	return value.Repr(v)
}
