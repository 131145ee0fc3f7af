package playbook

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// roleUse is a request for a role.
type roleUse struct {
	name string
	pos  diag.Pos
	from entryPoints
	// params and vars become the Role's. identity holds what else tells this use from others.
	params, vars *value.Map
	identity     []any
	validate     bool
	dynamic      bool
	// duplicates, if not nil, overrides the role's own allow_duplicates.
	duplicates *bool
	// waiting lists the roles whose dependencies are being loaded, to catch a circle.
	waiting []*roleFiles
}

func (l *loading) playRoles(s *Setting, ctx *Context) []Node {
	if s == nil {
		return nil
	}
	if _, ok := s.Raw.(*value.List); !ok {
		l.failf(s.Pos, "roles must be a list, and this is %s", describe(s.Raw)).hint(`start each role with "- "`)
		return nil
	}
	var nodes []Node
	for _, entry := range s.Items() {
		if role, block := l.roleEntry(entry, ctx, ctx.play.Context, nil); role != nil {
			l.exposed(role, !l.PrivateRoleVars)
			nodes = append(nodes, block)
		}
	}
	return nodes
}

// roleEntry loads an entry of roles or of dependencies.
func (l *loading) roleEntry(entry Setting, ctx, handlerCtx *Context, waiting []*roleFiles) (*Role, *Block) {
	source, ok := entry.Raw.(*value.Map)
	if !ok {
		source = value.MapOf("role", entry.Raw)
	}
	raw := source.Value("role")
	if raw == nil {
		raw = source.Value("name")
	}
	if galaxy, ok := source.Value("src").(string); ok && raw == nil && waiting != nil {
		raw = galaxyName(galaxy)
	}
	if text, ok := raw.(string); ok && waiting != nil && strings.Contains(text, ",") {
		raw = galaxyName(text)
	}
	use := roleUse{pos: entry.Pos, params: value.NewMap(0), vars: l.vars(source), validate: true, waiting: waiting}
	use.identity = entryIdentity(source)
	for key, v := range source.Named() {
		fromGalaxy := waiting != nil && !source.Has("role") && (key == "src" || key == "scm" || key == "version")
		if key != "role" && keywords[key].places&onRole == 0 && !fromGalaxy {
			use.params.SetAt(key, v, source.KeyPos(key), source.ValuePos(key))
		}
	}
	if use.name, ok = l.staticName(raw, entry.Pos, ctx, "a role"); !ok {
		return nil, nil
	}
	return l.role(use, l.inherit(ctx, source, onRole), l.inherit(handlerCtx, source, onRole))
}

// galaxyName returns the folder that ansible-galaxy makes for a dependency written as SOURCE[,VERSION[,NAME]].
func galaxyName(spec string) string {
	parts := strings.Split(spec, ",")
	if len(parts) > 2 {
		return strings.TrimSpace(parts[2])
	}
	name := parts[0][strings.LastIndex(parts[0], "/")+1:]
	return strings.TrimSuffix(strings.TrimSuffix(name, ".git"), ".tar.gz")
}

func (l *loading) importRole(task *Task) Node {
	if task.Arg("name") == nil {
		return nil
	}
	args := task.Args[0].(*value.Map).Clone()
	for key, raw := range args.Named() {
		if value.IsRaw(raw) {
			name, ok := l.staticName(raw, task.Pos, task.Context, "import_role")
			if !ok {
				return nil
			}
			args.Set(key, name)
		}
	}
	return l.useRole(task, args, task.Context, nil)
}

