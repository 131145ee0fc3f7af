package recorder

import (
	"context"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/journal"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// waveEnd says how a wave ended. stopped says that a host failed where a resumed run tries again, and cutOff that a
// job has no recorded outcome.
type waveEnd struct{ stopped, cutOff bool }

func (b *batchRecorder) Meet(s *scheduler.Step, cursors []*scheduler.Cursor) []*scheduler.Cursor {
	entry := b.entryOf(s)
	place := journal.Place{Play: b.run.playID, Task: entry.ID}
	for above := s.Parent; above != nil && place.Flush == 0; above = above.Parent {
		if above.IsFlush() {
			place.Flush = b.entryOf(above).ID
		}
	}
	cursors = slices.DeleteFunc(cursors, func(c *scheduler.Cursor) bool {
		h := b.of(c)
		b.revive(c, h.track.Orphans(entry))
		*h = hostRecord{track: h.track, place: place}
		h.place.Host = c.Host().Name
		h.course, h.step = h.track.Meet(entry, place.Flush)
		switch {
		case h.course == journal.Leave:
			b.batch.End(c)
		case h.course == journal.Stray:
			b.stray(c, h.step, s.Task.Pos)
		case h.step != nil:
			h.place = h.step.Place
		}
		return h.course == journal.Leave
	})
	if b.batch.Aborted() {
		return nil
	}
	return cursors
}

func (b *batchRecorder) Runs(c *scheduler.Cursor) bool { return b.of(c).course == journal.Run }

// Admit leaves out the jobs of hosts that passed the step by, or are held, and queues those to replay.
func (b *batchRecorder) Admit(w *scheduler.Wave) []*scheduler.Job {
	anyHeld := false
	for _, c := range w.Cursors {
		anyHeld = b.holdIfUnknown(w, c, b.of(c).step) || anyHeld
	}
	if anyHeld && w.Fatal {
		b.batch.HoldAll()
		return nil
	}
	jobs := slices.DeleteFunc(w.Jobs, func(job *scheduler.Job) bool {
		h := b.of(job.Cursor)
		return job.Cursor.Held() || h.course == journal.Pass || h.course == journal.Replay && h.step.Kind != journal.Ran
	})
	for _, job := range jobs {
		h := b.of(job.Cursor)
		job.Replayed = h.course == journal.Replay
		if job.Replayed {
			at, _ := slices.BinarySearchFunc(b.replays, h.step.Seq, func(other *scheduler.Job, seq int) int { return b.of(other.Cursor).step.Seq - seq })
			b.replays = slices.Insert(b.replays, at, job)
		}
	}
	return jobs
}

// holdIfUnknown stops a host that would run a step whose outcome is unknown, until the user has chosen what to do.
func (b *batchRecorder) holdIfUnknown(w *scheduler.Wave, c *scheduler.Cursor, open *journal.Step) bool {
	if !b.Runs(c) || open == nil || !open.Unknown() || b.run.unknown.For(open.Host) != "" {
		return false
	}
	b.batch.Refuse(w, c, diag.Errorf(w.Step.Task.Pos, "the outcome of this task on %s is unknown: it was started, and its end was never seen. "+
		"Look at the host, then add --unknown rerun or --unknown skip", open.Host).
		WithHint("--unknown %s=rerun chooses for this host alone", open.Host))
	return true
}

func (b *batchRecorder) Replay(ctx context.Context) *scheduler.Job {
	if len(b.replays) == 0 || b.batch.Aborted() {
		return nil
	}
	job := b.replays[0]
	b.replays[0], b.replays = nil, b.replays[1:]
	h := b.of(job.Cursor)
	var err error
	job.Result, h.scope, err = b.run.restore(ctx, &job.Request, h.step)
	if err != nil {
		b.cannotRestore(job.Request.Task, job.Cursor, err)
		return nil
	}
	return job
}

func (b *batchRecorder) cannotRestore(source *playbook.Task, c *scheduler.Cursor, err error) {
	b.batch.Abort(diag.Errorf(source.Pos, "cannot resume %s: this task is finished, and what it did cannot be had again: %w", c.Host().Name, err))
}

func (b *batchRecorder) Observe(job *scheduler.Job) task.Observer {
	h := b.of(job.Cursor)
	h.job = &jobRecorder{
		run: b.run, request: &job.Request, place: h.place, open: h.step, rescued: job.Cursor.Rescued(), single: job.Wave.Single,
	}
	return h.job
}

// Applied records a job's step. That of an include waits for the wave's end, since loading it may yet fail.
func (b *batchRecorder) Applied(job *scheduler.Job) {
	if !task.Includes(job.Request.Task) {
		b.endStep(job)
	}
}

// endStep records a job that has been taken in. Of a replayed one it checks the variables.
func (b *batchRecorder) endStep(job *scheduler.Job) {
	c, source := job.Cursor, job.Request.Task
	h := b.of(c)
	if job.Replayed {
		b.checkUses(c, source, h.scope)
		return
	}
	b.run.ranAnything = true
	j := h.job
	if j.cutOff || job.Result.Outcome.Interrupted() {
		b.run.resumeFromHere[h.place.Host] = true
		return
	}
	step := &journal.Step{
		Place: h.place, Kind: journal.Ran, Keys: j.keys, Looped: job.Result.Outcome.Looped, Once: job.Wave.Single, Register: source.Register,
		Stopped: c.Outcome() == abi.OutcomeUnreachable || c.Outcome() == abi.OutcomeFailed && !j.rescued,
	}
	if source.Kind != playbook.Gather {
		b.digestUses(step, &j.uses, j.scope)
	}
	j.recorded = step
	if step.Stopped {
		b.run.resumeFromHere[h.place.Host] = true
	}
	b.writeStep(step)
}

func (b *batchRecorder) Included(s *scheduler.Step, outcome *task.Outcome, loaded *playbook.Inclusion) {
	b.journal.Included(b.entryOf(s), outcome.Effects.Include, outcome.LoopVars, loaded)
}

func (b *batchRecorder) EndWave(w *scheduler.Wave) {
	end := waveEnd{cutOff: w.Step.Task.Kind == playbook.Meta && b.batch.Aborted()}
	for _, job := range w.Jobs {
		if task.Includes(w.Step.Task) && !b.batch.Aborted() {
			b.endStep(job)
		}
		if !job.Replayed {
			recorded := b.of(job.Cursor).job.recorded
			end.cutOff = end.cutOff || recorded == nil
			end.stopped = end.stopped || recorded != nil && recorded.Stopped
		}
	}
	b.lastWave = end
	for _, c := range w.Cursors {
		if !end.cutOff && !end.stopped && !c.Held() {
			b.writePass(c)
		}
	}
}

// writePass records that another host has run a step for this one, if that is so.
func (b *batchRecorder) writePass(c *scheduler.Cursor) {
	if h := b.of(c); h.owesPass {
		h.owesPass = false
		b.writeStep(&journal.Step{Place: h.place, Kind: journal.Passed})
	}
}

// racyMetas act on hosts wherever they happen to be, unless a strategy keeps those in step.
var racyMetas = []string{"end_play", "end_batch", "clear_host_errors"}

func (b *batchRecorder) JudgeMeta(w *scheduler.Wave, c *scheduler.Cursor, scope *vars.Scope, judge func() (bool, error)) (bool, error) {
	source, h := w.Step.Task, b.of(c)
	if h.course == journal.Replay {
		b.checkUses(c, source, scope)
	}
	if h.course != journal.Run {
		return h.step != nil && h.step.Kind == journal.Acted, nil
	}
	asked := &uses{}
	scope.Watch = asked.add
	holds, err := judge()
	if err != nil {
		return false, err
	}
	step := &journal.Step{Place: h.place, Kind: journal.Passed, Once: w.Single}
	if holds {
		step.Kind = journal.Acted
		step.Racy = !b.batch.Lockstep() && slices.Contains(racyMetas, source.MetaAction())
	}
	b.digestUses(step, asked, scope)
	return holds, b.journal.Step(step)
}
