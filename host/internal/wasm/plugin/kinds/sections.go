package kinds

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
)

func flag(label string, set bool) Attribute {
	if set {
		return Attribute{Label: label, Values: []string{"yes"}}
	}
	return Attribute{Label: label, Values: []string{"no"}}
}

func moduleAttributes(p *abi.Plugin) []Attribute {
	attributes := []Attribute{flag("check mode", p.Module.CheckMode), flag("diff mode", p.Module.DiffMode)}
	if p.Module.FreeForm != "" {
		attributes = append(attributes, Attribute{Label: "free-form text goes to", Values: []string{p.Module.FreeForm}})
	}
	if p.Module.ReplacedBy != nil {
		attributes = append(attributes, Attribute{Label: "may have run in its place", Values: p.Module.ReplacedBy.Modules, Input: true})
	}
	return append(attributes,
		Attribute{Label: "reads the facts", Values: p.Module.Facts, Input: true},
	)
}

func strategyAttributes(p *abi.Plugin) []Attribute {
	var steps []string
	if p.Strategy.Steps {
		steps = []string{"name", "tags"}
	}
	return []Attribute{
		flag("lockstep", p.Strategy.Lockstep),
		{Label: "reads the host variables", Values: p.Strategy.Variables, Input: true},
		{Label: "reads the host variables named by", Values: p.Strategy.VariablesFrom, Input: true},
		{Label: "reads the groups", Values: p.Strategy.Groups, Input: true},
		{Label: "reads the groups named by", Values: p.Strategy.GroupsFrom, Input: true},
		{Label: "reads each step's", Values: steps, Input: true},
	}
}

func strategyProblems(p *abi.Plugin) []string {
	var problems []string
	if p.Strategy.Forks < 0 {
		problems = append(problems, "forks cannot be negative")
	}
	for _, name := range p.Strategy.Variables {
		if secrets.IsVariable(name) {
			problems = append(problems, fmt.Sprintf("the variable %s is a secret, which a strategy may not see", name))
		}
	}
	for _, name := range slices.Concat(p.Strategy.VariablesFrom, p.Strategy.GroupsFrom) {
		// Through a default, a manifest could name a variable or a group that `plugin add` never shows.
		at := slices.IndexFunc(p.Options, func(o abi.Option) bool { return o.Name == name })
		if at < 0 || len(p.Options[at].Default) > 0 {
			problems = append(problems, fmt.Sprintf("%q names variables or groups, so it must be an option without a default", name))
		}
	}
	return problems
}

func callbackAttributes(p *abi.Plugin) []Attribute {
	var events []string
	for _, event := range p.Callback.Events {
		events = append(events, string(event))
	}
	if events == nil {
		events = []string{"all"}
	}
	return []Attribute{
		flag("prints the run", p.Callback.Stdout),
		flag("must be enabled", p.Callback.NeedsEnabled),
		{Label: "events", Values: events, Input: true},
		{Label: "whole results", Values: []string{cmp.Or(string(p.Callback.Results), "none")}, Input: true},
		{Label: "result fields", Values: p.Callback.Fields, Input: true},
	}
}

func callbackProblems(p *abi.Plugin) []string {
	switch results := p.Callback.Results; results {
	case "", abi.ResultsAll, abi.ResultsShown:
		return nil
	default:
		return []string{fmt.Sprintf("%q is not a choice of results; there are %s and %s", results, abi.ResultsAll, abi.ResultsShown)}
	}
}
