package pyplugin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
)

const builtinVars = "host_group_vars"

var (
	definesVars   = regexp.MustCompile(`\bVarsModule\b`)
	mustBeEnabled = regexp.MustCompile(`(?m)^\s*REQUIRES_(ENABLED|WHITELIST)\s*=\s*True`)
)

// varsPlugin implements inventory.VarsPlugin.
type varsPlugin struct {
	Plugin
	plugins *Plugins
}

// varsList is the vars plugins that run, for as long as the folders stay the same.
type varsList struct {
	plugins []inventory.VarsPlugin
	err     error
}

// VarsPlugins implements inventory.Options.VarsPlugins. With an error, it still returns those that can run.
func (p *Plugins) VarsPlugins() ([]inventory.VarsPlugin, error) {
	list := p.varsList.Load()
	if list == nil {
		list = p.listVars()
		p.varsList.Store(list)
	}
	return list.plugins, list.err
}

// listVars has Ansible's order: those that run just for being there, by name, and then those that are enabled.
func (p *Plugins) listVars() *varsList {
	list := &varsList{}
	var problems diag.List
	for _, name := range slices.Concat(p.unaskedVars(), config.VariablePluginsEnabled.Get(p.Config)) {
		if name == "" {
			continue
		}
		f := p.find(Vars, name, func(name string) bool { return fqcn.Short(name) == builtinVars })
		var plugin inventory.VarsPlugin
		switch {
		case f.err != nil:
		case f.Path != "":
			plugin, f.err = varsPlugin{f.Plugin, p}, p.Refuse(f.Plugin)
		case fqcn.Short(f.Name) != builtinVars:
			f.err = diag.Errorf(diag.Pos{}, "there is no vars plugin %s", name).
				WithHint("install its collection, or take it out of the setting vars_plugins_enabled")
		}
		problems.Add(f.err)
		if f.err == nil && !slices.Contains(list.plugins, plugin) {
			list.plugins = append(list.plugins, plugin)
		}
	}
	list.err = problems.Err()
	return list
}

func (p *Plugins) unaskedVars() (names []string) {
	p.mu.Lock()
	dirs := p.searched(Vars)
	p.mu.Unlock()
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // It was there a moment ago.
		for _, entry := range entries {
			name, isPython := strings.CutSuffix(entry.Name(), ".py")
			if !isPython || name == "__init__" || strings.HasPrefix(name, ".") {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err == nil && definesVars.Match(text) && !mustBeEnabled.Match(text) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (v varsPlugin) Vars(dir string, entities []inventory.Entity, stage string) (*value.Map, error) {
	described := value.NewList()
	for _, e := range entities {
		described.Append(value.NewList(e.Name, e.IsGroup, lazyMap{e.Vars}, value.ListOf(e.Related)))
	}
	// Nothing here has met a target, so what the plugin marks as a template is the user's.
	pos := diag.In(v.Path)
	c := &call{pos: pos, wire: &wire{trust: func(text string) (any, error) { return value.Trust(text, pos), nil }}}
	answer, err := v.plugins.vars.invoke(context.Background(), c, v.Plugin, "vars", dir, described, stage)
	vars, isMap := asData(answer, func(t *value.Template) any { return t }).(*value.Map)
	if err == nil && !isMap {
		err = fmt.Errorf("it must return a dict, not a value of the type %s", value.TypeName(answer))
	}
	if err != nil {
		return nil, failure(v.Plugin, err, pos)
	}
	return vars, nil
}

// lazyMap goes to a plugin as a mapping whose entries it asks for, so that no vault is opened in vain.
type lazyMap struct{ entries *value.Map }

func (m lazyMap) Lookup(name string) (any, bool) { return m.entries.Get(name) }

func (m lazyMap) Names() (names []string) {
	for name := range m.entries.Named() {
		names = append(names, name)
	}
	return names
}
