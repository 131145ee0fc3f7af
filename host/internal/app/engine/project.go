// Package engine puts the parts together: a Project is what the settings and flags describe, and a Run runs
// playbooks in one.
package engine

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/action/pymodule"
	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/action/wasmplugin"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/format/keyvalue"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/host/internal/project/ansiblecore"
	"github.com/playwarden/playwarden/host/internal/project/collection"
	"github.com/playwarden/playwarden/host/internal/project/factcache"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/target/conn/option"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/lockfile"
)

// ProjectOptions describe a project.
type ProjectOptions struct {
	Config   *config.Config
	Keyring  *vault.Keyring
	Reporter *Reporter
	Log      hclog.Logger
	// Sources, if there are any, replace the setting inventory. ExtraVars holds what followed each -e.
	Sources, ExtraVars []string
	// ModulePath is searched before the setting library.
	ModulePath []string
	// Dir is the playbook's folder for a command that has no playbook.
	Dir string
	// Playbooks names those that are going to be loaded.
	Playbooks []string
	// Explaining keeps where each variable of the inventory came from. OnlyReadingLookups refuses the lookups that may act.
	Explaining, OnlyReadingLookups bool
	// Planning is nil unless the command makes a plan.
	Planning *Planning
}

// Project is the files, variables, inventory and plugins that a command works with.
type Project struct {
	Config    *config.Config
	Loader    *datafile.Loader
	Templar   *templar.Engine
	ExtraVars *value.Map
	// Inventory is nil until LoadInventory.
	Inventory *inventory.Inventory
	Registry  *plugin.Registry
	Actions   *actions.Resolver
	Cache     *factcache.Cache
	// AnsibleCore returns the user's own installation, which only Python content needs.
	AnsibleCore func() (*ansiblecore.Installation, error)
	// Dir is the playbook's folder for a command that has no playbook, or empty.
	Dir string

	options    ProjectOptions
	warn       diag.Warn
	plugins    *pyplugin.Plugins
	ownPlugins option.OwnPlugins
	library    *pyplugin.Library
	functions  *wasmplugin.Plugins
	// extraParts holds the variables of each -e.
	extraParts []*value.Map
	// running is the context of Execute, once that has begun.
	running context.Context
	// passed is set for a survey: see inventory.Options.
	passed func(problem *diag.Error, fatal bool)
}

