package task

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// loopControl is a loop's keywords that are the same for all items.
type loopControl struct {
	variable, index    string
	extended, allItems bool
	pause              time.Duration
}

func (j *job) runLoop(ctx context.Context, scope *vars.Scope) Result {
	task, whole := j.request.Task, j.newItem(scope, nil)
	items, err := loopItems(task, whole.templar)
	if err != nil {
		return Result{Outcome: whole.withoutItems(err)}
	}
	control, err := whole.loopControl()
	if err != nil {
		return Result{Outcome: whole.failEarly(ctx, err)}
	}
	if _, taken := scope.Lookup(control.variable); taken {
		j.runner.Env.Warn.At(task.Loop.Pos, "the loop variable %q is already in use; choose another with loop_var under loop_control", control.variable)
	}
	if len(items.Items) == 0 {
		empty := &Outcome{}
		empty.Flags, _ = whole.flags() // They may use the loop's variable.
		empty.Values = value.MapOf("changed", false, "skipped", true, "skipped_reason", "No items in the list", "results", value.NewList())
		return Result{Outcome: empty}
	}
	return j.runItems(ctx, scope, items, control)
}

func (j *job) runItems(ctx context.Context, scope *vars.Scope, items *value.List, control loopControl) Result {
	// Each item sees what those before it set and registered.
	local := value.NewMap(4)
	scope = scope.With(local)
	j.gatherer = j.newGatherer(scope, control, items)
	j.ahead = j.newLookahead(control, len(items.Items))
	if j.ahead != nil {
		scope.Guard = &templar.Guard{Opaque: j.ahead.answers.Spoil}
	}
	passwordsVary := hasTemplatedPassword(scope)
	var outcomes []*Outcome
	shown := opened(scope.Templar(), items)
	for i, v := range shown.Items {
		if i > 0 {
			wait := control.pause
			if outcomes[i-1].Recalled {
				wait = 0
			}
			if err := j.pause(ctx, wait); err != nil {
				return Result{Items: outcomes, Outcome: Failed(err, j.request.Task.Pos)}
			}
		}
		if j.ahead != nil {
			j.ahead.beginItem(ctx, j, scope, control, items, i)
		}
		j.gatherer.beginItem(i)
		loopVars := control.variables(items, i)
		local.Update(loopVars)
		item := j.newItem(scope, local)
		item.Value, item.LoopVars, item.shownVars = v, loopVars, loopVars
		if value.IsRaw(items) {
			item.shownVars = control.variables(shown, i)
		}
		item.noteValue()
		if passwordsVary {
			unwatched(scope).NotePasswords()
		}
		outcome, stop := item.runInLoop(ctx)
		if j.withdrawn {
			return Result{Items: outcomes, Outcome: outcome}
		}
		outcomes = append(outcomes, outcome)
		if stop {
			break
		}
	}
	return Result{Items: outcomes, Outcome: summarise(outcomes)}
}

// runInLoop runs one item, unless an earlier run finished it, and reports whether break_when ends the loop.
func (it *Item) runInLoop(ctx context.Context) (outcome *Outcome, stop bool) {
	if recalled := it.recall(ctx); recalled != nil {
		it.job.history.compact(recalled)
		return recalled, value.Truth(recalled.Values.Value("break_when_result"))
	}
	outcome = it.run(ctx)
	if it.job.withdrawn {
		return outcome, true
	}
	if outcome.Delegate != nil {
		outcome.Delegate.variables = nil
	}
	outcome.Values.Update(it.shownVars)
	if it.shownVars != it.LoopVars {
		outcome.Kept = outcome.Kept.Clone()
		outcome.Kept.Update(it.LoopVars)
	}
	it.publish(outcome)
	it.label(outcome)
	stop = it.breaks(outcome)
	request := it.job.request
	for _, observer := range request.Observers {
		observer.EndItem(ctx, outcome)
	}
	it.job.history.compact(outcome) // before the event, which may be held with the values that it has
	request.Output.Emit(request.Event(abi.EventItem, outcome))
	return outcome, stop
}

// loopItems returns the items as templar.Keep does.
func loopItems(task *playbook.Task, t *templar.Templar) (*value.List, error) {
	loop := task.Loop
	if loop.Lookup != "" {
		items, err := t.Loop(loop.Lookup, loop.Raw, lookupFolder(task), loop.Pos)
		return value.NewList(items...), err
	}
	v, err := t.Keep(loop.Raw)
	if err != nil {
		return nil, err
	}
	items, ok := value.Seq(v)
	if !ok {
		return nil, diag.Errorf(loop.Pos, "loop needs a list, and got %s", value.TypeName(v)).
			WithHint("use query in place of lookup, dict2items for a mapping, or brackets around one value")
	}
	return value.NewList(items...), nil
}

// lookupFolder returns where with_first_found and the like look, which depends on the module.
func lookupFolder(task *playbook.Task) string {
	switch {
	case strings.Contains(task.Action, "template"):
		return "templates"
	case strings.Contains(task.Action, "var"):
		return "vars"
	}
	return "files"
}

