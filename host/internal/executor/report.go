package executor

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/diag"
	"github.com/playwarden/playwarden/host/internal/events"
	"github.com/playwarden/playwarden/host/internal/value"
)

const debugModule = "ansible.builtin.debug"

func (a *attempt) status() abi.Status {
	switch {
	case a.unreachable:
		return abi.StatusUnreachable
	case a.failed():
		return abi.StatusFailed
	case a.skipped():
		return abi.StatusSkipped
	case a.changed():
		return abi.StatusChanged
	}
	return abi.StatusOK
}

// event describes the attempt as it is now.
func (a *attempt) event(kind abi.EventType) events.Event {
	event := events.Event{Values: a.values, NoLog: a.noLog, ShowDiff: a.diff, Event: abi.Event{
		Type: kind, TaskID: a.job.wave.step.taskID, Host: a.job.cursor.Name, Delegate: a.delegateLabel,
		Status: a.status(), Label: a.label, Show: a.effects.Show,
	}}
	switch event.Status {
	case abi.StatusFailed:
		event.Ignored = a.ignoreErrors
	case abi.StatusUnreachable:
		event.Ignored = a.ignoreUnreachable
	}
	if a.problem != nil && !a.noLog && (a.unreachable || a.failed()) {
		event.Message = diag.Format(a.problem)
	}
	if a.module != nil && a.module.Name() == debugModule && a.problem == nil {
		event.Values = debugView(a.values)
	}
	return event
}

// debugView leaves out of debug's result what the user did not ask to see.
func debugView(values *value.Map) *value.Map {
	if message, ok := values.Get("msg"); ok {
		return value.MapOf("msg", message)
	}
	view := values.Clone()
	for _, key := range []string{"changed", "failed", "skipped", "failed_when_result", "attempts"} {
		view.Delete(key)
	}
	return view
}
