package actions

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/action/pymodule"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// Traits are those of the manifest.
func (w Wasm) Traits() action.Traits {
	module := &w.Plugin.Spec.Module
	return action.Traits{
		Options: w.Plugin.Spec.Options, OnlyLooks: module.OnlyLooks, KeepsService: module.KeepsService, GathersFacts: module.GathersFacts,
		RunsCommand: module.RunsCommand,
	}
}

// Warm starts compiling the module.
func (w Wasm) Warm(action.Finder) { w.Plugin.Warm() }

// Run calls the module, or in its place the one that its manifest names, or the Python one that has a parameter it lacks.
func (w Wasm) Run(ctx context.Context, call *action.Call) (action.Outcome, error) {
	facts, err := namedFacts(call, w.Plugin.Spec.Module.Facts)
	if err != nil {
		return action.Outcome{}, err
	}
	if other := w.replacement(call.Args, facts); other != "" {
		return w.runReplacement(ctx, call, other)
	}
	fallback := w.Fallback(call.Args, call.Pos)
	if fallback.Action != nil {
		call.Env.Log.Debug("a Python module runs in place of the built-in one", "module", w.Name(), "parameter", fallback.Parameter)
		return fallback.Action.Run(ctx, call)
	}
	moduleCall, err := w.newCall(call, facts)
	if err != nil {
		return action.Outcome{}, err
	}
	values, err := w.call(ctx, call, moduleCall)
	if complaint, ok := errors.AsType[*modcall.ArgumentError](err); ok {
		return outcomeOf(values), &action.Failure{Err: fallback.Explain(complaint.Err)}
	}
	return outcomeOf(values), fallback.Explain(err)
}

func (w Wasm) call(ctx context.Context, call *action.Call, moduleCall *modcall.Call) (*value.Map, error) {
	modules, spec := call.Env.Modules, &w.Plugin.Spec.Module
	switch {
	case call.Async > 0:
		return runAsync(ctx, call, moduleCall, func(dir string) (*value.Map, error) {
			return modules.Start(ctx, moduleCall, call.Async, dir)
		})
	case spec.JobDir != "":
		return pymodule.FinishJob(modules.Run(ctx, moduleCall))
	case spec.GathersFacts:
		key := w.sharedCall(moduleCall)
		return call.Task.Share(ctx, key, func() (*value.Map, error) { return modules.Run(ctx, moduleCall) })
	}
	return modules.Run(ctx, moduleCall)
}

// sharedCall is equal for calls that must give the same facts.
type sharedCall struct {
	module, args, env, facts string
	target                   any
	check                    bool
}

func (w Wasm) sharedCall(call *modcall.Call) sharedCall {
	// Some of the facts that a module gets, such as the interpreter, come from the task's variables.
	facts := value.NewList()
	for _, name := range w.Plugin.Spec.Module.Facts {
		fact, _ := call.Fact(name)
		facts.Append(fact)
	}
	return sharedCall{w.Name(), value.Repr(call.Args), fmt.Sprintf("%q", call.Env), value.Repr(facts), call.Target.Key(), call.Check}
}

// newCall adds to a module's call what its manifest asks for.
func (w Wasm) newCall(call *action.Call, facts factLookup) (*modcall.Call, error) {
	moduleCall, err := newModuleCall(call)
	if err != nil {
		return nil, err
	}
	spec := &w.Plugin.Spec.Module
	moduleCall.Plugin, moduleCall.Fact, moduleCall.Watch = w.Plugin, facts, call.Task.Watch()
	moduleCall.Defaults = handOverDefaults(call.Task, spec.Uses)
	if w.Plugin.Allowed(abi.CapRsync) {
		moduleCall.Origin, err = call.Task.Origin()
		if err != nil {
			return nil, err
		}
	}
	if spec.JobDir != "" {
		dir, err := jobDir(call, moduleCall.Env)
		if err != nil {
			return nil, err
		}
		moduleCall.Args = withArg(moduleCall.Args, spec.JobDir, dir)
	}
	if shell := moduleCall.Target.Shell(); shell != "/bin/sh" && needsShell(spec.Shell, call.Args) {
		moduleCall.Args = withArg(moduleCall.Args, spec.Shell.Option, shell)
	}
	return moduleCall, nil
}

