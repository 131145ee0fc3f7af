package executor

import (
	"context"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/run/journal"
)

// advanceRecorded is advance for a host with a journal, which may hold things that happened between its steps.
func (b *batch) advanceRecorded(c *cursor) {
	for track := c.past.track; !c.ended; {
		b.revive(c, track.Orphans(nil))
		b.settle(c, track.TakeAftermath())
		diversion := track.Divert()
		if diversion == nil {
			break
		}
		c.divert(diversion.Once)
		c.past.diverted = true
	}
	if c.advance(); c.next == nil {
		b.leave(c)
	}
}

// leave records that a host has come to the end of the play, unless it has more to do in a resumed run.
func (b *batch) leave(c *cursor) {
	p := c.past
	if b.err != nil || p.done || c.fell || c.held || c.unreachable || b.halted && c.ended {
		return
	}
	b.revive(c, p.track.Orphans(&journal.Entry{}))
	if c.ended || p.track.Done && !c.failed {
		b.revive(c, p.track.Steps)
		p.track.Steps = nil
	}
	switch {
	case len(p.track.Steps) > 0:
		b.stray(c, p.track.Steps[0], b.source.Pos)
	case p.track.Open != nil:
		b.stray(c, p.track.Open, b.source.Pos)
	case !p.track.Done:
		p.done = true
		b.abort(b.Journal.Done(c.Name, b.journalID))
	}
}

// revive gives a host the variables and notifications of finished steps that it does not come to again.
func (b *batch) revive(c *cursor, steps []*journal.Step) {
	for _, recorded := range steps {
		if recorded.Kind != journal.Ran {
			continue
		}
		task := &playbook.Task{Context: b.source.Context, Pos: b.source.Pos, Register: recorded.Register}
		j := &job{wave: &wave{batch: b, step: &step{task: task, vars: b.vars.Task(task.Context, "")}, once: recorded.Once}, cursor: c}
		if err := j.restore(context.Background(), recorded); err != nil {
			b.Warn.At(diag.Pos{}, "%s lacks the variables of a finished task that was removed: %v", c.Name, err)
			continue
		}
		if status := j.result.status(); status == abi.StatusOK || status == abi.StatusChanged {
			b.applyEffects(j)
			if c.totals.OK++; status == abi.StatusChanged {
				c.totals.Changed++
			}
		}
		j.register()
	}
}

// settle deals with what a host did because it had failed. A handler that ran has answered its notifications. An always
// section is due again, since the rest of its block is yet to run.
func (b *batch) settle(c *cursor, aftermath []*journal.Step) {
	for _, recorded := range aftermath {
		entry := b.Journal.Entry(recorded.Task)
		if recorded.Kind != journal.Ran {
			continue
		} else if place, ok := b.placeOf(entry); ok && entry.Kind == "" {
			b.revive(c, []*journal.Step{recorded})
			c.pending.Next(b.handlers, -1)
			c.pending.Done(place)
		} else if len(c.past.track.Steps) == 0 && !c.past.track.Done {
			b.Warn.At(diag.Pos{}, "the task %q of %s:%d ran after a failure, and runs again when its turn comes", entry.Title(), entry.File, entry.Line)
		}
	}
}

// placeOf returns a handler's place among those of the batch.
func (b *batch) placeOf(entry *journal.Entry) (int, bool) {
	for place := range b.handlers.Len() {
		if b.Journal.Task(nil, 0, b.handlers.At(place)) == entry {
			return place, true
		}
	}
	return 0, false
}
