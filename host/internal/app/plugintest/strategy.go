package plugintest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

const (
	defaultSteps = 3
	defaultForks = 5
	// These are how long a step takes.
	usualStep = time.Second
	slowStep  = 10 * time.Second
)

type strategyCase struct {
	titled
	Hosts        []string `json:"hosts"`
	Steps        int      `json:"steps"`
	Forks        int      `json:"forks"`
	FailureLimit *int     `json:"failure_limit"`
	Options      mapping  `json:"options"`
	Slow         []string `json:"slow"`
	// Fail and Unreachable map a host to the step, from 1, at which it ends so.
	Fail        map[string]int `json:"fail"`
	Unreachable map[string]int `json:"unreachable"`
	// Skip maps a host to the steps that it never comes to, as in an include that is only for others.
	Skip map[string][]int `json:"skip"`
	// Variables maps a host to its variables, and Groups a group to its hosts.
	Variables map[string]mapping  `json:"variables"`
	Groups    map[string][]string `json:"groups"`
	// Names and Tags have an entry for each of the first steps.
	Names  []string   `json:"names"`
	Tags   [][]string `json:"tags"`
	Expect struct {
		Starts       []string `json:"starts"`
		NeverStarted []string `json:"never_started"`
		Notices      []string `json:"notices"`
		// Seconds is when the last host is done, by the simulation's clock.
		Seconds *float64 `json:"seconds"`
		Error   string   `json:"error"`
	} `json:"expect"`

	// endPlay, if set, is the step that ends the play for all once a host has run it.
	endPlay int
	// mayDecline lets the strategy give up any hosts.
	mayDecline bool
}

// standardFleets returns the cases that every strategy gets. If it needs options, they are those of the author's first,
// whose hosts lend their variables and groups in turn.
func standardFleets(spec *abi.Plugin, own []strategyCase) []strategyCase {
	fleets := []strategyCase{
		{titled: titled{"one host"}, Hosts: hostNames(1)},
		{titled: titled{"some hosts are slow"}, Hosts: hostNames(12), Slow: []string{"h1", "h6"}},
		{titled: titled{"hosts have different steps, and one has none"}, Hosts: hostNames(6), Steps: 5, Slow: []string{"h3"},
			Skip: map[string][]int{"h1": {1, 2, 3, 4, 5}, "h2": {1, 4}, "h4": {2, 3}, "h5": {5}}},
		{titled: titled{"hosts fail, or are unreachable"}, Hosts: hostNames(12), mayDecline: true,
			Fail: map[string]int{"h3": 2, "h12": 3}, Unreachable: map[string]int{"h7": 1}},
		{titled: titled{"all hosts fail, past the play's limit"}, Hosts: hostNames(3), mayDecline: true,
			Fail: map[string]int{"h1": 1, "h2": 1, "h3": 1}, FailureLimit: new(0)},
		{titled: titled{"a host ends the play for all"}, Hosts: hostNames(12), Slow: []string{"h2"}, endPlay: 2},
		{titled: titled{"a thousand hosts"}, Hosts: hostNames(1000), Forks: 50},
	}
	if len(own) > 0 && slices.ContainsFunc(spec.Options, func(o abi.Option) bool { return o.Required }) {
		for i := range fleets {
			fleets[i].Options = own[0].Options
		}
	}
	for i := range fleets {
		if len(own) > 0 && len(own[0].Hosts) > 0 {
			fleets[i].borrowHosts(own[0])
		}
	}
	return fleets
}

func (c *strategyCase) borrowHosts(lender strategyCase) {
	c.Variables, c.Groups = map[string]mapping{}, map[string][]string{}
	for i, name := range c.Hosts {
		model := lender.Hosts[i%len(lender.Hosts)]
		c.Variables[name] = lender.Variables[model]
		for group, members := range lender.Groups {
			if slices.Contains(members, model) {
				c.Groups[group] = append(c.Groups[group], name)
			}
		}
	}
}

func hostNames(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint("h", i+1)
	}
	return names
}

