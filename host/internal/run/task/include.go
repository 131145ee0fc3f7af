package task

import (
	"context"

	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// Includes reports whether a task is include_tasks or include_role.
func Includes(task *playbook.Task) bool {
	return task.Kind == playbook.IncludeTasks || task.Kind == playbook.IncludeRole
}

// TraitsOf returns the traits of a task's action, or the careful ones if a template names it.
func TraitsOf(task *playbook.Task) action.Traits {
	if Includes(task) {
		return includeTraits
	}
	return action.TraitsOf(task.Module)
}

func actionOf(task *playbook.Task) action.Action {
	if Includes(task) {
		return include{role: task.Kind == playbook.IncludeRole}
	}
	return task.Module.(action.Action)
}

// include is the action of include_tasks and include_role. It only asks: the scheduler loads what it names.
type include struct{ role bool }

var includeTraits = action.Traits{Local: true, Lazy: []string{"apply"}}

// Name is empty, since an include is no module, and takes no module_defaults.
func (include) Name() string                     { return "" }
func (include) FreeForm() bool                   { return false }
func (include) Check(*value.Map, diag.Pos) error { return nil }
func (include) Traits() action.Traits            { return includeTraits }

func (i include) Run(_ context.Context, call *action.Call) (action.Outcome, error) {
	args := call.Args.Clone()
	args.Delete("apply")
	needed, values := "file", value.MapOf("include", args.Value("file"), "include_args", value.NewMap(0))
	if i.role {
		needed, values = "name", value.MapOf("include_args", args)
	}
	if text, _ := args.Value(needed).(string); text == "" {
		return action.Outcome{Values: values},
			diag.Errorf(args.ValuePos(needed), "%s needs %s as text, and got %s", call.Name, needed, value.Repr(args.Value(needed)))
	}
	return action.Outcome{Values: values, Effects: action.Effects{Include: args}}, nil
}
