package actions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/pymodule"
	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/action/statements"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/collection"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
)

// search is the way from one name to its module. Its methods return nil and no error for a name that means nothing.
type search struct {
	*Resolver
	pos diag.Pos
	// seen holds the names that have been tried, each of which redirected to the next.
	seen []string
	// modulesOnly passes over action plugins, for one that runs the module of its own name.
	modulesOnly bool
}

// Find returns what a name means. For a Refused module it returns both that and its problem.
//
// A short name is looked for in the task's collections, in the project's own folders, among the built-in modules, and
// last in the user's ansible-core.
func (r *Resolver) Find(name string, collections []string, pos diag.Pos) (playbook.Module, error) {
	var names []string
	if _, _, qualified := fqcn.Split(name); !qualified {
		for _, owner := range collections {
			names = append(names, owner+"."+name)
		}
	}
	s := &search{Resolver: r, pos: pos}
	for _, candidate := range append(names, name) {
		s.seen = nil
		module, err := s.find(candidate)
		if wasm, isWasm := module.(Wasm); isWasm && candidate != name {
			module = r.byShortName(wasm, name)
		}
		refused, isRefused := module.(Refused)
		switch {
		case err != nil:
			return nil, diag.At(pos, err)
		case isRefused && r.Listing:
			r.Warn.At(diag.Pos{}, "%s", refused.Problem.Msg)
			return module, nil
		case isRefused:
			return module, refused.Problem
		case module != nil:
			return module, nil
		}
	}
	problem := s.unknown(name)
	problem.Cause = playbook.ErrUnknownModule
	if _, err := r.Library.Core(); err != nil {
		// Only an ansible-core could tell a misspelt name from one of its modules, or from one of a collection beside it.
		return Refused{name: name, Problem: problem}, problem
	}
	return nil, problem
}

// byShortName returns what a collection's module counts as where the keyword collections has led a short name to it:
// nothing if the name is a statement's, and one that needs consent if it is a built-in module's.
func (r *Resolver) byShortName(found Wasm, name string) playbook.Module {
	if kinds.Of(abi.KindModule).Reserves(name) {
		return nil
	}
	return Wasm{r.Registry.As(found.Plugin, name), r}
}

func (s *search) find(name string) (playbook.Module, error) {
	if slices.Contains(s.seen, name) {
		return nil, diag.Errorf(s.pos, "the redirects of %s go round in a circle", name)
	}
	s.seen = append(s.seen, name)
	switch owner, short, _ := fqcn.Split(name); owner {
	case "", fqcn.Legacy:
		return s.inProject(short)
	case fqcn.Builtin:
		return s.inBuiltin(short)
	default:
		return s.inCollection(owner, short)
	}
}

// wasm returns the Wasm module that answers to a name, and whether the setting prefer_python passes it over.
func (s *search) wasm(name string) (found *plugin.Plugin, passedOver bool) {
	found, ok := s.Registry.Find(abi.KindModule, name)
	if !ok {
		return nil, false
	}
	preferred := config.PreferPython.Get(s.Library.Config)
	return found, slices.Contains(preferred, name) || slices.Contains(preferred, found.FullName())
}

func (s *search) inProject(name string) (playbook.Module, error) {
	found, passedOver := s.wasm(name)
	if found != nil && !found.Builtin && !passedOver {
		return Wasm{found, s.Resolver}, nil
	}
	if file := s.Library.OwnAction(name); file != "" && !s.modulesOnly {
		return s.actionPlugin(name, pyplugin.Plugin{Kind: pyplugin.Action, Name: name, Path: file}), nil
	}
	if statements.Find(name) != nil {
		return s.inBuiltin(name)
	}
	own, err := s.Library.Own(name)
	switch {
	case err != nil:
		return nil, err
	case own == nil:
		return s.inBuiltin(name)
	case found != nil && slices.ContainsFunc(found.Spec.Options, func(o abi.Option) bool { return o.Controller != nil }):
		s.Warn.At(diag.In(own.Path), "this file takes the place of the built-in %s, and is sent no files from the controller", name)
	}
	return s.admit(own), nil
}

func (s *search) inBuiltin(name string) (playbook.Module, error) {
	if statement := statements.Find(name); statement != nil {
		return s.statement(statement)
	}
	full := fqcn.Builtin + "." + name
	found, passedOver := s.wasm(full)
	switch {
	case found != nil && !passedOver:
		return Wasm{found, s.Resolver}, nil
	case found != nil && !strings.HasPrefix(found.FullName(), fqcn.Builtin+"."):
		return s.find(found.FullName())
	}
	core, err := s.Library.Core()
	if err != nil {
		return nil, nil //nolint:nilerr // The name may as well be misspelt; unknown gives both hints.
	}
	return s.routed(s.Collections.Builtin(), name, func() (*pymodule.Module, error) { return s.Library.InCore(core, name) })
}

