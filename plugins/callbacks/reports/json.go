package main

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/callbacks/display"
	"github.com/playwarden/playwarden/sdk/callback"
)

// resultDepth is how deep a host's result lies in the document: under plays, a play, tasks, a task and hosts.
const resultDepth = 6

// span is a play or a task, with when it ran.
type span struct {
	id, name, path string
	start, end     int64
}

func (s *span) json() callback.Value {
	duration := object{}.text("start", timestamp(s.start)+"Z")
	if s.end != 0 {
		duration = duration.text("end", timestamp(s.end)+"Z")
	}
	return object{}.with("duration", duration.json()).text("id", s.id).text("name", s.name).text("path", s.path).json()
}

type playRecord struct {
	span
	tasks []*taskRecord
}

type taskRecord struct {
	span
	// hosts holds each result as it will be printed, so that the end of a large run has little left to do.
	hosts map[string]string
}

// turn is a task on one host, or without a host on all that are in lockstep.
type turn struct {
	task int
	host string
}

// recorder is the callback json, which prints one document at the end, or jsonl, which prints a line for each event.
type recorder struct {
	lines, showStats bool
	indent           int

	plays    []*playRecord
	lockstep bool
	current  map[turn]*taskRecord
	// playIDs and taskIDs hold the UUID for each of the engine's numbers.
	playIDs, taskIDs map[int]string
}

func startJSON(run *abi.Run) (callback.Handler, error) {
	options := callback.Value(run.Options)
	r := &recorder{
		lines: strings.HasSuffix(run.Plugin, "jsonl"), showStats: options.Get("show_custom_stats").Bool(),
		indent: max(options.Get("json_indent").Int(), 0), playIDs: map[int]string{}, taskIDs: map[int]string{},
	}
	return r.handle, nil
}

func idFor(ids map[int]string, number int) string {
	if ids[number] == "" {
		ids[number] = newUUID()
	}
	return ids[number]
}

func (r *recorder) handle(e *abi.Event) error {
	switch {
	case e.Type == abi.EventPlayStart:
		play := &playRecord{span: span{id: idFor(r.playIDs, e.Play.ID), name: strings.Clone(e.Play.Name), path: strings.Clone(e.Play.Path), start: e.Time}}
		r.plays, r.lockstep, r.current = append(r.plays, play), e.Play.Lockstep, map[turn]*taskRecord{}
		r.line(e, "v2_playbook_on_play_start", object{}.with("play", play.json()).with("tasks", "[]"))
	case e.Type == abi.EventTaskStart && r.lockstep && e.Task.Handler:
		r.begin(e, "v2_playbook_on_handler_task_start")
	case e.Type == abi.EventTaskStart && r.lockstep:
		r.begin(e, "v2_playbook_on_task_start")
	case e.Type == abi.EventHostStart && !r.lockstep:
		r.begin(e, "v2_runner_on_start")
	case e.Type == abi.EventResult && !isQuietMeta(e):
		r.result(e)
	case e.Type == abi.EventNotice:
		callback.PrintErr(e.Message + "\n")
	case e.Type == abi.EventRecap && r.lines:
		r.line(e, "v2_playbook_on_stats", r.totals(e.Recap))
	case e.Type == abi.EventRecap:
		r.document(r.totals(e.Recap).json())
	}
	return nil
}

// isQuietMeta recognises the results that Ansible does not report.
func isQuietMeta(e *abi.Event) bool {
	return e.Task.Module == "ansible.builtin.meta" && e.Status == abi.StatusOK
}

func (r *recorder) turnOf(e *abi.Event) turn {
	if r.lockstep {
		return turn{task: e.TaskID}
	}
	return turn{e.TaskID, strings.Clone(e.Host)}
}

func (r *recorder) begin(e *abi.Event, name string) *taskRecord {
	task := &taskRecord{hosts: map[string]string{}}
	task.span = span{id: idFor(r.taskIDs, e.TaskID), name: strings.Clone(e.Task.Name), path: strings.Clone(e.Task.Path), start: e.Time}
	r.current[r.turnOf(e)] = task
	if play := r.plays[len(r.plays)-1]; !r.lines {
		play.tasks = append(play.tasks, task)
	}
	r.line(e, name, object{}.with("hosts", "{}").with("task", task.json()))
	return task
}

func (r *recorder) result(e *abi.Event) {
	task := r.current[r.turnOf(e)]
	if task == nil {
		task = r.begin(e, "v2_runner_on_start")
	}
	if !r.lockstep {
		delete(r.current, r.turnOf(e))
	}
	task.end, r.plays[len(r.plays)-1].end = e.Time, e.Time
	result := slices.DeleteFunc(handedOver(e), func(member string) bool { return strings.HasPrefix(member, `"action":`) })
	result = result.text("action", e.Task.Action).flag("_ansible_no_log", e.Task.NoLog)
	outcome := string(e.Status)
	switch e.Status {
	case abi.StatusFailed, abi.StatusSkipped:
		result = result.flag(outcome, true)
	case abi.StatusChanged:
		outcome = "ok"
	}
	if r.lines {
		r.line(e, "v2_runner_on_"+outcome, object{}.with("hosts", object{}.with(e.Host, result.json()).json()).with("task", task.json()))
	} else {
		task.hosts[strings.Clone(e.Host)] = render(result.json(), r.indent, resultDepth)
	}
}

func (r *recorder) totals(recap *abi.Recap) object {
	var hosts, custom object
	for _, h := range recap.Hosts {
		var counts object
		for name, count := range map[string]int{
			"changed": h.Changed, "failures": h.Failed, "ignored": h.Ignored, "ok": h.OK, "rescued": h.Rescued,
			"skipped": h.Skipped, "unreachable": h.Unreachable,
		} {
			counts = counts.with(name, callback.Value(strconv.Itoa(count)))
		}
		hosts = append(hosts, object{}.with(h.Host, counts.json())...)
	}
	var global callback.Value
	for host, stats := range callback.Value(recap.Custom).Members() {
		if r.showStats && host == display.RunStats {
			global = stats
		} else if r.showStats {
			custom = append(custom, object{}.with(host, stats)...)
		}
	}
	return object{}.with("custom_stats", custom.json()).with("global_custom_stats", cmp.Or(global, "{}")).with("stats", hosts.json())
}

// line prints an event, if this is jsonl.
func (r *recorder) line(e *abi.Event, name string, data object) {
	if r.lines {
		callback.Print(render(data.text("_event", name).text("_timestamp", timestamp(e.Time)+"Z").json(), r.indent, 0) + "\n")
	}
}

func (r *recorder) document(totals callback.Value) {
	w := &nest{indent: r.indent}
	w.open("", "{")
	w.member("custom_stats", totals.Get("custom_stats"))
	w.member("global_custom_stats", totals.Get("global_custom_stats"))
	w.open("plays", "[")
	for _, play := range r.plays {
		w.open("", "{")
		w.member("play", play.json())
		w.open("tasks", "[")
		for _, task := range play.tasks {
			w.open("", "{")
			w.open("hosts", "{")
			for _, host := range slices.Sorted(maps.Keys(task.hosts)) {
				w.rendered(host, task.hosts[host])
			}
			w.close("}")
			w.member("task", task.json())
			w.close("}")
		}
		w.close("]")
		w.close("}")
	}
	w.close("]")
	w.member("stats", totals.Get("stats"))
	w.close("}\n")
}
