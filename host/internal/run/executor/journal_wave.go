package executor

import (
	"context"
	"fmt"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/selection"
	"github.com/playwarden/playwarden/host/internal/run/journal"
)

// The files journal_*.go record a run, and lead a resumed one through what is recorded. A host that is replayed takes
// part in waves as any other, but its jobs take their outcomes from the journal, and show nothing.

// recording is the executor's part of the journal. All of it is unset in a run that has none.
type recording struct {
	Journal *journal.Journal
	Unknown journal.Choices
	// ranAnything says that the run is past replaying alone.
	ranAnything bool
	// groupsDigest is that of the groups before any task changed them, and digests has those of variables' values.
	groupsDigest string
	digests      map[any]string
	othersUsed   map[use]bool
}

// Record has the executor keep a journal, and continue from what that holds. Call it before Run.
func (e *Executor) Record(j *journal.Journal, unknown journal.Choices) {
	e.recording = recording{
		Journal: j, Unknown: unknown, groupsDigest: j.Digest(e.Inventory.Groups()), digests: map[any]string{}, othersUsed: map[use]bool{},
	}
}

// past is a cursor's part of the journal.
type past struct {
	track *journal.Track
	// course, step and place are for the task that the host has started last. step may be nil.
	course journal.Course
	step   *journal.Step
	place  journal.Place
	// owesPass says that another host runs the task for this one. diverted says that the host's last step was a
	// recorded diversion, and done that its end is recorded.
	owesPass, diverted, done bool
}

// batches cuts the play's hosts into batches. In a resumed play, hosts keep the order and the batches that they had.
func (p *play) batches(sizes []any) ([][]*member, error) {
	if p.Journal == nil {
		return selection.Batches(p.roster.all, sizes), nil
	}
	names := make([]string, len(p.roster.all))
	for i, m := range p.roster.all {
		names[i] = m.Name
	}
	id, named, err := p.Journal.BeginPlay(p.source, names, p.answered, func(names []string) [][]string { return selection.Batches(names, sizes) })
	batches := make([][]*member, len(named))
	for i, names := range named {
		for _, name := range names {
			batches[i] = append(batches[i], p.member(name))
		}
	}
	p.journalID, p.roster.all = id, slices.Concat(batches...)
	return batches, err
}

func (b *batch) entryOf(s *step) *journal.Entry {
	return b.Journal.Task(s.parent.block, s.index, s.task)
}

// meet finds out what each host does at a step, and returns those that start it.
func (b *batch) meet(s *step, cursors []*cursor) []*cursor {
	entry := b.entryOf(s)
	place := journal.Place{Play: b.journalID, Task: entry.ID}
	for above := s.parent; above != nil && place.Flush == 0; above = above.parent {
		if above.isFlush() {
			place.Flush = b.entryOf(above).ID
		}
	}
	cursors = slices.DeleteFunc(cursors, func(c *cursor) bool {
		p := c.past
		b.revive(c, p.track.Orphans(entry))
		*p = past{track: p.track, place: place}
		p.place.Host = c.Name
		switch p.course, p.step = p.track.Meet(entry, place.Flush); {
		case p.course == journal.Leave:
			c.ended = true
			b.moveOn(c)
		case p.course == journal.Stray:
			b.stray(c, p.step, s.task.Pos)
		case p.step != nil:
			p.place = p.step.Place
		}
		return p.course == journal.Leave
	})
	if b.err != nil {
		return nil
	}
	return cursors
}

func (b *batch) stray(c *cursor, expected *journal.Step, pos diag.Pos) {
	what := "the failure of another host"
	if entry := b.Journal.Entry(expected.Task); entry != nil {
		what = fmt.Sprintf("the task %q of %s:%d", entry.Title(), entry.File, entry.Line)
	}
	b.abort(diag.Errorf(pos, "cannot resume %s: the recorded run went on with %s, and the playbook leads elsewhere now", c.Name, what).
		WithHint("undo the change, or start anew without --resume"))
}

// replayed reports whether none of a wave's hosts runs anything.
func (w *wave) replayed() bool {
	return !slices.ContainsFunc(w.cursors, func(c *cursor) bool { return c.past == nil || c.past.course == journal.Run })
}

// first returns the host that acts for the whole wave: the one that did before, if there is one.
func (w *wave) first() []*cursor {
	if w.single = true; w.batch.Journal == nil {
		return w.cursors[:1]
	}
	rank := func(c *cursor) int {
		switch p := c.past; {
		case p.course == journal.Replay && (p.step.Once || p.step.Kind != journal.Passed):
			return 0
		case p.course == journal.Run && p.step != nil:
			return 1
		case p.course == journal.Run:
			return 2
		}
		return 3
	}
	leader := slices.MinFunc(w.cursors, func(x, y *cursor) int { return rank(x) - rank(y) })
	for _, c := range w.cursors {
		if p := c.past; c != leader && p.course == journal.Replay {
			w.batch.revive(c, []*journal.Step{p.step})
		} else if c != leader && p.course == journal.Run {
			p.owesPass = true
		}
	}
	return []*cursor{leader}
}

