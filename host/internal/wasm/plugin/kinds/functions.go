package kinds

import (
	"fmt"
	"slices"

	"github.com/playwarden/playwarden/abi"
)

// This file is about the kinds that are functions: filters, tests, lookups and inventory plugins.

// SourceKeys are the keys of an inventory source that the engine reads itself.
var SourceKeys = []string{
	"plugin", "compose", "groups", "keyed_groups", "leading_separator", "strict", "use_extra_vars", "use_vars_plugins",
}

func noSection(*abi.Plugin) any { return struct{}{} }

func noAttributes(*abi.Plugin) []Attribute { return nil }

func pureAttributes(p *abi.Plugin) []Attribute {
	var names []string
	for _, o := range p.Options {
		names = append(names, o.Name)
	}
	return []Attribute{{Label: "order of arguments", Values: names}}
}

func pureProblems(p *abi.Plugin) []string {
	problems := optionProblems(p, nil)
	for _, o := range p.Options {
		if len(o.Env) > 0 {
			problems = append(problems, fmt.Sprintf("the option %s cannot have env, because a %s gets only its arguments", o.Name, p.Kind))
		}
	}
	return problems
}

func lookupProblems(p *abi.Plugin) []string { return optionProblems(p, []string{"wantlist", "errors"}) }

func inventoryProblems(p *abi.Plugin) []string { return optionProblems(p, SourceKeys) }

// optionProblems lists what the engine would otherwise ignore. Taken has the names that never reach the plugin.
func optionProblems(p *abi.Plugin, taken []string) []string {
	var problems []string
	for _, o := range p.Options {
		for _, name := range append([]string{o.Name}, o.Aliases...) {
			if slices.Contains(taken, name) {
				problems = append(problems, fmt.Sprintf("the name %s is the engine's, so no option can have it", name))
			}
		}
		if len(o.Config) > 0 {
			problems = append(problems, fmt.Sprintf("the option %s cannot have config, which is for callbacks", o.Name))
		}
		if c := o.Controller; c != nil && (*c != abi.ControllerPath{Folder: c.Folder} || o.Type != "" && o.Type != abi.TypeString && o.Type != abi.TypePath) {
			problems = append(problems, fmt.Sprintf("the option %s must be one path to read, so controller may have only folder", o.Name))
		}
		if hasSource(o.Options) {
			problems = append(problems, fmt.Sprintf("the keys of the option %s cannot have env, config or controller", o.Name))
		}
	}
	return problems
}

func hasSource(options []abi.Option) bool {
	return slices.ContainsFunc(options, func(o abi.Option) bool {
		return len(o.Env)+len(o.Config) > 0 || o.Controller != nil || hasSource(o.Options)
	})
}
