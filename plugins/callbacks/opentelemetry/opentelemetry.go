// Package opentelemetry is the callback that sends a run as a trace: run, playbook, play, task and host, each inside the
// one before.
package opentelemetry

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/callback"
)

// longestMessage keeps a batch under the size that collectors accept.
const longestMessage = 2 << 10

type tracer struct {
	exporter *exporter
	// These are the open spans.
	run, playbook, play *span
	playID              int
	// A task's span stays open until its batch ends, since under free another host may yet come to it.
	tasks map[int]*span
	// started has when each host that is running began its task.
	started map[hostAtTask]int64
}

type hostAtTask struct {
	host string
	task int
}

// Start begins a run's trace.
func Start(run *abi.Run) (callback.Handler, error) {
	options := callback.Value(run.Options)
	t := &tracer{exporter: newExporter(options), tasks: map[int]*span{}, started: map[hostAtTask]int64{}}
	t.run = outerSpan(options.Get("traceparent").Text(), run.ID).child("playwarden", 0)
	t.run.set("ansible.run.id", run.ID)
	t.run.set("ansible.run.check_mode", strconv.FormatBool(run.Check))
	t.run.set("ansible.run.tags", strings.Join(run.Tags, ","))
	t.run.set("ansible.run.skip_tags", strings.Join(run.SkipTags, ","))
	t.run.set("ansible.run.limit", run.Limit)
	return t.handle, nil
}

func (t *tracer) handle(e *abi.Event) error {
	if t.run.start == 0 {
		t.run.start = e.Time
	}
	switch e.Type {
	case abi.EventPlaybookStart:
		t.endPlaybook(e.Time)
		t.playbook = t.run.child(e.Path, e.Time)
	case abi.EventPlayStart:
		t.startBatch(e)
	case abi.EventTaskStart:
		t.startTask(e)
	case abi.EventHostStart:
		t.started[hostAtTask{e.Host, e.TaskID}] = e.Time
	case abi.EventResult:
		t.endHost(e)
	case abi.EventRecap:
		if slices.ContainsFunc(e.Recap.Hosts, func(h abi.HostRecap) bool { return h.Failed+h.Unreachable > 0 }) || len(e.Recap.NeverStarted) > 0 {
			t.playbook.fail("hosts failed, were unreachable or never started")
			t.run.fail("")
		}
		t.endPlaybook(e.Time)
	case abi.EventRunEnd:
		if e.Message != "" {
			t.run.fail(shortened(e.Message))
		}
		t.endPlaybook(e.Time)
		t.end(&t.run, e.Time)
		return t.exporter.flush()
	}
	return t.exporter.flushIfDue(e.Time)
}

func (t *tracer) startBatch(e *abi.Event) {
	t.endTasks()
	if t.play != nil && t.playID == e.Play.ID {
		return
	}
	t.end(&t.play, e.Time)
	t.play, t.playID = t.innermost().child(e.Play.Name, e.Time), e.Play.ID
	t.play.set("ansible.play.pattern", e.Play.Pattern)
	t.play.set("ansible.play.path", e.Play.Path)
}

func (t *tracer) innermost() *span {
	switch {
	case t.play != nil:
		return t.play
	case t.playbook != nil:
		return t.playbook
	}
	return t.run
}

func (t *tracer) startTask(e *abi.Event) {
	if t.tasks[e.TaskID] != nil {
		return
	}
	task := t.innermost().child(e.Task.Name, e.Time)
	task.set("ansible.task.module", e.Task.Module)
	task.set("ansible.task.role", e.Task.Role)
	task.set("ansible.task.path", e.Task.Path)
	task.set("ansible.task.tags", strings.Join(e.Task.Tags, ","))
	t.tasks[e.TaskID] = task
}

func (t *tracer) endHost(e *abi.Event) {
	t.startTask(e)
	task, key := t.tasks[e.TaskID], hostAtTask{e.Host, e.TaskID}
	start, ran := t.started[key]
	if !ran {
		start = e.Time
	}
	delete(t.started, key)
	host := task.child(e.Host, start)
	host.set("ansible.host.name", e.Host)
	host.set("ansible.host.delegate", e.Delegate)
	host.set("ansible.host.status", string(e.Status))
	host.set("ansible.task.name", e.Task.Name)
	if (e.Status == abi.StatusFailed || e.Status == abi.StatusUnreachable) && !e.Ignored {
		message := e.Message
		if reason := callback.Value(e.Result).Get("msg").Text(); !strings.Contains(message, reason) {
			message += ": " + reason
		}
		host.fail(shortened(message))
		task.fail("")
	}
	task.end = e.Time
	t.end(&host, e.Time)
}

func shortened(message string) string { return message[:min(len(message), longestMessage)] }

func (t *tracer) endTasks() {
	for _, id := range slices.Sorted(maps.Keys(t.tasks)) {
		t.exporter.add(t.tasks[id])
	}
	clear(t.tasks)
	clear(t.started)
}

func (t *tracer) endPlaybook(now int64) {
	t.endTasks()
	t.end(&t.play, now)
	t.end(&t.playbook, now)
}

// end ends a span, if it is open.
func (t *tracer) end(open **span, now int64) {
	if *open != nil {
		(*open).end = now
		t.exporter.add(*open)
		*open = nil
	}
}
