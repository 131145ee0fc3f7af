package task

import (
	"cmp"
	"context"

	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// Item holds the variables that a task sees for one item of its loop, or for its one run if it has no loop. They grow
// as the item runs: by its delegate's connection variables, and by its result so far.
type Item struct {
	// Value is the loop's item, and LoopVars the variables that stand for it, as templar.Keep gives them. LoopVars is
	// nil without a loop. shownVars is the same as plain data, for the result.
	Value               any
	LoopVars, shownVars *value.Map

	job     *job
	scope   *vars.Scope
	templar *templar.Templar
	// local is the scope's top layer, which holds the results so far, or nil.
	local *value.Map
}

// Invocation is an item with all that its action needs worked out. It does not change.
type Invocation struct {
	Action action.Action
	// Args and Kept are those of action.Call.
	Args, Kept *value.Map
	Flags      Flags
	// Held says that the action gets check mode because the run is a plan. Flags are still those of a real run.
	Held bool
	// Delegate is nil unless the task has delegate_to.
	Delegate *Delegate
}

func (j *job) newItem(scope *vars.Scope, local *value.Map) *Item {
	return &Item{job: j, scope: scope, templar: j.templar(scope), local: local}
}

func (it *Item) task() *playbook.Task { return it.job.request.Task }

func (it *Item) keywords() Keywords { return Keywords{templar: it.templar} }

// recall returns the outcome that an observer has for the item, or nil.
func (it *Item) recall(ctx context.Context) *Outcome {
	for _, observer := range it.job.request.Observers {
		if outcome := observer.Recall(ctx, it); outcome != nil {
			outcome.Values.Update(it.shownVars)
			it.publish(outcome)
			return outcome
		}
	}
	return nil
}

// run returns the item's outcome, whatever goes wrong.
func (it *Item) run(ctx context.Context) *Outcome {
	outcome := &Outcome{LoopVars: it.LoopVars}
	invocation, err := it.prepare(outcome)
	switch {
	case ctx.Err() != nil:
		// A lookup may have been killed, so neither the values nor an error count.
		err = terminal.ErrInterrupted
	case invocation != nil:
		err = it.invoke(ctx, invocation, outcome)
	}
	// A label or an error may show the arguments that the action never got.
	if err != nil || invocation == nil && it.LoopVars != nil {
		it.job.runner.NoteSecretArgs(it.task(), unwatched(it.scope))
	}
	if err != nil {
		outcome.Fail(err, it.task().Pos)
	}
	return outcome
}

// failEarly returns the outcome of an item that an error stops before its condition is tested.
func (it *Item) failEarly(ctx context.Context, err error) *Outcome {
	if ctx.Err() != nil {
		err = terminal.ErrInterrupted
	}
	outcome := &Outcome{}
	outcome.Flags, _ = it.flags() // The first error is the one to report.
	it.job.runner.NoteSecretArgs(it.task(), unwatched(it.scope))
	outcome.Fail(err, it.task().Pos)
	return outcome
}

// prepare works out what to run, and describes it in the outcome as far as it gets. It returns nil for an item that
// is skipped.
func (it *Item) prepare(outcome *Outcome) (*Invocation, error) {
	// The flags may use variables that only exist when the condition holds, so their error waits until that is known.
	flags, flagsErr := it.flags()
	outcome.Flags = flags
	skipped, err := it.skip()
	if skipped != nil || err != nil {
		outcome.Values = skipped
		return nil, err
	}
	if err := cmp.Or(it.task().Refusal(), flagsErr); err != nil {
		return nil, err
	}
	outcome.Delegate, err = it.delegate()
	if err != nil {
		return nil, err
	}
	found, err := it.findAction()
	if err != nil {
		return nil, err
	}
	traits := found.Traits()
	outcome.Module, outcome.terse = found.Name(), traits.Terse
	args, kept, err := it.resolveArgs(found.Name(), traits)
	outcome.Args, outcome.KeptArgs = args, cmp.Or(kept, args)
	it.noteArgs(outcome.Args, traits)
	if err != nil {
		return nil, err
	}
	outcome.Notify, err = it.notifications()
	if err != nil {
		return nil, err
	}
	held := it.job.runner.Planning && !RunsInPlan(it.task(), found)
	return &Invocation{Action: found, Args: args, Kept: kept, Flags: flags, Held: held, Delegate: outcome.Delegate}, nil
}

func (it *Item) flags() (Flags, error) {
	k, task, runner := it.keywords(), it.task(), it.job.runner
	noLog := k.Flag(task, playbook.NoLog, config.NoLog.Get(runner.Env.Config))
	// Where it is unknown whether to hide the result, it is hidden.
	flags := Flags{NoLog: noLog || k.Err() != nil}
	flags.IgnoreErrors = k.Flag(task, playbook.IgnoreErrors, false)
	flags.IgnoreUnreachable = k.Flag(task, playbook.IgnoreUnreachable, false)
	flags.Check = k.Flag(task, playbook.CheckMode, runner.Check)
	flags.Diff = k.Flag(task, playbook.Diff, runner.Diff)
	return flags, k.Err()
}

// skip tests the task's condition. If that is false, it returns the result of a skipped task.
func (it *Item) skip() (*value.Map, error) {
	holds, failing, err := Holds(it.conditionTemplar(), it.task().Get(playbook.When))
	if holds || err != nil {
		return nil, err
	}
	return value.MapOf("changed", false, "skipped", true, "skip_reason", "Conditional result was False", "false_condition", failing), nil
}

func (it *Item) findAction() (action.Action, error) {
	task := it.task()
	if task.Chosen == nil {
		return actionOf(task), nil
	}
	k := it.keywords()
	name := k.Value("action", &playbook.Setting{Raw: task.Chosen, Pos: task.Chosen.Pos})
	if k.Err() != nil {
		return nil, k.Err()
	}
	return it.job.find(value.StrOrEmpty(name), task.Chosen.Pos)
}

func (j *job) find(name string, pos diag.Pos) (action.Action, error) {
	module, err := j.runner.Actions.Find(name, j.request.Task.Collections, pos)
	if err != nil {
		return nil, err
	}
	return module.(action.Action), nil
}

func (it *Item) notifications() ([]playbook.Setting, error) {
	k, setting := it.keywords(), it.task().Get(playbook.Notify)
	v := k.Value("notify", setting)
	names, isList := value.Seq(v)
	if !isList && v != nil {
		names = []any{v}
	}
	var notifications []playbook.Setting
	for _, name := range names {
		if text := value.StrOrEmpty(name); text != "" {
			notifications = append(notifications, playbook.Setting{Raw: text, Pos: setting.Pos})
		}
	}
	return notifications, k.Err()
}

// publish lets the task's conditions, and later loop items, see the result so far.
func (it *Item) publish(outcome *Outcome) {
	if it.local == nil {
		it.local = value.NewMap(1)
		it.scope = it.scope.With(it.local)
	}
	if register := it.task().Register; register != "" {
		it.local.Set(register, outcome.Values)
	}
	if effects := &outcome.Effects; !outcome.Delegate.TakesFacts() {
		if effects.Facts != nil {
			it.local.Update(it.job.request.Host.Preview(effects.Facts))
		}
		it.local.Update(effects.Included)
		it.local.Update(effects.Set)
	}
	it.templar = it.job.templar(it.scope)
}
