package playbook

import (
	"errors"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/keyvalue"
)

// structures are the actions that shape the run, and call nothing.
var structures = map[string]Kind{
	"meta": Meta, "include_tasks": IncludeTasks, "include_role": IncludeRole, "import_tasks": importTasks, "import_role": importRole,
}

// commandKeys are the key=value words that a command line may hold.
var commandKeys = []string{"creates", "removes", "chdir", "executable", "warn", "stdin", "stdin_add_newline", "strip_empty_ends"}

// actionSource is all that decides what a task calls.
type actionSource struct {
	written     *value.Map
	collections string
}

// readAction is the outcome of parseAction.
type readAction struct {
	task Task
	key  string
	ok   bool
}

// action fills in what a task calls, and returns the key that says so.
func (l *loading) action(task *Task) (key string, ok bool) {
	source := actionSource{task.Own, strings.Join(task.Collections, " ")}
	read := l.actions[source]
	if read == nil {
		read = &readAction{task: *task}
		read.key, read.ok = l.parseAction(&read.task)
		if l.actions == nil {
			l.actions = map[actionSource]*readAction{}
		}
		l.actions[source] = read
	}
	first := &read.task
	task.Kind, task.Action, task.Chosen, task.Module, task.Args = first.Kind, first.Action, first.Chosen, first.Module, first.Args
	task.refusals = slices.Clip(first.refusals)
	return read.key, read.ok
}

func (l *loading) parseAction(task *Task) (key string, ok bool) {
	source := task.Own
	if key = l.actionKey(task); key == "" {
		return "", false
	}
	name, args, pos := key, source.Value(key), source.ValuePos(key)
	if key == "action" || key == "local_action" {
		if name, args = splitAction(args, pos); name == "" {
			l.failf(pos, "%s must name a module", key).hint(`write "%s: MODULE key=value"`, key)
			return "", false
		}
	}
	if key == "local_action" && source.Has("delegate_to") {
		l.Warn.At(source.KeyPos("delegate_to"), "delegate_to has no effect beside local_action")
	}
	task.Action = name
	if !l.findModule(task, source.KeyPos(key).Or(task.Pos)) {
		return "", false
	}
	if s := task.Setting("args"); s != nil {
		task.Args = l.argumentLayers(task, s.Raw, s.Pos, "args")
	}
	task.Args = append(task.Args, l.argumentLayers(task, args, pos, name)...)
	if task.Module != nil {
		task.refuseArguments(task.Args)
	}
	return key, true
}

// actionKey picks the one key of a task that is no keyword. Of several, the others are taken for misspelt keywords.
func (l *loading) actionKey(task *Task) string {
	var keys []string
	for name := range task.Own.Named() {
		keyword := keywords[name].places&(onTask|onHandler) != 0 || strings.HasPrefix(name, "with_")
		if !keyword || name == "action" || name == "local_action" {
			keys = append(keys, name)
		}
	}
	if len(keys) == 0 {
		l.failf(task.Pos, "this task calls no module").hint("check the indentation, and that no dash stands before the module")
		return ""
	}
	if len(keys) == 1 {
		return keys[0]
	}
	actions := slices.DeleteFunc(slices.Clone(keys), func(name string) bool {
		_, structure := structures[fqcn.Short(name)]
		module, err := l.Modules.Find(name, task.Collections, diag.Pos{})
		return !structure && (module == nil || errors.Is(err, ErrUnknownModule)) && keywords[name].places&onTask == 0
	})
	if len(actions) > 1 {
		l.failf(task.Own.KeyPos(actions[1]), "this task has two actions, %s and %s", actions[0], actions[1]).
			hint("indent a module's parameters under it, and start each task with a dash")
		return ""
	}
	return append(actions, keys...)[0]
}

// splitAction reads the value of action or local_action.
func splitAction(raw any, pos diag.Pos) (name string, args any) {
	written, isMap := raw.(*value.Map)
	if isMap {
		raw = written.Value("module")
	}
	text, _ := value.Source(raw)
	name, rest := keyvalue.FirstWord(text)
	if !isMap {
		return name, value.Trust(rest, pos)
	}
	merged := written.Clone()
	merged.Delete("module")
	if nested, ok := merged.Value("args").(*value.Map); ok {
		merged.Delete("args")
		merged.Update(nested)
	}
	return name, value.Tuple{merged, value.Trust(rest, pos)}
}

func (l *loading) findModule(task *Task, pos diag.Pos) bool {
	short := fqcn.Short(task.Action)
	if kind, ok := structures[short]; ok {
		task.Kind = kind
		return true
	}
	switch short {
	case "import_playbook":
		l.failf(pos, "import_playbook cannot be a task").hint("put it at the top level, between plays")
		return false
	case "include":
		l.failf(pos, "include was removed from Ansible").hint("use include_tasks or import_tasks")
		return false
	}
	if template, ok := value.Trust(task.Action, pos).(*value.Template); ok {
		task.Chosen = template
		return true
	}
	return l.resolveModule(task, task.Collections, pos)
}

func (l *loading) resolveModule(task *Task, collections []string, pos diag.Pos) bool {
	module, err := l.Modules.Find(task.Action, collections, pos)
	if module == nil {
		l.fail(err)
		return false
	}
	task.Module = module
	task.refusals.Add(err)
	return true
}

// argumentLayers reads arguments that are written as a mapping, as key=value words or as one template.
func (l *loading) argumentLayers(task *Task, raw any, pos diag.Pos, owner string) []any {
	switch raw := raw.(type) {
	case nil:
		return nil
	case *value.Map:
		return []any{raw}
	case value.Tuple:
		return append(l.argumentLayers(task, raw[0], pos, owner), l.argumentLayers(task, raw[1], pos, owner)...)
	}
	text, ok := value.Source(raw)
	if !ok {
		l.failf(pos, "the arguments of %s must be a mapping or text, and this is %s", owner, describe(raw)).
			hint("quote it if it is meant as text")
		return nil
	}
	freeForm := owner != "args" && (task.Chosen != nil || task.Module != nil && task.Module.FreeForm())
	var isKey func(string) bool
	if freeForm && task.Chosen == nil {
		isKey = func(key string) bool { return slices.Contains(commandKeys, key) }
	}
	pairs, err := keyvalue.Parse(text, pos, isKey)
	if err != nil {
		l.fail(err)
		return nil
	}
	if _, trusted := raw.(*value.Template); trusted == value.HasMarkup(text) {
		return placeRest(task, pairs, pos, freeForm || owner != "args" && task.Kind != Call)
	}
	return placeRest(task, inert(pairs), pos, freeForm)
}

// inert undoes the trust in values that were marked !unsafe.
func inert(pairs *value.Map) *value.Map {
	for key, v := range pairs.All() {
		text, _ := value.Source(v)
		pairs.Set(key, text)
	}
	return pairs
}

// placeRest deals with the words that are not pairs. Unless the action takes them, a template among them gives
// more arguments. Other words fail the task when it is reached.
func placeRest(task *Task, pairs *value.Map, pos diag.Pos, taken bool) []any {
	rest, ok := pairs.Get(keyvalue.Rest)
	if !ok || taken || task.Module != nil && task.Module.Name() == "ansible.builtin.include_vars" {
		return []any{pairs}
	}
	if template, ok := rest.(*value.Template); ok {
		pairs.Delete(keyvalue.Rest)
		return []any{value.Trust(strings.TrimSpace(template.Text), pos), pairs}
	}
	return []any{pairs}
}
