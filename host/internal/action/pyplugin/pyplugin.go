// Package pyplugin runs Python filters, tests, lookups and inventory plugins on the controller, with the user's own
// ansible-core. They are not sandboxed, so they run only when the user allows it.
//
// Plugins are found by their files. Python starts when one of them is first used.
package pyplugin

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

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
)

var pathSettings = map[Kind]config.Setting[[]string]{
	Filter: config.FilterPluginPath, Test: config.TestPluginPath, Lookup: config.LookupPluginPath, Inventory: config.InventoryPluginPath,
}

// Noun returns what messages call a plugin of this kind.
func (k Kind) Noun() string {
	if k == Inventory {
		return "inventory plugin"
	}
	return string(k)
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
	helper helper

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
	p.helper.free.L = &p.helper.mu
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
		p.Changed()
	}
}

// Close ends the helper, and fails the call that it is working on.
func (p *Plugins) Close() { p.helper.close() }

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

// refuse returns nil if the plugin may run.
func (p *Plugins) refuse(plugin Plugin) error {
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

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
