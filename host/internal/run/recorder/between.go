package recorder

import (
	"context"
	"fmt"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/run/journal"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
)

// This file deals with what the journal holds between a host's steps, and after its last.

func (b *batchRecorder) Advancing(c *scheduler.Cursor) {
	h := b.of(c)
	for !c.Ended() {
		b.revive(c, h.track.Orphans(nil))
		b.settle(c, h.track.TakeAftermath())
		diversion := h.track.Divert()
		if diversion == nil {
			return
		}
		c.Divert(diversion.Once)
		h.diverted = true
	}
}

// Finished records that a host has come to the end of the play, unless it has more to do in a resumed run.
func (b *batchRecorder) Finished(c *scheduler.Cursor) {
	h, name := b.of(c), c.Host().Name
	if b.batch.Aborted() || h.done || b.run.resumeFromHere[name] || c.Stopped() {
		return
	}
	track := h.track
	b.revive(c, track.Orphans(&journal.Entry{}))
	if c.Ended() || track.Done && !c.Failed() {
		b.revive(c, track.Steps)
		track.Steps = nil
	}
	switch pos := b.batch.Play().Pos; {
	case len(track.Steps) > 0:
		b.stray(c, track.Steps[0], pos)
	case track.Open != nil:
		b.stray(c, track.Open, pos)
	case !track.Done:
		h.done = true
		b.batch.Abort(b.journal.Done(name, b.run.playID))
	}
}

// stray ends the run, since the playbook no longer leads a host to the step that the journal has next.
func (b *batchRecorder) stray(c *scheduler.Cursor, expected *journal.Step, pos diag.Pos) {
	what := "the failure of another host"
	if entry := b.journal.Entry(expected.Task); entry != nil {
		what = fmt.Sprintf("the task %q of %s:%d", entry.Title(), entry.File, entry.Line)
	}
	b.batch.Abort(diag.Errorf(pos, "cannot resume %s: the recorded run went on with %s, and the playbook leads elsewhere now", c.Host().Name, what).
		WithHint(startAnew))
}

// revive gives a host the variables and notifications of finished steps that it does not come to again.
func (b *batchRecorder) revive(c *scheduler.Cursor, steps []*journal.Step) {
	play := b.batch.Play()
	for _, recorded := range steps {
		if recorded.Kind != journal.Ran {
			continue
		}
		standIn := &playbook.Task{Context: play.Context, Pos: play.Pos, Register: recorded.Register}
		result, _, err := b.run.restore(context.Background(), b.batch.NewRequest(c, standIn), recorded)
		if err != nil {
			b.warn(diag.Pos{}, "%s lacks the variables of a finished task that was removed: %v", c.Host().Name, err)
			continue
		}
		b.batch.Revive(c, standIn, &result, recorded.Once)
	}
}

// settle deals with what a host did because it had failed. A handler that ran has answered its notifications. An always
// section is due again, since the rest of its block is yet to run.
func (b *batchRecorder) settle(c *scheduler.Cursor, aftermath []*journal.Step) {
	track := b.of(c).track
	for _, recorded := range aftermath {
		if recorded.Kind != journal.Ran {
			continue
		}
		entry := b.journal.Entry(recorded.Task)
		place, isHandler := b.handlerPlace(entry)
		switch {
		case isHandler && entry.Kind == "":
			b.revive(c, []*journal.Step{recorded})
			c.HandlerRan(place)
		case len(track.Steps) == 0 && !track.Done:
			b.warn(diag.Pos{}, "the task %q of %s:%d ran after a failure, and runs again when its turn comes", entry.Title(), entry.File, entry.Line)
		}
	}
}

// handlerPlace returns a handler's place among those of the batch.
func (b *batchRecorder) handlerPlace(entry *journal.Entry) (int, bool) {
	handlers := b.batch.Handlers
	for place := range handlers.Len() {
		if b.journal.Task(nil, 0, handlers.At(place)) == entry {
			return place, true
		}
	}
	return 0, false
}

// Divert makes a wave's failure that of another host, unless the journal knows where that host went.
func (b *batchRecorder) Divert(w *scheduler.Wave, c *scheduler.Cursor) {
	h, end := b.of(c), b.lastWave
	if h.track.Ahead() || h.track.Done || h.diverted {
		if end.stopped || end.cutOff {
			b.batch.Hold(c)
		}
		return
	}
	rescued := c.Divert(w.Once)
	if !end.cutOff {
		b.writeDiversion(c, !rescued && end.stopped, w.Once)
	}
}

func (b *batchRecorder) Inherited(c *scheduler.Cursor) { b.writeDiversion(c, !c.Rescued(), false) }

// writeDiversion records that another host's failure became this one's. stopped says that a resumed run tries again here.
func (b *batchRecorder) writeDiversion(c *scheduler.Cursor, stopped, once bool) {
	h, name := b.of(c), c.Host().Name
	if stopped {
		b.run.resumeFromHere[name], h.owesPass = true, false
	}
	b.writePass(c)
	h.done = false
	b.writeStep(&journal.Step{Place: journal.Place{Host: name, Play: b.run.playID}, Kind: journal.Diverted, Stopped: stopped, Once: once})
}

func (b *batchRecorder) Cleared() {
	for _, name := range b.batch.Hosts() {
		if b.run.resumeFromHere[name] {
			delete(b.run.resumeFromHere, name)
			b.batch.Abort(b.journal.Cleared(name, b.run.playID))
		}
	}
	for _, c := range b.batch.Cursors {
		if c.Failed() && c.Idle() {
			b.Finished(c)
		}
	}
}
