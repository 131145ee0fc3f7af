package executor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/statements"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

const (
	defaultRetries      = 3
	defaultDelaySeconds = 5
)

// attempt is a task on one host for one loop item, with its retries.
type attempt struct {
	settings
	job *job
	// deferred is an error in a keyword, which counts only if the task's condition holds.
	deferred error
	// variables is the host's scope. local is its top layer, which the attempt may add to, or nil.
	variables *vars.Scope
	local     *value.Map
	loopVars  *value.Map
	label     *string
	// key names the attempt in the journal, and recalled says that its outcome came from there.
	key      string
	recalled bool

	module playbook.Module
	args   *value.Map
	// delegateTo is the host that the task works on, if that is another. factsFor is set if it gets the facts too.
	delegateTo, factsFor *vars.Host
	delegateLabel        string
	targetTemplar        *templar.Templar
	// reached is the target of the last try, if that had one.
	reached *conn.Target

	noLog, ignoreErrors, ignoreUnreachable, check, diff bool

	// values is what is shown and registered, and problem says where and why it failed.
	values      *value.Map
	problem     error
	unreachable bool
	// excused says that failed_when is false, which outranks running out of retries.
	excused bool
	// What the attempt changes in the run. Nothing in values does.
	effects       statements.Result
	facts         *value.Map
	notifications []playbook.Setting
	includes      *value.Map
}

func (j *job) newAttempt(scope *vars.Scope, local *value.Map) *attempt {
	return &attempt{settings: settings{templar: scope.Templar()}, job: j, variables: scope, local: local}
}

func (a *attempt) batch() *batch        { return a.job.wave.batch }
func (a *attempt) task() *playbook.Task { return a.job.wave.step.task }
func (a *attempt) failed() bool         { return !a.excused && value.Truth(a.values.Value("failed")) }
func (a *attempt) changed() bool        { return value.Truth(a.values.Value("changed")) }
func (a *attempt) skipped() bool        { return value.Truth(a.values.Value("skipped")) }

// release drops what only a running attempt needs.
func (a *attempt) release() { a.settings, a.variables, a.targetTemplar = settings{}, nil, nil }

// run leaves the result in a.values, whatever goes wrong.
func (a *attempt) run(ctx context.Context) {
	a.readKeywords()
	if a.err == nil && !a.applies() && a.err == nil && ctx.Err() == nil {
		if a.loopVars != nil {
			a.batch().noteSecretArgs(a.task(), unwatched(a.variables))
		}
		return
	}
	for _, prepare := range []func(){a.delegate, a.findModule, a.resolveArgs, a.choosePythonManager, a.readNotify} {
		if a.err == nil {
			prepare()
		}
	}
	if ctx.Err() != nil { // A lookup may have been killed, so neither the values nor an error count.
		a.err = nil
		a.interrupt(terminal.ErrInterrupted)
	}
	if a.err == nil && a.mayStart() {
		a.retry(ctx)
	}
	if a.err != nil {
		a.batch().noteSecretArgs(a.task(), unwatched(a.variables))
		a.failWith(a.err)
	}
}

// readKeywords works out the keywords that decide how a failure is shown and counted. They may use variables that
// only exist when the task's condition holds, so their errors wait until that is known.
func (a *attempt) readKeywords() {
	b, task, early := a.batch(), a.task(), a.err
	a.err = nil
	// Where it is unknown whether to hide the result, it is hidden.
	a.noLog = a.flag(task, playbook.NoLog, config.NoLog.Get(b.Config)) || a.err != nil
	a.ignoreErrors = a.flag(task, playbook.IgnoreErrors, false)
	a.ignoreUnreachable = a.flag(task, playbook.IgnoreUnreachable, false)
	a.check, a.diff = a.flag(task, playbook.CheckMode, b.Check), a.flag(task, playbook.Diff, b.Diff)
	a.deferred, a.err = a.err, early
}

// applies tests the task's condition. If it is false, the attempt is skipped.
func (a *attempt) applies() bool {
	own := a.templar
	a.templar = a.conditionTemplar()
	holds, failing := a.holds(a.task().Get(playbook.When))
	a.templar = own
	if holds {
		a.fail(a.deferred)
		return true
	}
	a.values = value.MapOf("changed", false, "skipped", true, "skip_reason", "Conditional result was False", "false_condition", failing)
	return false
}

func (a *attempt) readNotify() {
	setting := a.task().Get(playbook.Notify)
	names, ok := value.Seq(a.value("notify", setting))
	if !ok && setting != nil {
		names = []any{a.value("notify", setting)}
	}
	for _, name := range names {
		if text := textOf(name); text != "" {
			a.notifications = append(a.notifications, playbook.Setting{Raw: text, Pos: setting.Pos})
		}
	}
}

