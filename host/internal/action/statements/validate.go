package statements

import (
	"context"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
)

var validateArgumentSpec = &Statement{
	Spec: spec("validate_argument_spec", "Check variables against an argument spec",
		abi.Option{Name: "argument_spec", Type: abi.TypeDict, Description: "The options, as in a role's meta/argument_specs.yml."},
		abi.Option{Name: "provided_arguments", Type: abi.TypeDict, Description: "Values that count before the variables."},
		abi.Option{Name: "validate_args_context", Type: abi.TypeDict, Description: "Returned as it is."}),
	traits: action.Traits{Local: true, Lazy: []string{"argument_spec"}},
	run:    runValidate,
}

func runValidate(_ context.Context, c *call) (action.Outcome, error) {
	// A description may show a template as an example, which must not fail the check.
	options, ok := showable(c.Templar.ResolveLoose(c.Args.Value("argument_spec"))).(*value.Map)
	if !ok {
		return action.Outcome{}, diag.Errorf(c.Pos, "validate_argument_spec needs argument_spec, as a mapping")
	}
	spec, err := argspec.FromAnsible(options)
	if err != nil {
		return action.Outcome{}, diag.At(c.Pos, err)
	}
	args := value.NewMap(options.Len())
	for name := range options.Named() {
		v, found, err := c.Templar.Var(name)
		if err != nil {
			return action.Outcome{}, err
		}
		if found && v != value.Omit {
			args.Set(name, v)
		}
	}
	provided, _ := c.Args.Value("provided_arguments").(*value.Map)
	args.Update(provided)

	about, _ := c.Args.Value("validate_args_context").(*value.Map)
	values := value.MapOf("validate_args_context", about.Clone())
	checked, err := argspec.Validate("the argument spec", spec, args, c.Pos)
	for _, secret := range checked.Secrets {
		c.Env.Secrets.Add(secret)
	}
	if err == nil {
		values.Update(value.MapOf("changed", false, "msg", "The arg spec validation passed"))
		return action.Outcome{Values: values}, nil
	}
	problems := argspec.Problems(err)
	values.Update(value.MapOf("failed", true, "msg", "Validation of arguments failed:\n"+strings.Join(problems, "\n"),
		"argument_spec_data", options, "argument_errors", value.ListOf(problems)))
	return action.Outcome{Values: values}, nil
}
