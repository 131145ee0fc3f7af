// Package templar turns raw values into final ones. It joins the Jinja engine to a host's variables and to lookups,
// and holds Ansible's rules for conditions, omit and template files.
//
// Only a *value.Template is ever rendered. A plain string is inert, wherever it came from.
package templar

import (
	"github.com/playwarden/playwarden/host/internal/diag"
	"github.com/playwarden/playwarden/host/internal/jinja"
	"github.com/playwarden/playwarden/host/internal/value"
)

// Options configures an Engine.
type Options struct {
	Library jinja.Library
	Lookups Lookups
	// AllowBrokenConditionals lets a condition give something other than a boolean.
	AllowBrokenConditionals bool
	// AllowEmbeddedTemplates lets an expression, or a string constant in a condition or a lookup's terms, hold a template.
	AllowEmbeddedTemplates bool
	// Extensions is the setting jinja2_extensions. Check it with CheckExtensions.
	Extensions []string
	// Wrote reports whether the user wrote exactly this plain string. Only then may it be evaluated as an expression
	// when a template gives it.
	Wrote func(text string) bool
	// ReadFile reads a template file. The default is os.ReadFile.
	ReadFile func(path string) ([]byte, error)
	// Managed is the default of the variable ansible_managed.
	Managed string
	Warn    diag.Warn
}

// Templar resolves values for one host and task. Use it on one goroutine at a time.
type Templar struct{}

// Scope gives variables, as raw values.
type Scope interface {
	Lookup(name string) (any, bool)
	Names() []string
}

// ScopeSet may be a variable's value, as hostvars is. Templates see a mapping of mappings, whose values are resolved
// in their own scope.
type ScopeSet interface {
	Scope(name string) (Scope, bool)
	Names() []string
}

// Lookups finds lookups by their short or full names.
type Lookups interface {
	Lookup(name string) (Lookup, bool)
	Names() []string
}

// Lookup is a lookup plugin. The options wantlist and errors never reach it.
type Lookup struct {
	Run func(*LookupCall) ([]any, error)
	// TakesUndefined lets terms and options be or hold a *value.Undefined. Otherwise they are final.
	TakesUndefined bool
}

// LookupCall is one use of a lookup.
type LookupCall struct {
	Name    string
	Terms   []any
	Options *value.Map
	Templar *Templar
	// Folder is files, templates or vars under with_<lookup>, and empty otherwise.
	Folder string
	Pos    diag.Pos
}
