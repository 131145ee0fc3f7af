package actions

import (
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// invocationVerbosity is the number of -v from which a result shows the module's arguments. A loop's items always have them.
const invocationVerbosity = 3

// newModuleCall returns what the call of any kind of module needs.
func newModuleCall(call *action.Call) (*modcall.Call, error) {
	target, err := call.Task.Target()
	if err != nil {
		return nil, err
	}
	env, err := call.Task.Environment()
	if err != nil {
		return nil, err
	}
	verbosity := call.Env.Verbosity
	return &modcall.Call{
		Args: call.Args, Pos: call.Pos, Host: call.Host, Target: target, Delegated: call.Delegated, Env: env,
		Located: call.Task.NoteRead, Check: call.Check, Diff: call.Diff, Verbosity: verbosity,
		SearchPath: call.SearchPath, Templar: call.Templar, Dir: call.Dir, Observers: call.Task.OperationObservers(),
		Invocation: call.InLoop || verbosity >= invocationVerbosity,
	}, nil
}

// outcomeOf gives a module's result its one possible effect. modcall.Clean has taken out the facts that could steer
// the controller.
func outcomeOf(values *value.Map) action.Outcome {
	facts, _ := values.Value("ansible_facts").(*value.Map)
	return action.Outcome{Values: values, Effects: action.Effects{Facts: facts}}
}
