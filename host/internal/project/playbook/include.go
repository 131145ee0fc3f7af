package playbook

import (
	"path/filepath"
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
	// Handlers join the play's, and Public roles show their variables to it.
	Handlers []*Task
	Public   []*Role
}

// Include loads what an include names. Args holds its final arguments, and loopVars the variables of its loop.
func (l *Loader) Include(task *Task, args, loopVars *value.Map) (*Inclusion, error) {
	inclusion := &Inclusion{}
	state := &loading{Loader: l, exposed: func(role *Role, public bool) {
		if public {
			inclusion.Public = append(inclusion.Public, role)
		}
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
		inclusion.Label = state.findTasks(value.Str(args.Value("file")), task.Pos, ctx, false)
		inclusion.Body = &Block{Main: state.tasks(state.taskFile(inclusion.Label, task.Pos, ctx))}
	}
	inclusion.Handlers = state.handlers
	return inclusion, state.err()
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
	s, ctx := l.taskFile(path, task.Pos, task.Context)
	ctx.imports = task.imports
	return s, ctx
}

// taskDirs returns the folders that may hold a task file. In a role, an import looks beside the importing files
// first, and an include looks in the role's own folder first.
func (c *Context) taskDirs(static bool) []string {
	var dirs []string
	for _, file := range slices.Backward(c.files) {
		if dir := filepath.Dir(file); !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	if role := c.Role; role != nil {
		own := []string{filepath.Join(role.Path, "tasks")}
		if c.inHandlers {
			own = slices.Insert(own, 0, filepath.Join(role.Path, "handlers"))
		}
		if static {
			dirs = append(dirs, own...)
		} else {
			dirs = append(own, dirs...)
		}
		dirs = append(dirs, role.Path, filepath.Join(c.play.Dir, "tasks"))
	}
	return append(dirs, c.play.Dir)
}

// findTasks returns the path of a task file, or reports it missing.
func (l *loading) findTasks(name string, pos diag.Pos, ctx *Context, static bool) string {
	var tried []string
	for _, dir := range ctx.taskDirs(static) {
		if path := absolute(dir, name); !slices.Contains(tried, path) {
			tried = append(tried, path)
		}
	}
	path := firstFile(tried...)
	if path == "" {
		l.missing(pos, "the task file %s could not be found", name).hint("looked for %s", strings.Join(tried, ", "))
	}
	return path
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
	if path == "" {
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
