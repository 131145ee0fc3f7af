package task

import (
	"context"
	"errors"

	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// Replay puts together the result of a task that an earlier run finished, and shows nothing. restore gives the outcome
// of each of count items, which sees what those before it set and registered.
func (r *Runner) Replay(request *Request, scope *vars.Scope, looped bool, count int, restore func(item *Item, i int) (*Outcome, error)) (Result, error) {
	j := &job{runner: r, request: request}
	j.recallPasswords(scope)
	local := value.NewMap(4)
	scope = scope.With(local)
	var result Result
	for i := range count {
		item := j.newItem(scope, local)
		outcome, err := restore(item, i)
		if err != nil {
			return Result{}, err
		}
		result.Items = append(result.Items, outcome)
		if looped {
			item.publish(outcome)
			j.history.compact(outcome)
		}
	}
	result.Outcome = result.Items[0]
	if looped {
		result.Outcome = summarise(result.Items)
	}
	return result, nil
}

// Repeat runs a statement again with the arguments that an outcome has kept, and gives that its Args. See
// action.Outcome.Repeat.
func (it *Item) Repeat(ctx context.Context, earlier *Outcome) (action.Outcome, error) {
	statement, err := it.job.find(earlier.Module, it.task().Pos)
	if err != nil || !statement.Traits().Local {
		return action.Outcome{}, errors.New("the journal names a statement that does not exist")
	}
	earlier.Args = earlier.KeptArgs
	if statement.Traits().Stores {
		earlier.Args = opened(it.templar, earlier.KeptArgs)
	}
	c := it.newCall(&Invocation{Action: statement, Args: earlier.Args, Kept: earlier.KeptArgs}, schedule{}, &Outcome{}, 1)
	c.Repeated = true
	return statement.Run(ctx, &c.Call)
}

// recallPasswords notes the passwords that a finished task's variables and items name, as far as that needs no
// lookup. What later tasks stored may have held them.
func (j *job) recallPasswords(scope *vars.Scope) {
	t, loop := scope.Templar(), j.request.Task.Loop
	t.NotePasswords()
	if loop == nil {
		return
	}
	known := t.ResolveWithoutLookups(loop.Raw)
	j.runner.Env.Secrets.AddVariablesIn(known)
	if !hasTemplatedPassword(scope) {
		return
	}
	items, _ := value.Seq(known)
	control, _ := j.newItem(scope, nil).loopControl() // It worked when the task ran.
	list := value.NewList(items...)
	for i := range items {
		scope.With(control.variables(list, i)).Templar().NotePasswords()
	}
}

// FindPasswords looks for the passwords that the recorded item at an index held: among the host's variables, and in
// what the task gives to a password's variable, as set_fact and add_host may.
func (it *Item) FindPasswords(index int) {
	known, task, t := it.job.runner.Env.Secrets, it.task(), it.scope.Templar()
	for _, name := range secrets.Variables {
		if v, found, err := t.Var(name); found && err == nil {
			known.AddVariable(name, v)
		}
	}
	if traits := action.TraitsOf(task.Module); !traits.Local || traits.Waits {
		return
	}
	if task.Loop != nil {
		items, err := loopItems(task, t)
		if err == nil && index >= 0 && index < len(items.Items) {
			known.AddVariablesIn(opened(t, items))
			control, _ := it.loopControl() // It worked when the task ran.
			t = it.scope.With(control.variables(items, index)).Templar()
		}
	}
	for _, layer := range task.Args {
		known.AddVariablesIn(t.ResolveLoose(layer))
	}
}
