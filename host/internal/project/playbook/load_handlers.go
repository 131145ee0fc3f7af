package playbook

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// handlerSource is a play's list of handlers, or one use of a role's.
type handlerSource struct {
	list *Setting
	ctx  *Context
}

// handlerList notes a list whose handlers join the play's.
func (l *loading) handlerList(s *Setting, outer *Context) {
	if s != nil && s.Raw != nil {
		ctx := outer.clone()
		ctx.inHandlers = true
		l.handlerSources = append(l.handlerSources, handlerSource{s, ctx})
	}
}

// takeHandlers loads the lists that have been noted, in the order in which their handlers run.
//
// Of handlers with one name only the last can run. So where many roles depend on one role of handlers, all but its
// last use are left out, unless a use could make a difference.
func (l *loading) takeHandlers() []*Task {
	type roleName struct{ file, role string }
	nameOf := func(source handlerSource) roleName {
		if role := source.ctx.Role; role != nil {
			return roleName{role.handlers, role.FullName()}
		}
		return roleName{}
	}
	sources := l.handlerSources
	l.handlerSources = nil
	last := map[roleName]int{}
	for i, source := range sources {
		last[nameOf(source)] = i
	}
	var handlers []*Task
	for i, source := range sources {
		if last[nameOf(source)] == i || !allNamed(source.list.Raw) {
			handlers = l.appendHandlers(handlers, source.list, source.ctx, false)
		}
	}
	return handlers
}

// allNamed reports whether a list holds only handlers whose names are the same in every use.
func allNamed(list any) bool {
	entries, _ := value.Seq(list)
	return !slices.ContainsFunc(entries, func(entry any) bool {
		source, _ := entry.(*value.Map)
		if isBlock(source) {
			return !allNamed(source.Value("block"))
		}
		name, _ := source.Value("name").(string)
		return name == "" || slices.ContainsFunc(importKeys, source.Has)
	})
}

// importKeys are the keys by which an entry may stand for the handlers of another file.
var importKeys = []string{"import_tasks", "ansible.builtin.import_tasks", "ansible.legacy.import_tasks", "action"}

func (l *loading) appendHandlers(handlers []*Task, s *Setting, ctx *Context, inBlock bool) []*Task {
	var group *diag.Pos
	for _, entry := range l.entries(s) {
		source := entry.Raw.(*value.Map)
		if isBlock(source) {
			handlers = l.appendHandlerBlock(handlers, source, entry.Pos, ctx, inBlock)
			group = nil
			continue
		}
		task := l.task(source, entry.Pos, ctx)
		switch {
		case task == nil:
		case task.Kind == importTasks:
			s, inner := l.importedTasks(task)
			handlers = l.appendHandlers(handlers, s, inner, inBlock)
			group = nil
		default:
			if group == nil {
				group = &task.Pos
			}
			task.Group = group
			handlers = append(handlers, task)
		}
	}
	return handlers
}

// appendHandlerBlock takes a block as a way to give several handlers the same keywords.
func (l *loading) appendHandlerBlock(handlers []*Task, source *value.Map, pos diag.Pos, ctx *Context, inBlock bool) []*Task {
	if inBlock {
		l.failf(pos, "a block cannot be a handler").hint("move it to a file, and make the handler an include_tasks")
		return handlers
	}
	// Public roles have these, so they cannot be refused.
	for _, section := range []string{"rescue", "always"} {
		if source.Value(section) != nil {
			l.Warn.At(source.KeyPos(section), "%s never runs in a block of handlers, as in Ansible; it does in a file that a handler includes", section)
		}
	}
	l.onlyKeywords(source, onBlock)
	return l.appendHandlers(handlers, settingOf(source, "block"), l.withVars(ctx, source, onBlock), true)
}
