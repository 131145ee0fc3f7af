package pyplugin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// This file tells an action plugin about its task, under the names that ansible-core's classes have.

// describeTask returns what most plugins read of a task. They ask for its other keywords.
func (r *actionRun) describeTask(resolved string) (*value.Map, error) {
	env, err := r.Task.Environment()
	if err != nil {
		return nil, err
	}
	environment := value.NewMap(len(env))
	for _, name := range slices.Sorted(maps.Keys(env)) {
		environment.Set(name, env[name])
	}
	source, id := r.Task.Source()
	return value.MapOf(
		"action", r.Name, "resolved_action", resolved, "args", r.Args.Clone(), "environment", value.NewList(environment),
		"check_mode", r.Check, "diff", r.Diff, "no_log", r.NoLog, "async_val", r.Async, "poll", r.Poll,
		"collections", value.ListOf(source.Collections), "_uuid", fmt.Sprintf("task-%d", id), "_role", describeRole(source.Role),
		"_title", r.Title, "_path", pathOf(source), "_search_path", value.ListOf(r.SearchPath),
	), nil
}

func describeRole(role *playbook.Role) any {
	if role == nil {
		return nil
	}
	return value.NewList(fqcn.Last(role.Name), role.Path, role.Collection)
}

func pathOf(task *playbook.Task) string {
	if !task.Pos.Known() {
		return ""
	}
	return fmt.Sprintf("%s:%d", task.Pos.File.Path, task.Pos.Line)
}

// keyword returns a list with the value of one of the task's keywords, or an empty one if it has no such keyword.
func (r *actionRun) keyword(name string) (any, error) {
	source, _ := r.Task.Source()
	raw, final, known := keywordOf(source, name)
	if !known {
		return value.NewList(), nil
	}
	if final {
		var err error
		if raw, err = r.Templar.Resolve(raw); err != nil {
			return nil, err
		}
	}
	if raw == value.Omit {
		raw = nil
	}
	if isFlag := slices.Contains(flagKeywords, name); isFlag && raw != nil {
		raw = value.BoolOr(raw, false)
	}
	return value.NewList(raw), nil
}

var flagKeywords = []string{"become", "any_errors_fatal", "delegate_facts", "ignore_errors", "ignore_unreachable", "run_once"}

// keywordOf returns a keyword as it is written. final says that a plugin gets it with its templates worked out.
func keywordOf(task *playbook.Task, name string) (raw any, final, known bool) {
	rawOf := func(setting *playbook.Setting) any {
		if setting == nil {
			return nil
		}
		return setting.Raw
	}
	listOf := func(setting *playbook.Setting) any {
		list := value.NewList()
		for _, item := range setting.Items() {
			list.Append(item.Raw)
		}
		return list
	}
	switch name {
	case "name":
		return cmp.Or[any](task.Name, ""), true, true
	case "vars":
		vars, _ := task.Own.Value(name).(*value.Map)
		return vars.Clone(), false, true
	case "changed_when", "failed_when", "until":
		return listOf(task.Setting(name)), false, true
	case "register", "retries", "delay":
		return rawOf(task.Setting(name)), true, true
	case "loop":
		if task.Loop == nil {
			return nil, false, true
		}
		return task.Loop.Raw, false, true
	}
	for keyword := playbook.Keyword(0); keyword <= playbook.When; keyword++ {
		switch {
		case keyword.String() != name:
		case keyword == playbook.When || keyword == playbook.Tags:
			return listOf(task.Get(keyword)), keyword == playbook.Tags, true
		default:
			return rawOf(task.Get(keyword)), true, true
		}
	}
	return nil, false, false
}

// describeConnection returns the play context.
func (r *actionRun) describeConnection() (*value.Map, error) {
	connection, _, err := r.Task.TargetVar("ansible_connection")
	if connection == nil && err == nil {
		source, _ := r.Task.Source()
		raw, _, _ := keywordOf(source, "connection")
		connection, err = r.Templar.Resolve(raw)
	}
	name, _ := connection.(string)
	name = fqcn.Short(cmp.Or(name, config.Transport.Get(r.Env.Config)))
	if name == "smart" {
		name = "ssh"
	}
	d := r.target.Describe()
	return value.MapOf(
		"connection", name, "remote_addr", cmp.Or(d.Host, r.Host), "remote_user", orNil(d.User), "port", orNil(d.Port),
		"timeout", int(d.Timeout.Seconds()), "executable", r.target.Shell(), "shell", nil, "network_os", nil,
		"become", d.BecomeUser != "", "become_user", orNil(d.BecomeUser),
		"become_method", cmp.Or(d.BecomeMethod, config.BecomeMethod.Get(r.Env.Config)),
		"check_mode", r.Check, "diff", r.Diff, "no_log", r.NoLog, "verbosity", r.Env.Verbosity,
	), err
}

func orNil[T comparable](v T) any {
	if v == *new(T) {
		return nil
	}
	return v
}

// targetVars returns those of some variables that the target has.
func (r *actionRun) targetVars(names []any) (*value.Map, error) {
	vars := value.NewMap(0)
	for _, name := range names {
		v, found, err := r.Task.TargetVar(value.Str(name))
		if err != nil {
			return nil, err
		}
		if found {
			vars.Set(name, v)
		}
	}
	return vars, nil
}
