package executor

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/run/events"
)

// metaAction is what a meta task does for a host whose condition holds.
type metaAction struct {
	do func(*batch, *cursor) error
	// forAll says that the action is about the whole batch, so a wave's first host decides for all.
	forAll bool
}

var metaActions = map[string]metaAction{
	"clear_facts":       {do: (*batch).clearFacts, forAll: true},
	"clear_host_errors": {do: (*batch).clearHostErrors, forAll: true},
	"end_batch":         {do: (*batch).endBatch, forAll: true},
	"end_host":          {do: (*batch).endHost},
	"end_play":          {do: (*batch).endPlay, forAll: true},
	"end_role":          {do: (*batch).endRole},
	"flush_handlers":    {do: (*batch).flushHandlers},
	"noop":              {do: func(*batch, *cursor) error { return nil }},
	"refresh_inventory": {do: func(b *batch, _ *cursor) error { return b.Inventory.Refresh() }, forAll: true},
	"reset_connection":  {do: (*batch).resetConnection},
}

func (b *batch) runMeta(w *wave) {
	task := w.step.task
	action, cursors := metaActions[task.MetaAction()], w.cursors
	if action.forAll {
		cursors = w.first()
	}
	for _, c := range cursors {
		s := b.hostSettings(c, w.step)
		holds, replayed := b.judgeMeta(w, c, s)
		switch {
		case s.err != nil:
			b.abort(s.err)
			return
		case holds:
			c.outcome = abi.OutcomeOK
			b.abort(action.do(b, c))
		case !replayed:
			reason := task.MetaAction() + " does not apply to " + c.Name + ": its condition is false"
			b.Events.Emit(events.Event{
				Event:  abi.Event{Type: abi.EventResult, TaskID: w.step.taskID, Host: c.Name, Status: abi.StatusSkipped},
				Values: value.MapOf("msg", task.MetaAction(), "skipped", true, "skip_reason", reason),
			})
		}
	}
}

func (b *batch) clearFacts(*cursor) error {
	for _, m := range b.members {
		if err := m.ClearFacts(); err != nil {
			return err
		}
	}
	return nil
}

// clearHostErrors lets the batch's hosts into later plays. One that has failed stays out of this play, and one that
// was unreachable goes on after the task that it missed.
func (b *batch) clearHostErrors(*cursor) error {
	b.noteCleared()
	for _, c := range b.cursors {
		clear(c.failing)
		switch idle := c.next == nil && !c.running; {
		case idle && c.unreachable && !c.failed:
			c.ended, c.unreachable = false, false
			b.moveOn(c)
		case idle && c.failed:
			c.ended = true
		case c.failed:
			b.roster.setGone(c.member, false)
		}
	}
	for _, m := range b.members {
		m.failed, m.unreachable = m.held, false
	}
	b.failures, b.lost = 0, 0
	return nil
}

func (b *batch) endBatch(*cursor) error {
	b.redirect(func(c *cursor) { c.ended = true })
	return nil
}

func (b *batch) endPlay(c *cursor) error {
	b.ended = true
	return b.endBatch(c)
}

func (b *batch) endHost(c *cursor) error {
	c.ended = true
	b.roster.setGone(c.member, true)
	return nil
}

func (*batch) endRole(c *cursor) error {
	role := c.last.task.Role
	for s := c.last; s.parent != nil; s = s.parent {
		if c.failing[s] {
			// Leaving an always section early must not lose the failure that led there.
			c.broken = true
			break
		}
		if s.block != nil && s.block.Role == role {
			c.leaving = s
			break
		}
	}
	return nil
}

func (*batch) flushHandlers(c *cursor) error {
	c.descend = true
	return nil
}

func (b *batch) resetConnection(c *cursor) error {
	j := &job{wave: &wave{batch: b, step: c.last}, cursor: c}
	scope, err := b.vars.Scope(c.Host, c.last.vars)
	if err != nil {
		return err
	}
	a := j.newAttempt(scope, nil)
	a.delegate()
	target := a.target()
	if a.err == nil {
		target.Reset()
	}
	return a.err
}
