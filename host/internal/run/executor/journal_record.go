package executor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/statements"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/journal"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// notes is what a job that runs keeps for the journal.
type notes struct {
	// open is what an earlier run did of the step, or nil. rescued says that a rescue would take up a failure.
	open    *journal.Step
	rescued bool

	uses uses
	// keys names the items so far, and seen counts those that are equal.
	keys []string
	seen map[string]int
	// started says that an item may have changed its target, and has no outcome yet. cut says that one was interrupted.
	started, cut, recorded bool
}

const pauseModule = "ansible.builtin.pause"

// onlyLook lists the modules that change nothing, and so are run again without asking.
var onlyLook = []string{
	setupModule, gatherFactsModule, "ansible.builtin.ping", "ansible.builtin.stat", "ansible.builtin.slurp", "ansible.builtin.find",
}

// doneAgain lists the statements that a resumed run repeats to get their effects back. So what include_vars read is
// never stored.
var doneAgain = []string{"ansible.builtin.include_vars", "ansible.builtin.add_host", "ansible.builtin.group_by"}

func (j *job) includes() bool {
	kind := j.wave.step.task.Kind
	return kind == playbook.IncludeTasks || kind == playbook.IncludeRole
}

// watch has the journal learn which variables a job asks for.
func (j *job) watch(scope *vars.Scope) {
	if n := j.notes; n != nil {
		if j.scope != nil {
			// The operator has asked the debugger for the whole task again.
			*n = notes{rescued: n.rescued}
		}
		scope.Watch, j.scope, n.seen = n.uses.add, scope, map[string]int{}
	}
}

// recall names an attempt for the journal. If an earlier run finished it, it takes that outcome and reports so.
func (a *attempt) recall(ctx context.Context, item any) bool {
	n := a.job.notes
	if n == nil {
		return false
	}
	if a.loopVars != nil {
		digest := a.batch().Journal.Digest(item)
		n.seen[digest]++
		a.key = digest + "." + strconv.Itoa(n.seen[digest])
	}
	if n.keys = append(n.keys, a.key); n.open == nil || !a.finishedBefore(n.open.Items[a.key]) {
		return false
	}
	if err := a.restore(ctx, n.open.Items[a.key]); err != nil {
		a.failWith(err)
	}
	a.values.Update(a.loopVars)
	a.publish()
	return true
}

// finishedBefore reports whether an item of a step that did not end still counts.
func (a *attempt) finishedBefore(item *journal.Item) bool {
	if item == nil || item.Unknown || item.Status == string(abi.StatusUnreachable) || item.Status == journal.Interrupted || a.job.includes() {
		return false
	}
	// What a statement changes in the run only counts when its whole step has ended, so nothing of it has happened.
	if statement, ok := a.task().Module.(*statements.Statement); ok && !statement.Waits {
		if a.loopVars == nil || item.Set != nil || item.Stats != nil || slices.Contains(doneAgain, statement.Name()) {
			return false
		}
	}
	return item.Status != string(abi.StatusFailed) || item.Ignored || a.job.notes.rescued
}

// mayStart makes the start of an action durable, and reports whether to run it.
func (a *attempt) mayStart() bool {
	n, b := a.job.notes, a.batch()
	if n == nil {
		return true
	}
	if n.open != nil && n.open.Items[a.key] != nil && n.open.Items[a.key].Unknown && b.Unknown.For(a.job.cursor.Name) == journal.Skip {
		// It may have changed something, so its handlers are due.
		a.values = value.MapOf("changed", true, "failed", false, "outcome_unknown", true, "msg", "not run again, as --unknown skip asks")
		return false
	}
	if _, isStatement := a.module.(*statements.Statement); isStatement || a.module == nil {
		return true
	}
	if a.delegateTo == nil {
		n.uses.add("", "ansible_host")
	}
	if !a.check && !slices.Contains(onlyLook, a.module.Name()) {
		a.fail(b.Journal.Start(a.job.cursor.past.place, a.key, a.job.wave.single))
		n.started = true
	}
	return a.err == nil
}

// record writes an attempt's outcome. One that was cut off has none, so its start stays the last word.
func (a *attempt) record(ctx context.Context) {
	n := a.job.notes
	if n == nil || a.recalled {
		return
	}
	cut := a.interrupted() || ctx.Err() != nil && (a.failed() || a.unreachable)
	if n.cut = n.cut || cut; cut && (!n.started || !a.interrupted() || errors.Is(a.problem, errCutOff)) {
		n.started = false
		return
	}
	item := a.item()
	if cut {
		item.Status = journal.Interrupted
	}
	// An attempt that has started and has no module is what a panic left.
	lost, _ := errors.AsType[*conn.UnreachableError](a.problem)
	item.Unknown = n.started && (lost != nil && lost.Unknown || a.module == nil)
	// A failure to write ends the run when the step is recorded.
	n.started, _ = false, a.batch().Journal.Item(item)
}

