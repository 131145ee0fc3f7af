// Package pyplugin runs Python plugins on the controller, with the user's own ansible-core. They are not sandboxed, so
// they run only when the user allows it.
//
// Plugins are found by their files. Python starts when one of them is first used, as a helper process that answers
// requests, and may ask the engine questions meanwhile. The folder python holds that side.
package pyplugin

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/project/ansiblecore"
	"github.com/playwarden/playwarden/host/internal/project/collection"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// Kind is a kind of plugin, by the name of its folder in a collection.
type Kind string

// The kinds.
const (
	Filter    Kind = "filter"
	Test      Kind = "test"
	Lookup    Kind = "lookup"
	Inventory Kind = "inventory"
	Action    Kind = "action"
	Vars      Kind = "vars"
	Callback  Kind = "callback"
	Cache     Kind = "cache"
)

var pathSettings = map[Kind]config.Setting[[]string]{
	Filter: config.FilterPluginPath, Test: config.TestPluginPath, Lookup: config.LookupPluginPath, Inventory: config.InventoryPluginPath,
	Action: config.ActionPluginPath, Vars: config.VarsPluginPath, Callback: config.CallbackPluginPath, Cache: config.CachePluginPath,
}

// Noun returns what messages call a plugin of this kind.
func (k Kind) Noun() string {
	if k == Filter || k == Test || k == Lookup || k == Callback {
		return string(k)
	}
	return string(k) + " plugin"
}

// Options are the plugins' surroundings.
type Options struct {
	Config      *config.Config
	Files       *datafile.Loader
	Collections *collection.Finder
	AnsibleCore func() (*ansiblecore.Installation, error)
	// Changed is called when a name may have come to mean another plugin.
	Changed func()
	Warn    diag.Warn
	Log     hclog.Logger
}

// Plugins holds a project's Python plugins. It is safe for concurrent use.
type Plugins struct {
	Options
	// Each kind has helpers of its own, so that one which waits for another kind never waits for itself.
	templating, actions, vars, cache *pool
	// leases holds the helper of each evaluation that is using one.
	leases   sync.Map
	varsList atomic.Pointer[varsList]

	mu sync.Mutex
	// folders holds those beside playbooks and in roles, and collections the folders that had collections.
	folders     map[Kind][]string
	collections []string
	found       map[key]found
	sources     map[key]*source
}

// New returns a project's plugins. The caller must close them.
func New(o Options) *Plugins {
	p := &Plugins{Options: o, folders: map[Kind][]string{}, found: map[key]found{}, sources: map[key]*source{}}
	p.templating, p.actions = newPool(p, templatingRole, manyHelpers), newPool(p, actionRole, manyHelpers)
	p.vars, p.cache = newPool(p, varsRole, 1), newPool(p, cacheRole, 1)
	return p
}

// AddFolder makes the plugins beside a playbook or in a role known.
func (p *Plugins) AddFolder(dir string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	paths := p.Collections.Paths()
	changed := !slices.Equal(paths, p.collections)
	p.collections = paths
	for kind := range pathSettings {
		if folder := filepath.Join(dir, string(kind)+"_plugins"); !slices.Contains(p.folders[kind], folder) && isDir(folder) {
			p.folders[kind], changed = append(p.folders[kind], folder), true
		}
	}
	if changed {
		clear(p.found)
		p.varsList.Store(nil)
		p.Changed()
	}
}

// Interrupt ends the helpers that work for tasks, and fails the calls that they are working on.
func (p *Plugins) Interrupt() {
	p.templating.close()
	p.actions.close()
}

// Close ends all helpers, but for those of callbacks.
func (p *Plugins) Close() {
	p.Interrupt()
	p.vars.close()
	p.cache.close()
}

func (p *Plugins) allowed() bool {
	return config.AllowPythonPlugins.Get(p.Config) && !config.NoPython.Get(p.Config)
}

// Plugin is one that is written in Python.
type Plugin struct {
	Kind Kind
	// Name is what it is called after all redirects.
	Name, Path string
	// Presumed says that only running the file would tell whether it has a plugin of this name.
	Presumed bool
}

// Refusal is the cause of the error for a plugin that may not run.
type Refusal struct{ Plugin }

func (r Refusal) Error() string { return "the " + r.Kind.Noun() + " " + r.Name + " may not run" }
func (r Refusal) Unwrap() error { return templar.ErrRefused }

// Refuse returns nil if the plugin may run, and else why it may not.
func (p *Plugins) Refuse(plugin Plugin) error {
	if p.allowed() {
		return nil
	}
	is, why := "is", "Python plugins run only with --allow-python-plugins"
	hint := "they are not sandboxed: if you trust this one, pass that flag, or set allow_python_plugins under [playwarden]"
	if plugin.Presumed {
		is = "may be"
	}
	if config.NoPython.Get(p.Config) {
		why, hint = "--no-python refuses it", "do without it, or use --allow-python-plugins in place of --no-python"
	}
	problem := diag.Errorf(diag.Pos{}, "the %s %s %s Python (%s), and %s", plugin.Kind.Noun(), plugin.Name, is, plugin.Path, why)
	problem.Cause, problem.Hint = Refusal{plugin}, hint
	return problem
}

// failure names a plugin in its error.
func failure(plugin Plugin, err error, pos diag.Pos) error {
	problem := diag.At(pos, err)
	return diag.Errorf(pos, "the %s %s failed: %s", plugin.Kind.Noun(), plugin.Name, problem.Msg).WithHint("%s", problem.Hint)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
