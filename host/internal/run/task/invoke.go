package task

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

const (
	defaultRetries      = 3
	defaultDelaySeconds = 5
)

// schedule holds the keywords that say how often, and for how long, an action runs.
type schedule struct {
	retries              int
	delay                time.Duration
	timeout, async, poll int
}

func (it *Item) schedule() (schedule, error) {
	k, task, settings := it.keywords(), it.task(), it.job.runner.Env.Config
	s := schedule{
		delay:   seconds(k.own(task, "delay"), defaultDelaySeconds),
		timeout: k.Number(task, playbook.Timeout, config.TaskTimeout.Get(settings)),
		async:   value.IntOr(k.own(task, "async"), 0),
	}
	if len(task.Setting("until").Items()) > 0 {
		s.retries = defaultRetries
	}
	s.retries = max(0, value.IntOr(k.own(task, "retries"), s.retries))
	if s.delay < 0 {
		s.delay = time.Second
	}
	if it.job.runner.Planning { // What a task would wait for does not happen in a plan.
		s.async, s.retries = 0, min(s.retries, 1)
	}
	if s.async > 0 {
		s.poll = value.IntOr(k.own(task, "poll"), config.PollInterval.Get(settings))
	}
	return s, k.Err()
}

// invoke runs the action, and leaves what it gave in the outcome. An error fails the item in place of that.
func (it *Item) invoke(ctx context.Context, invocation *Invocation, outcome *Outcome) error {
	s, err := it.schedule()
	if err != nil {
		return err
	}
	it.job.noteSchedule(s)
	err = it.awaitTurn(ctx, invocation)
	if _, unreachable := errors.AsType[*conn.UnreachableError](err); unreachable {
		outcome.lose(err)
		return nil
	}
	if err != nil {
		return err
	}
	for _, observer := range it.job.request.Observers {
		outcome.Values, err = observer.Start(invocation)
		if outcome.Values != nil || err != nil {
			return err
		}
	}
	it.job.acted = true
	err = it.retry(ctx, invocation, s, outcome)
	if outcome.Effects.Inventory != nil && outcome.HasFailed() {
		// The change was only asked for, and now it will not be made.
		outcome.Values.Set("changed", false)
	}
	return err
}

// awaitTurn waits until an action may take its host out of service. The login does not wait.
func (it *Item) awaitTurn(ctx context.Context, invocation *Invocation) error {
	j := it.job
	if j.request.Turn == nil || j.hasTurn || invocation.Flags.Check || invocation.Held || !invocation.Action.Traits().Disrupts() {
		return nil
	}
	target, err := it.target(invocation.Delegate)
	if err != nil {
		return err
	}
	err = target.Login(ctx)
	if err != nil && ctx.Err() == nil {
		return err
	}
	select {
	case j.hasTurn = <-j.request.Turn:
	case <-ctx.Done():
	}
	if !j.hasTurn || ctx.Err() != nil || j.runner.Env.Draining() {
		j.withdrawn = !j.acted
		return terminal.ErrInterrupted
	}
	return nil
}

// retry runs the action until the task's until holds, or its retries are used up.
func (it *Item) retry(ctx context.Context, invocation *Invocation, s schedule, outcome *Outcome) error {
	request := it.job.request
	for try := 1; ; try++ {
		final := it.try(ctx, it.newCall(invocation, s, outcome, try), s.timeout, outcome)
		it.job.noteTried(outcome)
		if final {
			return nil
		}
		if s.retries > 0 {
			outcome.Values.Set("attempts", try)
		}
		it.judge(outcome)
		if s.retries == 0 {
			return nil
		}
		satisfied, err := it.satisfied(outcome)
		if satisfied || err != nil {
			return err
		}
		if try > s.retries {
			outcome.Values.Update(value.MapOf("attempts", s.retries, "failed", true))
			return nil
		}
		event := request.Event(abi.EventRetry, outcome)
		event.Values, event.Left = event.Values.Clone(), s.retries+1-try
		request.Output.Emit(event)
		if err := it.job.pause(ctx, s.delay); err != nil {
			return err
		}
	}
}

