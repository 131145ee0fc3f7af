package playbook

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/keyvalue"
)

var metaActions = []string{
	"clear_facts", "clear_host_errors", "end_batch", "end_host", "end_play", "end_role", "flush_handlers", "noop",
	"refresh_inventory", "reset_connection",
}

var roleOptions = []string{
	"name", "role", "tasks_from", "vars_from", "defaults_from", "handlers_from", "allow_duplicates", "public", "rolespec_validate",
}

// structureOptions lists the arguments of the actions that shape the run. The first is required.
var structureOptions = map[Kind][]string{
	Meta:         {keyvalue.Rest},
	IncludeTasks: {"file", keyvalue.Rest, "apply"},
	importTasks:  {"file", keyvalue.Rest},
	IncludeRole:  append(slices.Clip(roleOptions), "apply"),
	importRole:   roleOptions,
}

// checkStructure checks a meta action, an import or an include, and leaves its arguments in one layer.
func (l *loading) checkStructure(task *Task) {
	options, ok := structureOptions[task.Kind]
	if !ok {
		return
	}
	args := value.NewMap(0)
	for _, layer := range task.Args {
		written, ok := layer.(*value.Map)
		if !ok {
			l.failf(task.Pos, "the arguments of %s cannot be one template", task.Action).hint("write each argument")
		}
		args.Update(written)
	}
	for name := range args.Named() {
		if !slices.Contains(options, name) {
			l.failf(args.KeyPos(name).Or(task.Pos), "%s has no argument %q", task.Action, name).
				hint("pass variables under vars").suggest(name, options)
		}
	}
	for _, alias := range []string{keyvalue.Rest, "role"} {
		if v, ok := args.Get(alias); ok && !args.Has(options[0]) && slices.Contains(options, alias) {
			args.SetAt(options[0], v, args.KeyPos(alias), args.ValuePos(alias))
			args.Delete(alias)
		}
	}
	task.Args = []any{args}
	if task.Kind == Meta {
		l.checkMeta(task)
		return
	}
	if args.Value(options[0]) == nil {
		l.failf(task.Pos, "%s needs the argument %q", task.Action, options[0])
	}
	if apply := args.Value("apply"); apply != nil {
		keywords, ok := apply.(*value.Map)
		if !ok {
			l.failf(args.ValuePos("apply"), "apply must be a mapping of keywords, and this is %s", describe(apply))
		}
		l.onlyKeywords(keywords, onBlock)
	}
	if task.Handler && (task.Kind == IncludeRole || task.Kind == importRole) {
		l.failf(task.Pos, "%s cannot be a handler", task.Action).hint("use include_tasks")
	}
	if task.Kind == importTasks || task.Kind == importRole {
		l.checkImport(task)
	}
}

// MetaAction returns what a meta task does.
func (t *Task) MetaAction() string {
	action, _ := t.Arg(keyvalue.Rest).(string)
	return action
}

func (l *loading) checkMeta(task *Task) {
	switch action := task.MetaAction(); {
	case !slices.Contains(metaActions, action):
		l.failf(task.Pos, "meta has no action %s", value.Repr(task.Arg(keyvalue.Rest))).suggest(action, metaActions)
	case task.Handler && (action == "flush_handlers" || action == "end_role"):
		l.failf(task.Pos, "%s cannot be used as a handler", action)
	case action == "end_role" && task.Role == nil:
		l.failf(task.Pos, "end_role can only be used inside a role").hint("use end_host or end_play")
	}
	l.warnUnused(task, "a meta task", "loop", "register", "until", "changed_when", "failed_when")
}

func (l *loading) checkImport(task *Task) {
	if task.Loop != nil {
		l.failf(task.Loop.Pos, "%s cannot loop", task.Action).hint("use include_tasks or include_role")
	}
	l.warnUnused(task, "an import", "async", "changed_when", "delay", "failed_when", "listen", "poll", "register", "retries", "until")
}

// warnUnused names the keywords that Ansible accepts on a task of this kind, and that do nothing there.
func (l *loading) warnUnused(task *Task, what string, names ...string) {
	for _, name := range names {
		if task.Own.Has(name) {
			l.Warn.At(task.Own.KeyPos(name), "%s has no effect on %s", name, what)
		}
	}
}
