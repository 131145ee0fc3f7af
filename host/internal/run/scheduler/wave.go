package scheduler

import (
	"slices"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// Wave is the hosts that start one step together.
type Wave struct {
	Step    *Step
	Cursors []*Cursor
	// Jobs has one for each host, or only the leader's, or none.
	Jobs []*Job
	// Single says that one host acts for all, and Once that this is due to run_once, so that all get its variables.
	// Fatal makes a failure that of all hosts.
	Single, Once, Fatal bool

	title string
	// applied counts the jobs that have been taken in.
	applied  int
	throttle int
	// ordered says that the jobs are quick, so their output is held back to come in the order of the hosts.
	ordered bool
	// disrupts says that the jobs may take their hosts out of service.
	disrupts bool
	// closesPlay stands for Fatal without lockstep: after a failure, no more hosts enter the play.
	closesPlay bool
	// shared holds the calls that the jobs share.
	shared sync.Map
}

func (b *Batch) startWave(cursors []*Cursor) {
	s := cursors[0].next
	cursors = b.history.Meet(s, cursors)
	if len(cursors) == 0 {
		return
	}
	w := b.newWave(s, cursors)
	if s.Task.Kind != playbook.Meta {
		b.plan(w)
	}
	// Hosts that only come to take another's result have nothing to show or to confirm.
	follows := w.Single && s.once != nil
	if !follows && !b.confirm(w.title) {
		b.endWave(w)
		return
	}
	if !follows && slices.ContainsFunc(cursors, b.history.Runs) {
		b.announce(w)
	}
	switch {
	case s.Task.Kind == playbook.Meta:
		b.runMeta(w)
		b.endWave(w)
	case w.Single:
		b.startOnce(w)
	default:
		b.startJobs(w, cursors)
	}
}

func (b *Batch) newWave(s *Step, cursors []*Cursor) *Wave {
	for _, c := range cursors {
		c.start()
		c.outcome = abi.OutcomeSkipped
	}
	if s.vars == nil {
		b.scheduler.taskID++
		s.taskID, s.vars = b.scheduler.taskID, b.play.vars.Task(s.Task.Context, fileOf(s.Task))
	}
	k := b.keywords(cursors[0], s)
	if value.IsRaw(s.Task.Name) {
		k.Templar().NotePasswords()
		b.scheduler.Tasks.NoteSecretArgs(s.Task, k.Templar())
	}
	return &Wave{Step: s, Cursors: cursors, title: s.Task.Title(strings.TrimSpace(k.Name(s.Task.Name)))}
}

// plan works out the keywords that apply to the whole wave, with the first host's variables.
func (b *Batch) plan(w *Wave) {
	source, k := w.Step.Task, b.keywords(w.Cursors[0], w.Step)
	w.Once = k.Flag(source, playbook.RunOnce, false)
	w.Fatal = k.Flag(source, playbook.AnyErrorsFatal, config.AnyErrorsFatal.Get(b.scheduler.Env.Config))
	w.throttle = k.Number(source, playbook.Throttle, 0)
	b.Abort(k.Err())

	traits := task.TraitsOf(source)
	waits := traits.Waits || source.Own.Has("until") || source.Own.Has("retries") || source.Loop != nil && source.Loop.Option("pause") != nil
	w.ordered, w.disrupts = traits.Local && !waits, traits.Disrupts()
	if traits.InOrder {
		w.throttle = 1
	}
	strategy := b.play.strategy
	switch {
	case w.Once && strategy.Spec.Strategy.IgnoresRunOnce:
		b.play.unsupported(source.Pos, "run_once", "the task runs on every host")
		w.Once = false
	case w.Once:
		b.play.warnSliced("run_once")
		w.Single = true
	case traits.Once && !b.Lockstep():
		b.Abort(diag.Errorf(source.Pos, "%s runs once for all hosts, which the strategy %s does not support", source.Action, strategy.Name()).
			WithHint("move it to a play with the linear strategy"))
	default:
		w.Single = traits.Once
	}
	if b.Lockstep() {
		w.Fatal = w.Fatal || w.Single
		return
	}
	if w.Fatal && !strategy.Spec.Strategy.FailureLimit {
		b.play.unsupported(b.play.source.Pos, "any_errors_fatal", "other hosts go on after a failure")
	}
	w.closesPlay = w.Single || w.Fatal && strategy.Spec.Strategy.FailureLimit
	w.Fatal = false
}

func (b *Batch) announce(w *Wave) {
	s, source, k := b.scheduler, w.Step.Task, b.keywords(w.Cursors[0], w.Step)
	about := &abi.Task{
		Name: w.title, Action: source.Action, Module: fqcn.Builtin + "." + fqcn.Last(source.Action),
		Path: source.Pos.FileAndLine(), Handler: source.Handler, Tags: w.Step.tags,
		Check: k.Flag(source, playbook.CheckMode, s.Check), NoLog: k.Flag(source, playbook.NoLog, config.NoLog.Get(s.Env.Config)),
	}
	if source.Module != nil {
		about.Module = source.Module.Name()
	}
	if source.Role != nil {
		about.Role = source.Role.FullName()
	}
	if w.Step.Parent.IsFlush() {
		for _, c := range w.Cursors {
			s.emit(abi.Event{Type: abi.EventNotify, Host: c.Host().Name, Label: &w.title})
		}
	}
	b.play.emitStart(abi.Event{Type: abi.EventTaskStart, TaskID: w.Step.taskID, Task: about}, w.Step)
}

// startJobs has some of a wave's hosts run its task.
func (b *Batch) startJobs(w *Wave, cursors []*Cursor) {
	w.Jobs = make([]*Job, len(cursors))
	for i, c := range cursors {
		w.Jobs[i] = b.newJob(w, c)
	}
	expected := len(b.Cursors)
	if b.Lockstep() || w.Single {
		expected = len(w.Jobs)
	}
	b.scheduler.Events.Expect(w.Step.taskID, expected)
	w.Jobs = b.history.Admit(w)
	for _, job := range w.Jobs {
		if !job.Replayed {
			b.enqueue(job)
		}
	}
	if len(w.Jobs) == 0 {
		b.endWave(w)
	}
}

// jobDone takes in a job's result, and ends the wave with its last.
func (b *Batch) jobDone(job *Job) {
	w := job.Wave
	job.done = true
	if !w.ordered {
		b.apply(job)
		w.applied++
	}
	for w.ordered && w.applied < len(w.Jobs) && w.Jobs[w.applied].done {
		b.apply(w.Jobs[w.applied])
		w.applied++
	}
	if w.applied == len(w.Jobs) {
		b.include(w)
		b.endWave(w)
	}
}

// endWave applies the failure rules, and moves the wave's hosts on.
func (b *Batch) endWave(w *Wave) {
	b.history.EndWave(w)
	b.spreadFailure(w)
	followers := b.settleOnce(w)
	if w.closesPlay && slices.ContainsFunc(w.Jobs, (*Job).failedForGood) {
		b.declineOutsiders()
	}
	for _, c := range w.Cursors {
		c.running = false
		b.moveOn(c)
	}
	for _, follower := range followers {
		b.follow(follower)
	}
	if b.Lockstep() && !b.halted && b.pastFailureLimit() {
		b.halted = true
		b.redirect(func(c *Cursor) { c.ended, c.member.failed = true, true })
		b.scheduler.emit(abi.Event{Type: abi.EventNoHostsLeft})
	}
}

// confirm asks whether to run a task, under --step.
func (b *Batch) confirm(title string) bool {
	s := b.scheduler
	if !s.Step {
		return true
	}
	answer, err := s.Env.Terminal.Ask("Perform task: TASK: " + title + " (N)o/(y)es/(c)ontinue: ")
	if err != nil {
		b.Abort(diag.Errorf(diag.Pos{}, "--step got no answer: %w", err))
	}
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "c", "continue":
		s.Step = false
	case "y", "yes":
	default:
		return false
	}
	return true
}
