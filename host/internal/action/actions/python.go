package actions

import (
	"context"

	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/action/pymodule"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// hiddenByPython is what a Python module reports in place of a no_log parameter.
const hiddenByPython = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"

// Traits are the careful ones, since such a module may do anything.
func (Python) Traits() action.Traits { return action.Traits{} }

// Run sends the module to the target, and runs it there.
func (p Python) Run(ctx context.Context, call *action.Call) (action.Outcome, error) {
	moduleCall, err := newModuleCall(call)
	if err != nil {
		return action.Outcome{}, err
	}
	moduleCall.Fact = call.Task.TargetFact
	_, err = modcall.Enter(ctx, modcall.Entry{Call: moduleCall, Args: call.Args})
	if err != nil {
		return action.Outcome{}, err
	}
	// Only module_utils stops a module that knows nothing of check mode.
	if call.Planning && p.Style != pymodule.Python {
		return outcomeOf(value.MapOf("changed", false, "skipped", true, "msg", "a plan does not run a module that is a script or a binary")), nil
	}
	pythonCall := &pymodule.Call{
		Call: moduleCall, Module: p.Module, Action: call.Name, NoLog: call.NoLog, Var: call.Task.TargetVar, KeepsFacts: call.KeepsFacts,
	}
	var values *value.Map
	if call.Async > 0 {
		values, err = runAsync(ctx, call, moduleCall, func(dir string) (*value.Map, error) {
			return call.Env.Python.Start(ctx, pythonCall, call.Async, dir)
		})
	} else {
		values, err = call.Env.Python.Run(ctx, pythonCall)
	}
	invocation, _ := values.Value("invocation").(*value.Map)
	noteHidden(call.Env.Secrets, call.Args, invocation.Value("module_args"))
	if err == nil && !moduleCall.Invocation {
		values.Delete("invocation")
	}
	return outcomeOf(values), err
}

// noteHidden makes secrets of the given arguments that a Python module has hidden in its report of them.
func noteHidden(known *secrets.Set, given, reported any) {
	if reported == hiddenByPython {
		known.Add(value.StrOrEmpty(given))
		return
	}
	items, _ := value.Seq(given)
	shownItems, _ := value.Seq(reported)
	if len(shownItems) == len(items) {
		for i, item := range items {
			noteHidden(known, item, shownItems[i])
		}
	}
	entries, _ := given.(*value.Map)
	shown, _ := reported.(*value.Map)
	for name, entry := range entries.Named() {
		noteHidden(known, entry, shown.Value(name))
	}
}
