package scheduler

import (
	"errors"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// onceRun is the one run of a step whose task runs once for the batch. The first host to reach the step leads. Hosts
// that come later follow: they wait for it, and take its result as they pass. They must not get that any earlier,
// since it would replace what their own tasks on the way have registered under the same name.
type onceRun struct {
	// leader is the wave that runs the task, and followers those that wait for it.
	leader    *Wave
	followers []*Wave
	// result is set when it has ended.
	result *task.Result
}

func (b *Batch) startOnce(w *Wave) {
	s := w.Step
	leader, earlier := b.history.Once(w, s.once != nil)
	if earlier != nil {
		s.once = &onceRun{result: earlier}
	}
	switch {
	case leader != nil:
		if s.once == nil {
			s.once = &onceRun{leader: w}
		}
		b.startJobs(w, []*Cursor{leader})
	case s.once.result != nil:
		b.follow(w)
	default:
		s.once.followers = append(s.once.followers, w)
	}
}

// settleOnce keeps the result of a wave that has led, and returns the waves that waited for it.
func (b *Batch) settleOnce(w *Wave) []*Wave {
	once := w.Step.once
	if once == nil || once.leader != w {
		return nil
	}
	if len(w.Jobs) == 0 {
		// A resumed host has passed the step by, so the next to come leads.
		w.Step.once = nil
		return nil
	}
	job, followers := w.Jobs[0], once.followers
	*once = onceRun{result: &job.Result}
	if !job.Cursor.stumbled() || w.Fatal {
		return followers
	}
	// Without lockstep, the failure has not been spread.
	for _, c := range w.Cursors {
		if c != job.Cursor {
			b.inheritFailure(w, c, once.result)
		}
	}
	return followers
}

// follow takes a wave past a step whose task another host has run.
func (b *Batch) follow(w *Wave) {
	result := w.Step.once.result
	outcome := result.Outcome
	for _, c := range w.Cursors {
		if w.Once {
			audience := []*member{c.member}
			if outcome.Succeeded() {
				b.shareEffects(result, audience)
			}
			register(w.Step.Task, result, audience)
		}
		if (outcome.Unreachable || outcome.HasFailed()) && !outcome.Ignored() {
			b.inheritFailure(w, c, result)
		}
	}
	b.endWave(w)
}

// inheritFailure makes the failure of the task's one run a host's own.
func (b *Batch) inheritFailure(w *Wave, c *Cursor, result *task.Result) {
	if c.broken || c.ended {
		return
	}
	if !b.history.Runs(c) {
		// The history diverts the host, if that happened in the earlier run.
		if c.Rescued() {
			b.describeFailure(c, result)
			c.member.countFailure(true)
		}
		return
	}
	failure := task.Failed(errors.New("this task runs once for all hosts, and it has failed on another"), w.Step.Task.Pos)
	request := b.newRequest(c, w.Step)
	b.announce(w)
	b.scheduler.Events.Emit(request.Event(abi.EventResult, failure))
	c.member.countFailure(b.hostFailed(c, result))
	b.history.Inherited(c)
}

// audience returns the hosts that get a job's variables now. Under run_once and lockstep that is all of the batch, as
// in Ansible, but for those that may yet come to the step.
func (b *Batch) audience(job *Job) []*member {
	w := job.Wave
	if !w.Once {
		return []*member{job.Cursor.member}
	}
	inWave := make([]*member, len(w.Cursors))
	for i, c := range w.Cursors {
		inWave[i] = c.member
	}
	if !b.Lockstep() {
		return inWave
	}
	behind := map[*member]bool{}
	for _, c := range b.Cursors {
		at := c.next
		if c.running {
			at = c.last
		}
		if at != nil && at.compare(w.Step) <= 0 {
			behind[c.member] = true
		}
	}
	return append(inWave, slices.DeleteFunc(b.reachableMembers(), func(m *member) bool { return behind[m] })...)
}

func (b *Batch) reachableMembers() []*member {
	return slices.DeleteFunc(slices.Clone(b.members), func(m *member) bool { return m.unreachable })
}
