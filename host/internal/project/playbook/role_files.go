package playbook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
)

// entryPoints names the files that stand in for main. An empty name means main.
type entryPoints struct{ tasks, handlers, vars, defaults string }

// roleEntry identifies what roleFiles holds.
type roleEntry struct {
	path, name string
	from       entryPoints
}

var metaKeys = []string{"allow_duplicates", "argument_specs", "collections", "dependencies", "galaxy_info"}

// roleFiles finds a role and reads its variables and metadata, once. It returns nil after reporting a problem.
func (l *loading) roleFiles(use roleUse, ctx *Context) *roleFiles {
	files := l.findRole(use, ctx)
	if files == nil {
		return nil
	}
	key := roleEntry{files.Path, files.Name, use.from}
	l.mu.Lock()
	defer l.mu.Unlock()
	if known := l.roles[key]; known != nil {
		return known
	}
	before := len(l.problems)
	if l.RoleFound != nil {
		l.RoleFound(files.Path)
	}
	if files.Collection == "" {
		l.fail(l.Modules.AddFolder(files.Path))
	}
	files.meta, _ = l.roleVars(files, "meta", "", use.pos)
	files.Defaults, files.DefaultsFiles = l.roleVars(files, "defaults", use.from.defaults, use.pos)
	files.FileVars, files.VarsFiles = l.roleVars(files, "vars", use.from.vars, use.pos)
	files.tasks = l.roleFile(files, "tasks", use.from.tasks, use.pos)
	files.handlers = l.roleFile(files, "handlers", use.from.handlers, use.pos)
	l.readMeta(files)
	if len(l.problems) > before {
		return nil
	}
	l.roles[key] = files
	return files
}

func (l *loading) findRole(use roleUse, ctx *Context) *roleFiles {
	owners, short := ctx.Collections, use.name
	if owner, rest, ok := fqcn.Split(use.name); ok {
		owners, short = []string{owner}, rest
	}
	for _, owner := range owners {
		if c := l.Collections.Find(owner); c != nil && isDir(c.Path(short, "roles")) {
			return &roleFiles{Name: short, Collection: owner, Path: c.Path(short, "roles")}
		}
	}
	dirs := l.roleDirs(ctx)
	name := strings.TrimPrefix(use.name, fqcn.Legacy+".")
	for _, dir := range dirs {
		if path := absolute(dir, os.ExpandEnv(name)); isDir(path) {
			return &roleFiles{Name: name, Path: realPath(path)}
		}
	}
	if here, err := os.Getwd(); err == nil && isDir(absolute(here, name)) {
		return &roleFiles{Name: filepath.Base(name), Path: realPath(absolute(here, name))}
	}
	l.missing(use.pos, "the role %q could not be found", use.name).
		hint("looked in %s; ansible-galaxy installs roles and collections", strings.Join(dirs, ", "))
	return nil
}

func (l *Loader) roleDirs(ctx *Context) []string {
	dirs := append([]string{filepath.Join(ctx.play.Dir, "roles")}, l.RolesPath...)
	if ctx.Role != nil {
		dirs = append(dirs, filepath.Dir(ctx.Role.Path))
	}
	return append(dirs, ctx.play.Dir)
}

// roleFile returns the path of a role's task or handler file, or "".
func (l *loading) roleFile(role *roleFiles, folder, name string, pos diag.Pos) string {
	base, ok := l.entryPath(role, folder, name, pos)
	if !ok {
		return ""
	}
	candidates := []string{base + ".yml", base + ".yaml", base + ".json", base}
	if name != "" {
		candidates = slices.Insert(candidates, 0, base)
	}
	path := firstFile(candidates...)
	if path == "" && name != "" {
		l.missing(pos, "the role %s has no file %s/%s", role.Name, folder, name)
	}
	return path
}

func (l *loading) entryPath(role *roleFiles, folder, name string, pos diag.Pos) (string, bool) {
	if name == "" {
		name = "main"
	}
	path := absolute(filepath.Join(role.Path, folder), name)
	if !strings.HasPrefix(path, role.Path+string(filepath.Separator)) {
		l.failf(pos, "%s_from leads out of the role %s: %s", folder, role.Name, name)
		return "", false
	}
	return path, true
}

// roleVars reads a file of variables, or all those in a folder of its name.
func (l *loading) roleVars(role *roleFiles, folder, name string, pos diag.Pos) (all *value.Map, files []*value.Map) {
	base, ok := l.entryPath(role, folder, name, pos)
	if !ok {
		return nil, nil
	}
	paths := []string{firstFile(base+".yml", base+".yaml", base+".json", base)}
	if paths[0] == "" {
		var err error
		paths, err = datafile.VarsFiles(filepath.Dir(base), filepath.Base(base), ".yml", ".yaml", ".json", "")
		l.fail(err)
	}
	if len(paths) == 0 && name != "" {
		l.missing(pos, "the role %s has no file %s/%s", role.Name, folder, name)
	}
	for _, path := range paths {
		vars, err := l.Files.LoadVars(path)
		l.fail(err)
		all, files = Combine(all, vars, l.MergeHashes), append(files, vars)
	}
	return all, files
}

func (l *loading) readMeta(role *roleFiles) {
	for key := range role.meta.Named() {
		switch {
		case slices.Contains(metaKeys, key):
		case keywords[key].places&onPlaybookImport != 0:
			l.Warn.At(role.meta.KeyPos(key), "%s has no effect in a role's meta file", key)
		default:
			l.failf(role.meta.KeyPos(key), "a role's meta file has no key %q", key).suggest(key, metaKeys)
		}
	}
	if s := settingOf(role.meta, "dependencies"); s != nil && value.Truth(s.Raw) {
		role.dependencies = s.Items()
		if _, ok := s.Raw.(*value.List); !ok {
			l.failf(s.Pos, "dependencies must be a list, and this is %s", describe(s.Raw))
		}
	}
	source := role.meta
	base := filepath.Join(role.Path, "meta", "argument_specs")
	if path := firstFile(base+".yml", base+".yaml", base+".json"); path != "" {
		data, err := l.Files.Load(path)
		l.fail(err)
		source, _ = data.(*value.Map)
	}
	role.specs, _ = source.Value("argument_specs").(*value.Map)
}

// realPath follows links, as Ansible does for a role: its dependencies are looked for beside where it really is.
func realPath(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
