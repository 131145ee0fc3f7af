package engine

import (
	"context"
	"os"
	"path/filepath"

	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/action/wasmplugin"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/filters"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/lookups"
	"github.com/playwarden/playwarden/host/internal/target/conn/option"
)

// openLibrary joins the built-in filters, tests and lookups to the project's Python plugins.
func (p *Project) openLibrary() {
	p.plugins = pyplugin.New(pyplugin.Options{
		Config: p.Config, Files: p.Loader, Collections: p.Actions.Collections, AnsibleCore: p.AnsibleCore,
		Changed: func() { p.Templar.Forget() }, Warn: p.warn, Log: p.options.Log.Named("python"),
	})
	// The Wasm plugins are under Python's too, so that a collection's redirect can lead to one.
	p.openFunctions()
	native := p.functions.Extend(filters.New(filters.Options{Warn: p.warn, Vaulted: p.Loader.Vaulted}), lookups.New(lookups.Options{
		Config: p.Config, Loader: p.Loader, Inventory: func() *inventory.Inventory { return p.Inventory }, Warn: p.warn,
		Running: func() context.Context { return p.running }, Collections: p.Actions.Collections,
	}))
	p.Actions.Plugins = p.plugins
	p.library = p.plugins.Extend(native, native)
}

// earlyFolders returns the folders of the playbooks that are going to be loaded.
func (p *Project) earlyFolders() []string {
	var dirs []string
	if p.Dir != "" {
		dirs = append(dirs, p.Config.Path(p.Dir))
	}
	for _, path := range p.options.Playbooks {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			dirs = append(dirs, filepath.Dir(p.Config.Path(path)))
		}
	}
	return dirs
}

// addEarlyFolders makes the Python plugins beside the playbooks known before the inventory is read, which may need them.
func (p *Project) addEarlyFolders() {
	for _, dir := range p.earlyFolders() {
		p.Actions.Collections.AddPlaybookDir(dir)
		p.plugins.AddFolder(dir)
		p.ownPlugins.AddFolder(dir)
	}
	p.ownPlugins.AddDirs("connection", config.ConnectionPluginPath.Get(p.Config)...)
	p.ownPlugins.AddDirs("become", config.BecomePluginPath.Get(p.Config)...)
}

// folders is the loader's view of the modules. It tells the Python plugins of each folder too.
type folders struct {
	*actions.Resolver
	plugins   *pyplugin.Plugins
	own       *option.OwnPlugins
	functions *wasmplugin.Plugins
}

func (f folders) AddFolder(dir string) error {
	f.plugins.AddFolder(dir)
	f.own.AddFolder(dir)
	defer f.functions.Refresh()
	return f.Resolver.AddFolder(dir)
}
