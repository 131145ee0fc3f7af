package engine

import (
	"context"
	"os"
	"path/filepath"

	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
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
	p.library = p.plugins.Extend(filters.New(filters.Options{Warn: p.warn, Vaulted: p.Loader.Vaulted}), lookups.New(lookups.Options{
		Config: p.Config, Loader: p.Loader, Inventory: func() *inventory.Inventory { return p.Inventory }, Warn: p.warn,
		Running: func() context.Context { return p.running },
	}))
}

// addEarlyFolders makes the Python plugins beside the playbooks known before the inventory is read, which may need them.
func (p *Project) addEarlyFolders() {
	var dirs []string
	if p.Dir != "" {
		dirs = append(dirs, p.Config.Path(p.Dir))
	}
	for _, path := range p.options.Playbooks {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			dirs = append(dirs, filepath.Dir(p.Config.Path(path)))
		}
	}
	for _, dir := range dirs {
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
	plugins *pyplugin.Plugins
	own     *option.OwnPlugins
}

func (f folders) AddFolder(dir string) error {
	f.plugins.AddFolder(dir)
	f.own.AddFolder(dir)
	return f.Resolver.AddFolder(dir)
}