// useRole loads the role that an import_role or include_role names.
func (l *loading) useRole(task *Task, args *value.Map, ctx *Context, loopVars *value.Map) *Block {
	flag := func(name string, fallback bool) bool {
		v := args.Value(name)
		set, ok := value.Boolean(v)
		if !ok && v != nil {
			l.failf(task.Pos, "%s must be true or false, not %s", name, value.Repr(v))
		}
		return set || v == nil && fallback
	}
	file := func(name string) string {
		v := args.Value(name)
		text, ok := v.(string)
		if !ok && v != nil {
			l.failf(task.Pos, "%s must be a file's name, not %s", name, value.Repr(v))
		}
		return text
	}
	if args.Value("tasks_from") == "" {
		l.failf(task.Pos, "tasks_from is empty").hint("name a file, or use omit for main")
	}
	duplicates := flag("allow_duplicates", true)
	use := roleUse{
		name: value.Str(args.Value("name")), pos: task.Pos, vars: l.vars(task.Own), identity: []any{"included", loopVars.Clone()},
		from:     entryPoints{file("tasks_from"), file("handlers_from"), file("vars_from"), file("defaults_from")},
		validate: flag("rolespec_validate", true), duplicates: &duplicates, dynamic: task.Kind == IncludeRole,
	}
	role, block := l.role(use, ctx, ctx)
	if role == nil {
		return &Block{}
	}
	l.exposed(role, flag("public", task.Kind == importRole && !l.PrivateRoleVars))
	return block
}

// role loads a role's dependencies and tasks, and adds its handlers to the play's.
func (l *loading) role(use roleUse, outer, handlerOuter *Context) (*Role, *Block) {
	if !l.admit(use.pos) {
		return nil, nil
	}
	files := l.roleFiles(use, outer)
	if files == nil || !l.admitUse(files.Path, use.pos) {
		return nil, nil
	}
	importsItself := !use.dynamic && files.tasks != "" && slices.Contains(outer.files[outer.imports:], files.tasks)
	if importsItself || slices.Contains(use.waiting, files) {
		l.failf(use.pos, "the role %s depends on itself, or imports itself", files.Name).hint("break the circle with include_role and a condition")
		return nil, nil
	}
	role := &Role{roleFiles: files, Params: use.params, Vars: use.vars, Parent: outer.Role, Included: use.duplicates != nil}
	role.Key = use.key(files)
	role.AllowDuplicates, _ = value.Boolean(files.meta.Value("allow_duplicates"))
	if use.duplicates != nil {
		role.AllowDuplicates = *use.duplicates
	}
	ctx, handlerCtx := l.inRole(outer, role), l.inRole(handlerOuter, role)
	if use.dynamic {
		ctx.imports = len(ctx.files)
	}
	if role.Included {
		ctx.trail = &trail{dir: role.Path, isRole: true, outer: ctx.trail}
	}
	handlerCtx.trail = nil

	whole := &Block{}
	for _, entry := range files.dependencies {
		if dependency, block := l.roleEntry(entry, ctx, handlerCtx, append(slices.Clip(use.waiting), files)); dependency != nil {
			role.Dependencies = append(role.Dependencies, dependency)
			whole.Main = append(whole.Main, block)
		}
	}
	l.handlerList(l.staticFile(files.handlers, use.pos, handlerCtx))
	whole.Main = append(whole.Main, l.roleTasks(use, ctx))
	return role, whole
}

func (l *loading) inRole(outer *Context, role *Role) *Context {
	ctx := outer.clone()
	ctx.Role = role
	ctx.Collections = l.collections(settingOf(role.meta, "collections"), role.Collection)
	return ctx
}

func (l *loading) roleTasks(use roleUse, outer *Context) *Block {
	role := outer.Role
	list, ctx := l.staticFile(role.tasks, use.pos, outer)
	ctx.imports = outer.imports
	block := &Block{Role: role}
	entry := use.from.tasks
	if entry == "" {
		entry = "main"
	}
	if spec, ok := role.specs.Value(entry).(*value.Map); ok && use.validate {
		about := value.MapOf("type", "role", "name", role.Name, "path", role.Path)
		block.Main = append(block.Main, l.validationTask(ctx, use.pos, entry, spec, role.Params, about))
	}
	block.Main = append(block.Main, l.tasks(list, ctx)...)
	return block
}
