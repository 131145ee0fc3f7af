package plugin

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manual"
)

// This file says which plugins must be in the lock file even if they ask for no grant: those that would run without
// the user ever having named them.

// NoteRole says that a folder is a role's. It must come before AddFolder.
func (r *Registry) NoteRole(dir string) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return // AddFolder fails in the same way.
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.roles[dir] = true
}

// bundleOf returns "role" or "collection" if a folder of plugins came inside one. The caller holds r.mu.
func (r *Registry) bundleOf(f folder) string {
	switch {
	case f.collection != "" || slices.Contains(strings.Split(f.dir, string(filepath.Separator)), collectionsFolder):
		return "collection"
	case r.roles[filepath.Dir(f.dir)]:
		return "role"
	}
	return ""
}

// As returns what a name means that has led to a plugin. If the name is a built-in's and the lock file does not list
// it for the plugin, that is a copy of the plugin which is refused. The plugin's other names go on working.
func (r *Registry) As(p *Plugin, name string) *Plugin {
	if p.Builtin || !r.hasBuiltin(p.Spec.Kind, name) || p.trust().lists(p.Spec.Kind, name) {
		return p
	}
	refused := *p
	refused.unlistedName = name
	return &refused
}

// RefusalByAnyName is Refusal, but also says if the plugin is refused under just one of the names that lead to it.
func (r *Registry) RefusalByAnyName(p *Plugin) error {
	for _, name := range spellings(p.Spec.Name, p.Spec.Aliases) {
		if found, ok := r.Find(p.Spec.Kind, name); ok && found.Spec == p.Spec && found.unlistedName != "" {
			return found.Refusal(diag.Pos{})
		}
	}
	return p.Refusal(diag.Pos{})
}

// Unlisted says why the plugin may not run until the lock file lists it, or returns "".
func (p *Plugin) Unlisted() string {
	switch {
	case p.unlistedName != "":
		return "takes the name of the built-in " + p.unlistedName
	case p.posesAsBuiltin() && !p.trust().lists(p.Spec.Kind, p.Spec.Name):
		return "takes the name of the built-in " + p.Spec.Name
	case p.bundle != "" && p.kind().RunWide && !p.trust().lists(p.Spec.Kind, p.Spec.Name):
		return "comes inside a " + p.bundle
	case p.trust().barred:
		return "is not built in, the setting locked_plugins is on"
	}
	return ""
}

// posesAsBuiltin reports whether the plugin's own name is a built-in's full name. By whatever name it was found, it
// would get the module_defaults that were meant for the built-in, and be reported as that.
func (p *Plugin) posesAsBuiltin() bool {
	name := p.Spec.Name
	return !p.Builtin && (isEnginesName(name) || name != fqcn.Last(name) && isBuiltinName(p.Spec.Kind, name))
}

// lists reports whether the user has agreed to a name. A full name stands for its last part too, as it does in a manifest.
func (t trust) lists(kind abi.Kind, name string) bool {
	return t.whole || slices.ContainsFunc(t.provides, func(entry string) bool {
		listed, ok := strings.CutPrefix(entry, string(kind)+" ")
		return ok && fqcn.Last(listed) == fqcn.Last(name)
	})
}

// Provides returns what a lock file's entry lists for some plugins: "KIND NAME" for each name and alias.
func Provides(plugins []abi.Plugin) []string {
	var entries []string
	for _, p := range plugins {
		for _, name := range slices.Concat([]string{p.Name}, p.Aliases) {
			entries = append(entries, string(p.Kind)+" "+name)
		}
	}
	return entries
}

// Takes returns lines that tell people every name, fact and option that a plugin takes.
func Takes(spec *abi.Plugin) []string {
	var builtin, reserved []string
	for _, name := range spellings(spec.Name, spec.Aliases) {
		switch {
		case isEnginesName(name) || slices.Contains(builtin, name) || slices.Contains(reserved, name):
		case kinds.Of(spec.Kind).Reserves(name):
			reserved = append(reserved, name)
		case isBuiltinName(spec.Kind, name):
			builtin = append(builtin, name)
		}
	}
	return manual.Takes(spec, builtin, reserved)
}
