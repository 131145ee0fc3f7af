package check

import (
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/action/pymodule"
	"github.com/playwarden/playwarden/host/internal/action/statements"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/keyvalue"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// modules lets the loader keep each task, whatever it calls.
type modules struct {
	playbook.Modules
	found map[string]*called
}

// called is what a name led to. Module is nil if that is nothing, and then err says why.
type called struct {
	playbook.Module
	name string
	err  error
}

func (c *called) Name() string {
	if c.Module == nil {
		return c.name
	}
	return c.Module.Name()
}

func (c *called) FreeForm() bool                 { return c.Module == nil || c.Module.FreeForm() }
func (*called) Check(*value.Map, diag.Pos) error { return nil }

func (m *modules) AddFolder(dir string) error {
	clear(m.found)
	return m.Modules.AddFolder(dir)
}

func (m *modules) Find(name string, collections []string, pos diag.Pos) (playbook.Module, error) {
	key := name + " " + strings.Join(collections, " ")
	c := m.found[key]
	if c == nil {
		c = &called{name: name}
		c.Module, c.err = m.Modules.Find(name, collections, pos)
		m.found[key] = c
	}
	// Without a position, the loader is asking which of a task's keys is the module.
	if (c.Module == nil || errors.Is(c.err, playbook.ErrUnknownModule)) && !pos.Known() {
		return nil, c.err
	}
	return c, nil
}

// call surveys the module of a task.
func (at *site) call() {
	task := at.task
	pos := task.Own.KeyPos(task.Action).Or(task.Pos)
	if task.Chosen == nil {
		at.module(task.Module, pos)
		return
	}
	at.value(task.Chosen)
	for _, name := range at.names("module", task.Chosen, pos) {
		module, _ := at.loader.Modules.Find(name, task.Collections, pos) // What went wrong is in the module.
		at.module(module, pos)
	}
}

func (at *site) module(found playbook.Module, pos diag.Pos) {
	c, ok := found.(*called)
	if !ok {
		return
	}
	layers := append(at.ctx.Defaults.For(c.Name()), at.task.Args...)
	for _, layer := range layers {
		at.value(layer)
	}
	worker := c.Module
	if statement, ok := worker.(*statements.Statement); ok && statement.StandsFor() != "" {
		// The project may have replaced that module with one in Python.
		standIn, _ := at.Actions.Find(statement.StandsFor(), nil, pos)
		if python, isPython := standIn.(actions.Python); isPython {
			worker = python
		}
	}
	switch module := worker.(type) {
	case actions.Wasm:
		at.verdict("module", c.Name(), module.Plugin.Refusal(pos), pos)
		for _, layer := range layers {
			at.parameters(module, layer, pos)
		}
	case actions.Python:
		at.foreignModule(module.Module, nil, pos)
	case actions.Refused:
		switch {
		case module.Plugin != nil:
			at.python(*module.Plugin, pos)
		case module.Module != nil:
			at.foreignModule(module.Module, module.Problem, pos)
		default:
			at.refusedModule(module, pos)
		}
	default:
		at.verdict("module", c.Name(), c.err, pos)
	}
	at.arguments(c.Name())
}

// refusedModule records one that is unknown, or that depends on one of ansible-core's own action plugins.
func (at *site) refusedModule(module actions.Refused, pos diag.Pos) {
	f := Finding{Status: Unsupported, Kind: "module", Name: module.Name(), Reason: module.Problem.Msg, Advice: module.Problem.Hint}
	if module.Path != "" && config.NoPython.Get(at.Config) {
		f.refusal = module.Problem
	}
	at.add(f, pos)
}

// foreignModule records one of Ansible's own kinds of module. Problem is nil unless something is missing for it.
func (at *site) foreignModule(module *pymodule.Module, problem *diag.Error, pos diag.Pos) {
	f := Finding{Kind: "module", Name: module.Name(), File: module.Path}
	switch {
	case module.Style == pymodule.PowerShell:
		f.Status, f.Reason, f.Advice = Unsupported, "it is PowerShell, and Windows targets are not supported", "run those hosts with Ansible"
	case module.NeedsPython() && problem != nil:
		f.Status, f.Reason, f.Advice = PythonOnTarget, problem.Msg, problem.Hint
		f.lacking = true
		if config.NoPython.Get(at.Config) {
			f.refusal = problem
		}
	case module.NeedsPython():
		f.Status, f.Advice = PythonOnTarget, "keep ansible-core on the controller, and Python with the module's libraries on the target"
	}
	at.add(f, pos)
}

// parameters records those that a Wasm module lacks or refuses.
func (at *site) parameters(module actions.Wasm, layer any, pos diag.Pos) {
	args, _ := layer.(*value.Map)
	spec := module.Plugin.Spec
	for name, raw := range args.Named() {
		full, here := fqcn.Short(module.Name())+"."+name, args.KeyPos(name).Or(pos)
		option := argspec.Lookup(spec.Options, name)
		fallback := module.PossibleFallback(value.MapOf(name, raw), here)
		switch {
		case name == keyvalue.Rest || value.HasMarkup(name):
		case fallback.Action != nil:
			at.add(Finding{
				Status: PythonOnTarget, Kind: "parameter", Name: full, File: fallback.Path,
				Reason: "where the built-in module lacks this parameter or its value, the Python module runs",
				Advice: "keep ansible-core on the controller, and Python with the module's libraries on the target",
			}, here)
		case option == nil && mayBeOmitted(raw):
			at.gap(here, fmt.Sprintf("%s has no parameter %q, so the task works only while its value is omit", module.Name(), name), "")
		case option == nil:
			var known []string
			for _, option := range spec.Options {
				known = append(known, option.Name)
			}
			at.verdict("parameter", full, fallback.Explain(diag.Errorf(here, "the module has no such parameter").
				WithHint(`"playwarden doc %s" lists them`, module.Name()).Suggest(name, known)), here)
		case option.Unsupported != "" && value.IsRaw(raw):
			at.gap(here, fmt.Sprintf("the parameter %q of %s works only with its default, and its value is a template", name, module.Name()),
				option.Unsupported)
		default:
			if err := module.Check(value.MapOf(name, raw), here); err != nil {
				at.verdict("parameter", full, err, here)
			}
		}
	}
}

func mayBeOmitted(raw any) bool {
	template, ok := raw.(*value.Template)
	return ok && strings.Contains(template.Text, "omit")
}
