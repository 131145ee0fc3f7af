package executor

import (
	"context"

	"github.com/playwarden/playwarden/host/internal/action/pymodule"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// runPython runs a Python module, a script or a binary.
func (a *attempt) runPython(ctx context.Context, module *pymodule.Module) (err error) {
	b, task := a.batch(), a.task()
	call := &pymodule.Call{
		Call: a.newCall(), Module: module, Action: task.Action, NoLog: a.noLog, Var: a.targetVars().Var,
		KeepsFacts: a.delegateTo == nil || a.factsFor != nil,
	}
	call.Fact = a.targetHost().Fact
	if task.Chosen != nil {
		call.Action = module.Name()
	}
	limit := numberOr(a.own(task, "async"), 0)
	switch {
	case a.err != nil:
		return a.err
	case limit > 0:
		a.values, err = a.runAsync(ctx, call.Call, limit, func(dir string) (*value.Map, error) {
			return b.Python.Start(ctx, call, limit, dir)
		})
	default:
		a.values, err = b.Python.Run(ctx, call)
	}
	invocation, _ := a.values.Value("invocation").(*value.Map)
	a.noteHidden(a.args, invocation.Value("module_args"))
	if err == nil && !call.Invocation {
		a.values.Delete("invocation")
	}
	a.facts, _ = a.values.Value("ansible_facts").(*value.Map)
	return err
}
