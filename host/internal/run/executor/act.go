package executor

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/action/pymodule"
	"github.com/playwarden/playwarden/host/internal/action/statements"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// invocationVerbosity is the number of -v from which a result shows the module's arguments. A loop's items always have them.
const invocationVerbosity = 3

// act does what the task says, once, and leaves the result in a.values. With an error, judged says whether it is the
// module's own complaint about its arguments, which failed_when may overrule. A fault of the engine, the plugin or the
// connection never is.
func (a *attempt) act(ctx context.Context, try int) (judged bool, err error) {
	if names := a.factsModules(); len(names) > 0 {
		return false, a.gatherWith(ctx, names)
	}
	return a.actAs(ctx, try)
}

// actAs is act for the one module that the attempt names.
func (a *attempt) actAs(ctx context.Context, try int) (judged bool, err error) {
	switch module := a.module.(type) {
	case *statements.Statement:
		return false, a.runStatement(ctx, module)
	case actions.Wasm:
		err := a.runModule(ctx, module, try)
		_, judged = errors.AsType[*diag.Error](err)
		return judged, err
	case actions.Python:
		return false, a.runPython(ctx, module.Module)
	case nil:
		return false, a.askToInclude()
	}
	return false, fmt.Errorf("%s cannot be run", a.module.Name())
}

func (a *attempt) askToInclude() error {
	a.includes = a.args.Clone()
	a.includes.Delete("apply")
	if a.task().Kind == playbook.IncludeRole {
		a.values = value.MapOf("include_args", a.includes)
		return a.needs("name")
	}
	a.values = value.MapOf("include", a.includes.Value("file"), "include_args", value.NewMap(0))
	return a.needs("file")
}

func (a *attempt) needs(arg string) error {
	if text, ok := a.args.Value(arg).(string); !ok || text == "" {
		return diag.Errorf(a.args.ValuePos(arg), "%s needs %s as text, and got %s", a.task().Action, arg, value.Repr(a.args.Value(arg)))
	}
	return nil
}

func (a *attempt) runStatement(ctx context.Context, statement *statements.Statement) (err error) {
	b, task := a.batch(), a.task()
	if numberOr(a.own(task, "async"), 0) > 0 {
		return diag.Errorf(task.Own.KeyPos("async"), "%s cannot run with async", task.Action)
	}
	call := &statements.Call{
		Args: a.args, Pos: task.Pos, Host: a.job.cursor.Name, Title: a.job.wave.title, Templar: a.templar, Verbosity: b.Verbosity,
		SearchPath: a.job.wave.step.vars.SearchPath, Written: a.written, Raw: a.variables.Lookup, Surroundings: b.Surroundings,
	}
	if task.Role != nil {
		call.RolePath = task.Role.Path
	}
	a.effects, err = statement.Run(ctx, call)
	a.values, a.noLog = a.effects.Values, a.noLog || a.effects.Secret
	if err != nil {
		a.effects = statements.Result{}
	} else if a.effects.Included != nil {
		a.job.cursor.passwordsNoted = false
	}
	return err
}

// newCall returns what the call of any kind of module needs.
func (a *attempt) newCall() *modcall.Call {
	b := a.batch()
	a.reached = a.target()
	return &modcall.Call{
		Args: a.args, Pos: a.task().Pos, Host: a.job.cursor.Name, Target: a.reached, Env: a.environment(),
		Located: a.job.noteSources(), Check: a.check, Diff: a.diff, Verbosity: b.Verbosity,
		SearchPath: a.job.wave.step.vars.SearchPath, Templar: a.templar, Dir: b.source.Dir,
		Invocation: a.loopVars != nil || b.Verbosity >= invocationVerbosity,
	}
}

func (a *attempt) runModule(ctx context.Context, module actions.Wasm, try int) (err error) {
	b, task, call := a.batch(), a.task(), a.newCall()
	call.Plugin, call.Defaults = module.Plugin, a.handOverDefaults(module.Plugin.Spec.Module.Uses)
	call.Fact = a.moduleFacts(module.Plugin.Spec.Module.Facts)
	if config.Stream.Get(b.Config) && !a.noLog {
		call.Watch = b.Events.Watch(abi.Event{TaskID: a.job.wave.step.taskID, Host: a.job.cursor.Name, Delegate: a.delegateLabel})
	}
	if a.delegateTo != nil && module.Plugin.Allowed(abi.CapRsync) {
		call.Origin = a.origin()
	}
	limit := numberOr(a.own(task, "async"), 0)
	if module.Name() == asyncStatusModule {
		call.Args = a.args.Clone()
		call.Args.Set(asyncDirArg, a.asyncDir(call))
	}
	if a.err == nil {
		chooseShell(call)
	}
	switch {
	case a.err != nil:
		return a.err
	case limit > 0:
		a.values, err = a.runAsync(ctx, call, limit, func(dir string) (*value.Map, error) { return b.Modules.Start(ctx, call, limit, dir) })
	case module.Name() == asyncStatusModule:
		a.values, err = pymodule.FinishJob(b.Modules.Run(ctx, call))
	case try == 1 && a.gathers():
		a.values, err = a.runShared(ctx, call)
	default:
		a.values, err = b.Modules.Run(ctx, call)
	}
	a.facts, _ = a.values.Value("ansible_facts").(*value.Map)
	return err
}

// chooseShell has a command line that names no shell run in the target's.
func chooseShell(call *modcall.Call) {
	name, shell := call.Plugin.Spec.Name, call.Target.Shell()
	usesShell := name == "ansible.builtin.shell" || name == "ansible.builtin.command" && flagOr(call.Args.Value("_uses_shell"), false)
	if usesShell && shell != "/bin/sh" && textOf(call.Args.Value("executable")) == "" {
		call.Args = call.Args.Clone()
		call.Args.Set("executable", shell)
	}
}

// sharedCall identifies a setup call, so that identical ones to one target in one wave run once.
type sharedCall struct {
	module, host, args, env string
	target                  any
	check                   bool
}

type sharedResult struct {
	once   sync.Once
	values *value.Map
	err    error
	// cut says that the call's own timeout stopped it, which says nothing about the others.
	cut bool
}

func (a *attempt) runShared(ctx context.Context, call *modcall.Call) (*value.Map, error) {
	key := sharedCall{a.module.Name(), a.targetHost().Name, value.Repr(call.Args), fmt.Sprintf("%q", call.Env), call.Target.Key(), call.Check}
	entry, ok := a.job.wave.shared.Load(key)
	if !ok {
		entry, _ = a.job.wave.shared.LoadOrStore(key, &sharedResult{})
	}
	result := entry.(*sharedResult)
	result.once.Do(func() {
		result.values, result.err = a.batch().Modules.Run(ctx, call)
		result.cut = ctx.Err() != nil
	})
	if result.cut {
		return a.batch().Modules.Run(ctx, call)
	}
	if result.err != nil {
		return nil, result.err
	}
	return result.values.Clone(), nil
}
