package task

import (
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// twins pairs the two names of each connection variable that has two.
var twins = func() map[string]string {
	pairs := map[string]string{"ansible_password": "ansible_ssh_pass", "ansible_ssh_pass": "ansible_password"}
	for _, name := range []string{"host", "user", "port", "private_key_file", "timeout"} {
		pairs["ansible_"+name], pairs["ansible_ssh_"+name] = "ansible_ssh_"+name, "ansible_"+name
	}
	return pairs
}()

// conditionTemplar gives a delegated task's condition the delegate's connection variables. The delegate is worked out
// only if one is asked for.
func (it *Item) conditionTemplar() *templar.Templar {
	if task := it.task(); task.Get(playbook.When) == nil || task.Get(playbook.DelegateTo) == nil {
		return it.templar
	}
	delegated, scope, own := *it, *it.scope, it.scope.Fallback
	// An error comes up again if the condition holds.
	delegate := sync.OnceValues(delegated.delegate)
	scope.Fallback = func(name string) (any, bool) {
		if !conn.IsSteering(name) {
			return own(name)
		}
		_, _ = delegate()
		return delegated.scope.Fallback(name)
	}
	return it.job.templar(&scope)
}

// connectionVariable gives templates the connection's settings where the inventory sets no variable for them.
func (j *job) connectionVariable(scope *vars.Scope, host, name string) (any, bool) {
	v, found := ConnectionVariable(j.runner.Env.Config, j.request.Task, scope, host, name)
	if !found && (name == "ansible_password" || name == "ansible_ssh_pass") {
		return j.runner.Password, j.runner.Password != ""
	}
	return v, found
}

// ConnectionVariable returns a variable that a host's scope lacks: from its other name, a task's keywords or the settings.
func ConnectionVariable(c *config.Config, task *playbook.Task, scope *vars.Scope, host, name string) (any, bool) {
	if twin, ok := twins[name]; ok {
		written := *scope
		written.Fallback = nil
		if v, found, err := written.Templar().Var(twin); found && err == nil && v != nil && v != value.Omit {
			return v, true
		}
	}
	keyword := func(k playbook.Keyword, fallback any) (any, bool) {
		if s := task.Get(k); s != nil && s.Raw != nil && !mentions(s.Raw, name) {
			return s.Raw, true
		}
		return fallback, fallback != "" && fallback != 0
	}
	switch name {
	case "ansible_host", "ansible_ssh_host":
		return host, true
	case "ansible_connection":
		return keyword(playbook.Connection, config.Transport.Get(c))
	case "ansible_user", "ansible_ssh_user":
		return keyword(playbook.RemoteUser, config.RemoteUser.Get(c))
	case "ansible_port", "ansible_ssh_port":
		return keyword(playbook.Port, config.RemotePort.Get(c))
	case "ansible_private_key_file", "ansible_ssh_private_key_file":
		return config.PrivateKeyFile.Get(c), config.PrivateKeyFile.Get(c) != ""
	case "ansible_timeout", "ansible_ssh_timeout":
		return config.Timeout.Get(c), true
	case "ansible_shell_executable":
		return config.Executable.Get(c), true
	case "environment":
		levels := value.NewList()
		for _, item := range task.Get(playbook.Environment).Items() {
			levels.Append(item.Raw)
		}
		return levels, true
	}
	return nil, false
}

// mentions reports whether a keyword is a template that uses a variable, which then cannot stand for the keyword.
func mentions(raw any, name string) bool {
	template, ok := raw.(*value.Template)
	return ok && strings.Contains(template.Text, name)
}
