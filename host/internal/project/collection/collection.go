// Package collection finds the collections that ansible-galaxy installed, and reads their meta/runtime.yml.
package collection

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/project/ansiblecore"
)

const folder = "ansible_collections"

// Finder searches folders for collections. It is safe for concurrent use.
type Finder struct {
	// Core, if set, gives the user's ansible-core. With BesideCore, the packages beside it are searched last.
	Core       func() (*ansiblecore.Installation, error)
	BesideCore bool

	files *datafile.Loader

	mu    sync.Mutex
	paths []string
	found map[string]*Collection
}

// NewFinder returns a finder for the folders of the setting collections_path.
func NewFinder(files *datafile.Loader, paths []string) *Finder {
	return &Finder{files: files, paths: slices.Clone(paths), found: map[string]*Collection{}}
}

// AddPlaybookDir makes the collections beside a playbook the first to be searched.
func (f *Finder) AddPlaybookDir(dir string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if path := filepath.Join(dir, "collections"); !slices.Contains(f.paths, path) && isDir(path) {
		f.paths = slices.Insert(f.paths, 0, path)
		clear(f.found)
	}
}

// Find returns the collection with a name such as acme.web, or nil.
func (f *Finder) Find(name string) *Collection {
	f.mu.Lock()
	defer f.mu.Unlock()
	c, known := f.found[name]
	if known {
		return c
	}
	namespace, short, _ := strings.Cut(name, ".")
	paths := f.paths
	if core := f.core(); core != nil && f.BesideCore {
		paths = append(slices.Clip(paths), filepath.Dir(core.Dir))
	}
	for _, path := range paths {
		if filepath.Base(path) != folder {
			path = filepath.Join(path, folder)
		}
		if dir := filepath.Join(path, namespace, short); short != "" && isDir(dir) {
			c = &Collection{Name: name, Dir: dir, files: f.files, runtimeFile: filepath.Join(dir, "meta", "runtime.yml")}
			break
		}
	}
	f.found[name] = c
	return c
}

func (f *Finder) core() *ansiblecore.Installation {
	if f.Core == nil {
		return nil
	}
	core, _ := f.Core() // Only Python content needs one, and that reports its absence.
	return core
}

// Builtin returns the user's ansible-core as a collection, for what it says of the names that have left it. Without
// an ansible-core, it says nothing.
func (f *Finder) Builtin() *Collection {
	c := &Collection{Name: fqcn.Builtin, files: f.files}
	if core := f.core(); core != nil {
		c.Dir, c.runtimeFile = core.Dir, filepath.Join(core.Dir, "config", "ansible_builtin_runtime.yml")
	}
	return c
}

// Holding returns the name of the collection that a path lies in, or "".
func Holding(path string) string {
	parts := strings.Split(filepath.ToSlash(path), "/")
	for i := len(parts) - 3; i >= 0; i-- {
		if parts[i] == folder {
			return parts[i+1] + "." + parts[i+2]
		}
	}
	return ""
}

// Collection is one installed collection.
type Collection struct {
	Name, Dir   string
	files       *datafile.Loader
	runtimeFile string
}

// Path returns where the collection would keep a dotted name, under the given folders.
func (c *Collection) Path(name string, folders ...string) string {
	return filepath.Join(c.Dir, filepath.Join(folders...), strings.ReplaceAll(name, ".", "/"))
}

// Route is what a collection says about one of its plugins' names.
type Route struct {
	// Redirect is the full name that stands in for it.
	Redirect string
	// Action is the action plugin that a module needs, if that has another name.
	Action string
	// Deprecated and Removed hold the collection's advice, and are empty otherwise.
	Deprecated, Removed string
}

// Route returns the routing of a name among a kind of plugin, such as "modules".
func (c *Collection) Route(kind, name string) (Route, error) {
	runtime, err := c.runtime()
	entry := child(child(child(runtime, "plugin_routing"), kind), name)
	redirect, _ := entry.Value("redirect").(string)
	action, _ := entry.Value("action_plugin").(string)
	return Route{Redirect: redirect, Action: action, Deprecated: advice(entry, "deprecation"), Removed: advice(entry, "tombstone")}, err
}

func advice(entry *value.Map, key string) string {
	if entry.Value(key) == nil {
		return ""
	}
	if text, ok := value.Source(child(entry, key).Value("warning_text")); ok {
		return text
	}
	return "see its documentation"
}

func (c *Collection) runtime() (*value.Map, error) {
	if _, err := os.Stat(c.runtimeFile); err != nil {
		return nil, nil //nolint:nilerr // The file is optional.
	}
	return c.files.LoadVars(c.runtimeFile)
}

// Group returns the full names of the modules in an action group, such as acme.web.all.
func (f *Finder) Group(name string, pos diag.Pos) ([]string, error) {
	var members []string
	pending := []string{name}
	for i := 0; i < len(pending); i++ {
		owner, entries, err := f.groupEntries(pending[i])
		if err != nil {
			return nil, err
		}
		if entries == nil && i == 0 {
			return nil, diag.Errorf(pos, "there is no action group %q", name).
				WithHint("groups are listed in a collection's meta/runtime.yml, and named namespace.collection.group")
		}
		for _, entry := range entries {
			if member, ok := entry.(string); ok {
				members = append(members, qualify(owner, member))
				continue
			}
			metadata, _ := entry.(*value.Map)
			for _, other := range names(child(metadata, "metadata").Value("extend_group")) {
				if other = qualify(owner, other); !slices.Contains(pending, other) {
					pending = append(pending, other)
				}
			}
		}
	}
	return members, nil
}

func (f *Finder) groupEntries(name string) (owner string, entries []any, err error) {
	owner, short, _ := fqcn.Split(name)
	c := f.Find(owner)
	if owner == "" || owner == fqcn.Builtin {
		owner, c = fqcn.Builtin, f.Builtin()
	}
	if c == nil {
		return owner, nil, nil
	}
	runtime, err := c.runtime()
	groups := child(runtime, "action_groups")
	for _, key := range []string{short, name} {
		if list, ok := value.Seq(groups.Value(key)); ok {
			return owner, append([]any{}, list...), nil
		}
	}
	return owner, nil, err
}

func qualify(owner, name string) string {
	if _, _, ok := fqcn.Split(name); ok {
		return name
	}
	return owner + "." + name
}

func names(v any) []string {
	items, ok := value.Seq(v)
	if !ok && v != nil {
		items = []any{v}
	}
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = value.Str(item)
	}
	return all
}

func child(m *value.Map, key string) *value.Map {
	inner, _ := m.Value(key).(*value.Map)
	return inner
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
