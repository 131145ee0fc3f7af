package playbook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

var loopControlKeys = []string{"loop_var", "index_var", "label", "pause", "extended", "extended_allitems", "break_when"}

// entries returns the mappings in a list of tasks.
func (l *loading) entries(s *Setting) []Setting {
	if s == nil || s.Raw == nil {
		return nil
	}
	if _, ok := s.Raw.(*value.List); !ok {
		l.failf(s.Pos, "a list of tasks is needed here, and this is %s", describe(s.Raw)).hint(`start each task with "- "`)
		return nil
	}
	return slices.DeleteFunc(s.Items(), func(item Setting) bool {
		_, ok := item.Raw.(*value.Map)
		if !ok {
			l.failf(item.Pos, "a task is a mapping, and this is %s", describe(item.Raw)).
				hint(`write the module and its arguments, such as "- debug: msg=hello"`)
		}
		return !ok
	})
}

func isBlock(source *value.Map) bool {
	return source.Has("block") || source.Has("rescue") || source.Has("always")
}

func (l *loading) tasks(s *Setting, ctx *Context) []Node {
	entries := l.entries(s)
	nodes := make([]Node, 0, len(entries))
	for _, entry := range entries {
		if node := l.node(entry, ctx); node != nil {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// node returns nil if the entry is broken.
func (l *loading) node(entry Setting, ctx *Context) Node {
	source := entry.Raw.(*value.Map)
	if isBlock(source) {
		return l.block(source, entry.Pos, ctx)
	}
	task := l.task(source, entry.Pos, ctx)
	switch {
	case task == nil:
		return nil
	case task.Kind == importTasks:
		s, inner := l.importedTasks(task)
		return &Block{Main: l.tasks(s, inner)}
	case task.Kind == importRole:
		return l.importRole(task)
	}
	return task
}

func (l *loading) block(source *value.Map, pos diag.Pos, outer *Context) *Block {
	l.onlyKeywords(source, onBlock)
	ctx := l.withVars(outer, source, onBlock)
	section := func(keyword string) []Node { return l.tasks(settingOf(source, keyword), ctx) }
	block := &Block{Main: section("block"), Rescue: section("rescue"), Always: section("always")}
	if len(settingOf(source, "block").Items()) == 0 && block.Len() > 0 {
		l.failf(pos, "rescue and always need a block with tasks beside them").hint("check the indentation")
	}
	return block
}

func (l *loading) task(source *value.Map, pos diag.Pos, outer *Context) *Task {
	if !l.admit(pos) {
		return nil
	}
	task := &Task{Context: outer, Pos: pos, Own: source, Name: source.Value("name"), Handler: outer.inHandlers}
	defer l.unquoteIfNoLog(task, outer, len(l.problems))
	if s := settingOf(source, "collections"); s != nil {
		task.Context = outer.clone()
		task.Collections = l.collections(s, ownCollection(outer))
	}
	actionKey, ok := l.action(task)
	if !ok {
		return nil
	}
	place := l.checkTaskKeywords(task, actionKey)
	task.Context = l.withVars(outer, source, place)
	if place&onInclude != 0 {
		task.Context = task.clone()
		task.includedFrom = outer
		task.Params = append(task.Params, l.vars(source))
	}
	if actionKey == "local_action" {
		task.Context = task.clone()
		task.set(DelegateTo, "localhost", pos)
	}
	if s := task.Setting("register"); s != nil {
		l.fail(CheckVariableName(s.Raw, s.Pos))
		task.Register, _ = s.Raw.(string)
	}
	for _, topic := range task.Setting("listen").Items() {
		if task.Listen = append(task.Listen, value.Str(topic.Raw)); value.IsRaw(topic.Raw) {
			l.Warn.At(topic.Pos, "listen takes no templates, so this topic is the text as it stands")
		}
	}
	task.Loop = l.loop(source)
	l.checkStructure(task)
	task.refuseKeywords()
	return task
}

// unquoteIfNoLog keeps the lines of a task that may be no_log out of its refusals, and out of its problems, which
// start at an index.
func (l *loading) unquoteIfNoLog(task *Task, outer *Context, first int) {
	if first == len(l.problems) && task.refusals == nil {
		return
	}
	if setting := cmp.Or(task.Setting("no_log"), outer.Get(NoLog)); setting != nil {
		if hidden, known := value.Boolean(setting.Raw); hidden || !known {
			unquote(l.problems[first:])
			unquote(task.refusals)
		}
	}
}

func (l *loading) checkTaskKeywords(task *Task, actionKey string) level {
	place := onTask
	switch task.Kind {
	case IncludeTasks, IncludeRole:
		place = onInclude
	case importTasks, importRole:
		place = onImport
	}
	if task.Handler {
		place |= onHandler
	}
	for name := range task.Own.Named() {
		switch {
		case name == actionKey, keywords[name].places&place != 0, strings.HasPrefix(name, "with_"):
		case l.LenientKeywords:
			l.Warn.At(task.Own.KeyPos(name), "%q is not a keyword here, and is left out", name)
		default:
			l.unknownKeyword(task.Own, name, place)
		}
	}
	return place
}

func (l *loading) loop(source *value.Map) *Loop {
	var loop *Loop
	for name, raw := range source.Named() {
		lookup, isWith := strings.CutPrefix(name, "with_")
		switch {
		case !isWith && (name != "loop" || raw == nil):
			continue
		case loop != nil:
			l.failf(source.KeyPos(name), "a task can have only one loop").hint("combine the lists with the product or zip filter")
		case raw == nil:
			l.failf(source.KeyPos(name), "%s needs a value", name)
		case isWith && !l.HasLookup(lookup):
			l.failf(source.KeyPos(name), "%s needs a lookup named %q, and there is none", name, lookup)
		}
		loop = &Loop{Setting: Setting{Raw: raw, Pos: source.ValuePos(name)}}
		if isWith {
			loop.Lookup = lookup
		}
	}
	raw := source.Value("loop_control")
	control, ok := raw.(*value.Map)
	if !ok && raw != nil {
		l.failf(source.ValuePos("loop_control"), "loop_control must be a mapping, and this is %s", describe(raw))
	}
	for key := range control.Named() {
		if !slices.Contains(loopControlKeys, key) {
			l.failf(control.KeyPos(key), "loop_control has no key %q", key).suggest(key, loopControlKeys)
		}
	}
	if control.Value("break_when") == "" {
		control = control.Clone()
		control.Delete("break_when")
	}
	if loop != nil {
		loop.Control = control
	}
	return loop
}
