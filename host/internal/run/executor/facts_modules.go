package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/playwarden/playwarden/host/internal/action/statements"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/filters"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// networkSystems are the values of ansible_network_os whose facts come from a module of their own, NAME_facts.
var networkSystems = []string{
	"asa", "eos", "exos", "frr", "ios", "iosxr", "ironware", "junos", "nxos", "slxos", "voss", "vyos",
	"arista.eos.eos", "cisco.asa.asa", "cisco.ios.ios", "cisco.iosxr.iosxr", "cisco.nxos.nxos", "community.network.ironware",
	"extreme.exos.exos", "extreme.slxos.slxos", "extreme.voss.voss", "frr.frr.frr", "junipernetworks.junos.junos", "vyos.vyos.vyos",
}

// setupOnly are the arguments of gather_facts that no module but setup gets.
var setupOnly = []string{"gather_subset", "gather_timeout", "fact_path", "filter"}

func isNamed(name, short string) bool { return name[strings.LastIndexByte(name, '.')+1:] == short }

func isSetup(name string) bool { return isNamed(name, "setup") }

// factsModules returns the modules that the setting facts_modules has the task run. It returns none for a task other
// than gather_facts, and for setup alone, which gather_facts stands for by itself.
func (a *attempt) factsModules() (names []string) {
	if !isNamed(a.task().Action, "gather_facts") && (a.module == nil || a.module.Name() != gatherFactsModule) {
		return nil
	}
	listed := config.FactsModules.Get(a.batch().Config)
	if v := a.variable("ansible_facts_modules"); v != nil {
		listed = nil
		for _, item := range (&playbook.Setting{Raw: v}).Items() {
			listed = append(listed, strings.Split(value.Str(item.Raw), ",")...)
		}
	}
	for _, name := range listed {
		if name = strings.TrimSpace(name); name == "smart" {
			name = "setup"
			if system := textOf(a.variable("ansible_network_os")); slices.Contains(networkSystems, system) {
				name = system + "_facts"
			}
		}
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 1 && isSetup(names[0]) {
		return nil
	}
	return names
}

func (a *attempt) variable(name string) any {
	v, _, err := a.templar.Var(name)
	a.fail(err)
	return v
}

func (a *attempt) findFactsModule(name string) (playbook.Module, error) {
	module, err := a.batch().Actions.Find(name, a.task().Collections, a.task().Pos)
	if err != nil {
		return nil, fmt.Errorf("facts_modules names %q: %w", name, err)
	}
	if _, isStatement := module.(*statements.Statement); isStatement || module == nil || isNamed(name, "gather_facts") {
		return nil, fmt.Errorf("facts_modules names %q, which is not a module that reports facts", name)
	}
	return module, nil
}

// gatherWith runs these modules in the place of gather_facts, and merges their facts in this order.
func (a *attempt) gatherWith(ctx context.Context, names []string) error {
	parts := make([]*attempt, len(names))
	for i, name := range names {
		parts[i] = a.gatherPart(name)
	}
	together := flagOr(a.args.Value("parallel"), flagOr(a.variable("ansible_facts_parallel"), len(names) > 1))
	if a.err != nil {
		return a.err
	}
	var running sync.WaitGroup
	for i, part := range parts {
		if !together {
			part.gather(ctx, 0)
			continue
		}
		limit := numberOr(a.args.Value("gather_timeout"), 0)
		if isSetup(names[i]) { // It keeps to the limit by itself, for each kind of fact.
			limit = 0
		}
		running.Go(func() { part.gather(ctx, time.Duration(limit)*time.Second) })
	}
	running.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	return a.mergeParts(names, parts)
}

// gatherPart returns an attempt at one of the modules, with the task's arguments over that module's defaults.
func (a *attempt) gatherPart(name string) *attempt {
	part, task := *a, a.task()
	module, err := a.findFactsModule(name)
	if a.fail(err); err != nil {
		return nil
	}
	part.module = module
	part.mergeArgs(task.Defaults.For(module.Name()), nil)
	for key, v := range a.args.Named() {
		if key != "parallel" && (isSetup(name) || !slices.Contains(setupOnly, key)) {
			part.args.SetAt(key, v, a.args.KeyPos(key), a.args.ValuePos(key))
		}
	}
	a.fail(part.err)
	return &part
}

// gather runs a part, and leaves what kept it from giving a result in its err.
func (a *attempt) gather(ctx context.Context, limit time.Duration) {
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	_, err := a.actAs(ctx, 1)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("%s: it was stopped after gather_timeout, %v", "Timeout exceeded", limit)
	}
	a.fail(err)
}

func (a *attempt) mergeParts(names []string, parts []*attempt) error {
	merged, failed := value.MapOf("ansible_facts", value.NewMap(0)), value.NewMap(0)
	var reasons []string
	for i, part := range parts {
		if _, unreachable := errors.AsType[*conn.UnreachableError](part.err); unreachable {
			return part.err
		}
		if part.err != nil {
			part.failWith(part.err)
		}
		switch {
		case part.failed():
			failed.Set(names[i], part.values)
			reasons = append(reasons, names[i]+": "+textOf(part.values.Value("msg")))
		case part.skipped():
			a.batch().Warn.At(a.task().Pos, "%s gave no facts: %s", names[i], textOf(part.values.Value("msg")))
		default:
			for _, key := range []string{"ansible_facts", "warnings"} {
				if v, found := part.values.Get(key); found {
					merged = filters.Accumulate(merged, value.MapOf(key, v))
				}
			}
		}
	}
	a.values = merged
	a.facts, _ = merged.Value("ansible_facts").(*value.Map)
	if len(reasons) > 0 {
		merged.Update(value.MapOf("failed", true, "failed_modules", failed, "msg", "facts could not be gathered with "+strings.Join(reasons, "; ")))
	}
	return nil
}
