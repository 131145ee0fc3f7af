// Package actions decides what a task's action names: a statement, a Wasm module, or something that cannot be run.
package actions

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/argspec"
	"github.com/playwarden/playwarden/host/internal/collection"
	"github.com/playwarden/playwarden/host/internal/diag"
	"github.com/playwarden/playwarden/host/internal/playbook"
	"github.com/playwarden/playwarden/host/internal/plugin"
	"github.com/playwarden/playwarden/host/internal/statements"
	"github.com/playwarden/playwarden/host/internal/value"
)

// pluginFolders names the folder for each kind of plugin, beside a playbook or in a role, and in a collection.
var pluginFolders = []struct {
	kind                 abi.Kind
	beside, inCollection string
}{
	{abi.KindModule, "library", "modules"},
	{abi.KindStrategy, "strategy_plugins", "strategy"},
	{abi.KindCallback, "callback_plugins", "callback"},
}

// Resolver implements playbook.Modules. It is safe for concurrent use.
type Resolver struct {
	Registry    *plugin.Registry
	Collections *collection.Finder
	Warn        diag.Warn
	// Listing turns the refusal of a Python module into a warning, for commands that run nothing.
	Listing bool
}

// Wasm is a module that runs in the sandbox.
type Wasm struct{ Plugin *plugin.Plugin }

// Name returns the name in the manifest.
func (w Wasm) Name() string { return w.Plugin.Spec.Name }

// FreeForm reports whether the module takes a command line.
func (w Wasm) FreeForm() bool { return w.Plugin.Spec.Module.FreeForm != "" }

// Check refuses the parameters that the module does not support.
func (w Wasm) Check(args *value.Map, pos diag.Pos) error {
	var problems diag.List
	problems.Add(argspec.Refused(w.Plugin.Spec, args))
	for _, problem := range problems {
		problem.Pos = problem.Pos.Or(pos)
	}
	return problems.Err()
}

// foreign is a module that exists, but not as Wasm.
type foreign struct{ name string }

func (f foreign) Name() string                   { return f.name }
func (foreign) FreeForm() bool                   { return true }
func (foreign) Check(*value.Map, diag.Pos) error { return nil }

// AddFolder makes the plugins beside a playbook or in a role known.
func (r *Resolver) AddFolder(dir string) error {
	var err error
	for _, folder := range pluginFolders {
		err = errors.Join(err, r.Registry.AddDir(folder.kind, filepath.Join(dir, folder.beside), ""))
	}
	return err
}

// AddCollection makes the plugins known of the collection that a full name belongs to, if it is installed.
func (r *Resolver) AddCollection(name string) error {
	owner, _, ok := collection.Split(name)
	if !ok {
		return nil
	}
	c := r.Collections.Find(owner)
	if c == nil {
		return nil
	}
	var err error
	for _, folder := range pluginFolders {
		err = errors.Join(err, r.Registry.AddDir(folder.kind, filepath.Join(c.Dir, "plugins", folder.inCollection), owner))
	}
	return err
}

// Find returns what a name means. For a module that exists and cannot be run, it returns both that and an error.
func (r *Resolver) Find(name string, collections []string, pos diag.Pos) (playbook.Module, error) {
	if _, _, qualified := collection.Split(name); !qualified {
		for _, owner := range collections {
			if module, err := r.find(owner+"."+name, pos, nil); module != nil || err != nil {
				return module, err
			}
		}
	}
	if module, err := r.find(name, pos, nil); module != nil || err != nil {
		return module, err
	}
	return nil, r.unknown(name, pos)
}

// find returns nil and no error for a name that means nothing. Seen holds the names that redirected here.
func (r *Resolver) find(name string, pos diag.Pos, seen []string) (playbook.Module, error) {
	if slices.Contains(seen, name) {
		return nil, diag.Errorf(pos, "the redirects of %s go round in a circle", name)
	}
	if err := r.AddCollection(name); err != nil {
		return nil, diag.At(pos, err)
	}
	if target, err := r.route(name, pos); err != nil {
		return nil, err
	} else if target != "" {
		return r.find(target, pos, append(seen, name))
	}
	short := strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.")
	if statement := statements.Find(short); statement != nil {
		return statement, nil
	}
	found, ok := r.Registry.Find(abi.KindModule, name)
	path, isForeign := r.Registry.Foreign(abi.KindModule, name)
	switch {
	case ok && (!isForeign || found.Spec.Name == name):
		return Wasm{found}, nil
	case !isForeign:
		return nil, nil
	}
	problem := diag.Errorf(pos, "%s is a Python module (%s), and only Wasm modules can be run", name, path).
		WithHint("run this playbook with Ansible, or port the module; see docs/compatibility.md")
	if r.Listing {
		r.Warn.At(diag.Pos{}, "%s", problem.Msg)
		return foreign{name}, nil
	}
	return foreign{name}, problem
}

// route returns the name that a collection redirects one of its own to, or "".
func (r *Resolver) route(name string, pos diag.Pos) (string, error) {
	owner, short, ok := collection.Split(name)
	if !ok || r.Collections.Find(owner) == nil {
		return "", nil
	}
	route, err := r.Collections.Find(owner).Route("modules", short)
	if route == (collection.Route{}) && err == nil {
		// A redirect of an action plugin counts only where it leads to something that we have.
		action, _ := r.Collections.Find(owner).Route("action", short)
		if strings.HasPrefix(action.Redirect, "ansible.builtin.") {
			route = action
		}
	}
	if route.Removed != "" {
		return "", diag.Errorf(pos, "%s has been removed from its collection", name).WithHint("%s", route.Removed)
	}
	if route.Deprecated != "" {
		r.Warn.Deprecated(pos, "%s is deprecated: %s", name, route.Deprecated)
	}
	return route.Redirect, err
}

func (r *Resolver) unknown(name string, pos diag.Pos) error {
	problem := diag.Errorf(pos, "there is no module %q", name).WithHint(`"playwarden doc -l" lists the modules`)
	owner, short, qualified := collection.Split(name)
	if qualified && !strings.HasPrefix(owner, "ansible.builtin") && owner != "ansible.legacy" && r.Collections.Find(owner) == nil {
		return problem.WithHint("the collection %s is not installed", owner)
	}
	candidates := append(statements.Names(), "meta", "include_tasks", "import_tasks", "include_role", "import_role")
	for _, known := range r.Registry.Names(abi.KindModule) {
		candidates = append(candidates, known[strings.LastIndex(known, ".")+1:])
	}
	return problem.Suggest(short, candidates)
}
