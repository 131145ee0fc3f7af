package recorder

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/journal"
	"github.com/playwarden/playwarden/host/internal/run/task"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// jobRecorder records one task on one host, item by item. It implements task.Observer.
type jobRecorder struct {
	run     *Recorder
	request *task.Request
	place   journal.Place
	// open is what an earlier run did of the step, or nil.
	open *journal.Step
	// rescued says that a rescue would take up a failure, and single that the host acts for its whole wave.
	rescued, single bool

	scope *vars.Scope
	uses  uses
	// keys names the items so far, and seen counts those that are equal.
	keys []string
	seen map[string]int
	// started says that an item may have changed its target, and has no outcome yet. cutOff says that one was interrupted.
	started, cutOff bool
	// recorded is set once the whole step is in the journal.
	recorded *journal.Step
}

func (j *jobRecorder) Begin(scope *vars.Scope) {
	if j.scope != nil {
		// The operator has asked the debugger for the whole task again.
		j.open, j.keys, j.uses, j.started, j.cutOff = nil, nil, uses{}, false, false
	}
	scope.Watch, j.scope, j.seen = j.uses.add, scope, map[string]int{}
}

func (j *jobRecorder) Read(path string) { j.uses.addSource(j.run.journal.Source(path)) }

// lastKey names the item that is running, or has ended last.
func (j *jobRecorder) lastKey() string { return j.keys[len(j.keys)-1] }

// earlier returns what an earlier run recorded of that item, or nil.
func (j *jobRecorder) earlier() *journal.Item {
	if j.open == nil {
		return nil
	}
	return j.open.Items[j.lastKey()]
}

// Recall names an item for the journal, and returns its outcome if an earlier run finished it.
func (j *jobRecorder) Recall(ctx context.Context, item *task.Item) *task.Outcome {
	key := ""
	if item.LoopVars != nil {
		digest := j.run.journal.Digest(item.Value)
		j.seen[digest]++
		key = digest + "." + strconv.Itoa(j.seen[digest])
	}
	j.keys = append(j.keys, key)
	if !j.stillCounts(j.earlier(), item.LoopVars != nil) {
		return nil
	}
	outcome, err := j.run.restoreItem(ctx, item, j.earlier(), j.request.Task.Pos)
	if err != nil {
		outcome.Fail(err, j.request.Task.Pos)
	}
	outcome.LoopVars = item.LoopVars
	return outcome
}

// stillCounts reports whether an item of a step that did not end need not run again.
func (j *jobRecorder) stillCounts(item *journal.Item, inLoop bool) bool {
	source := j.request.Task
	if item == nil || item.Unknown || item.Status == string(abi.StatusUnreachable) || item.Status == journal.Interrupted || task.Includes(source) {
		return false
	}
	// What a statement changes in the run only counts when its whole step has ended, so nothing of it has happened.
	traits := task.TraitsOf(source)
	if traits.Local && !traits.Waits && (!inLoop || item.Set != nil || item.Stats != nil || item.Again != nil) {
		return false
	}
	return item.Status != string(abi.StatusFailed) || item.Ignored || j.rescued
}

// skippedUnknown is the result of a task that may have run. It may have changed something, so its handlers are due.
func skippedUnknown() *value.Map {
	return value.MapOf("changed", true, "failed", false, "outcome_unknown", true, "msg", "not run again, as --unknown skip asks")
}

// Start makes the start of an action durable.
func (j *jobRecorder) Start(invocation *task.Invocation) (*value.Map, error) {
	if earlier := j.earlier(); earlier != nil && earlier.Unknown && j.run.unknown.For(j.place.Host) == journal.Skip {
		return skippedUnknown(), nil
	}
	traits := invocation.Action.Traits()
	if traits.Local {
		return nil, nil
	}
	if invocation.Delegate == nil {
		j.uses.add("", "ansible_host")
	}
	if invocation.Flags.Check || traits.OnlyLooks {
		return nil, nil
	}
	j.started = true
	return nil, j.run.journal.Start(j.place, j.lastKey(), j.single)
}

func (j *jobRecorder) EndItem(ctx context.Context, outcome *task.Outcome) {
	j.record(ctx, outcome, j.lastKey(), len(j.keys)-1)
}

// End writes a task's result, unless that follows from its items.
func (j *jobRecorder) End(ctx context.Context, result *task.Result) {
	switch {
	case !result.Outcome.Looped:
		j.record(ctx, result.Outcome, "", 0)
		j.keys = []string{""}
	case j.open != nil:
		j.adoptLostItems(result)
	}
}

// record writes an outcome. One that was cut off has none, so its start stays the last word.
func (j *jobRecorder) record(ctx context.Context, outcome *task.Outcome, key string, index int) {
	if outcome.Recalled {
		return
	}
	started, interrupted := j.started, outcome.Interrupted()
	cutOff := interrupted || ctx.Err() != nil && (outcome.HasFailed() || outcome.Unreachable)
	j.started, j.cutOff = false, j.cutOff || cutOff
	leftTargetAlone := started && interrupted && !errors.Is(outcome.Problem, task.ErrCutOff)
	if cutOff && !leftTargetAlone {
		return
	}
	item := j.encode(outcome, key, index)
	if cutOff {
		item.Status = journal.Interrupted
	}
	// An outcome that has started and names no module is what a panic left.
	lost, _ := errors.AsType[*conn.UnreachableError](outcome.Problem)
	item.Unknown = started && (lost != nil && lost.Unknown || outcome.Module == "")
	j.write(item)
}

func (j *jobRecorder) write(item *journal.Item) {
	_ = j.run.journal.Item(item) // The journal keeps the error, and ends the run with it when the step is recorded.
}

// adoptLostItems keeps the notifications of finished items that the loop no longer has.
func (j *jobRecorder) adoptLostItems(result *task.Result) {
	pos, last := j.request.Task.Pos, result.Items[len(result.Items)-1]
	for _, key := range slices.Sorted(maps.Keys(j.open.Items)) {
		item := j.open.Items[key]
		changed := item.Status == string(abi.StatusChanged)
		if slices.Contains(j.keys, key) || !changed && item.Status != string(abi.StatusOK) {
			continue
		}
		j.run.tasks.Env.Warn.At(pos, "this loop no longer has an item that %s had finished; an item that has changed counts as new", j.place.Host)
		if changed {
			last.Notify = append(last.Notify, notifications(j.run.journal.Decode(item.Notify, func() {}), pos)...)
			last.Values.Set("changed", true)
			result.Outcome.Values.Set("changed", true)
			j.write(j.encode(last, j.lastKey(), len(j.keys)-1))
		}
	}
}
