package executor

import (
	"context"
	"fmt"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/project/handlers"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// batch runs a play on the hosts that serial puts together. All its methods run on one goroutine.
type batch struct {
	*play
	members []*member
	// cursors has one for each member that has not failed before.
	cursors  []*cursor
	steps    []*step
	handlers *handlers.Registry
	// startStep is the step of play.startAt, once a host has come to it.
	startStep *step

	// news holds the records that the strategy has yet to see.
	news []byte
	// answers counts the strategy's answers.
	answers int
	// queue holds the jobs that wait for a fork, and working counts those that have one.
	queue   []*job
	working int
	workers workers
	// replays holds the jobs that take their outcomes from the journal, in the order in which they ended.
	replays []*job

	// failures counts the hosts that failed for good, and lost those that became unreachable.
	failures, lost int
	// halted says that the failure limit was passed, and err that the whole run must end.
	halted bool
	err    error
}

func newBatch(p *play, members []*member) *batch {
	b := &batch{play: p, members: members, steps: []*step{{block: p.source.Body}}}
	p.vars.NewBatch()
	p.roster.startBatch(members)
	b.handlers = handlers.New(p.source.Handlers, func(handler *playbook.Task, raw any) (any, error) {
		return p.taskSettings(handler).templates().Resolve(raw)
	}, p.Warn)
	for _, m := range members {
		if !m.out() {
			b.cursors = append(b.cursors, &cursor{member: m, batch: b, number: uint32(len(b.cursors))})
		}
	}
	for i := 0; p.Journal != nil && i < len(b.cursors); i++ {
		b.cursors[i].past = &past{track: p.Journal.Track(b.cursors[i].Name, p.journalID)}
	}
	return b
}

// abort ends the run with an error, once the tasks that are running have finished.
func (b *batch) abort(err error) {
	if b.err == nil {
		b.err = err
	}
}

// stopsPlaybook reports whether the batch went so badly that nothing more may run.
func (b *batch) stopsPlaybook() bool { return b.halted || b.failures+b.lost == len(b.members) }

func (b *batch) run(ctx context.Context) error {
	if len(b.cursors) == 0 {
		return nil
	}
	strategy, err := b.startStrategy(ctx)
	if err != nil {
		return err
	}
	defer strategy.Close()
	b.workers = newWorkers(ctx, min(b.forks, len(b.cursors)))
	defer b.workers.stop()

	for _, c := range b.cursors {
		b.moveOn(c)
	}
	for {
		if ctx.Err() != nil || b.draining() {
			b.abort(terminal.ErrInterrupted)
		}
		if b.err == nil && len(b.news) > 0 {
			b.abort(b.consult(ctx, strategy))
		}
		if b.replayNext(ctx) {
			continue
		}
		b.dispatch()
		if b.working > 0 {
			b.collect()
		} else if b.err != nil || len(b.news) == 0 {
			return b.finish()
		}
	}
}

// moveOn works out where a host goes next, and notes it for the strategy.
func (b *batch) moveOn(c *cursor) {
	if c.past != nil {
		b.advanceRecorded(c)
	} else {
		c.advance()
	}
	record := abi.Record{Type: abi.RecordDone, Host: c.number, Outcome: abi.OutcomeOK}
	switch {
	case c.next != nil:
		record.Type, record.Number, record.Outcome = abi.RecordReady, c.next.id, c.outcome
	case c.unreachable:
		record.Outcome = abi.OutcomeUnreachable
	case c.failed:
		record.Outcome = abi.OutcomeFailed
	}
	b.news = record.Append(b.news)
}

// dispatch gives waiting jobs to workers, as far as forks and throttle allow.
func (b *batch) dispatch() {
	for len(b.queue) > 0 && b.working < b.forks && b.err == nil {
		j := b.queue[0]
		b.queue[0], b.queue = nil, b.queue[1:]
		if s := j.wave.step; j.wave.throttle > 0 && s.running >= j.wave.throttle {
			s.held = append(s.held, j)
			continue
		}
		b.launch(j)
	}
}

func (b *batch) launch(j *job) {
	j.wave.step.running++
	b.working++
	b.workers.start(j, b.working)
}

// collect waits for a job, and takes all others that have finished too.
func (b *batch) collect() {
	for first := true; first || len(b.workers.done) > 0; first = false {
		j := <-b.workers.done
		if j.result.interrupted() || b.workers.ctx.Err() != nil || b.draining() {
			b.abort(terminal.ErrInterrupted)
		}
		s := j.wave.step
		s.running--
		b.working--
		if b.debug(j) {
			b.launch(j)
			continue
		}
		if len(s.held) > 0 && b.err == nil {
			b.launch(s.held[0])
			s.held = s.held[1:]
		}
		b.jobDone(j)
	}
}

// finish checks that the strategy has left no host behind.
func (b *batch) finish() error {
	if b.err != nil {
		return b.err
	}
	for _, c := range b.cursors {
		if c.next != nil {
			return fmt.Errorf("the strategy %s stalled: it starts nothing, and %s still has tasks to run", b.strategy.Name(), c.Name)
		}
	}
	return nil
}

// workers runs jobs on goroutines that last for the batch, so that their stacks grow only once.
type workers struct {
	ctx        context.Context
	jobs, done chan *job
	count      int
}

func newWorkers(ctx context.Context, most int) workers {
	return workers{ctx: ctx, jobs: make(chan *job, most), done: make(chan *job, most)}
}

func (w *workers) start(j *job, working int) {
	if w.count < working {
		w.count++
		go func() {
			for j := range w.jobs {
				j.run(w.ctx)
				w.done <- j
			}
		}()
	}
	w.jobs <- j
}

func (w *workers) stop() { close(w.jobs) }