// try runs the action once. It reports whether the outcome is final: one that no condition may overrule or retry.
func (it *Item) try(ctx context.Context, c *call, timeout int, outcome *Outcome) (final bool) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(timeout)*time.Second)
		defer cancel()
	}
	given, err := c.invocation.Action.Run(ctx, &c.Call)
	outcome.Flags.NoLog = outcome.Flags.NoLog || given.Secret
	if err == nil {
		outcome.succeed(given)
		return false
	}
	task := it.task()
	_, unreachable := errors.AsType[*conn.UnreachableError](err)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		outcome.Fail(withLeftRunning(fmt.Errorf("%s was stopped after its timeout of %d seconds", task.Action, timeout), err), task.Pos)
		outcome.Values.Set("timedout", value.MapOf("period", timeout))
	case ctx.Err() != nil && c.touched():
		outcome.Fail(withLeftRunning(ErrCutOff, err), task.Pos)
	case ctx.Err() != nil:
		outcome.Fail(terminal.ErrInterrupted, task.Pos)
	case unreachable:
		outcome.lose(err)
		return true
	default:
		return outcome.failWith(err, given.Values, task.Pos)
	}
	if value.Truth(given.Values.Value("changed")) {
		outcome.Values.Set("changed", true)
	}
	return true
}

// withLeftRunning adds to the reason for stopping an action what the action's error says about a program that runs on.
func withLeftRunning(reason, err error) error {
	if left, ok := errors.AsType[*modcall.LeftRunningError](err); ok {
		return fmt.Errorf("%w; %s", reason, left.Note())
	}
	return reason
}

// succeed takes what an action gave, and adds the keys that all results have.
func (o *Outcome) succeed(given action.Outcome) {
	o.Outcome, o.Problem, o.Excused = given, nil, false
	for _, key := range []string{"failed", "changed"} {
		if !o.Values.Has(key) {
			o.Values.Set(key, false)
		}
	}
}

// failWith takes an action's error, with what it had done. It reports whether the failure is final.
func (o *Outcome) failWith(err error, partial *value.Map, pos diag.Pos) (final bool) {
	failure, mayOverrule := errors.AsType[*action.Failure](err)
	if mayOverrule {
		err = failure.Err
	}
	o.Fail(err, pos)
	if !o.Interrupted() {
		o.Values.Update(partial)
	}
	return !mayOverrule
}

// lose makes the loss of the host the outcome.
func (o *Outcome) lose(err error) {
	o.Outcome = action.Outcome{Values: value.MapOf("unreachable", true, "msg", err.Error(), "changed", false)}
	o.Problem, o.Unreachable, o.Excused = err, true, false
}

// judge lets changed_when and failed_when overrule the action.
func (it *Item) judge(outcome *Outcome) {
	if outcome.skipped() {
		return
	}
	for _, verdict := range []string{"changed", "failed"} {
		conditions := it.task().Setting(verdict + "_when")
		if len(conditions.Items()) == 0 {
			continue
		}
		it.publish(outcome)
		holds, _, err := Holds(it.templar, conditions)
		if err != nil {
			outcome.Values.Update(value.MapOf("failed", true, verdict+"_when_result", diag.At(conditions.Pos, err).Msg))
			outcome.Problem = err
			return
		}
		outcome.Values.Set(verdict, holds)
		if verdict == "failed" {
			outcome.Values.Set("failed_when_result", holds)
			outcome.Excused = !holds
		}
	}
}

// satisfied reports whether the task's until holds, or without one, whether it went well.
func (it *Item) satisfied(outcome *Outcome) (bool, error) {
	until := it.task().Setting("until")
	if len(until.Items()) == 0 {
		return !outcome.HasFailed(), nil
	}
	it.publish(outcome)
	holds, _, err := Holds(it.templar, until)
	return holds, err
}

// pause waits before a loop's next item or a task's next try. Those are new work, so any interrupt is an error.
func (j *job) pause(ctx context.Context, d time.Duration) error {
	env := j.runner.Env
	if d > 0 && !j.runner.Planning {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		case <-env.Drain:
		}
	}
	if ctx.Err() != nil || env.Draining() {
		return terminal.ErrInterrupted
	}
	return nil
}