// retry runs the action until the task's until holds, or its retries are used up.
func (a *attempt) retry(ctx context.Context) {
	task, until := a.task(), a.task().Setting("until")
	retries := 0
	if len(until.Items()) > 0 {
		retries = defaultRetries
	}
	retries = max(0, numberOr(a.own(task, "retries"), retries))
	delay := seconds(a.own(task, "delay"), defaultDelaySeconds)
	if delay < 0 {
		delay = time.Second
	}
	for try := 1; a.err == nil; try++ {
		if !a.try(ctx, try) {
			return
		}
		if retries > 0 {
			a.values.Set("attempts", try)
		}
		if a.judge(); retries == 0 || a.satisfied(until) || a.err != nil {
			return
		}
		if try > retries {
			a.values.Update(value.MapOf("attempts", retries, "failed", true))
			return
		}
		event := a.event(abi.EventRetry)
		event.Values, event.Left = event.Values.Clone(), retries+1-try
		a.job.emit(event)
		a.interrupt(a.batch().pause(ctx, delay))
	}
}

func (a *attempt) satisfied(until *playbook.Setting) bool {
	if len(until.Items()) == 0 {
		return !a.failed()
	}
	a.publish()
	holds, _ := a.holds(until)
	return holds
}

// try runs the action once. It reports whether that gave a result that the task's conditions may judge.
func (a *attempt) try(ctx context.Context, try int) bool {
	limit := a.number(a.task(), playbook.Timeout, config.TaskTimeout.Get(a.batch().Config))
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(limit)*time.Second)
		defer cancel()
	}
	a.values, a.problem, a.facts, a.effects, a.excused = nil, nil, nil, statements.Result{}, false
	judged, err := a.act(ctx, try)
	_, a.unreachable = errors.AsType[*conn.UnreachableError](err)
	switch {
	case a.err != nil:
	case errors.Is(ctx.Err(), context.DeadlineExceeded) && err != nil:
		a.unreachable = false
		a.failWith(fmt.Errorf("%s was stopped after its timeout of %d seconds", a.task().Action, limit))
		a.values.Set("timedout", value.MapOf("period", limit))
	case ctx.Err() != nil && err != nil && a.reached.Touched():
		a.interrupt(errCutOff)
	case ctx.Err() != nil && err != nil:
		a.interrupt(terminal.ErrInterrupted)
	case errors.Is(err, terminal.ErrInterrupted):
		a.interrupt(err)
	case a.unreachable:
		a.problem = err
		a.values = value.MapOf("unreachable", true, "msg", err.Error(), "changed", false)
	case err != nil:
		partial := a.values
		a.failWith(err)
		a.values.Update(partial)
		return judged
	default:
		a.completeResult()
		return true
	}
	return false
}

// completeResult gives a result the keys that all have.
func (a *attempt) completeResult() {
	for _, key := range []string{"failed", "changed"} {
		if !a.values.Has(key) {
			a.values.Set(key, false)
		}
	}
}

// judge lets changed_when and failed_when overrule the action.
func (a *attempt) judge() {
	if a.skipped() {
		return
	}
	for _, verdict := range []string{"changed", "failed"} {
		conditions := a.task().Setting(verdict + "_when")
		if len(conditions.Items()) == 0 {
			continue
		}
		a.publish()
		holds, _ := a.holds(conditions)
		if a.err != nil {
			a.values.Update(value.MapOf("failed", true, verdict+"_when_result", diag.At(conditions.Pos, a.err).Msg))
			a.problem, a.err = a.err, nil
			return
		}
		a.values.Set(verdict, holds)
		if verdict == "failed" {
			a.values.Set("failed_when_result", holds)
			a.excused = !holds
		}
	}
}

// publish lets the task's conditions, and later loop items, see the result so far.
func (a *attempt) publish() {
	if a.local == nil {
		a.local = value.NewMap(1)
		a.variables = a.variables.With(a.local)
	}
	if register := a.task().Register; register != "" {
		a.local.Set(register, a.values)
	}
	if a.factsFor == nil {
		if a.facts != nil {
			a.local.Update(a.job.cursor.Preview(a.facts))
		}
		a.local.Update(a.effects.Included)
		a.local.Update(a.effects.Set)
	}
	a.templar = a.variables.Templar()
}

// failWith makes an error the attempt's result.
func (a *attempt) failWith(err error) {
	var problems diag.List
	problems.Add(err)
	message := ""
	for i, problem := range problems {
		if problem.Pos = problem.Pos.Or(a.task().Pos); i > 0 {
			message += "; "
		}
		message += problem.Msg
	}
	a.problem, a.includes, a.excused = problems, nil, false
	a.values = value.MapOf("failed", true, "msg", message, "changed", false)
}
