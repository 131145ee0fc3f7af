package scheduler

import (
	"context"
	"slices"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

// strategyClock is the time by which a strategy's timers ring.
//
// A resumed run replays finished hosts in no time, and must not wait after each again. So until the first task really
// runs, the clock jumps to each timer. That task then waits as long as the last jump, which the earlier run may
// not have sat out.
type strategyClock struct {
	began  time.Time
	timers plugin.Timers
	// replayed says that a job has been replayed, and live that one has really run.
	replayed, live bool
	// skipped is the sum of the jumps. The last is play.owed.
	skipped time.Duration
}

func (c *strategyClock) now() time.Duration { return time.Since(c.began) + c.skipped }

// alarm returns a channel that gets a value when the next timer is due, or nil.
func (c *strategyClock) alarm() <-chan time.Time {
	at, set := c.timers.Next()
	if !set {
		return nil
	}
	return time.After(at - c.now())
}

// ringTimers notes for the strategy the timers that are due.
func (b *Batch) ringTimers() {
	clock := &b.strategy.clock
	if _, set := clock.timers.Next(); !set {
		return
	}
	for _, id := range clock.timers.Ring(clock.now()) {
		b.strategy.tell(abi.Record{Type: abi.RecordRing, Host: id})
	}
}

// awaitTimer waits for the next timer while no host is running. It reports false if there is none worth waiting for.
// Once all hosts are done, a timer holds back only the play's next batch.
func (b *Batch) awaitTimer(ctx context.Context) bool {
	clock := &b.strategy.clock
	at, set := clock.timers.Next()
	moreBatches := b.followed && !b.stopsPlaybook() && !b.play.ended
	if !set || !moreBatches && !slices.ContainsFunc(b.Cursors, func(c *Cursor) bool { return c.next != nil }) {
		return false
	}
	left := max(at-clock.now(), 0)
	if clock.replayed && !clock.live {
		clock.skipped += left
		b.play.owed = left
	} else {
		b.sleep(ctx, left)
	}
	return true
}

// goLive is called before jobs are handed out. Before the first, it waits for what a resumed run owes.
func (b *Batch) goLive(ctx context.Context) {
	clock := &b.strategy.clock
	if clock.live || len(b.workers.queue) == 0 {
		return
	}
	clock.live = true
	if b.play.owed > 0 {
		b.sleep(ctx, b.play.owed)
		b.play.owed = 0
	}
}

// sleep ends early if the run is interrupted.
func (b *Batch) sleep(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	case <-b.scheduler.Env.Drain:
	}
	b.noticeInterrupt(ctx)
}
