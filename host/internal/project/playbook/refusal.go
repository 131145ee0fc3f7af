package playbook

import (
	"errors"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// ErrUnknownModule is the cause of an error about a name that leads to no module.
var ErrUnknownModule = errors.New("no such module")

// Refusal returns why the task cannot run, or nil: its module or a parameter is not supported, or a keyword has a
// value of the wrong kind. That does not keep a playbook from loading, since roles often hold such tasks for other
// systems. Whoever runs tasks must fail one that is reached with this error.
func (t *Task) Refusal() error { return t.refusals.Err() }

// waitsUntilReached reports whether a wrong value of a keyword fails only the tasks that it applies to. The others are
// read for a task that is skipped too.
func (k Keyword) waitsUntilReached() bool {
	return k != NoLog && k != Debugger && k != Tags && k != Throttle
}

// refuseKeywords records the wrong values among the keywords that apply to a task.
func (t *Task) refuseKeywords() {
	for keyword, s := range t.Settings() {
		// A template may give omit, and then the level around it counts.
		for s != nil && value.IsRaw(s.Raw) {
			s = s.Outer
		}
		if s != nil && keyword.waitsUntilReached() {
			t.refusals.Add(CheckValue(keyword.String(), s.Raw, s.Pos))
		}
	}
	for name, raw := range t.Own.Named() {
		if known := keywords[name]; known.stored == own && known.places&onTask != 0 && known.check != nil {
			t.refusals.Add(CheckValue(name, raw, t.Own.ValuePos(name)))
		}
	}
}

// refuseArguments records the parameters that a task's module does not support.
func (t *Task) refuseArguments(layers []any) {
	for _, layer := range layers {
		if written, ok := layer.(*value.Map); ok {
			t.refusals.Add(t.Module.Check(written, t.Pos))
		}
	}
}

// unquote keeps the lines that problems point to out of their messages.
func unquote(problems diag.List) {
	for _, problem := range problems {
		problem.Pos = problem.Pos.Unquoted()
	}
}