// Open prepares a project. The caller must close it.
func Open(o ProjectOptions) (*Project, error) {
	c := o.Config
	p := &Project{Config: c, options: o, warn: o.Reporter.Warn, Dir: cmp.Or(o.Dir, config.PlaybookDir.Get(c))}
	p.AnsibleCore = sync.OnceValues(func() (*ansiblecore.Installation, error) { return ansiblecore.Find(c) })
	p.Loader = datafile.NewLoader(o.Keyring, p.warn)
	p.Loader.DuplicateKeys = config.DuplicateYAMLDictKey.Get(c)
	if config.MaskVault.Get(c) {
		p.Loader.Vaulted = o.Reporter.Secrets()
	}
	p.Actions = p.newResolver()
	p.openLibrary()
	p.Templar = templar.New(templar.Options{
		Library: p.wholeLibrary(), Lookups: witnessedLookups{p.lookups(), p},
		AllowBrokenConditionals: config.AllowBrokenConditionals.Get(c), AllowEmbeddedTemplates: config.AllowEmbeddedTemplates.Get(c),
		Wrote: p.Loader.Wrote, ReadFile: p.Loader.ReadTemplate, Managed: config.ManagedStr.Get(c), Warn: p.warn,
		Extensions: config.Jinja2Extensions.Get(c), Secret: o.Reporter.secrets.AddPassword,
	})
	err := templar.CheckExtensions(config.Jinja2Extensions.Get(c))
	if err != nil {
		return nil, err
	}
	if p.Cache, err = p.openCache(); err != nil {
		return nil, err
	}
	if p.ExtraVars, err = p.extraVars(o.ExtraVars); err != nil {
		return nil, err
	}
	limits, err := pluginLimits(c)
	if err != nil {
		return nil, err
	}
	p.Registry = plugin.NewRegistry(plugin.Options{Limits: limits, LockedOnly: config.LockedPlugins.Get(c), Log: o.Log.Named("plugin"), Warn: p.warn})
	p.Actions.Registry, p.functions.Registry = p.Registry, p.Registry
	p.addEarlyFolders()
	if err := p.addPluginPaths(); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// addLock reads the lock file in a folder, unless the settings name one.
func (p *Project) addLock(dir string) error {
	defer p.functions.Refresh()
	return p.Registry.AddLock(cmp.Or(config.LockFile.Get(p.Config), filepath.Join(dir, lockfile.Name)))
}

func (p *Project) newResolver() *actions.Resolver {
	collections := collection.NewFinder(p.Loader, config.CollectionsPaths.Get(p.Config))
	collections.Core, collections.BesideCore = p.AnsibleCore, config.CollectionsScanSysPath.Get(p.Config)
	library := &pymodule.Library{Config: p.Config, Collections: collections, Core: p.AnsibleCore}
	for _, dir := range p.options.ModulePath {
		library.First = append(library.First, p.Config.Path(dir))
	}
	return &actions.Resolver{Library: library, Collections: collections, Warn: p.warn}
}

func (p *Project) addPluginPaths() error {
	defer p.functions.Refresh()
	err := p.addLock(p.Config.Dir())
	if err != nil {
		return err
	}
	if p.Dir != "" {
		p.Dir = p.Config.Path(p.Dir)
		p.Actions.Collections.AddPlaybookDir(p.Dir)
		err = errors.Join(p.addLock(p.Dir), p.Actions.AddFolder(p.Dir))
	}
	err = errors.Join(err, p.addEarlyFunctions())
	for _, dir := range p.options.ModulePath {
		err = errors.Join(err, p.Registry.AddDir(abi.KindModule, p.Config.Path(dir), ""))
	}
	for _, kind := range kinds.All {
		// The others are added when they are chosen, after those beside the playbooks.
		if !kind.Optional {
			err = errors.Join(err, p.Registry.AddSearchPath(kind.Name, p.Config))
		}
	}
	return err
}

// Close frees the project's plugins.
func (p *Project) Close() {
	p.plugins.Close()
	p.Registry.Close()
}

// LoadInventory reads the inventory's sources.
func (p *Project) LoadInventory() (err error) {
	if err := p.openPythonCache(); err != nil {
		return err
	}
	sources := p.options.Sources
	if len(sources) == 0 {
		sources = config.HostList.Get(p.Config)
	}
	p.Inventory, err = inventory.Load(sources, inventory.Options{
		Config: p.Config, Loader: p.Loader, Templar: p.Templar, ExtraVars: p.ExtraVars, Warn: p.warn, Python: p.python,
		Wasm: p.findInventory, Foreign: p.plugins.FindInventory, Passed: p.passed, KeepOrigins: p.options.Explaining,
		VarsPlugins: p.varsPlugins(),
		CachedFacts: func(host string) *value.Map {
			facts, _ := p.Cache.Load(host)
			return facts
		},
	})
	return err
}

// python returns the controller's interpreter. That of the user's ansible-core has the libraries that were installed
// for its modules.
func (p *Project) python() string {
	if core, err := p.AnsibleCore(); err == nil && core.Python != "" {
		return core.Python
	}
	if python, err := exec.LookPath("python3"); err == nil {
		return python
	}
	return "/usr/bin/python3"
}

func (p *Project) mergesHashes() bool { return config.HashBehaviour.Get(p.Config) == "merge" }

func (p *Project) extraVars(given []string) (*value.Map, error) {
	all := value.NewMap(0)
	for _, text := range given {
		vars, err := p.parseExtraVars(text)
		if err != nil {
			return nil, err
		}
		all, p.extraParts = playbook.Combine(all, vars, p.mergesHashes()), append(p.extraParts, vars)
	}
	return all, nil
}

func (p *Project) parseExtraVars(text string) (*value.Map, error) {
	const source = "--extra-vars"
	switch {
	case text == "":
		return nil, nil
	case text[0] == '@':
		return p.Loader.LoadVars(p.Config.Path(text[1:]))
	case text[0] == '/' || text[0] == '.':
		return nil, diag.Errorf(diag.In(source), "%s looks like a file", text).WithHint("write @%s", text)
	case text[0] == '{' || text[0] == '[':
		v, err := p.Loader.Parse(source, []byte(text))
		vars, ok := v.(*value.Map)
		if err == nil && !ok {
			err = diag.Errorf(diag.In(source), "extra variables must be a mapping")
		}
		return vars, err
	}
	vars, err := keyvalue.Parse(text, diag.In(source), nil)
	if rest, ok := vars.Get(keyvalue.Rest); ok && strings.TrimSpace(value.Str(rest)) != "" {
		p.warn.At(diag.In(source), "some words are not key=value, and set nothing; quote a value that has spaces")
	}
	for _, v := range vars.All() {
		p.Loader.Note(value.Str(v))
	}
	return vars, err
}
