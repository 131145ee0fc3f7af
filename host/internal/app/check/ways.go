package check

import (
	"cmp"

	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

func (o *Options) checkConnection(name string) error {
	return cmp.Or(o.Own.Refusal("connection", name), conn.CheckConnection(name))
}

func (o *Options) checkBecomeMethod(name string) error {
	return cmp.Or(o.Own.Refusal("become", name), conn.CheckBecomeMethod(name))
}

// wayToHost checks the connection and the become method that a task is bound to use on some host. Without hosts, it
// assumes that no variable chooses them.
func (p *preflight) wayToHost(play *playbook.Play, task *playbook.Task, hosts []string) diag.List {
	if task.Module == nil || action.TraitsOf(task.Module).Local || task.Get(playbook.DelegateTo) != nil || p.steered {
		return nil
	}
	if hosts == nil {
		return p.way(task, func(string) (any, bool) { return nil, false })
	}
	if !p.Own.Any() && p.wayToHost(play, task, nil) == nil {
		return nil
	}
	for _, host := range hosts {
		problems := p.way(task, func(name string) (any, bool) { return p.Var(play, task, host, name) })
		if problems != nil {
			return problems
		}
	}
	return nil
}

// way checks one host's way. Its variables outrank the keywords, and those the settings.
func (p *preflight) way(task *playbook.Task, variable func(name string) (raw any, found bool)) diag.List {
	// choose returns nil for a value that only the run knows.
	choose := func(name string, keyword playbook.Keyword, setting any) (chosen any, pos diag.Pos, byVariable bool) {
		chosen, pos = setting, task.Pos
		if s := task.Get(keyword); s != nil {
			chosen, pos = s.Raw, s.Pos
		}
		raw, found := variable(name)
		if found {
			chosen, pos = raw, task.Pos
		}
		if value.IsRaw(chosen) {
			chosen = nil
		}
		return chosen, pos, found
	}
	var problems diag.List
	check := func(kind, name string, keyword playbook.Keyword, setting string, refuse func(string) error) {
		chosen, pos, byVariable := choose(name, keyword, setting)
		plugin := value.StrOrEmpty(chosen)
		if plugin == "" {
			return
		}
		err := refuse(plugin)
		if byVariable { // An inventory may mix in hosts that cannot be reached from here, and only those fail.
			err = p.Own.Refusal(kind, plugin)
		}
		if err != nil {
			problems.Add(diag.At(pos, err))
		}
	}
	check("connection", "ansible_connection", playbook.Connection, config.Transport.Get(p.Config), p.checkConnection)
	becomes, _, _ := choose("ansible_become", playbook.Become, config.Become.Get(p.Config))
	if isTrue(becomes) {
		check("become", "ansible_become_method", playbook.BecomeMethod, config.BecomeMethod.Get(p.Config), p.checkBecomeMethod)
	}
	return problems
}
