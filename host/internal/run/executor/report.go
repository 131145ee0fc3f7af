package executor

import (
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/run/events"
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
	if kind == abi.EventItem || kind == abi.EventResult && !a.job.looped {
		event.Message = a.explanation()
	}
	if a.module != nil && a.module.Name() == debugModule && a.problem == nil {
		event.Values = debugView(a.values)
	}
	return event
}

// explanation says where and why the attempt failed, if it did. A module's own message is in its result.
func (a *attempt) explanation() string {
	switch {
	case !a.unreachable && !a.failed():
		return ""
	case a.noLog:
		return diag.Errorf(a.task().Pos, "the task failed").Error()
	case a.problem != nil:
		return diag.Format(a.problem)
	case a.ignoreErrors:
		return ""
	}
	return diag.Errorf(a.task().Pos, "%s failed", a.task().Action).Error()
}

// debugView leaves out of debug's result what the user did not ask to see.
func debugView(values *value.Map) *value.Map {
	if message, ok := values.Get("msg"); ok {
		return value.MapOf("msg", message)
	}
	return without(values, "changed", "failed", "skipped", "ansible_loop_var", "ansible_index_var", "ansible_loop")
}

// without returns a map that lacks some keys. It is a copy only if it must be.
func without(m *value.Map, keys ...string) *value.Map {
	if !slices.ContainsFunc(keys, m.Has) {
		return m
	}
	m = m.Clone()
	for _, key := range keys {
		m.Delete(key)
	}
	return m
}
