package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/callbacks/display"
	"github.com/playwarden/playwarden/sdk/callback"
)

// scope is a playbook, a play or a task: its own event, and what it adds to the data of the events inside it.
type scope struct {
	uuid string
	data object
}

// reporter is the callback awx_display, which turns the engine's events into ansible-runner's.
type reporter struct {
	options callback.Value
	printer display.Printer

	playbook, play scope
	tasks          map[int]scope
	lastTask       int
	lockstep       bool
	// started holds when each host began its current task.
	started map[string]int64
	// open says that an event has begun, whose output the engine prints.
	open bool
}

func startAWX(run *abi.Run) (callback.Handler, error) {
	r := &reporter{options: callback.Value(run.Options), tasks: map[int]scope{}, started: map[string]int64{}}
	layout := r.options.Get("layout").Text()
	if r.options.Get("ad_hoc_command_id") != "" {
		layout = cmp.Or(layout, "minimal")
	}
	r.printer = display.New(layout, run)
	return r.handle, nil
}

func (r *reporter) handle(e *abi.Event) error {
	if r.open {
		r.open = false
		mark(nil)
	}
	if len(e.Result) > 0 {
		e.Result = []byte(withoutEnvironment(callback.Value(e.Result)))
	}
	if e.Diff != "" {
		data := object{}.text("host", e.Host).with("diff", callback.Value(e.Result).Get("diff"))
		if err := r.report(e, event{name: "runner_on_file_diff", inside: r.innermost(e), data: data}, r.printer.Diff); err != nil {
			return err
		}
	}
	translated := r.translate(e)
	// AWX has no events for the play and the task of an ad hoc command.
	if r.options.Get("ad_hoc_command_id") != "" && (e.Type == abi.EventPlayStart || e.Type == abi.EventTaskStart) {
		translated.name = ""
	}
	if translated.name == "" {
		r.printer.Event(e)
		return nil
	}
	return r.report(e, translated, r.printer.Event)
}

// event is one of the runner's events. Its uuid is a new one if it is empty.
type event struct {
	name, uuid string
	inside     scope
	data       object
}

func (r *reporter) report(e *abi.Event, out event, show func(*abi.Event)) error {
	if out.uuid == "" {
		out.uuid = newUUID()
	}
	data := slices.Concat(out.inside.data, out.data).text("uuid", out.uuid)
	failed := out.name == "runner_on_failed" || out.name == "runner_on_async_failed"
	if r.options.Get("omit_event_data").Bool() || r.options.Get("only_failed_event_data").Bool() && !failed {
		data = nil
	}
	whole := object{}.text("event", out.name).text("uuid", out.uuid).text("created", timestamp(e.Time)).with("event_data", data.json())
	if out.inside.uuid != "" {
		whole = whole.text("parent_uuid", out.inside.uuid)
	}
	for _, id := range []string{"job_id", "ad_hoc_command_id", "project_update_id"} {
		whole = whole.with(id, r.options.Get(id))
	}
	if err := r.begin(out.uuid, whole); err != nil {
		return err
	}
	show(e)
	r.open = e.Type == abi.EventWarning || e.Type == abi.EventError
	if !r.open {
		mark(nil)
	}
	return nil
}

// innermost returns the task that an event belongs to, or else the latest task, play or playbook.
func (r *reporter) innermost(e *abi.Event) scope {
	if task, ok := r.tasks[cmp.Or(e.TaskID, r.lastTask)]; ok {
		return task
	}
	if r.play.uuid != "" {
		return r.play
	}
	return r.playbook
}

func (r *reporter) translate(e *abi.Event) event {
	out := event{inside: r.innermost(e)}
	switch e.Type {
	case abi.EventPlaybookStart:
		return r.playbookStart(e)
	case abi.EventPlayStart:
		return r.playStart(e.Play)
	case abi.EventTaskStart:
		return r.taskStart(e)
	case abi.EventRecap:
		return event{name: "playbook_on_stats", inside: r.playbook, data: stats(e.Recap)}
	case abi.EventNoHostsMatched:
		out.name = "playbook_on_no_hosts_matched"
	case abi.EventNoHostsLeft:
		out.name = "playbook_on_no_hosts_remaining"
	case abi.EventInclude:
		out.name, out.data = "playbook_on_include", object{}.text("included_file", e.Path)
	case abi.EventNotify:
		out.name, out.data = "playbook_on_notify", object{}.text("host", e.Host).text("handler", *cmp.Or(e.Label, new("")))
	case abi.EventWarning, abi.EventError:
		out.name, out.data = string(e.Type), object{}.with(string(e.Type), "true")
	default:
		out.name, out.data = r.hostEvent(e)
	}
	return out
}

func (r *reporter) playbookStart(e *abi.Event) event {
	uuid := newUUID()
	r.playbook, r.play, r.lastTask = scope{uuid, object{}.text("playbook", e.Path).text("playbook_uuid", uuid)}, scope{}, 0
	return event{name: "playbook_on_start", uuid: uuid, data: r.playbook.data}
}

func (r *reporter) playStart(play *abi.Play) event {
	uuid := newUUID()
	clear(r.tasks)
	own := object{}.text("play", play.Name).text("play_uuid", uuid).text("play_pattern", play.Pattern)
	r.play, r.lockstep = scope{uuid, slices.Concat(r.playbook.data, own)}, play.Lockstep
	return event{"playbook_on_play_start", uuid, r.playbook, own.text("name", play.Name).text("pattern", play.Pattern)}
}

// taskStart reports a task once where hosts reach it at different times, since their events name it as their parent.
func (r *reporter) taskStart(e *abi.Event) event {
	r.lastTask = e.TaskID
	if _, known := r.tasks[e.TaskID]; known && !r.lockstep {
		return event{}
	}
	uuid, task := newUUID(), e.Task
	own := object{}.text("task", strings.TrimPrefix(task.Name, task.Role+" : ")).text("task_uuid", uuid).text("task_action", task.Action).
		text("resolved_action", task.Module).text("task_args", "").text("task_path", task.Path)
	if task.Role != "" {
		own = own.text("role", task.Role)
	}
	r.tasks[e.TaskID] = scope{uuid, slices.Concat(r.play.data, own)}
	data := own.text("name", task.Name).with("is_conditional", callback.Value(strconv.FormatBool(task.Handler)))
	return event{"playbook_on_task_start", uuid, r.play, data}
}
