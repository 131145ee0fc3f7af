package statements

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/filters"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

const setup = "setup"

var gatherFacts = &Statement{
	Spec: spec("gather_facts", "Gather facts as a play does, with setup or the setting facts_modules; every other argument is passed on",
		abi.Option{Name: "parallel", Type: abi.TypeBool,
			Description: "Run the modules at once, each for at most gather_timeout. It is the default for more than one."}),
	traits:    action.Traits{OnlyLooks: true, GathersFacts: true},
	open:      true,
	standsFor: setup,
	run:       runGatherFacts,
}

// networkSystems are the values of ansible_network_os whose facts come from a module of their own, NAME_facts.
var networkSystems = []string{
	"asa", "eos", "exos", "frr", "ios", "iosxr", "ironware", "junos", "nxos", "slxos", "voss", "vyos",
	"arista.eos.eos", "cisco.asa.asa", "cisco.ios.ios", "cisco.iosxr.iosxr", "cisco.nxos.nxos", "community.network.ironware",
	"extreme.exos.exos", "extreme.slxos.slxos", "extreme.voss.voss", "frr.frr.frr", "junipernetworks.junos.junos", "vyos.vyos.vyos",
}

// setupOnly are the arguments that no module but setup gets.
var setupOnly = []string{"gather_subset", "gather_timeout", "fact_path", "filter"}

// factsPart is the work of one module.
type factsPart struct {
	name    string
	module  action.Action
	call    *action.Call
	outcome action.Outcome
	err     error
}

func (p *factsPart) isSetup() bool { return fqcn.Last(p.name) == setup }

func runGatherFacts(ctx context.Context, c *call) (action.Outcome, error) {
	names, err := c.factsModules()
	if err != nil {
		return action.Outcome{}, err
	}
	parts := make([]*factsPart, len(names))
	for i, name := range names {
		parts[i], err = c.newFactsPart(name)
		if err != nil {
			return action.Outcome{}, err
		}
	}
	var outcome action.Outcome
	if len(parts) == 1 && parts[0].isSetup() {
		outcome, err = parts[0].module.Run(ctx, parts[0].call)
	} else {
		outcome, err = c.gatherWithAll(ctx, parts)
	}
	outcome.Effects.Gathered = true
	return outcome, err
}

// factsModules returns the names from the variable ansible_facts_modules, or else from the setting facts_modules.
func (c *call) factsModules() ([]string, error) {
	listed := config.FactsModules.Get(c.Env.Config)
	chosen, _, err := c.Templar.Var("ansible_facts_modules")
	if err != nil {
		return nil, err
	}
	if chosen != nil {
		listed = nil
		for _, item := range (&playbook.Setting{Raw: chosen}).Items() {
			listed = append(listed, strings.Split(value.Str(item.Raw), ",")...)
		}
	}
	var names []string
	for _, name := range listed {
		name = strings.TrimSpace(name)
		if name == "smart" {
			name, err = c.smartFactsModule()
			if err != nil {
				return nil, err
			}
		}
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return []string{setup}, nil
	}
	return names, nil
}

func (c *call) smartFactsModule() (string, error) {
	system, _, err := c.Templar.Var("ansible_network_os")
	if slices.Contains(networkSystems, value.StrOrEmpty(system)) {
		return value.Str(system) + "_facts", err
	}
	return setup, err
}

func (c *call) newFactsPart(name string) (*factsPart, error) {
	module, err := c.Task.Find(name)
	if err != nil {
		return nil, fmt.Errorf("facts_modules names %q: %w", name, err)
	}
	if _, isStatement := module.(*Statement); isStatement {
		return nil, fmt.Errorf("facts_modules names %q, which is not a module that reports facts", name)
	}
	part := &factsPart{name: name, module: module}
	args := c.vars.Clone()
	for _, key := range setupOnly {
		if !part.isSetup() {
			args.Delete(key)
		}
	}
	part.call, err = c.Task.CallOf(module, args)
	return part, err
}

// gatherWithAll runs several modules, and merges their facts in their order.
func (c *call) gatherWithAll(ctx context.Context, parts []*factsPart) (action.Outcome, error) {
	byVariable, _, err := c.Templar.Var("ansible_facts_parallel")
	if err != nil {
		return action.Outcome{}, err
	}
	together := value.BoolOr(c.Args.Value("parallel"), value.BoolOr(byVariable, len(parts) > 1))
	limit := time.Duration(value.IntOr(c.vars.Value("gather_timeout"), 0)) * time.Second
	var running sync.WaitGroup
	for _, part := range parts {
		switch {
		case !together:
			part.run(ctx, 0)
		case part.isSetup(): // It keeps to the limit by itself, for each kind of fact.
			running.Go(func() { part.run(ctx, 0) })
		default:
			running.Go(func() { part.run(ctx, limit) })
		}
	}
	running.Wait()
	if err := ctx.Err(); err != nil {
		return action.Outcome{}, err
	}
	return c.mergeFacts(parts)
}

func (p *factsPart) run(ctx context.Context, limit time.Duration) {
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	p.outcome, p.err = p.module.Run(ctx, p.call)
	if p.err != nil && ctx.Err() != nil {
		p.err = fmt.Errorf("%s: it was stopped after gather_timeout, %v", "Timeout exceeded", limit)
	}
}

func (c *call) mergeFacts(parts []*factsPart) (action.Outcome, error) {
	merged, failed := value.MapOf("ansible_facts", value.NewMap(0)), value.NewMap(0)
	var reasons []string
	for _, part := range parts {
		if _, unreachable := errors.AsType[*conn.UnreachableError](part.err); unreachable {
			return action.Outcome{}, part.err
		}
		values := part.outcome.Values
		if part.err != nil {
			values = value.MapOf("failed", true, "msg", diag.At(c.Pos, part.err).Msg, "changed", false)
		}
		message := value.StrOrEmpty(values.Value("msg"))
		switch {
		case value.Truth(values.Value("failed")):
			failed.Set(part.name, values)
			reasons = append(reasons, part.name+": "+message)
		case value.Truth(values.Value("skipped")):
			c.Env.Warn.At(c.Pos, "%s gave no facts: %s", part.name, message)
		default:
			for _, key := range []string{"ansible_facts", "warnings"} {
				if v, found := values.Get(key); found {
					merged = filters.Accumulate(merged, value.MapOf(key, v))
				}
			}
		}
	}
	facts, _ := merged.Value("ansible_facts").(*value.Map)
	if len(reasons) > 0 {
		merged.Update(value.MapOf("failed", true, "failed_modules", failed, "msg", "facts could not be gathered with "+strings.Join(reasons, "; ")))
	}
	return action.Outcome{Values: merged, Effects: action.Effects{Facts: facts}}, nil
}
