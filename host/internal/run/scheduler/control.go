package scheduler

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// This file is what a History may see of a batch, and do to it.

// Play returns the batch's play.
func (b *Batch) Play() *playbook.Play { return b.play.source }

// Vars returns the play's variables.
func (b *Batch) Vars() *vars.Play { return b.play.vars }

// Lockstep reports whether the play's strategy keeps hosts in step.
func (b *Batch) Lockstep() bool { return b.play.about.Lockstep }

// Hosts returns the names of the batch's hosts, with those that failed in an earlier play.
func (b *Batch) Hosts() []string {
	names := make([]string, len(b.members))
	for i, m := range b.members {
		names[i] = m.host.Name
	}
	return names
}

// Abort ends the run with an error, once the tasks that are running have finished. Nil does nothing.
func (b *Batch) Abort(err error) {
	if b.err == nil {
		b.err = err
	}
}

// Aborted reports whether the run is ending with an error.
func (b *Batch) Aborted() bool { return b.err != nil }

// NewRequest returns a request for a task that is not among the batch's steps.
func (b *Batch) NewRequest(c *Cursor, source *playbook.Task) *task.Request {
	request := b.newRequest(c, &Step{Task: source, vars: b.play.vars.Task(source.Context, "")})
	return &request
}

// Revive gives a host the variables, notifications and totals of a finished task that it does not come to again.
// once says that it ran the task for all.
func (b *Batch) Revive(c *Cursor, source *playbook.Task, result *task.Result, once bool) {
	audience := []*member{c.member}
	if once {
		audience = b.reachableMembers()
	}
	if result.Outcome.Succeeded() {
		b.applyEffects(c, source, result, audience)
		c.member.totals.OK++
		if result.Outcome.Changed() {
			c.member.totals.Changed++
		}
	}
	register(source, result, audience)
}

// End takes a host that waits at a step out of the play, as one that has finished.
func (b *Batch) End(c *Cursor) {
	c.ended = true
	b.moveOn(c)
}

// Hold stops a host where it is, without a rescue or an always section, and keeps it out of the rest of the run.
func (b *Batch) Hold(c *Cursor) {
	c.ended, c.member.held, c.outcome = true, true, abi.OutcomeFailed
	c.setFailed()
}

// Refuse holds a host of a wave, and shows why.
func (b *Batch) Refuse(w *Wave, c *Cursor, reason error) {
	request := b.newRequest(c, w.Step)
	b.scheduler.Events.Emit(request.Event(abi.EventResult, task.Failed(reason, w.Step.Task.Pos)))
	c.member.totals.Failed++
	b.Hold(c)
}

// HoldAll holds every host, and lets no later play run.
func (b *Batch) HoldAll() {
	b.halted = true
	b.redirect(b.Hold)
}

// Host returns the cursor's host.
func (c *Cursor) Host() *vars.Host { return c.member.host }

// Ended reports whether the host runs nothing more in this play, not even an always section.
func (c *Cursor) Ended() bool { return c.ended }

// Failed reports whether the host has a failure that no rescue took up.
func (c *Cursor) Failed() bool { return c.member.failed }

// Held reports whether Hold has stopped the host.
func (c *Cursor) Held() bool { return c.member.held }

// Stopped reports whether something else than its own steps has kept the host from finishing the play.
func (c *Cursor) Stopped() bool {
	return c.member.held || c.member.unreachable || c.batch.halted && c.ended
}

// Idle reports whether the host neither runs a step nor waits at one.
func (c *Cursor) Idle() bool { return c.next == nil && !c.running }

// Outcome returns how the host's last step ended.
func (c *Cursor) Outcome() abi.Outcome { return c.outcome }

// HandlerRan answers the host's notifications of the handler at a place.
func (c *Cursor) HandlerRan(place int) {
	c.pending.Next(c.batch.Handlers, -1)
	c.pending.Done(place)
}
