package playbook

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Inclusion is what an include brought in.
type Inclusion struct {
	// Label is the file's path, or the role's name.
	Label string
	Body  *Block
	// Handlers and Roles join the play's.
	Handlers []*Task
	Roles    []IncludedRole
}

// IncludedRole is a role that an include brought in. A public one shows its variables to the whole play.
type IncludedRole struct {
	Role   *Role
	Public bool
}

// Include loads what an include names. Args holds its final arguments, and loopVars the variables of its loop.
func (l *Loader) Include(task *Task, args, loopVars *value.Map) (*Inclusion, error) {
	inclusion := &Inclusion{}
	state := &loading{Loader: l, exposed: func(role *Role, public bool) {
		inclusion.Roles = append(inclusion.Roles, IncludedRole{role, public})
	}}
	ctx := task.includedFrom.clone()
	ctx.Collections = task.Collections
	ctx.Params = append(slices.Clip(task.Params), loopVars)
	if apply, ok := task.Arg("apply").(*value.Map); ok {
		ctx = state.withVars(ctx, apply, onBlock)
	}
	if task.Kind == IncludeRole {
		inclusion.Label = value.Str(args.Value("name"))
		inclusion.Body = state.useRole(task, args, ctx, loopVars)
	} else {
		name := value.Str(args.Value("file"))
		inclusion.Label = state.findTasks(name, task.Pos, ctx, false)
		inclusion.Body = &Block{Main: state.includedTasks(name, inclusion.Label, task.Pos, ctx)}
	}
	inclusion.Handlers = state.takeHandlers()
	return inclusion, state.err()
}

func (l *loading) includedTasks(name, path string, pos diag.Pos, outer *Context) []Node {
	s, ctx := l.taskFile(path, pos, outer)
	ctx.trail = ctx.trail.through(name)
	if s == nil || s.Raw == nil {
		return nil
	}
	if _, isList := s.Raw.(*value.List); !isList {
		// As in Ansible, this fails only the host that asked, like a file that is not there.
		l.missing(s.Pos, "a list of tasks is needed here, and this is %s", describe(s.Raw)).hint(`start each task with "- "`)
		return nil
	}
	return l.tasks(s, ctx)
}

// importedTasks returns the list that an import_tasks names, and the context of its tasks.
func (l *loading) importedTasks(task *Task) (*Setting, *Context) {
	if task.Arg("file") == nil {
		return nil, task.Context
	}
	name, ok := l.staticName(task.Arg("file"), task.Pos, task.Context, "import_tasks")
	if !ok {
		return nil, task.Context
	}
	path := l.findTasks(name, task.Pos, task.Context, true)
	if slices.Contains(task.files[task.imports:], path) {
		l.failf(task.Pos, "%s imports itself", name).hint("use include_tasks with a condition")
		return nil, task.Context
	}
	s, ctx := l.staticFile(path, task.Pos, task.Context)
	ctx.imports, ctx.trail = task.imports, ctx.trail.through(name)
	return s, ctx
}

// staticFile is taskFile for an import or a role, where a placeholder such as {} counts as an empty list.
func (l *loading) staticFile(path string, pos diag.Pos, outer *Context) (*Setting, *Context) {
	s, ctx := l.taskFile(path, pos, outer)
	if s == nil || !value.Truth(s.Raw) {
		return nil, ctx
	}
	return s, ctx
}

// taskFile returns the list in a file, and the context of its tasks. An empty path gives no list.
func (l *loading) taskFile(path string, pos diag.Pos, outer *Context) (*Setting, *Context) {
	ctx := outer.clone()
	ctx.imports = len(ctx.files)
	ctx.files = append(ctx.files, path)
	if len(ctx.files) > maxDepth {
		l.failf(pos, "includes and roles are nested more than %d deep", maxDepth).hint("does a file include itself without end?")
		return nil, ctx
	}
	if path == "" || !l.admitUse(path, pos) {
		return nil, ctx
	}
	data, err := l.Files.Load(path)
	l.fail(err)
	return &Setting{Raw: data, Pos: l.topOf(path, data)}, ctx
}

// topOf returns the position of a file's whole value. For one that is no list, and so an error, it can be quoted.
func (l *loading) topOf(path string, data any) diag.Pos {
	if _, isList := data.(*value.List); isList || data == nil || l.Files.WasEncrypted(path) {
		return diag.In(path)
	}
	text, _ := l.Files.Read(path)
	pos := diag.Pos{File: &diag.File{Path: path, Text: string(text)}}
	for line := range strings.Lines(pos.File.Text) {
		pos.Line++
		if line = strings.TrimSpace(line); line != "" && line != "---" && line[0] != '#' {
			break
		}
	}
	return pos
}
