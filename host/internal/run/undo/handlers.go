package undo

import (
	"context"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// Handlers leads a run of the playbook in which only the recorded handlers change anything. Handlers need the
// variables and the roles that tasks bring in, so the tasks that change nothing run too.
type Handlers struct {
	// Plays must be set before the run.
	Plays []*playbook.Play

	hosts   map[string]bool
	waiting []notification
}

// Handlers returns those that the run triggered on the hosts for which chosen holds.
func (h *History) Handlers(chosen func(host string) bool) *Handlers {
	handlers := &Handlers{hosts: map[string]bool{}}
	for _, n := range h.notified {
		if chosen(n.Host) && !slices.Contains(handlers.waiting, n) {
			handlers.waiting, handlers.hosts[n.Host] = append(handlers.waiting, n), true
		}
	}
	return handlers
}

// Waiting describes those that have not been notified yet.
func (h *Handlers) Waiting() (names []string) {
	for _, n := range h.waiting {
		names = append(names, n.Name+" on "+n.Host)
	}
	return names
}

// EndingPlay implements scheduler.Notifier.
func (h *Handlers) EndingPlay(play *playbook.Play, host string, notify func(name string) bool) {
	name := playName(h.Plays, play)
	h.waiting = slices.DeleteFunc(h.waiting, func(n notification) bool { return n.Host == host && n.Play == name && notify(n.Name) })
}

// Observe implements scheduler.Observer.
func (h *Handlers) Observe(job *scheduler.Job) task.Observer {
	for step := job.Wave.Step; step != nil; step = step.Parent {
		if step.IsFlush() {
			return nil
		}
	}
	return &walker{source: job.Request.Task, looks: h.hosts[job.Request.Host.Name]}
}

// Applied implements scheduler.Observer.
func (*Handlers) Applied(*scheduler.Job) {}

// walker takes a host past a task that is no handler.
type walker struct {
	task.Unobserved
	source *playbook.Task
	// looks says that the host has handlers to run, and so is worth reaching.
	looks bool
}

func skipped(reason string) *value.Map {
	return value.MapOf("changed", false, "skipped", true, "skip_reason", reason)
}

func (w *walker) Start(invocation *task.Invocation) (*value.Map, error) {
	traits := invocation.Action.Traits()
	// What a task waits for may never come, without the tasks before it.
	waits := traits.Waits || strings.HasPrefix(fqcn.Last(invocation.Action.Name()), "wait_for") || w.source.Own.Has("until")
	if !waits && (traits.Local || w.looks && (traits.OnlyLooks || task.RunsInPlan(w.source, invocation.Action))) {
		return nil, nil
	}
	return skipped("only handlers are run"), nil
}

// End keeps a task from notifying, and from stopping its host, which it may for want of a skipped task's result.
func (w *walker) End(_ context.Context, result *task.Result) {
	if outcome := result.Outcome; outcome.HasFailed() && !outcome.Interrupted() && !outcome.Unreachable {
		passed := &task.Outcome{Flags: outcome.Flags}
		passed.Values = skipped("it fails when only handlers are run")
		result.Outcome, result.Items = passed, []*task.Outcome{passed}
	}
	for _, item := range result.Items {
		item.Notify = nil
	}
}
