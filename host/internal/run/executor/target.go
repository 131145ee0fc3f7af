package executor

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// delegate works out delegate_to and delegate_facts.
func (a *attempt) delegate() {
	b, task := a.batch(), a.task()
	setting := task.Get(playbook.DelegateTo)
	if setting == nil || setting.Raw == nil {
		return
	}
	// Unlike other keywords, one that is omitted does not fall back on the level around it.
	v, set := a.lookup("delegate_to", &playbook.Setting{Raw: setting.Raw, Pos: setting.Pos})
	if set && textOf(v) == "" {
		a.fail(diag.Errorf(setting.Pos, "delegate_to is empty").WithHint("use omit for no delegation"))
	}
	if v == nil || a.err != nil {
		return
	}
	a.delegateTo = b.Vars.Host(value.Str(v))
	if a.flag(task, playbook.DelegateFacts, false) {
		a.factsFor = a.delegateTo
	}
	theirs, err := b.vars.Scope(a.delegateTo, a.job.wave.step.vars)
	a.fail(err)
	// inventory_hostname stays that of the task's own host, as in Ansible.
	top := a.loopVars.Clone()
	top.Set("inventory_hostname", a.job.cursor.Name)
	theirs = theirs.With(top)
	delegated := theirs.Templar()
	a.targetTemplar = delegated

	if a.delegateTo != a.job.cursor.Host {
		a.delegateLabel = a.delegateTo.Name
		if address, found, _ := delegated.Var("ansible_host"); found && address != a.delegateLabel {
			a.delegateLabel += "(" + value.Str(address) + ")"
		}
	}

	// From here on, the connection's variables that the task's own host lacks are the delegate's.
	scope := *a.variables
	scope.Fallback = func(name string) (any, bool) {
		if name == "ansible_delegated_vars" {
			return delegatedVars{value.Str(v), theirs}, true
		}
		if conn.IsSteering(name) && !strings.Contains(name, "interpreter") {
			if v, found, err := delegated.Var(name); found && err == nil {
				return v, true
			}
		}
		return a.job.connectionVariable(theirs, a.delegateTo.Name, name)
	}
	a.variables, a.templar = &scope, scope.Templar()
}

// targetHost returns the host that the task works on.
func (a *attempt) targetHost() *vars.Host {
	if a.delegateTo != nil {
		return a.delegateTo
	}
	return a.job.cursor.Host
}

// targetVars gives the variables that say how the target is reached. Under delegation they are the delegate's.
func (a *attempt) targetVars() *templar.Templar {
	if a.targetTemplar == nil {
		scope := *a.variables
		// How a host is reached may change before a run is resumed.
		scope.Fallback, scope.Watch = nil, nil
		a.targetTemplar = scope.Templar()
	}
	return a.targetTemplar
}

// delegatedVars is the variable ansible_delegated_vars.
type delegatedVars struct {
	host  string
	scope *vars.Scope
}

func (d delegatedVars) Scope(name string) (templar.Scope, bool) { return d.scope, name == d.host }
func (d delegatedVars) Names() []string                         { return []string{d.host} }

// chosenFacts are those that a user chooses, in a variable with ansible_ before the name, and that no target reports.
var chosenFacts = []string{"package_use", "python_interpreter", "rsync_path"}

// moduleFacts returns the look-up for the facts that a module's manifest names.
func (a *attempt) moduleFacts(names []string) func(name string) (any, bool) {
	host, chosen := a.targetHost(), map[string]any{}
	for _, name := range names {
		if slices.Contains(chosenFacts, name) {
			v, _, err := a.targetVars().Var("ansible_" + name)
			a.fail(err)
			chosen[name] = v
		}
	}
	return func(name string) (any, bool) {
		if v, isChosen := chosen[name]; isChosen {
			return v, v != nil
		}
		return host.Fact(name)
	}
}

// target returns the way to the task's target. It is nil after an error.
func (a *attempt) target() *conn.Target {
	b, task := a.batch(), a.task()
	var blank map[string]any
	text := func(k playbook.Keyword) string {
		v, set := a.lookup(k.String(), task.Get(k))
		if set && textOf(v) == "" {
			if blank == nil {
				blank = map[string]any{}
			}
			blank[k.String()] = v
		}
		return textOf(v)
	}
	keywords := conn.Keywords{
		Host: a.targetHost().Name, Dir: b.source.Dir,
		Connection: text(playbook.Connection), RemoteUser: text(playbook.RemoteUser), Port: a.number(task, playbook.Port, 0),
		BecomeMethod: text(playbook.BecomeMethod), BecomeUser: text(playbook.BecomeUser),
		BecomeFlags: text(playbook.BecomeFlags), BecomeExe: text(playbook.BecomeExe),
	}
	keywords.Blank = blank
	if v, set := a.lookup("become", task.Get(playbook.Become)); set {
		keywords.Become = new(flagOr(v, false))
	}
	variables := a.targetVars()
	if a.err != nil {
		return nil
	}
	target, err := b.Pool.Target(keywords, variables.Var)
	a.fail(err)
	return target
}

// origin returns the way to a delegated task's own host. It is nil after an error.
func (a *attempt) origin() *conn.Target {
	delegate, variables := a.delegateTo, a.targetTemplar
	defer func() { a.delegateTo, a.targetTemplar = delegate, variables }()
	a.delegateTo, a.targetTemplar = nil, nil
	return a.target()
}
