package kinds

import (
	"cmp"
	"fmt"

	"github.com/playwarden/playwarden/abi"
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
	return []Attribute{flag("lockstep", p.Strategy.Lockstep)}
}

func strategyProblems(p *abi.Plugin) []string {
	if p.Strategy.Forks < 0 {
		return []string{"forks cannot be negative"}
	}
	return nil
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
