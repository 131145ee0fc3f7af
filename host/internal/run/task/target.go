package task

import (
	"cmp"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// Delegate is the host that a task works on in place of its own.
type Delegate struct {
	Host *vars.Host
	// Facts is the keyword delegate_facts.
	Facts bool
	// name is what delegate_to gave, and shown how events name it, which is empty if it is the task's own host.
	name, shown string
	// variables are its own. The scheduler keeps outcomes, so an item drops these when it ends.
	variables *templar.Templar
}

// TakesFacts reports whether there is a delegate, and the task's facts go to it.
func (d *Delegate) TakesFacts() bool { return d != nil && d.Facts }

func (d *Delegate) label() string {
	if d == nil {
		return ""
	}
	return d.shown
}

// delegate works out delegate_to and delegate_facts, and returns nil if the task is not delegated. From then on, the
// connection variables that the item's own host lacks are the delegate's.
func (it *Item) delegate() (*Delegate, error) {
	name, err := it.delegateName()
	if name == "" || err != nil {
		return nil, err
	}
	request, k := it.job.request, it.keywords()
	d := &Delegate{Host: it.job.runner.Vars.Host(name), Facts: k.Flag(request.Task, playbook.DelegateFacts, false), name: name}
	theirs, err := request.PlayVars.Scope(d.Host, request.TaskVars)
	// inventory_hostname stays that of the task's own host, as in Ansible.
	top := it.LoopVars.Clone()
	top.Set("inventory_hostname", request.Host.Name)
	theirs = theirs.With(top)
	theirs.Guard = it.scope.Guard
	delegated := theirs.Templar()
	d.variables = delegated

	if d.Host != request.Host {
		d.shown = d.Host.Name
		address, found, _ := delegated.Var("ansible_host") // Connecting reports an error in it.
		if found && address != d.shown {
			d.shown += "(" + value.Str(address) + ")"
		}
	}
	scope := *it.scope
	scope.Fallback = func(variable string) (any, bool) {
		if variable == "ansible_delegated_vars" {
			return delegatedVars{name, theirs}, true
		}
		if conn.IsSteering(variable) && !strings.Contains(variable, "interpreter") {
			if v, found, err := delegated.Var(variable); found && err == nil {
				return v, true
			}
		}
		return it.job.connectionVariable(theirs, d.Host.Name, variable)
	}
	it.scope, it.templar = &scope, it.job.templar(&scope)
	return d, cmp.Or(k.Err(), err)
}

// delegateName is empty for no delegation. Empty text means that only where it is written so: a template that gives
// it has most likely lost a host's name, and the task must not land on its own host by mistake.
func (it *Item) delegateName() (string, error) {
	setting := it.task().Get(playbook.DelegateTo)
	if setting == nil || setting.Raw == nil || setting.Raw == "" {
		return "", nil
	}
	// Unlike other keywords, one that is omitted does not fall back on the level around it.
	k := it.keywords()
	v, set := k.lookup("delegate_to", &playbook.Setting{Raw: setting.Raw, Pos: setting.Pos})
	name := value.StrOrEmpty(v)
	if set && name == "" {
		return "", diag.Errorf(setting.Pos, "delegate_to is empty").WithHint("use omit for no delegation")
	}
	return name, k.Err()
}

// delegatedVars is the variable ansible_delegated_vars.
type delegatedVars struct {
	host  string
	scope *vars.Scope
}

func (d delegatedVars) Scope(name string) (templar.Scope, bool) { return d.scope, name == d.host }
func (d delegatedVars) Names() []string                         { return []string{d.host} }

// targetHost returns the host that the task works on.
func (it *Item) targetHost(d *Delegate) *vars.Host {
	if d != nil {
		return d.Host
	}
	return it.job.request.Host
}

// targetVars gives the variables that say how the target is reached.
func (it *Item) targetVars(d *Delegate) *templar.Templar {
	if d != nil {
		return d.variables
	}
	scope := *it.scope
	// How a host is reached may change before a run is resumed, so observers do not hear of these.
	scope.Fallback, scope.Watch = nil, nil
	return scope.Templar()
}

// target returns the way to the delegate, or with nil to the task's own host.
func (it *Item) target(d *Delegate) (*conn.Target, error) {
	keywords, err := it.connectionKeywords(d)
	if err != nil {
		return nil, err
	}
	if ahead := it.job.ahead; ahead != nil {
		return ahead.follow(it, d, keywords)
	}
	return it.job.runner.Pool.Target(keywords, it.targetVars(d).Var)
}

func (it *Item) connectionKeywords(d *Delegate) (conn.Keywords, error) {
	k, task := it.keywords(), it.task()
	var blank map[string]any
	text := func(keyword playbook.Keyword) string {
		v, set := k.lookup(keyword.String(), task.Get(keyword))
		if set && value.StrOrEmpty(v) == "" {
			if blank == nil {
				blank = map[string]any{}
			}
			blank[keyword.String()] = v
		}
		return value.StrOrEmpty(v)
	}
	keywords := conn.Keywords{
		Host: it.targetHost(d).Name, Dir: it.job.request.Dir,
		Connection: text(playbook.Connection), RemoteUser: text(playbook.RemoteUser), Port: k.Number(task, playbook.Port, 0),
		BecomeMethod: text(playbook.BecomeMethod), BecomeUser: text(playbook.BecomeUser),
		BecomeFlags: text(playbook.BecomeFlags), BecomeExe: text(playbook.BecomeExe),
	}
	keywords.Blank = blank
	if v, set := k.lookup("become", task.Get(playbook.Become)); set {
		keywords.Become = new(value.BoolOr(v, false))
	}
	return keywords, k.Err()
}
