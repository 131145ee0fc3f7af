package scheduler

import (
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// hostFailed sends a host to a rescue, or out of the play, and reports which.
func (b *Batch) hostFailed(c *Cursor, result *task.Result) (rescued bool) {
	c.outcome = abi.OutcomeFailed
	rescued = c.fail()
	if rescued {
		b.describeFailure(c, result)
	}
	return rescued
}

// describeFailure sets the variables that a rescue sees.
func (b *Batch) describeFailure(c *Cursor, result *task.Result) {
	c.Host().SetVars(value.MapOf("ansible_failed_task", b.describeTask(c, result), "ansible_failed_result", result.Outcome.Values))
}

func (m *member) countFailure(rescued bool) {
	if rescued {
		m.totals.Rescued++
	} else {
		m.totals.Failed++
	}
}

func (b *Batch) hostLost(c *Cursor) {
	c.member.totals.Unreachable++
	c.outcome, c.ended, c.member.unreachable = abi.OutcomeUnreachable, true, true
	b.play.roster.setGone(c.member, true)
	// One that is lost in an always section has been counted.
	if !c.member.failed {
		b.lost++
	}
}

// stumbled reports whether a host's last step failed or did not reach it, and nothing ignored that.
func (c *Cursor) stumbled() bool {
	return c.outcome == abi.OutcomeFailed || c.outcome == abi.OutcomeUnreachable
}

// failedForGood reports whether a job has lost its host, or failed where no rescue takes that up.
func (j *Job) failedForGood() bool {
	c := j.Cursor
	return c.outcome == abi.OutcomeUnreachable || c.outcome == abi.OutcomeFailed && !c.Rescued()
}

// spreadFailure applies any_errors_fatal.
func (b *Batch) spreadFailure(w *Wave) {
	if !w.Fatal || !slices.ContainsFunc(w.Jobs, func(job *Job) bool { return job.Cursor.stumbled() }) {
		return
	}
	b.redirect(func(c *Cursor) {
		failedHere := c.last == w.Step && c.outcome == abi.OutcomeFailed
		if !failedHere {
			b.history.Divert(w, c)
		}
	})
}

// pastFailureLimit applies max_fail_percentage. A failed host counts once it has run its always sections.
func (b *Batch) pastFailureLimit() bool {
	allowed := b.play.maxFail * float64(len(b.members)) / 100
	if b.play.maxFail < 0 || float64(b.failures) <= allowed {
		return false
	}
	finished := 0
	for _, c := range b.Cursors {
		if c.member.failed && c.Idle() {
			finished++
		}
	}
	return float64(finished) > allowed
}

// redirect changes the way of every host that is still in the play, wherever it is.
func (b *Batch) redirect(change func(*Cursor)) {
	for _, c := range b.Cursors {
		if c.ended || c.member.failed && c.Idle() {
			continue
		}
		before := c.next
		change(c)
		if c.running {
			continue
		}
		c.advance()
		if c.next != before {
			b.moveOn(c)
		}
	}
}

// decline gives up a host that has not entered the play. The run fails, and the recap names the host.
func (b *Batch) decline(c *Cursor) {
	c.ended, b.halted = true, true
	b.scheduler.neverStarted = append(b.scheduler.neverStarted, c.Host().Name)
	b.play.roster.setGone(c.member, true)
	b.moveOn(c)
}

// declineOutsiders keeps the hosts that have not started from being left half done.
func (b *Batch) declineOutsiders() {
	for _, c := range b.Cursors {
		if c.last == nil && c.next != nil {
			b.decline(c)
		}
	}
}
