package pyplugin

import (
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// This file tells a callback what Ansible's plays and tasks have beyond the events: their keywords, as they are written.

// describe notes the subject of an event, and returns its fields without secrets. It returns nil if there is none.
func (r *RunningCallback) describe(e Event) any {
	var fields *value.Map
	switch {
	case e.Subject == nil:
		return nil
	case e.Type == abi.EventPlayStart:
		r.play = e.Subject
		clear(r.tasks)
		fields = describePlay(e.Subject.Play)
	default:
		r.tasks[e.TaskID] = e.Subject
		fields = describeStart(e.Subject.Task, e.Task.NoLog)
	}
	return r.Secrets.RedactValue(written(fields))
}

func describePlay(play *playbook.Play) *value.Map {
	keywords := play.Own.Clone()
	for _, name := range []string{"tasks", "pre_tasks", "post_tasks", "handlers", "roles", "vars", "vars_prompt", "name"} {
		keywords.Delete(name)
	}
	return value.MapOf("keywords", keywords, "vars", play.Vars.Clone(), "tasks", countTasks(play.Body))
}

// countTasks counts those that the user wrote, as far as that is known before the includes.
func countTasks(block *playbook.Block) (n int) {
	for i := range block.Len() {
		switch node := block.At(i).(type) {
		case *playbook.Block:
			n += countTasks(node)
		case *playbook.Task:
			if node.Kind != playbook.Gather && node.Kind != playbook.Flush {
				n++
			}
		}
	}
	return n
}

func describeStart(task *playbook.Task, noLog bool) *value.Map {
	keywords := value.NewMap(0)
	names := []string{"name", "changed_when", "failed_when", "until", "register", "retries", "delay", "loop", "vars"}
	for keyword := playbook.Keyword(0); keyword <= playbook.When; keyword++ {
		names = append(names, keyword.String())
	}
	for _, name := range names {
		if raw, _, _ := keywordOf(task, name); raw != nil {
			keywords.Set(name, raw)
		}
	}
	args, hidden := shownArgs(task)
	source := task.Own.Clone()
	// A template may make a task no_log for some hosts or items only.
	if setting := task.Get(playbook.NoLog); noLog || setting != nil && value.IsRaw(setting.Raw) {
		args, source = value.NewMap(0), value.MapOf(task.Action, secrets.Mask)
		keywords.Delete("vars")
		keywords.Delete("environment")
		if task.Loop != nil {
			keywords.Set("loop", secrets.Mask)
		}
	} else if hidden {
		source = value.MapOf("name", task.Name, task.Action, args)
	}
	keywords.Set("args", args)
	return value.MapOf("keywords", keywords, "source", source, "role", describeRole(task.Role))
}

// shownArgs returns a task's arguments as written, and whether it has masked some that the module keeps secret.
func shownArgs(task *playbook.Task) (args *value.Map, hidden bool) {
	args = value.NewMap(0)
	options := action.TraitsOf(task.Module).Options
	for _, layer := range task.Args {
		entries, _ := layer.(*value.Map)
		for name, v := range entries.Named() {
			if option := argspec.Lookup(options, name); option != nil && holdsSecret(*option) {
				v, hidden = secrets.Mask, true
			}
			args.Set(name, v)
		}
	}
	return args, hidden
}

func holdsSecret(option abi.Option) bool {
	return option.Secret || slices.ContainsFunc(option.Options, holdsSecret)
}

// written returns a raw value as text and data: with no vault opened, and no password variable's value.
func written(v any) any {
	switch v := v.(type) {
	case *value.Template:
		return v.Text
	case *value.Encrypted:
		return secrets.Mask
	case *value.List:
		items := value.NewList()
		for _, item := range v.Items {
			items.Append(written(item))
		}
		return items
	case *value.Map:
		entries := value.NewMap(v.Len())
		for key, item := range v.All() {
			if name, _ := key.(string); secrets.IsVariable(name) {
				item = secrets.Mask
			}
			entries.Set(key, written(item))
		}
		return entries
	}
	return v
}
