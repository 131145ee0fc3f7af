package scheduler

import (
	"context"
	"slices"
	"time"
)

// workers runs jobs, as many at once as forks and throttle allow. Its goroutines last for the batch, so that their
// stacks grow only once. Its methods run on the batch's goroutine.
type workers struct {
	ctx        context.Context
	runner     TaskRunner
	jobs, done chan *Job

	// queue holds the jobs that wait for a fork. working counts those that have one, and goroutines the most there were.
	queue                      []*Job
	forks, working, goroutines int
	// unthrottled holds the jobs that throttle had kept waiting. They come before the queue.
	unthrottled []*Job

	// turns is how many more jobs may take their hosts out of service now. awaitingTurn holds those that have a fork
	// and no turn: they log in meanwhile, and get their turns in order.
	turns        int
	awaitingTurn []*Job
}

func newWorkers(ctx context.Context, runner TaskRunner, forks, turns int) *workers {
	return &workers{ctx: ctx, runner: runner, forks: forks, turns: turns, jobs: make(chan *Job, forks), done: make(chan *Job, forks)}
}

func (w *workers) add(job *Job) { w.queue = append(w.queue, job) }

func (w *workers) busy() bool { return w.working > 0 }

// dispatch gives out the turns and the forks that are free.
func (w *workers) dispatch() {
	for w.turns > 0 && len(w.awaitingTurn) > 0 {
		job := pop(&w.awaitingTurn)
		w.turns--
		job.hasTurn = true
		job.turn <- true
	}
	for w.working < w.forks && len(w.unthrottled)+len(w.queue) > 0 {
		from := &w.queue
		if len(w.unthrottled) > 0 {
			from = &w.unthrottled
		}
		job := pop(from)
		if step, limit := job.Wave.Step, job.Wave.throttle; limit > 0 && step.running >= limit {
			step.throttled = append(step.throttled, job)
		} else {
			w.launch(job)
		}
	}
}

func pop(queue *[]*Job) *Job {
	job := (*queue)[0]
	(*queue)[0], *queue = nil, (*queue)[1:]
	return job
}

func (w *workers) launch(job *Job) {
	job.Wave.Step.running++
	w.working++
	switch {
	case !job.Wave.disrupts:
	case w.turns > 0:
		w.turns--
		job.hasTurn = true
	default:
		job.turn = make(chan bool, 1)
		job.Request.Turn = job.turn
		w.awaitingTurn = append(w.awaitingTurn, job)
	}
	if w.goroutines < w.working {
		w.goroutines++
		go w.work()
	}
	w.jobs <- job
}

func (w *workers) work() {
	for job := range w.jobs {
		job.Result = w.runner.Run(w.ctx, &job.Request)
		w.done <- job
	}
}

// wait returns the next job to finish, or nil if the alarm comes first.
func (w *workers) wait(alarm <-chan time.Time) *Job {
	select {
	case job := <-w.done:
		return job
	case <-alarm:
		return nil
	}
}

// poll returns a job that has finished, or nil.
func (w *workers) poll() *Job {
	select {
	case job := <-w.done:
		return job
	default:
		return nil
	}
}

// rerun runs a finished job again, with the fork that it has.
func (w *workers) rerun(job *Job) {
	if job.hasTurn {
		job.Request.Turn = nil
	}
	job.heldEvents = nil
	w.jobs <- job
}

// release frees what a finished job had.
func (w *workers) release(job *Job) {
	step := job.Wave.Step
	step.running--
	w.working--
	if job.hasTurn {
		w.turns++
	} else if i := slices.Index(w.awaitingTurn, job); i >= 0 {
		w.awaitingTurn = slices.Delete(w.awaitingTurn, i, i+1)
	}
	if len(step.throttled) > 0 {
		w.unthrottled = append(w.unthrottled, pop(&step.throttled))
	}
}

// withdraw tells the jobs that wait for a turn that none will come.
func (w *workers) withdraw() {
	for _, job := range w.awaitingTurn {
		close(job.turn)
	}
	w.awaitingTurn = nil
}

func (w *workers) stop() { close(w.jobs) }
