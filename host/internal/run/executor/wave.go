package executor

import (
	"strings"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/statements"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// wave is the hosts that start one step together.
type wave struct {
	batch   *batch
	step    *step
	cursors []*cursor
	title   string

	// jobs has one for each host, or only one for the first. Those before finished have been taken in.
	jobs     []*job
	finished int
	throttle int
	// once is run_once: the one job's variables go to all hosts. fatal makes a failure that of all hosts.
	once, fatal bool
	// ordered says that the jobs are quick, so their output is held back to come in the order of the hosts.
	ordered bool
	// single says that one host acts for all. stopped says that a host failed where a resumed run tries again, and cut
	// that a job has no recorded outcome.
	single, stopped, cut bool

	// shared holds the setup calls of this wave.
	shared sync.Map
}

func (b *batch) startWave(cursors []*cursor) {
	s := cursors[0].next
	if b.Journal != nil {
		if cursors = b.meet(s, cursors); len(cursors) == 0 {
			return
		}
	}
	w := &wave{batch: b, step: s, cursors: cursors}
	for _, c := range cursors {
		c.start()
		c.outcome = abi.OutcomeSkipped
	}
	if s.vars == nil {
		b.taskID++
		s.taskID, s.vars = b.taskID, b.vars.Task(s.task.Context, fileOf(s.task))
	}
	first := b.hostSettings(cursors[0], s)
	if value.IsRaw(s.task.Name) {
		first.templates().NotePasswords()
		b.noteSecretArgs(s.task, first.templates())
	}
	w.title = s.task.Title(strings.TrimSpace(looseText(s.task.Name, first)))
	if !b.confirm(w.title) {
		b.endWave(w)
		return
	}
	if !w.replayed() {
		b.announce(w, first)
	}
	if s.task.Kind == playbook.Meta {
		b.runMeta(w)
		b.endWave(w)
		return
	}
	for _, c := range w.plan(b.hostSettings(cursors[0], s)) {
		w.jobs = append(w.jobs, &job{wave: w, cursor: c})
	}
	if b.about.Lockstep {
		b.Events.Expect(s.taskID, len(w.jobs))
	} else {
		b.Events.Expect(s.taskID, len(b.cursors))
	}
	if b.Journal != nil {
		b.enqueue(w)
		return
	}
	b.queue = append(b.queue, w.jobs...)
}

func (b *batch) hostSettings(c *cursor, s *step) *settings {
	return &settings{scope: func() (*vars.Scope, error) { return b.vars.Scope(c.Host, s.vars) }}
}

func (b *batch) announce(w *wave, s *settings) {
	task := w.step.task
	about := &abi.Task{
		Name: w.title, Action: task.Action, Module: "ansible.builtin." + task.Action[strings.LastIndex(task.Action, ".")+1:],
		Path: fileAndLine(task.Pos), Handler: task.Handler,
		Check: s.flag(task, playbook.CheckMode, b.Check), NoLog: s.flag(task, playbook.NoLog, config.NoLog.Get(b.Config)),
	}
	if task.Module != nil {
		about.Module = task.Module.Name()
	}
	if task.Role != nil {
		about.Role = task.Role.FullName()
	}
	for i := 0; w.step.parent.isFlush() && i < len(w.cursors); i++ {
		b.emit(abi.Event{Type: abi.EventNotify, Host: w.cursors[i].Name, Label: &w.title})
	}
	b.emit(abi.Event{Type: abi.EventTaskStart, TaskID: w.step.taskID, Task: about})
}

// plan works out the keywords that apply to the whole wave, with the first host's variables. It returns the hosts
// that run the task.
func (w *wave) plan(s *settings) []*cursor {
	b, task := w.batch, w.step.task
	w.once = s.flag(task, playbook.RunOnce, false)
	w.fatal = s.flag(task, playbook.AnyErrorsFatal, config.AnyErrorsFatal.Get(b.Config))
	w.throttle = numberOr(s.of(task, playbook.Throttle), 0)
	b.abort(s.err)

	statement, _ := task.Module.(*statements.Statement)
	quick := statement != nil && !statement.Waits || task.Kind == playbook.IncludeTasks || task.Kind == playbook.IncludeRole
	w.ordered = quick && !task.Own.Has("until") && !task.Own.Has("retries") && (task.Loop == nil || task.Loop.Option("pause") == nil)
	if statement != nil && statement.InOrder {
		w.throttle = 1
	}
	single := w.once || statement != nil && statement.Once
	if !b.about.Lockstep {
		w.withoutLockstep(single)
		return w.cursors
	}
	if w.once {
		b.warnSliced("run_once")
	}
	if w.fatal = w.fatal || single; single {
		return w.first()
	}
	return w.cursors
}

// withoutLockstep deals with the keywords that have no meaning when each host goes its own way.
func (w *wave) withoutLockstep(single bool) {
	b, task := w.batch, w.step.task
	switch {
	case w.once:
		b.unsupported(task.Pos, "run_once", "the task runs on every host")
	case single:
		b.abort(diag.Errorf(task.Pos, "%s runs once for all hosts, which the strategy %s does not support", task.Action, b.strategy.Name()).
			WithHint("move it to a play with the linear strategy"))
	}
	actsOnIt := b.strategy.Spec.Strategy.FailureLimit && task.Get(playbook.AnyErrorsFatal) == b.source.Get(playbook.AnyErrorsFatal)
	if w.fatal && !actsOnIt {
		b.unsupported(b.source.Pos, "any_errors_fatal", "other hosts go on after a failure")
	}
	w.once, w.fatal = false, false
}

// jobDone takes in a job's result, and ends the wave with its last.
func (b *batch) jobDone(j *job) {
	w := j.wave
	j.done = true
	if !w.ordered {
		b.apply(j)
		w.finished++
	}
	for w.ordered && w.finished < len(w.jobs) && w.jobs[w.finished].done {
		b.apply(w.jobs[w.finished])
		w.finished++
	}
	if w.finished == len(w.jobs) {
		b.include(w)
		b.endWave(w)
	}
}

// endWave applies the failure rules, and moves the wave's hosts on.
func (b *batch) endWave(w *wave) {
	if b.Journal != nil {
		b.closeWave(w)
	}
	b.spreadFailure(w)
	for _, c := range w.cursors {
		c.running = false
		b.moveOn(c)
	}
	if b.about.Lockstep && b.maxFail >= 0 && !b.halted && b.pastFailureLimit() {
		b.halted = true
		b.redirect(func(c *cursor) { c.ended, c.failed = true, true })
		b.emit(abi.Event{Type: abi.EventNoHostsLeft})
	}
}

// spreadFailure applies any_errors_fatal.
func (b *batch) spreadFailure(w *wave) {
	var anyFailed bool
	for _, j := range w.jobs {
		anyFailed = anyFailed || j.cursor.outcome == abi.OutcomeFailed || j.cursor.outcome == abi.OutcomeUnreachable
	}
	if w.fatal && anyFailed {
		b.redirect(func(c *cursor) {
			if c.last == w.step && c.outcome == abi.OutcomeFailed {
				return
			}
			if c.past != nil {
				b.divertRecorded(w, c)
			} else {
				c.divert(w.once)
			}
		})
	}
}

// pastFailureLimit applies max_fail_percentage. A failed host counts once it has run its always sections.
func (b *batch) pastFailureLimit() bool {
	allowed := b.maxFail * float64(len(b.members)) / 100
	if float64(b.failures) <= allowed {
		return false
	}
	finished := 0
	for _, c := range b.cursors {
		if c.failed && c.next == nil && !c.running {
			finished++
		}
	}
	return float64(finished) > allowed
}

// redirect changes the way of every host that is still in the play, wherever it is.
func (b *batch) redirect(change func(*cursor)) {
	for _, c := range b.cursors {
		if c.ended || c.failed && c.next == nil && !c.running {
			continue
		}
		before := c.next
		change(c)
		if c.running {
			continue
		}
		if c.advance(); c.next != before {
			b.moveOn(c)
		}
	}
}

// confirm asks whether to run a task, under --step.
func (b *batch) confirm(title string) bool {
	if !b.Step {
		return true
	}
	answer, err := b.Terminal.Ask("Perform task: TASK: " + title + " (N)o/(y)es/(c)ontinue: ")
	if err != nil {
		b.abort(diag.Errorf(diag.Pos{}, "--step got no answer: %w", err))
	}
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "c", "continue":
		b.Step = false
	case "y", "yes":
	default:
		return false
	}
	return true
}
