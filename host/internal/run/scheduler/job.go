package scheduler

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/run/events"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// Job is one host's part of a wave.
type Job struct {
	Wave    *Wave
	Cursor  *Cursor
	Request task.Request
	Result  task.Result
	// Replayed says that the result comes from an earlier run.
	Replayed bool

	// heldEvents has the events of an ordered wave's job, until the hosts before it have ended.
	heldEvents []events.Event
	// shown says that the debugger has shown the result already.
	done, shown bool
	// turn is how the job is told that it may take its host out of service, if it has to wait for that.
	turn    chan bool
	hasTurn bool
}

// Play returns the play that the job is part of.
func (j *Job) Play() *playbook.Play { return j.Cursor.batch.play.source }

// HandlersOf returns the handlers that a notification from the job reaches. Call it on the batch's goroutine.
func (j *Job) HandlersOf(notification string) (found []*playbook.Task) {
	handlers := j.Cursor.batch.Handlers
	for _, place := range handlers.Find(notification) {
		found = append(found, handlers.At(place))
	}
	return found
}

func (b *Batch) newRequest(c *Cursor, s *Step) task.Request {
	return task.Request{
		Task: s.Task, ID: s.taskID, Host: c.Host(), PlayVars: b.play.vars, TaskVars: s.vars, Dir: b.play.source.Dir,
		Output: b.scheduler.Events,
	}
}

func (b *Batch) newJob(w *Wave, c *Cursor) *Job {
	job := &Job{Wave: w, Cursor: c, Request: b.newRequest(c, w.Step)}
	job.Request.Title, job.Request.Shared = w.title, &w.shared
	if w.ordered {
		job.Request.Output = (*heldOutput)(job)
	}
	return job
}

// enqueue has a job run.
func (b *Batch) enqueue(job *Job) {
	m := job.Cursor.member
	job.Request.NewPasswords, m.passwordsNoted = !m.passwordsNoted, true
	for _, observer := range b.observers {
		if follower := observer.Observe(job); follower != nil {
			job.Request.Observers = append(job.Request.Observers, follower)
		}
	}
	b.workers.add(job)
}

// heldOutput keeps a job's events back. Only quick statements are ordered, and those run no program.
type heldOutput Job

func (o *heldOutput) Emit(event events.Event) { o.heldEvents = append(o.heldEvents, event) }

func (*heldOutput) Watch(abi.Event) func(int, []byte) { return nil }
