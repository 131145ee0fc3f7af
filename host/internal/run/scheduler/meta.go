package scheduler

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/run/events"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// metaAction is what a meta task does for a host whose condition holds.
type metaAction struct {
	do func(*Batch, *Cursor) error
	// forAll says that the action is about the whole batch, so a wave's first host decides for all.
	forAll bool
}

var metaActions = map[string]metaAction{
	"clear_facts":       {do: (*Batch).clearFacts, forAll: true},
	"clear_host_errors": {do: (*Batch).clearHostErrors, forAll: true},
	"end_batch":         {do: (*Batch).endBatch, forAll: true},
	"end_host":          {do: (*Batch).endHost},
	"end_play":          {do: (*Batch).endPlay, forAll: true},
	"end_role":          {do: (*Batch).endRole},
	"flush_handlers":    {do: (*Batch).flushHandlers},
	"noop":              {do: func(*Batch, *Cursor) error { return nil }},
	"refresh_inventory": {do: (*Batch).refreshInventory, forAll: true},
	"reset_connection":  {do: (*Batch).resetConnection},
}

func (b *Batch) runMeta(w *Wave) {
	name := w.Step.Task.MetaAction()
	meta, cursors := metaActions[name], w.Cursors
	if meta.forAll {
		w.Single = true
		cursors = []*Cursor{b.history.Leader(w)}
	}
	for _, c := range cursors {
		holds, err := b.judgeMeta(w, c)
		switch {
		case err != nil:
			b.Abort(err)
			return
		case holds:
			c.outcome = abi.OutcomeOK
			b.Abort(meta.do(b, c))
		case b.history.Runs(c):
			reason := name + " does not apply to " + c.Host().Name + ": its condition is false"
			b.scheduler.Events.Emit(events.Event{
				Event:  abi.Event{Type: abi.EventResult, TaskID: w.Step.taskID, Host: c.Host().Name, Status: abi.StatusSkipped},
				Values: value.MapOf("msg", name, "skipped", true, "skip_reason", reason),
			})
		}
	}
}

func (b *Batch) judgeMeta(w *Wave, c *Cursor) (bool, error) {
	when := w.Step.Task.Get(playbook.When)
	scope, err := b.play.vars.Scope(c.Host(), w.Step.vars)
	if err != nil && when != nil {
		return false, err
	}
	judge := func(t *templar.Templar) (bool, error) {
		holds, _, err := task.Holds(t, when)
		return holds, err
	}
	return b.history.JudgeMeta(w, c, scope, func() (bool, error) {
		for _, observer := range b.scheduler.Observers {
			if ofMeta, ok := observer.(MetaObserver); ok {
				return ofMeta.JudgeMeta(w, c, scope, judge)
			}
		}
		return judge(scope.Templar())
	})
}

func (b *Batch) clearFacts(*Cursor) error {
	for _, m := range b.members {
		if err := m.host.ClearFacts(); err != nil {
			return err
		}
	}
	return nil
}

// clearHostErrors lets the batch's hosts into later plays. One that has failed stays out of this play, and one that
// was unreachable goes on after the task that it missed.
func (b *Batch) clearHostErrors(*Cursor) error {
	b.history.Cleared()
	for _, c := range b.Cursors {
		clear(c.failing)
		switch m := c.member; {
		case c.Idle() && m.unreachable && !m.failed:
			c.ended, m.unreachable = false, false
			b.moveOn(c)
		case c.Idle() && m.failed:
			c.ended = true
		case m.failed:
			b.play.roster.setGone(m, false)
		}
	}
	for _, m := range b.members {
		m.failed, m.unreachable = m.held, false
	}
	b.failures, b.lost = 0, 0
	return nil
}

func (b *Batch) endBatch(*Cursor) error {
	b.redirect(func(c *Cursor) { c.ended = true })
	return nil
}

func (b *Batch) endPlay(c *Cursor) error {
	b.play.ended = true
	return b.endBatch(c)
}

func (b *Batch) endHost(c *Cursor) error {
	c.ended = true
	b.play.roster.setGone(c.member, true)
	return nil
}

func (*Batch) endRole(c *Cursor) error {
	role := c.last.Task.Role
	for s := c.last; s.Parent != nil; s = s.Parent {
		if c.failing[s] {
			// Leaving an always section early must not lose the failure that led there.
			c.broken = true
			break
		}
		if s.Block != nil && s.Block.Role == role {
			c.leaving = s
			break
		}
	}
	return nil
}

func (*Batch) flushHandlers(c *Cursor) error {
	c.descend = true
	return nil
}

func (b *Batch) refreshInventory(*Cursor) error { return b.scheduler.Env.Inventory.Refresh() }

func (b *Batch) resetConnection(c *Cursor) error {
	request := b.newRequest(c, c.last)
	return b.scheduler.Tasks.ResetConnection(&request)
}
