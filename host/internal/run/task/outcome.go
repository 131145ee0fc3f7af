package task

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/run/events"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// ErrCutOff is the end of a task that was stopped after it had begun to work on its target.
var ErrCutOff = fmt.Errorf("%w; %s", terminal.ErrInterrupted, conn.UnknownOutcome)

// Outcome is how a task, or one item of its loop, ended on one host.
type Outcome struct {
	action.Outcome
	// Problem says where and why it failed, if that is not in a module's own result.
	Problem     error
	Unreachable bool
	// Excused says that failed_when is false, which outranks running out of retries.
	Excused bool
	// Looped says that this is a loop's summary, and Recalled that an earlier run gave it.
	Looped, Recalled bool
	// Notify holds the handlers' names, which count if the task has changed something.
	Notify []playbook.Setting

	// The rest says what was run, as far as that was worked out.
	Flags  Flags
	Module string
	// KeptArgs is Args in the form for variables: see action.Call.Kept.
	Args, KeptArgs *value.Map
	LoopVars       *value.Map
	Label          *string
	Delegate       *Delegate
	terse          bool
}

// Flags are the keywords that decide how an outcome is shown and counted.
type Flags struct{ NoLog, IgnoreErrors, IgnoreUnreachable, Check, Diff bool }

// Failed returns the outcome of a task that an error has stopped.
func Failed(err error, pos diag.Pos) *Outcome {
	outcome := &Outcome{}
	outcome.Fail(err, pos)
	return outcome
}

// Fail makes an error the outcome. pos is its place if it has none. No keyword ignores an interrupt.
func (o *Outcome) Fail(err error, pos diag.Pos) {
	var problems diag.List
	problems.Add(err)
	messages := make([]string, len(problems))
	for i, problem := range problems {
		problem.Pos = problem.Pos.Or(pos)
		messages[i] = problem.Msg
	}
	o.Outcome = action.Outcome{Values: value.MapOf("failed", true, "msg", strings.Join(messages, "; "), "changed", false)}
	o.Problem, o.Excused, o.Unreachable = problems, false, false
	if o.Interrupted() {
		o.Flags.IgnoreErrors = false
	}
}

// Registered returns the values in the form for a variable, in which text from a vault is still known as such.
func (o *Outcome) Registered() *value.Map {
	if o.Kept == nil {
		return o.Values
	}
	values := o.Values.Clone()
	values.Update(o.Kept)
	return values
}

// HasFailed reports whether the outcome is a failure, even an ignored one.
func (o *Outcome) HasFailed() bool { return !o.Excused && value.Truth(o.Values.Value("failed")) }

// Changed reports whether something was changed, as far as changed_when agrees.
func (o *Outcome) Changed() bool { return value.Truth(o.Values.Value("changed")) }

// Interrupted reports whether the operator stopped the task.
func (o *Outcome) Interrupted() bool { return errors.Is(o.Problem, terminal.ErrInterrupted) }

func (o *Outcome) skipped() bool { return value.Truth(o.Values.Value("skipped")) }

// Status sums the outcome up.
func (o *Outcome) Status() abi.Status {
	switch {
	case o.Unreachable:
		return abi.StatusUnreachable
	case o.HasFailed():
		return abi.StatusFailed
	case o.skipped():
		return abi.StatusSkipped
	case o.Changed():
		return abi.StatusChanged
	}
	return abi.StatusOK
}

// Succeeded reports whether the task ran and went well, so that its effects count.
func (o *Outcome) Succeeded() bool {
	status := o.Status()
	return status == abi.StatusOK || status == abi.StatusChanged
}

// Ignored reports whether the outcome is a failure or a lost host that the play goes on from.
func (o *Outcome) Ignored() bool {
	if o.Unreachable {
		return o.Flags.IgnoreUnreachable
	}
	return o.Flags.IgnoreErrors && o.HasFailed()
}

// Event describes an outcome of the request as it is now.
func (r *Request) Event(kind abi.EventType, o *Outcome) events.Event {
	event := events.Event{Values: o.Values, NoLog: o.Flags.NoLog, ShowDiff: o.Flags.Diff, Event: abi.Event{
		Type: kind, TaskID: r.ID, Host: r.Host.Name, Delegate: o.Delegate.label(),
		Status: o.Status(), Label: o.Label, Show: o.Show, Ignored: o.Ignored(), Looped: o.Looped,
	}}
	if kind == abi.EventItem || kind == abi.EventResult && !o.Looped {
		event.Message = o.explanation(r.Task)
	}
	if o.terse && o.Problem == nil {
		event.Values = terseView(o.Values)
	}
	return event
}

// explanation says where and why the task failed, if it did. A module's own message is in its result.
func (o *Outcome) explanation(task *playbook.Task) string {
	switch {
	case !o.Unreachable && !o.HasFailed():
		return ""
	case o.Flags.NoLog:
		return diag.Errorf(task.Pos, "the task failed").Error()
	case o.Problem != nil:
		return diag.Format(o.Problem)
	case o.Flags.IgnoreErrors:
		return ""
	}
	return diag.Errorf(task.Pos, "%s failed", task.Action).Error()
}

// terseView leaves out of a result what the user did not ask to see.
func terseView(values *value.Map) *value.Map {
	if message, ok := values.Get("msg"); ok {
		return value.MapOf("msg", message)
	}
	return Without(values, "changed", "failed", "skipped", "ansible_loop_var", "ansible_index_var", "ansible_loop")
}

// Without returns a result that lacks some keys. It is a copy only if it must be.
func Without(m *value.Map, keys ...string) *value.Map {
	if !slices.ContainsFunc(keys, m.Has) {
		return m
	}
	m = m.Clone()
	for _, key := range keys {
		m.Delete(key)
	}
	return m
}