// enqueue sorts a wave's jobs into those that run, those that are replayed, and those that are left out.
func (b *batch) enqueue(w *wave) {
	if b.holdUnknown(w) && w.fatal {
		b.halted, w.jobs = true, nil
		b.redirect(b.hold)
	}
	w.jobs = slices.DeleteFunc(w.jobs, func(j *job) bool {
		p := j.cursor.past
		return j.cursor.held || p.course == journal.Pass || p.course == journal.Replay && p.step.Kind != journal.Ran
	})
	for _, j := range w.jobs {
		p := j.cursor.past
		if j.replayed = p.course == journal.Replay; !j.replayed {
			j.notes = &notes{open: p.step, rescued: j.cursor.rescued()}
			b.queue = append(b.queue, j)
			continue
		}
		at, _ := slices.BinarySearchFunc(b.replays, p.step.Seq, func(other *job, seq int) int { return other.cursor.past.step.Seq - seq })
		b.replays = slices.Insert(b.replays, at, j)
	}
	if len(w.jobs) == 0 {
		b.endWave(w)
	}
}

// replayNext takes in the recorded job that ended first, and reports whether there was one. Nothing is run while there
// are any, so a host that goes on finds all that the others had done.
func (b *batch) replayNext(ctx context.Context) bool {
	if len(b.replays) == 0 || b.err != nil {
		return false
	}
	j := b.replays[0]
	b.replays[0], b.replays = nil, b.replays[1:]
	if err := j.restore(ctx, j.cursor.past.step); err != nil {
		b.abort(diag.Errorf(j.wave.step.task.Pos, "cannot resume %s: this task is finished, and what it did cannot be had again: %w", j.cursor.Name, err))
		return true
	}
	b.jobDone(j)
	return true
}

// holdUnknown stops the hosts for which the user has yet to choose, and reports whether there are any.
func (b *batch) holdUnknown(w *wave) (held bool) {
	for _, c := range w.cursors {
		if p := c.past; p.course != journal.Run || p.step == nil || !p.step.Unknown() || b.Unknown.For(c.Name) != "" {
			continue
		}
		a := &attempt{job: &job{wave: w, cursor: c}}
		a.failWith(diag.Errorf(w.step.task.Pos, "the outcome of this task on %s is unknown: it was started, and its end was never seen. "+
			"Look at the host, then add --unknown rerun or --unknown skip", c.Name).
			WithHint("--unknown %s=rerun chooses for this host alone", c.Name))
		b.Events.Emit(a.event(abi.EventResult))
		c.totals.Failed++
		b.hold(c)
		held = true
	}
	return held
}

// hold stops a host where it is, without a rescue, an always section or a record.
func (b *batch) hold(c *cursor) {
	c.ended, c.held, c.outcome = true, true, abi.OutcomeFailed
	c.setFailed()
}

// closeWave records what is only known when a wave ends.
func (b *batch) closeWave(w *wave) {
	for _, j := range w.jobs {
		if j.includes() && b.err == nil {
			b.noteStep(j)
		}
		w.cut = w.cut || !j.replayed && !j.notes.recorded
	}
	for _, c := range w.cursors {
		if !w.cut && !w.stopped && !c.held {
			b.notePass(c)
		}
	}
}

func (b *batch) notePass(c *cursor) {
	if p := c.past; p.owesPass {
		p.owesPass = false
		b.abort(b.Journal.Step(&journal.Step{Place: p.place, Kind: journal.Passed}))
	}
}

// divertRecorded makes a wave's failure that of another host, unless the journal knows where that host went.
func (b *batch) divertRecorded(w *wave, c *cursor) {
	p := c.past
	if p.track.Ahead() || p.track.Done || p.diverted {
		if w.stopped || w.cut {
			b.hold(c)
		}
		return
	}
	stopped := !c.divert(w.once) && w.stopped
	if w.cut {
		return
	} else if !stopped {
		b.notePass(c)
	}
	c.fell, p.done = c.fell || stopped, false
	b.abort(b.Journal.Step(&journal.Step{Place: journal.Place{Host: c.Name, Play: b.journalID}, Kind: journal.Diverted, Stopped: stopped, Once: w.once}))
}

// judgeMeta reports whether a meta task's condition holds, and whether that is old news.
func (b *batch) judgeMeta(w *wave, c *cursor, s *settings) (holds, replayed bool) {
	task, p := w.step.task, c.past
	if p == nil {
		holds, _ = s.holds(task.Get(playbook.When))
		return holds, false
	}
	scope, err := s.scope()
	if s.fail(err); p.course == journal.Replay {
		b.checkUses(c, task, scope)
	}
	if p.course != journal.Run {
		return p.step != nil && p.step.Kind == journal.Acted, true
	}
	asked := &uses{}
	scope.Watch, s.templar = asked.add, scope.Templar()
	step := &journal.Step{Place: p.place, Kind: journal.Passed, Once: w.single}
	if holds, _ = s.holds(task.Get(playbook.When)); holds {
		step.Kind = journal.Acted
		step.Racy = !b.about.Lockstep && slices.Contains([]string{"end_play", "end_batch", "clear_host_errors"}, task.MetaAction())
	}
	if w.cut = s.err != nil; !w.cut {
		b.digestUses(step, asked, scope)
		s.fail(b.Journal.Step(step))
	}
	return holds, false
}

// noteCleared records that clear_host_errors has made the failures so far final.
func (b *batch) noteCleared() {
	for _, m := range b.members {
		if m.fell {
			m.fell = false
			b.abort(b.Journal.Cleared(m.Name, b.journalID))
		}
	}
	for _, c := range b.cursors {
		if c.past != nil && c.failed && c.next == nil && !c.running {
			b.leave(c)
		}
	}
}
