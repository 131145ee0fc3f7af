package main

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/printable"
	"github.com/playwarden/playwarden/plugins/callbacks/display"
	"github.com/playwarden/playwarden/sdk/callback"
)

// These keep a page within a plugin's memory, and a browser's patience. Failures may take half as much again.
const (
	stepsBudget = 24 << 20
	notesBudget = 16 << 20
	// longestText bounds one diff, or one value of a result.
	longestText = 64 << 10
)

// stepStatuses and ignoredStatus number the statuses as page/data.js does.
var stepStatuses = map[abi.Status]int{
	abi.StatusSkipped: 0, abi.StatusOK: 1, abi.StatusChanged: 2, abi.StatusUnreachable: 4, abi.StatusFailed: 5,
}

const ignoredStatus = 3

// table is a JSON array that holds each value once.
type table struct {
	places map[callback.Value]int
	values []string
	size   int
}

// add returns a value's place.
func (t *table) add(v callback.Value) int {
	v = inert(v) // That may make it six times as large, which must count.
	place, known := t.places[v]
	if !known {
		if t.places == nil {
			t.places = map[callback.Value]int{}
		}
		place, t.size = len(t.values), t.size+len(v)
		t.places[v], t.values = place, append(t.values, string(v))
	}
	return place
}

func array(values []string) callback.Value {
	return callback.Value("[" + strings.Join(values, ",") + "]")
}

func whole[N int | int64](n N) callback.Value { return callback.Value(strconv.FormatInt(int64(n), 10)) }

// report is the callback html. It gathers what page/data.js describes as Data.
type report struct {
	check             bool
	playbooks         []string
	began             int64
	play              abi.Play
	tasks             table
	notes, complaints table
	// taskPlaces has the place in tasks for each id of the current batch.
	taskPlaces map[int]int
	hosts      map[string]*reportedHost
	hostNames  []string
	recap      callback.Value
	plan       callback.Value

	// steps holds numbers, each after a comma. batches has how many steps came before each batch.
	steps     []byte
	stepCount int
	batches   []string
	// leftOut counts the steps and notes that there was no room for.
	leftOut int
}

// reportedHost is a host, with its current step.
type reportedHost struct {
	place int
	since int64
	notes []int
}

func startHTML(run *abi.Run) (callback.Handler, error) {
	r := &report{check: run.Check, taskPlaces: map[int]int{}, hosts: map[string]*reportedHost{}}
	return r.handle, nil
}

func (r *report) handle(e *abi.Event) error {
	r.began = cmp.Or(r.began, e.Time)
	switch e.Type {
	case abi.EventPlaybookStart:
		r.playbooks, r.recap = append(r.playbooks, strings.Clone(path.Base(e.Path))), ""
	case abi.EventPlayStart:
		r.play, r.batches = abi.Play{ID: e.Play.ID, Name: strings.Clone(e.Play.Name)}, append(r.batches, strconv.Itoa(r.stepCount))
		clear(r.taskPlaces)
	case abi.EventTaskStart:
		r.startTask(e)
	case abi.EventHostStart:
		r.host(e.Host).since = e.Time
	case abi.EventItem:
		r.addNote(e)
	case abi.EventResult:
		if !isQuietMeta(e) {
			r.addNote(e)
			r.addStep(e)
		}
	case abi.EventWarning, abi.EventError:
		if r.hasRoom(r.complaints.size, notesBudget/16, e) {
			r.complaints.add(callback.Quote(clip(e.Message)))
		}
	case abi.EventRecap:
		r.recap = r.totals(e.Recap)
	case abi.EventPlan:
		if r.hasRoom(len(e.Result), notesBudget, e) {
			r.plan = callback.Value(strings.Clone(string(e.Result)))
		}
	case abi.EventRunEnd:
		return savePage(r.data(e))
	}
	return nil
}

// startTask gives a task one place, however many batches and includes it comes in.
func (r *report) startTask(e *abi.Event) {
	if _, known := r.taskPlaces[e.TaskID]; !known {
		r.taskPlaces[e.TaskID] = r.tasks.add(object{}.text("name", e.Task.Name).text("action", e.Task.Action).text("path", e.Task.Path).
			flag("handler", e.Task.Handler).text("play", r.play.Name).with("playId", whole(r.play.ID)).json())
	}
}

func (r *report) host(name string) *reportedHost {
	h := r.hosts[name]
	if h == nil {
		h = &reportedHost{place: len(r.hostNames)}
		r.hosts[strings.Clone(name)], r.hostNames = h, append(r.hostNames, string(callback.Quote(name)))
	}
	return h
}