// needsShell reports whether a call uses a shell, and names none.
func needsShell(use *abi.ShellUse, args *value.Map) bool {
	if use == nil || use.If != "" && !value.BoolOr(args.Value(use.If), false) {
		return false
	}
	return value.StrOrEmpty(args.Value(use.Option)) == ""
}

func withArg(args *value.Map, name string, v any) *value.Map {
	args = args.Clone()
	args.Set(name, v)
	return args
}

// handOverDefaults works out the module_defaults of the modules that a module may hand over to.
func handOverDefaults(task action.Task, names []string) map[string]modcall.Defaults {
	var all map[string]modcall.Defaults
	for _, name := range names {
		args, err := task.Defaults(name)
		if args == nil && err == nil {
			continue
		}
		if all == nil {
			all = map[string]modcall.Defaults{}
		}
		all[name] = modcall.Defaults{Args: args, Err: err}
	}
	return all
}

type factLookup = func(name string) (any, bool)

// chosenFacts are those that a user chooses, in a variable with ansible_ before the name, and that no target reports.
var chosenFacts = []string{"package_use", "python_interpreter", "rsync_path"}

// namedFacts returns the look-up for the facts that a manifest names.
func namedFacts(call *action.Call, names []string) (factLookup, error) {
	var chosen map[string]any
	for _, name := range names {
		if !slices.Contains(chosenFacts, name) {
			continue
		}
		v, _, err := call.Task.TargetVar("ansible_" + name)
		if err != nil {
			return nil, err
		}
		if v == nil && name == "python_interpreter" && config.InterpreterPython.IsSet(call.Env.Config) {
			v = config.InterpreterPython.Get(call.Env.Config)
		}
		if chosen == nil {
			chosen = map[string]any{}
		}
		chosen[name] = v
	}
	return func(name string) (any, bool) {
		if v, isChosen := chosen[name]; isChosen {
			return v, v != nil
		}
		return call.Task.TargetFact(name)
	}, nil
}

// replacement returns the module that runs in this one's place, or "". The manifest's list keeps a target's facts
// from naming any other.
func (w Wasm) replacement(args *value.Map, facts factLookup) string {
	spec := &w.Plugin.Spec.Module
	if spec.ReplacedBy == nil {
		return ""
	}
	choice := args.Value(spec.ReplacedBy.Option)
	for _, name := range spec.Facts {
		if choice == nil || choice == "" || choice == "auto" {
			choice, _ = facts(name)
		}
	}
	for _, name := range spec.ReplacedBy.Modules {
		if choice == name || choice == fqcn.Last(name) {
			return name
		}
	}
	return ""
}

func (w Wasm) runReplacement(ctx context.Context, call *action.Call, name string) (action.Outcome, error) {
	if err := w.Plugin.Refusal(call.Pos); err != nil {
		return action.Outcome{}, err
	}
	// The other module may do anything on the target, and this one must not gain that by naming it.
	if !w.Plugin.Allowed(abi.CapExecute) || w.Plugin.Narrowed(abi.CapExecute) != nil {
		return action.Outcome{}, diag.Errorf(call.Pos, "%s hands over to %s here, which needs the whole capability %s", call.Name, name, abi.CapExecute)
	}
	other, err := call.Task.Find(name)
	if err != nil {
		cause := diag.At(call.Pos, err)
		return action.Outcome{}, diag.Errorf(call.Pos, "%s hands over to %s here, but %s", call.Name, fqcn.Last(name), cause.Msg).WithHint("%s", cause.Hint)
	}
	// A statement would act on the controller, and a chain of replacements could be endless.
	wasm, isWasm := other.(Wasm)
	if _, isPython := other.(Python); !isPython && (!isWasm || wasm.Plugin.Spec.Module.ReplacedBy != nil || wasm.Plugin.Allowed(abi.CapController)) {
		return action.Outcome{}, diag.Errorf(call.Pos, "%s cannot be replaced by %s, which does not work on the target alone", call.Name, name)
	}
	args := call.Args.Clone()
	args.Delete(w.Plugin.Spec.Module.ReplacedBy.Option)
	otherCall, err := call.Task.CallOf(other, args)
	if err != nil {
		return action.Outcome{}, err
	}
	return other.Run(ctx, otherCall)
}