// recordResult writes a job's result, unless that follows from its items.
func (j *job) recordResult(ctx context.Context) {
	if n := j.notes; n != nil && !j.looped {
		j.result.record(ctx)
		n.keys = []string{""}
	} else if n != nil && n.open != nil {
		j.adoptLostItems()
	}
}

// adoptLostItems keeps the notifications of finished items that the loop no longer has.
func (j *job) adoptLostItems() {
	n, b := j.notes, j.wave.batch
	for _, key := range slices.Sorted(maps.Keys(n.open.Items)) {
		item := n.open.Items[key]
		if slices.Contains(n.keys, key) || item.Status != string(abi.StatusChanged) && item.Status != string(abi.StatusOK) {
			continue
		}
		b.Warn.At(j.wave.step.task.Pos, "this loop no longer has an item that %s had finished; an item that has changed counts as new", j.cursor.Name)
		if last := j.attempts[len(j.attempts)-1]; item.Status == string(abi.StatusChanged) {
			last.notifications = append(last.notifications, last.notificationsOf(item)...)
			last.values.Set("changed", true)
			j.result.values.Set("changed", true)
			_ = b.Journal.Item(last.item()) // as in record
		}
	}
}

// item returns what a resumed run needs of an attempt. Its values are left out unless the playbook can get at them.
func (a *attempt) item() *journal.Item {
	j, n, store := a.job, a.job.notes, a.batch().Journal
	status := a.status()
	item := &journal.Item{
		Place: j.cursor.past.place, Key: a.key, Index: max(0, slices.Index(n.keys, a.key)), Once: j.wave.single, Status: string(status),
		Ignored: a.ignoreErrors && !a.unreachable || a.ignoreUnreachable && a.unreachable, Excused: a.excused, NoLog: a.noLog,
		DelegateFacts: a.factsFor != nil, Cacheable: a.effects.Cacheable, Set: store.Encode(a.effects.Set), Facts: store.Encode(a.facts),
	}
	if a.module != nil {
		item.Module = a.module.Name()
	}
	if a.delegateTo != nil {
		item.Delegate = a.delegateTo.Name
	}
	if stats := a.effects.Stats; stats != nil {
		item.Stats = store.Encode(value.MapOf("data", stats.Data, "per_host", stats.PerHost, "aggregate", stats.Aggregate))
	}
	if names := value.NewList(); len(a.notifications) > 0 {
		for _, notification := range a.notifications {
			names.Append(notification.Raw)
		}
		item.Notify = store.Encode(names)
	}
	values, forRescue := a.values, n.rescued && (a.loopVars != nil || status == abi.StatusFailed)
	switch {
	case a.includes != nil:
		item.Include, item.LoopVars = store.EncodeLocal(a.includes), store.EncodeLocal(a.loopVars)
	case slices.Contains(doneAgain, item.Module) && a.effects.Values != nil:
		item.Again, values = store.EncodeLocal(a.args), without(values, "ansible_facts")
	case item.Module == pauseModule && values.Value("echo") == false && value.Truth(values.Value("user_input")):
		// A hidden answer is often a password, so it is asked for again.
		item.Again, values = store.Encode(a.args), without(values, "user_input")
	}
	if forRescue && a.loopVars == nil {
		item.Args = store.Encode(inertCopy(a.args))
	}
	if a.task().Register == "" && !forRescue {
		values = value.NewMap(3)
		for _, key := range []string{"changed", "failed", "skipped", "unreachable", "break_when_result"} {
			if v, ok := a.values.Get(key); ok {
				values.Set(key, value.Truth(v))
			}
		}
	}
	item.Result = store.Encode(values)
	return item
}

// noteStep records a job that has been taken in. Of a replayed one it checks the variables.
func (b *batch) noteStep(j *job) {
	c, n, task := j.cursor, j.notes, j.wave.step.task
	if j.replayed {
		b.checkUses(c, task, j.scope)
		return
	}
	if b.ranAnything = true; n.cut || j.result.interrupted() {
		c.fell = true
		return
	}
	step := &journal.Step{
		Place: c.past.place, Kind: journal.Ran, Keys: n.keys, Looped: j.looped, Once: j.wave.single, Register: task.Register,
		Stopped: c.outcome == abi.OutcomeUnreachable || c.outcome == abi.OutcomeFailed && !n.rescued,
	}
	if task.Kind != playbook.Gather {
		b.digestUses(step, &n.uses, j.scope)
	}
	n.recorded, c.fell, j.wave.stopped = true, c.fell || step.Stopped, j.wave.stopped || step.Stopped
	b.abort(b.Journal.Step(step))
}