// statement refuses one that stands for a module that cannot be run, as gather_facts does for a project's own setup.
func (s *search) statement(statement *statements.Statement) (playbook.Module, error) {
	if statement.StandsFor() == "" {
		return statement, nil
	}
	module, err := s.find(statement.StandsFor())
	if _, isRefused := module.(Refused); isRefused || err != nil {
		return module, err
	}
	return statement, nil
}

func (s *search) inCollection(owner, name string) (playbook.Module, error) {
	full := owner + "." + name
	if err := s.AddCollection(full); err != nil {
		return nil, err
	}
	if found, passedOver := s.wasm(full); found != nil && !passedOver {
		return Wasm{found, s.Resolver}, nil
	}
	c := s.Collections.Find(owner)
	if c == nil {
		return nil, nil
	}
	return s.routed(c, name, func() (*pymodule.Module, error) { return s.Library.InCollection(c, name) })
}

// routed follows what a collection says about one of its names, and opens the module if that leads nowhere else.
func (s *search) routed(c *collection.Collection, name string, open func() (*pymodule.Module, error)) (playbook.Module, error) {
	full := c.Name + "." + name
	route, err := c.Route("modules", name)
	if err != nil {
		return nil, err
	}
	action, _ := c.Route("action", name) // It is in the same file.
	if advice := cmp.Or(route.Removed, action.Removed); advice != "" {
		return nil, diag.Errorf(s.pos, "%s has been removed from its collection", full).WithHint("%s", advice)
	}
	if route.Deprecated != "" {
		s.Warn.Deprecated(s.pos, "%s is deprecated: %s", full, route.Deprecated)
	}
	if route.Redirect != "" {
		return s.find(route.Redirect)
	}
	module, err := open()
	file := c.Path(name, "plugins", "action") + ".py"
	switch other := cmp.Or(route.Action, action.Redirect); {
	case err != nil:
		return nil, err
	case module != nil && module.Style == pymodule.PowerShell:
		// A role for several systems may hold such tasks, and never run them.
		return Python{module}, nil
	case other != "" && module == nil, strings.HasPrefix(action.Redirect, fqcn.Builtin+"."):
		return s.find(other)
	case s.modulesOnly:
	case other != "":
		return s.sharedActionPlugin(full, other)
	case pymodule.IsFile(file) && c.Name == fqcn.Builtin:
		return s.needsCoreAction(full, file), nil
	case pymodule.IsFile(file):
		return s.actionPlugin(full, pyplugin.Plugin{Kind: pyplugin.Action, Name: full, Path: file}), nil
	}
	if module == nil {
		return nil, nil
	}
	return s.admit(module), nil
}

// admit returns the module, or why it may not run.
func (s *search) admit(module *pymodule.Module) playbook.Module {
	refused := Refused{name: module.Name(), Path: module.Path, Module: module}
	if module.NeedsPython() && config.NoPython.Get(s.Library.Config) {
		refused.Problem = diag.Errorf(s.pos, "%s is a Python module (%s), and --no-python or the setting no_python refuses those",
			module.Name(), module.Path).WithHint("use a Wasm module, or allow Python")
		return refused
	}
	if module.Style != pymodule.Python {
		return Python{module}
	}
	if _, err := s.Library.Core(); err != nil {
		cause := diag.At(s.pos, err)
		refused.Problem = diag.Errorf(s.pos, "%s is a Python module (%s) that needs ansible-core's module_utils, but %s",
			module.Name(), module.Path, cause.Msg).WithHint("%s", cause.Hint)
		return refused
	}
	return Python{module}
}

// unknown explains a name that led nowhere.
func (s *search) unknown(name string) *diag.Error {
	problem := diag.Errorf(s.pos, "there is no module %q", name).WithHint(`"playwarden doc -l" lists the modules`)
	last := s.seen[len(s.seen)-1]
	owner, short, qualified := fqcn.Split(last)
	_, passedOver := s.wasm(last)
	switch {
	case qualified && owner != fqcn.Builtin && owner != fqcn.Legacy && s.Collections.Find(owner) == nil:
		return problem.WithHint("the collection %s is not installed", owner)
	case passedOver:
		return problem.WithHint("the setting prefer_python names it, and it has no Python version here")
	}
	if _, err := s.Library.Core(); err != nil {
		problem = problem.WithHint("%s; ansible-core's others can be run too, but %s", problem.Hint, diag.At(s.pos, err).Msg)
	}
	candidates := append(statements.Names(), "meta", "include_tasks", "import_tasks", "include_role", "import_role")
	for _, known := range s.Registry.Names(abi.KindModule) {
		candidates = append(candidates, fqcn.Last(known))
	}
	return problem.Suggest(short, candidates)
}
