// Package statements holds the actions that are part of the language, such as debug and set_fact. They work on the
// engine's own state and send nothing to a target themselves, so they are not plugins.
package statements

import (
	"context"
	"maps"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/keyvalue"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
)

// Statement is one such action.
type Statement struct {
	Spec   abi.Plugin
	traits action.Traits
	// open says that arguments beyond the options are variables.
	open bool
	// failsOn names an option whose absence or wrong type is a failure that failed_when may overrule, as in Ansible.
	failsOn string
	// standsFor names the module that does the work by default.
	standsFor string
	run       func(context.Context, *call) (action.Outcome, error)
}

var all = map[string]*Statement{
	"add_host": addHost, "assert": assert, "debug": debug, "fail": fail, "gather_facts": gatherFacts, "group_by": groupBy,
	"include_vars": includeVars, "pause": pause, "set_fact": setFact, "set_stats": setStats,
	"validate_argument_spec": validateArgumentSpec,
}

// Find returns the statement with a short name, or nil.
func Find(name string) *Statement { return all[name] }

// Names returns the statements' short names.
func Names() []string { return slices.Sorted(maps.Keys(all)) }

func spec(name, summary string, options ...abi.Option) abi.Plugin {
	return abi.Plugin{Name: fqcn.Builtin + "." + name, Kind: abi.KindModule, Summary: summary, Options: options}
}

// Name returns the full name.
func (s *Statement) Name() string { return s.Spec.Name }

// FreeForm is false: no statement takes a command line.
func (*Statement) FreeForm() bool { return false }

// Check finds nothing: every argument of a statement works.
func (*Statement) Check(*value.Map, diag.Pos) error { return nil }

// Traits implements action.Action.
func (s *Statement) Traits() action.Traits { return s.traits }

// StandsFor returns the name of the module that does the statement's work by default, or "".
func (s *Statement) StandsFor() string { return s.standsFor }

// Warm warms that module.
func (s *Statement) Warm(finder action.Finder) {
	if s.standsFor != "" {
		module, _ := finder.Find(s.standsFor, nil, diag.Pos{}) // Running the statement reports an error.
		action.Warm(module, finder)
	}
}

// call is an action's call, whose arguments have been checked.
type call struct {
	*action.Call
	// Args hides the arguments as they were given. vars holds those of an open statement that are no options.
	Args, vars *value.Map
}

// Run checks the arguments, and runs the statement.
func (s *Statement) Run(ctx context.Context, given *action.Call) (action.Outcome, error) {
	if given.Async > 0 {
		return action.Outcome{}, diag.Errorf(given.Pos, "%s cannot run with async", given.Name)
	}
	c, err := s.checkArgs(given)
	if err != nil {
		return action.Outcome{}, err
	}
	return s.run(ctx, c)
}

func (s *Statement) checkArgs(given *action.Call) (*call, error) {
	short, args := fqcn.Short(s.Spec.Name), given.Args
	c, options := &call{Call: given}, value.NewMap(0)
	if s.open {
		c.vars = value.NewMap(args.Len())
	}
	unknown := false
	for name, v := range args.Named() {
		into, isOption := options, argspec.Lookup(s.Spec.Options, name) != nil
		switch {
		case name == keyvalue.Rest && !isOption:
			return nil, diag.Errorf(args.KeyPos(name).Or(given.Pos), "%s takes key=value arguments, and some of these words are not", short).
				WithHint("quote a value that has spaces, or write the arguments as a mapping")
		case slices.Contains(s.traits.Lazy, name):
			continue
		case s.open && !isOption:
			into = c.vars
		case !isOption:
			unknown = true
		}
		into.SetAt(name, v, args.KeyPos(name), args.ValuePos(name))
	}
	checked, err := argspec.Validate(short, &s.Spec, options, given.Pos)
	if err != nil && !unknown && s.fails(options) {
		return nil, &action.Failure{Err: err}
	}
	if err != nil {
		return nil, err
	}
	c.Args = checked.Args
	for _, name := range s.traits.Lazy {
		if raw, isGiven := args.Get(name); isGiven {
			c.Args.SetAt(name, raw, args.KeyPos(name), args.ValuePos(name))
		}
	}
	return c, nil
}

// fails reports whether the option that failsOn names is absent or of the wrong type.
func (s *Statement) fails(options *value.Map) bool {
	if s.failsOn == "" {
		return false
	}
	given := options.Value(s.failsOn)
	_, err := argspec.Convert(argspec.Lookup(s.Spec.Options, s.failsOn), given)
	return given == nil || err != nil
}

func (c *call) text(name string) string {
	text, _ := c.Args.Value(name).(string)
	return text
}

func (c *call) flag(name string) bool { return c.Args.Value(name) == true }

func (c *call) texts(name string) []string {
	items, _ := value.Seq(c.Args.Value(name))
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = value.Str(item)
	}
	return texts
}

func failure(message any) action.Outcome {
	return action.Outcome{Values: value.MapOf("failed", true, "msg", message)}
}