// withoutItems ends a task whose items cannot be had. A list that is undefined, or that needs a plugin which may not
// run, is no failure if the task's condition is false.
func (it *Item) withoutItems(err error) *Outcome {
	outcome := &Outcome{}
	outcome.Flags, _ = it.flags() // They may use the loop's variable.
	if templar.IsUndefined(err) || errors.Is(err, templar.ErrRefused) {
		outcome.Values, _ = it.skip() // So may the condition, and then the loop's error is the one to report.
	}
	if outcome.Values == nil {
		outcome.Fail(err, it.task().Pos)
	}
	return outcome
}

func (it *Item) loopControl() (loopControl, error) {
	k, loop := it.keywords(), it.task().Loop
	option := func(name string) any { return k.Value(name, loop.Option(name)) }
	pause := option("pause")
	control := loopControl{
		variable: "item", index: value.StrOrEmpty(option("index_var")), pause: seconds(pause, 0),
		extended: value.BoolOr(option("extended"), false), allItems: value.BoolOr(option("extended_allitems"), true),
	}
	if name := option("loop_var"); name != nil {
		control.variable = value.Str(name)
		k.keep(playbook.CheckVariableName(name, loop.Option("loop_var").Pos))
	}
	if control.index != "" {
		k.keep(playbook.CheckVariableName(control.index, loop.Option("index_var").Pos))
	}
	if _, ok := value.Float(pause); !ok && pause != nil {
		k.keep(diag.Errorf(loop.Option("pause").Pos, "pause must be a number of seconds"))
	}
	return control, k.Err()
}

func (c loopControl) variables(items *value.List, i int) *value.Map {
	vars := value.MapOf(c.variable, items.Items[i], "ansible_loop_var", c.variable)
	if c.index != "" {
		vars.Set(c.index, i)
		vars.Set("ansible_index_var", c.index)
	}
	if !c.extended {
		return vars
	}
	n := len(items.Items)
	about := value.MapOf("index", i+1, "index0", i, "first", i == 0, "last", i == n-1, "length", n, "revindex", n-i, "revindex0", n-i-1)
	if c.allItems {
		about.Set("allitems", items)
	}
	if i+1 < n {
		about.Set("nextitem", items.Items[i+1])
	}
	if i > 0 {
		about.Set("previtem", items.Items[i-1])
	}
	vars.Set("ansible_loop", about)
	return vars
}

// label gives an item's outcome its label. One that cannot be worked out fails the item.
func (it *Item) label(outcome *Outcome) {
	k, loop, shown := it.keywords(), it.task().Loop, it.Value
	label := k.Value("label", loop.Option("label"))
	switch err := k.Err(); {
	case err != nil:
		outcome.Problem, outcome.Excused = err, false
		outcome.Values.Update(value.MapOf("failed", true, "msg", "the loop's label: "+diag.At(loop.Pos, err).Msg))
		shown = loop.Option("label").Raw
	case label != nil:
		shown = label
	}
	outcome.Label = new(value.Str(shown))
}

// breaks reports whether break_when ends the loop. One that cannot be worked out does, and fails the item.
func (it *Item) breaks(outcome *Outcome) bool {
	condition := it.task().Loop.Option("break_when")
	if len(condition.Items()) == 0 {
		return false
	}
	stop, _, err := Holds(it.templar, condition)
	outcome.Values.Set("break_when_result", stop)
	if err != nil {
		outcome.Problem, outcome.Excused = err, false
		outcome.Values.Update(value.MapOf("failed", true, "break_when_result", diag.At(condition.Pos, err).Msg))
	}
	return stop || err != nil
}

// summarise returns the outcome of a whole loop, which has items.
func summarise(items []*Outcome) *Outcome {
	results := value.NewList()
	flags := Flags{IgnoreErrors: true, IgnoreUnreachable: true}
	skipped, changed, failed, failedOrExcused, unreachable := true, false, false, false, false
	for _, item := range items {
		results.Append(item.Values)
		flags.NoLog = flags.NoLog || item.Flags.NoLog
		skipped, changed = skipped && item.skipped(), changed || item.Changed()
		failedOrExcused = failedOrExcused || value.Truth(item.Values.Value("failed"))
		if item.Unreachable {
			unreachable, flags.IgnoreUnreachable = true, flags.IgnoreUnreachable && item.Flags.IgnoreUnreachable
		} else if item.HasFailed() {
			failed, flags.IgnoreErrors = true, flags.IgnoreErrors && item.Flags.IgnoreErrors
		}
	}
	summary := &Outcome{Looped: true, Flags: flags, Excused: !failed}
	summary.Values = value.MapOf("results", results, "skipped", skipped, "msg", "All items completed", "changed", changed)
	if slices.ContainsFunc(items, func(item *Outcome) bool { return item.Kept != nil }) {
		kept := value.NewList()
		for _, item := range items {
			kept.Append(item.Registered())
		}
		summary.Kept = value.MapOf("results", kept)
	}
	// A failure that nothing ignores must not hide behind an unreachable item that is ignored.
	summary.Unreachable = unreachable && (!failed || flags.IgnoreErrors || !flags.IgnoreUnreachable)
	if summary.Unreachable {
		summary.Values.Set("unreachable", true)
	}
	if failedOrExcused {
		summary.Values.Update(value.MapOf("failed", true, "msg", "One or more items failed"))
	} else if skipped {
		summary.Values.Set("msg", "All items skipped")
	}
	return summary
}