func isFailure(e *abi.Event) bool {
	return e.Status == abi.StatusFailed || e.Status == abi.StatusUnreachable || e.Type == abi.EventError
}

func (r *report) hasRoom(used, budget int, e *abi.Event) bool {
	if used < budget || isFailure(e) && used < budget*3/2 {
		return true
	}
	r.leftOut++
	return false
}

func (r *report) addStep(e *abi.Event) {
	h, status := r.host(e.Host), stepStatuses[e.Status]
	if e.Ignored {
		status = ignoredStatus
	}
	if since := cmp.Or(h.since, e.Time); r.hasRoom(len(r.steps), stepsBudget, e) {
		numbers := []int{h.place, r.taskPlaces[e.TaskID], status, int(since-r.began) / 1000, int(e.Time-since) / 1000, len(h.notes)}
		for _, n := range append(numbers, h.notes...) {
			r.steps = strconv.AppendInt(append(r.steps, ','), int64(n), 10)
		}
		r.stepCount++
	}
	h.since, h.notes = 0, h.notes[:0]
}

// addNote keeps what there is to read about an item or a result.
func (r *report) addNote(e *abi.Event) {
	delegated := e.Delegate != "" && e.Delegate != e.Host
	empty := e.Result == nil && e.Diff == "" && e.Message == "" && !delegated
	toldByItems := e.Looped && len(r.host(e.Host).notes) > 0
	if empty || toldByItems || !r.hasRoom(r.notes.size, notesBudget, e) {
		return
	}
	note := object{}.flag("failed", isFailure(e)).with("values", readable(e))
	if e.Label != nil {
		note = note.text("item", clip(*e.Label))
	}
	if delegated {
		note = note.text("delegate", e.Delegate)
	}
	h := r.host(e.Host)
	h.notes = append(h.notes, r.notes.add(note.text("message", clip(e.Message)).text("diff", clip(e.Diff)).json()))
}

// repeatedKeys are those of a result that say again what the page shows anyway.
var repeatedKeys = map[string]bool{
	"changed": true, "failed": true, "unreachable": true, "skipped": true, "diff": true, "invocation": true, "item": true,
	"ansible_loop_var": true, "stdout_lines": true, "stderr_lines": true, "start": true, "end": true, "delta": true,
}

// readable returns a result as pairs of a key and a text. What debug shows is kept whatever its key.
func readable(e *abi.Event) callback.Value {
	var pairs []string
	size, debug := 0, e.Task.Module == "ansible.builtin.debug"
	for key, v := range callback.Value(e.Result).Members() {
		if !debug && (repeatedKeys[key] || e.Looped && key == "results" || v == `""` || v == "null") {
			continue
		}
		text := v.Text()
		if size > 4*longestText {
			text = "[left out]"
		} else if (v.IsObject() || v.IsArray()) && len(v) < longestText {
			text = display.JSON(v, 2, 0)
		}
		pair := "[" + string(callback.Quote(printable.Text(key))+","+callback.Quote(printable.Text(clip(text)))) + "]"
		pairs, size = append(pairs, pair), size+len(pair)
	}
	return array(pairs)
}

// clip takes the middle out of a text that is too long, since an error is as likely at its end as at its start.
func clip(text string) string {
	if len(text) <= longestText {
		return text
	}
	return text[:longestText/2] + "\n[" + strconv.Itoa(len(text)-longestText) + " bytes left out]\n" + text[len(text)-longestText/2:]
}

func (r *report) totals(recap *abi.Recap) callback.Value {
	var rows []string
	for _, h := range recap.Hosts {
		row := []string{strconv.Itoa(r.host(h.Host).place)}
		for _, n := range []int{h.OK, h.Changed, h.Unreachable, h.Failed, h.Skipped, h.Rescued, h.Ignored} {
			row = append(row, strconv.Itoa(n))
		}
		rows = append(rows, string(array(row)))
	}
	for _, name := range recap.NeverStarted {
		r.host(name)
	}
	return array(rows)
}

func (r *report) data(end *abi.Event) callback.Value {
	return object{}.text("title", cmp.Or(strings.Join(r.playbooks, ", "), "Ad hoc command")).flag("check", r.check).
		with("began", whole(r.began/1000)).with("took", whole((end.Time-r.began)/1000)).with("leftOut", whole(r.leftOut)).
		with("hosts", array(r.hostNames)).with("tasks", array(r.tasks.values)).with("batches", array(r.batches)).
		text("stopped", clip(end.Message)).with("recap", r.recap).with("plan", r.plan).
		with("complaints", array(r.complaints.values)).with("notes", array(r.notes.values)).
		with("steps", array([]string{strings.TrimPrefix(string(r.steps), ",")})).json()
}
