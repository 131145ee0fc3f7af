package sandbox

import "sync"

// background does the work that a run will probably need, and that which it need not wait for.
type background struct {
	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup
	// last is closed when all jobs of the queue have ended. It is nil before the first.
	last chan struct{}
}

// start runs a job at once, and close waits for it. After close, the caller does.
func (b *background) start(job func()) {
	b.mu.Lock()
	closed := b.closed
	if !closed {
		b.running.Go(job)
	}
	b.mu.Unlock()
	if closed {
		job()
	}
}

// queue runs a job after those that were queued before it, unless close comes first. What a run needs first so has all
// the processors, and the rest is done while it waits for its hosts.
func (b *background) queue(job func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return
	}
	before, done := b.last, make(chan struct{})
	b.last = done
	b.running.Go(func() {
		defer close(done)
		if before != nil {
			<-before
		}
		if !b.isClosed() {
			job()
		}
	})
}

func (b *background) isClosed() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.closed
}

// close waits for the jobs that have begun, so that the next run has their result.
func (b *background) close() {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	b.running.Wait()
}
