package pymodule

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/ansiblecore"
	"github.com/playwarden/playwarden/host/internal/project/collection"
	"github.com/playwarden/playwarden/internal/filestamp"
)

// Library finds modules, action plugins and module_utils where Ansible would. It is safe for concurrent use.
type Library struct {
	Config      *config.Config
	Collections *collection.Finder
	Core        func() (*ansiblecore.Installation, error)
	// First holds folders of modules that are searched before all others.
	First []string

	mu sync.Mutex
	// beside holds the folders of playbooks and roles, in the order of their loading.
	beside   []string
	listings map[string]map[string]string

	modules memo[[2]string, *Module]
	sources memo[string, *source]
	bundles memo[bundleKey, *bundle]
}

// memo works out the value of each key once.
type memo[K comparable, V any] struct{ entries sync.Map }

func (m *memo[K, V]) get(key K, work func() (V, error)) (V, error) {
	entry, ok := m.entries.Load(key)
	if !ok {
		entry, _ = m.entries.LoadOrStore(key, sync.OnceValues(work))
	}
	return entry.(func() (V, error))()
}

// AddFolder adds what lies beside a playbook or in a role. It wins over the settings' folders, and over later ones.
func (l *Library) AddFolder(dir string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Contains(l.beside, dir) {
		l.beside = append(l.beside, dir)
	}
}

// folders returns where one kind of file is searched for, in order.
func (l *Library) folders(beside string, setting config.Setting[[]string]) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var folders []string
	for _, dir := range l.beside {
		folders = append(folders, filepath.Join(dir, beside))
	}
	return append(folders, setting.Get(l.Config)...)
}

// Own returns the project's own module with a short name, or nil.
func (l *Library) Own(name string) (*Module, error) {
	for _, dir := range slices.Concat(l.First, l.folders("library", config.ModulePath)) {
		if file := l.moduleIn(dir, name); file != "" {
			return l.load(name, "ansible.legacy."+strings.ReplaceAll(name, ".", "_"), file)
		}
	}
	return nil, nil
}

// OwnAction returns the file of the project's own action plugin with a short name, or "".
func (l *Library) OwnAction(name string) string {
	for _, dir := range l.folders("action_plugins", config.ActionPluginPath) {
		if file := l.listing(dir)[name+".py"]; file != "" {
			return file
		}
	}
	return ""
}

// InCollection returns a collection's module, or nil.
func (l *Library) InCollection(c *collection.Collection, name string) (*Module, error) {
	base := c.Path(name, "plugins", "modules")
	file := l.moduleIn(filepath.Dir(base), filepath.Base(base))
	if file == "" {
		return nil, nil
	}
	return l.load(c.Name+"."+name, collectionsPackage+"."+c.Name+".plugins.modules."+name, file)
}

// InCore returns a module of the user's ansible-core, or nil.
func (l *Library) InCore(core *ansiblecore.Installation, name string) (*Module, error) {
	file := l.listing(filepath.Join(core.Dir, "modules"))[name+".py"]
	if file == "" {
		return nil, nil
	}
	return l.load("ansible.builtin."+name, "ansible.modules."+name, file)
}

func (l *Library) load(name, pythonName, file string) (*Module, error) {
	return l.modules.get([2]string{name, file}, func() (*Module, error) {
		stamp := filestamp.Of(file)
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("cannot read the module %s: %w", name, err)
		}
		m := newModule(name, pythonName, file, text)
		m.stamp = stamp
		// The Python file beside a PowerShell module is only its documentation.
		if script := strings.TrimSuffix(file, ".py") + ".ps1"; m.Style == OldStyle && IsFile(script) {
			m.Path, m.Style = script, PowerShell
		}
		return m, nil
	})
}

// moduleIn returns a module's file in a folder, or "". A leading underscore marks a deprecated name.
func (l *Library) moduleIn(dir, name string) string {
	files := l.listing(dir)
	for _, candidate := range []string{name + ".py", name, "_" + name + ".py"} {
		if files[candidate] != "" {
			return files[candidate]
		}
	}
	return ""
}

// listing returns the files of a folder by their names, with and without their endings. A folder of modules that a
// setting or a flag names is searched two levels deep.
func (l *Library) listing(dir string) map[string]string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.listings == nil {
		l.listings = map[string]map[string]string{}
	}
	if l.listings[dir] == nil {
		l.listings[dir] = map[string]string{}
		depth := 0
		if slices.Contains(l.First, dir) || slices.Contains(config.ModulePath.Get(l.Config), dir) {
			depth = 2
		}
		l.list(dir, depth, l.listings[dir])
	}
	return l.listings[dir]
}

func (l *Library) list(dir string, depth int, files map[string]string) {
	entries, _ := os.ReadDir(dir) // The registry of Wasm plugins reports a folder that cannot be read.
	var below []string
	for _, entry := range entries {
		name, file := entry.Name(), filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(name, ".") || strings.HasPrefix(name, "__") || l.ignores(name):
		case entry.Type().IsRegular() || IsFile(file):
			for _, key := range []string{name, strings.TrimSuffix(name, filepath.Ext(name))} {
				if files[key] == "" || filepath.Ext(files[key]) == ".ps1" {
					files[key] = file
				}
			}
		case depth > 0:
			below = append(below, file)
		}
	}
	for _, folder := range below {
		l.list(folder, depth-1, files)
	}
}

func (l *Library) ignores(name string) bool {
	return strings.HasSuffix(name, ".wasm") || slices.ContainsFunc(config.ModuleIgnoreExts.Get(l.Config), func(ending string) bool {
		return ending != "" && strings.HasSuffix(name, ending)
	})
}

// IsFile reports whether a path leads to a regular file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
