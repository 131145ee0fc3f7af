// Package statements holds the actions that are part of the language, such as debug and set_fact. They work on the
// engine's own state and never touch a target, so they are not plugins.
package statements

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/format/keyvalue"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// Statement is one such action.
type Statement struct {
	Spec abi.Plugin
	// Lazy names the arguments that Run gets raw. All others are final.
	Lazy []string
	// Once says that one host runs it for a whole wave. InOrder says that hosts run it one at a time, and Waits
	// that it may take long.
	Once, InOrder, Waits bool
	// open says that arguments beyond the options are variables.
	open bool
	run  func(context.Context, *Call) (Result, error)
}

var all = map[string]*Statement{
	"add_host": addHost, "assert": assert, "debug": debug, "fail": fail, "group_by": groupBy,
	"include_vars": includeVars, "pause": pause, "set_fact": setFact, "set_stats": setStats,
	"validate_argument_spec": validateArgumentSpec,
}

// Find returns the statement with a short name, or nil.
func Find(name string) *Statement { return all[name] }

// Names returns the statements' short names.
func Names() []string { return slices.Sorted(maps.Keys(all)) }

func spec(name, summary string, options ...abi.Option) abi.Plugin {
	return abi.Plugin{Name: "ansible.builtin." + name, Kind: abi.KindModule, Summary: summary, Options: options}
}

// Name returns the full name.
func (s *Statement) Name() string { return s.Spec.Name }

func (s *Statement) short() string { return strings.TrimPrefix(s.Spec.Name, "ansible.builtin.") }

// FreeForm is false: no statement takes a command line.
func (*Statement) FreeForm() bool { return false }

// Check finds nothing: every argument of a statement works.
func (*Statement) Check(*value.Map, diag.Pos) error { return nil }

// Call is one run of a statement for one host.
type Call struct {
	Args      *value.Map
	Pos       diag.Pos
	Host      string
	Title     string
	Templar   *templar.Templar
	Verbosity int
	// SearchPath is where files are looked for, and RolePath the folder of the task's role, if it has one.
	SearchPath []string
	RolePath   string
	// Written reports whether a key stands in the task itself, and so may be a template.
	Written func(key string) bool
	// Raw returns a variable without resolving it.
	Raw func(name string) (any, bool)

	*Surroundings
	// vars holds the arguments of an open statement that are no options.
	vars *value.Map
}

// Surroundings is what all calls share.
type Surroundings struct {
	Files     *datafile.Loader
	Inventory *inventory.Inventory
	Terminal  *terminal.Terminal
	// Say prints a line at once.
	Say func(text string)
	// Secret keeps a text out of all output.
	Secret func(text string)
	Warn   diag.Warn
	// MergeHashes is the setting hash_behaviour.
	MergeHashes bool
	// Drain, once closed, lets running tasks end and starts no more.
	Drain <-chan struct{}
}

// Result is what a statement gives. Only the typed fields have an effect: Values is just what is shown and registered.
type Result struct {
	Values *value.Map
	// Show says that showing the values is the statement's purpose.
	Show bool
	// Secret hides the values, as no_log does.
	Secret bool
	// Set and Included hold the variables from set_fact and include_vars. Cacheable makes the first facts too.
	Set, Included *value.Map
	Cacheable     bool
	Stats         *Stats
	// Added names the host of add_host.
	Added string
}

// Run checks the arguments, and runs the statement.
func (s *Statement) Run(ctx context.Context, c *Call) (Result, error) {
	options, lazy := value.NewMap(c.Args.Len()), value.NewMap(0)
	c.vars = value.NewMap(0)
	for name, v := range c.Args.Named() {
		into := options
		if name == keyvalue.Rest && argspec.Lookup(s.Spec.Options, name) == nil {
			return Result{}, diag.Errorf(c.Args.KeyPos(name).Or(c.Pos), "%s takes key=value arguments, and some of these words are not", s.short()).
				WithHint("quote a value that has spaces, or write the arguments as a mapping")
		}
		if slices.Contains(s.Lazy, name) {
			into = lazy
		} else if s.open && argspec.Lookup(s.Spec.Options, name) == nil {
			into = c.vars
		}
		into.SetAt(name, v, c.Args.KeyPos(name), c.Args.ValuePos(name))
	}
	checked, err := argspec.Validate(s.short(), &s.Spec, options, c.Pos)
	if err != nil {
		return Result{}, err
	}
	c.Args = checked.Args
	c.Args.Update(lazy)
	return s.run(ctx, c)
}

func (c *Call) text(name string) string {
	text, _ := c.Args.Value(name).(string)
	return text
}

func (c *Call) flag(name string) bool { return c.Args.Value(name) == true }

func (c *Call) texts(name string) []string {
	items, _ := value.Seq(c.Args.Value(name))
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = value.Str(item)
	}
	return texts
}

func failure(message any) Result { return Result{Values: value.MapOf("failed", true, "msg", message)} }
