package check

import (
	"path/filepath"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

type includeKey struct{ role, path, entry string }

func (at *site) includeTasks() {
	file := at.argument("file")
	if file == nil {
		return
	}
	at.value(file.Raw)
	accept := isFile
	if value.IsRaw(file.Raw) {
		accept = at.holdsTasks
	}
	for _, path := range at.follow(target{"task file", file.Raw, file.Pos, at.task.TaskDirs(), accept}) {
		if at.first(includeKey{role: at.rolePath(), path: path}) {
			at.include(value.MapOf("file", path))
		}
	}
}

// holdsTasks tells a task file from the playbooks and variables that a guess also matches. A broken one is reported.
func (at *site) holdsTasks(path string) bool {
	data, err := at.Loading.Files.Load(path)
	if err != nil {
		return isFile(path) && isYAML(path)
	}
	items, isList := value.Seq(data)
	for _, item := range items {
		if entry, _ := item.(*value.Map); entry == nil || entry.Has("hosts") || entry.Has("src") ||
			entry.Has("import_playbook") || entry.Has("ansible.builtin.import_playbook") {
			return false
		}
	}
	return isList || data == nil
}

func (at *site) includeRole() {
	name := at.argument("name")
	if name == nil {
		return
	}
	at.value(at.task.Args[0])
	roles := []string{value.Str(name.Raw)}
	if value.IsRaw(name.Raw) {
		roles = at.follow(target{"role", name.Raw, name.Pos, at.loader.RoleDirs(at.task), isRole})
	}
	for _, role := range roles {
		path := at.loader.RolePath(at.task, role)
		entries := []*value.Map{value.MapOf("name", role)}
		for _, folder := range []string{"tasks", "handlers", "vars", "defaults"} {
			entries = at.entryPoints(entries, path, folder)
		}
		for _, args := range entries {
			if path == "" || at.first(includeKey{path: path, entry: value.Repr(args)}) {
				at.include(args)
			}
		}
	}
}

// entryPoints adds an argument such as tasks_from to an include's. If that may name several files, each but the first
// gets an include of its own.
func (at *site) entryPoints(entries []*value.Map, rolePath, folder string) []*value.Map {
	key := folder + "_from"
	from := at.argument(key)
	if from == nil || rolePath == "" {
		return entries
	}
	if !value.IsRaw(from.Raw) {
		for _, args := range entries {
			args.Set(key, from.Raw)
		}
		return entries
	}
	dir := filepath.Join(rolePath, folder)
	names := &value.List{}
	for _, text := range at.guesser().Texts(from.Raw) {
		if names.Append(text); !isYAML(text) && !isOpen(text) {
			names.Append(text + ".yml")
			names.Append(text + ".yaml")
		}
	}
	base := entries[0].Clone()
	for i, path := range at.followTexts(target{"entry point", from.Raw, from.Pos, []string{dir}, isFile}, at.guesser().Texts(names)) {
		if i > 0 {
			entries = append(entries, base.Clone())
			entries[len(entries)-1].Set(key, path)
			continue
		}
		for _, args := range entries {
			args.Set(key, path)
		}
	}
	return entries
}

func (at *site) include(args *value.Map) {
	inclusion, err := at.loader.Include(at.task, args, nil)
	at.problems(err, at.task.Pos)
	at.block(inclusion.Body)
	at.tasks(inclusion.Handlers)
}