func (c strategyCase) mistake() error {
	switch {
	case len(c.Hosts) == 0:
		return errors.New("a case needs hosts, as a list of names")
	case len(slices.Compact(slices.Sorted(slices.Values(c.Hosts)))) < len(c.Hosts):
		return errors.New("two hosts have one name")
	case c.Steps < 0 || c.Steps > mostSteps:
		return fmt.Errorf("steps must be from 1 to %d", mostSteps)
	case c.Forks < 0 || c.FailureLimit != nil && *c.FailureLimit < 0:
		return errors.New("forks and failure_limit cannot be negative")
	}
	steps := slices.Concat(slices.Collect(maps.Values(c.Fail)), slices.Collect(maps.Values(c.Unreachable)),
		slices.Concat(slices.Collect(maps.Values(c.Skip))...))
	if last := cmp.Or(c.Steps, defaultSteps); slices.ContainsFunc(steps, func(step int) bool { return step < 1 || step > last }) {
		return fmt.Errorf("fail, unreachable and skip take steps from 1 to %d", last)
	}
	members := slices.Concat(slices.Collect(maps.Values(c.Groups))...)
	for _, name := range slices.Concat(c.Slow, members, slices.Sorted(maps.Keys(c.Variables)), slices.Sorted(maps.Keys(c.Fail)), slices.Sorted(maps.Keys(c.Unreachable)), slices.Sorted(maps.Keys(c.Skip))) {
		if !slices.Contains(c.Hosts, name) {
			return diag.Errorf(diag.Pos{}, "%q is not among the case's hosts", name).Suggest(name, c.Hosts)
		}
	}
	return nil
}

func (c strategyCase) run(ctx context.Context, _ *bench, p *plugin.Plugin) error {
	f := newFleet(c)
	opening, err := c.opening(p.Spec)
	if err == nil {
		err = f.simulate(ctx, p, opening)
	}
	if err := expectError(err, c.Expect.Error); err != nil {
		return err
	}
	if c.Expect.Starts != nil {
		if err := expectText("the order of starts", lines(f.starts), lines(c.Expect.Starts)); err != nil {
			return err
		}
	}
	if c.Expect.Notices != nil {
		if err := expectText("the list of notices", lines(f.notices), lines(c.Expect.Notices)); err != nil {
			return err
		}
	}
	if want := c.Expect.Seconds; want != nil && f.now.Round(time.Millisecond) != time.Duration(*want*float64(time.Second)).Round(time.Millisecond) {
		return fmt.Errorf("the last host was done after %v seconds; want %v", f.now.Seconds(), *want)
	}
	if c.mayDecline {
		return nil
	}
	return expectText("the list of hosts that never started", lines(slices.Sorted(slices.Values(f.declined))),
		lines(slices.Sorted(slices.Values(c.Expect.NeverStarted))))
}

// opening returns the records that come before the hosts' first steps.
func (c strategyCase) opening(spec *abi.Plugin) ([]byte, error) {
	options, err := argspec.Validate(spec.Name, spec, c.Options.values(), diag.Pos{})
	if err != nil {
		return nil, err
	}
	records := abi.Record{Type: abi.RecordBegin, Text: spec.Name, Number: uint32(cmp.Or(c.Forks, spec.Strategy.Forks, defaultForks))}.Append(nil)
	for name, v := range options.Args.Named() {
		records = abi.Record{Type: abi.RecordOption, Text: name + "=" + asJSON(v)}.Append(records)
	}
	if c.FailureLimit != nil {
		records = abi.Record{Type: abi.RecordFailureLimit, Number: uint32(*c.FailureLimit)}.Append(records)
	}
	sight := plugin.SightOf(&spec.Strategy, options.Args)
	for i, name := range c.Hosts {
		records = abi.Record{Type: abi.RecordHost, Host: uint32(i), Text: name}.Append(records)
		variables := c.Variables[name].values()
		for _, variable := range sight.Variables {
			if v, ok := variables.Get(variable); ok {
				records = abi.Record{Type: abi.RecordVariable, Host: uint32(i), Text: variable + "=" + asJSON(v)}.Append(records)
			}
		}
		for _, group := range append([]string{"all"}, slices.Sorted(maps.Keys(c.Groups))...) {
			if sight.SeesGroup(group) && (group == "all" || slices.Contains(c.Groups[group], name)) {
				records = abi.Record{Type: abi.RecordGroup, Host: uint32(i), Text: group}.Append(records)
			}
		}
	}
	return records, nil
}

func lines(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	return strings.Join(texts, "\n") + "\n"
}
