// Package actions decides what a task's action names: a statement, a Wasm module, one of Ansible's own kinds of
// module, or something that cannot be run.
package actions

import (
	"cmp"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/pymodule"
	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/project/collection"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

// Resolver implements playbook.Modules. It is safe for concurrent use.
type Resolver struct {
	Registry    *plugin.Registry
	Library     *pymodule.Library
	Plugins     *pyplugin.Plugins
	Collections *collection.Finder
	Warn        diag.Warn
	// Listing turns the refusal of a module into a warning, for commands that run nothing.
	Listing bool

	// manuals holds a *manual for the path of each Python module that a built-in one has had to ask about.
	manuals sync.Map
}

// Wasm is a module that runs in the sandbox.
type Wasm struct {
	Plugin *plugin.Plugin
	// resolver finds the Python module that a built-in one falls back on.
	resolver *Resolver
}

// Name returns the name with its collection, so that two collections' modules never share their module_defaults.
func (w Wasm) Name() string { return w.Plugin.FullName() }

// FreeForm reports whether the module takes a command line.
func (w Wasm) FreeForm() bool { return w.Plugin.Spec.Module.FreeForm != "" }

// Check refuses the parameters that the module does not support, unless its Python counterpart runs in its place.
func (w Wasm) Check(args *value.Map, pos diag.Pos) error {
	fallback := w.Fallback(args, pos)
	if fallback.Action != nil {
		return nil
	}
	var problems diag.List
	problems.Add(argspec.Refused(w.Plugin.Spec, args))
	for _, problem := range problems {
		problem.Pos = problem.Pos.Or(pos)
	}
	return fallback.Explain(problems.Err())
}

// Python is a Python module, a script or a binary.
type Python struct{ *pymodule.Module }

// Refused is a module that exists, and cannot be run.
type Refused struct {
	// Path is the file that stands in the way.
	Path    string
	Problem *diag.Error
	// Module is set if it would run, were Python allowed and an ansible-core at hand.
	Module *pymodule.Module
	// Plugin is set if it would run, were Python plugins allowed.
	Plugin *pyplugin.Plugin
	name   string
}

// Name returns the name that the task's own led to.
func (r Refused) Name() string { return r.name }

// FreeForm accepts any arguments.
func (Refused) FreeForm() bool { return true }

// Check has nothing to add to Problem.
func (Refused) Check(*value.Map, diag.Pos) error { return nil }

// AddFolder makes the plugins beside a playbook or in a role known.
func (r *Resolver) AddFolder(dir string) error {
	r.Library.AddFolder(dir)
	return r.Registry.AddFolder(dir)
}

// AddCollection makes the plugins known of the collection that a full name belongs to, if it is installed.
func (r *Resolver) AddCollection(name string) error {
	owner, _, ok := fqcn.Split(name)
	if !ok {
		return nil
	}
	c := r.Collections.Find(owner)
	if c == nil {
		return nil
	}
	return r.Registry.AddCollection(c.Dir, owner)
}

// CallbackName returns the full name of a callback that has moved from ansible-core to a collection, such as dense,
// unless the project has one with that short name. It returns any other name as it is.
func (r *Resolver) CallbackName(name string) string {
	_ = r.Registry.AddSearchPath(abi.KindCallback, r.Library.Config) // The run warns of what is wrong there.
	_, isWasm := r.Registry.Find(abi.KindCallback, name)
	_, isPython := r.Registry.Foreign(abi.KindCallback, name)
	if isWasm || isPython {
		return name
	}
	route, _ := r.Collections.Builtin().Route("callback", name) // Without a route, the name is reported as unknown.
	return cmp.Or(route.Redirect, name)
}
