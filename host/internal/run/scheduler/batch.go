package scheduler

import (
	"context"
	"fmt"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/project/handlers"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// Batch runs a play on the hosts that serial puts together. All its methods run on one goroutine.
type Batch struct {
	// Cursors has one for each member that has not failed before.
	Cursors  []*Cursor
	Handlers *handlers.Registry

	scheduler *Scheduler
	play      *play
	members   []*member
	steps     []*Step
	// startStep is the step of play.startAt, once a host has come to it.
	startStep *Step
	// followed says that the play has another batch after this one.
	followed bool

	strategy  strategyLink
	workers   *workers
	history   BatchHistory
	observers []Observer

	// failures counts the hosts that failed for good, and lost those that became unreachable.
	failures, lost int
	// halted says that too much has failed for any later play to run, and err that the whole run must end.
	halted bool
	err    error
}

func newBatch(p *play, members []*member) *Batch {
	b := &Batch{scheduler: p.scheduler, play: p, members: members, steps: []*Step{{Block: p.source.Body}}}
	p.vars.NewBatch()
	p.roster.startBatch(members)
	b.Handlers = handlers.New(p.source.Handlers, func(handler *playbook.Task, raw any) (any, error) {
		return p.taskKeywords(handler).Templar().Resolve(raw)
	}, p.scheduler.Env.Warn)
	for _, m := range members {
		if !m.out() {
			// Each play brings variables of its own.
			m.passwordsNoted = false
			b.Cursors = append(b.Cursors, &Cursor{member: m, batch: b, Number: uint32(len(b.Cursors))})
		}
	}
	b.history = p.scheduler.History.Begin(b)
	b.observers = append([]Observer{b.history}, p.scheduler.Observers...)
	return b
}

// stopsPlaybook reports whether the batch went so badly that nothing more may run.
func (b *Batch) stopsPlaybook() bool { return b.halted || b.failures+b.lost == len(b.members) }

func (b *Batch) run(ctx context.Context) error {
	if len(b.Cursors) == 0 {
		return nil
	}
	if err := b.startStrategy(ctx); err != nil {
		return err
	}
	defer b.strategy.instance.Close()
	b.workers = newWorkers(ctx, b.scheduler.Tasks, min(b.play.forks, len(b.Cursors)), b.play.disruptions)
	defer b.workers.stop()

	for _, c := range b.Cursors {
		b.moveOn(c)
	}
	for {
		b.noticeInterrupt(ctx)
		b.ringTimers()
		if b.err == nil && len(b.strategy.news) > 0 {
			b.Abort(b.consult(ctx))
		}
		if job := b.history.Replay(ctx); job != nil {
			b.strategy.clock.replayed = true
			b.jobDone(job)
			continue
		}
		if b.err == nil {
			b.goLive(ctx)
		}
		if b.err == nil {
			b.workers.dispatch()
		} else {
			b.workers.withdraw()
		}
		switch {
		case b.workers.busy():
			b.collect(ctx)
		case b.err != nil:
			return b.err
		case len(b.strategy.news) == 0:
			waited := b.awaitTimer(ctx)
			if !waited {
				return b.finish()
			}
		}
	}
}

func (b *Batch) noticeInterrupt(ctx context.Context) {
	if ctx.Err() != nil || b.scheduler.Env.Draining() {
		b.Abort(terminal.ErrInterrupted)
	}
}

// moveOn works out where a host goes next, and notes it for the strategy.
func (b *Batch) moveOn(c *Cursor) {
	b.history.Advancing(c)
	c.advance()
	if c.next == nil {
		b.history.Finished(c)
	}
	record := abi.Record{Type: abi.RecordDone, Host: c.Number, Outcome: abi.OutcomeOK}
	switch {
	case c.next != nil:
		b.introduceStep(c.next)
		record.Type, record.Number, record.Outcome = abi.RecordReady, c.next.id, c.outcome
	case c.member.unreachable:
		record.Outcome = abi.OutcomeUnreachable
	case c.member.failed:
		record.Outcome = abi.OutcomeFailed
	}
	b.strategy.tell(record)
	b.strategy.moved = true
}

// collect waits for a job or a timer, and takes all other jobs that have finished too.
func (b *Batch) collect(ctx context.Context) {
	for job := b.workers.wait(b.strategy.clock.alarm()); job != nil; job = b.workers.poll() {
		b.noticeInterrupt(ctx)
		if job.Result.Outcome.Interrupted() {
			b.Abort(terminal.ErrInterrupted)
		}
		switch {
		case job.Result.Withdrawn:
			b.workers.release(job)
		case b.debug(job):
			b.workers.rerun(job)
		default:
			b.workers.release(job)
			b.jobDone(job)
		}
	}
}

// finish checks that the strategy has left no host behind.
func (b *Batch) finish() error {
	for _, c := range b.Cursors {
		if c.next != nil {
			return fmt.Errorf("the strategy %s stalled: it starts nothing, and %s still has tasks to run", b.play.strategy.Name(), c.Host().Name)
		}
	}
	return nil
}

// keywords works out a step's keywords with a host's variables.
func (b *Batch) keywords(c *Cursor, s *Step) *task.Keywords {
	return task.NewKeywords(func() (*vars.Scope, error) { return b.play.vars.Scope(c.Host(), s.vars) })
}

func (b *Batch) warn(pos diag.Pos, format string, args ...any) {
	b.scheduler.Env.Warn.At(pos, format, args...)
}
