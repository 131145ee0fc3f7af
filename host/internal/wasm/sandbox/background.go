package sandbox

import "sync"

// backgroundWorkers keeps the processors busy: each piece is compiled on all of them, but unpacked and validated on one,
// and wazero then waits until its machine code is on the disk.
const backgroundWorkers = 4

// background does, in order, the work that a run will probably need.
type background struct {
	mu      sync.Mutex
	waiting []func()
	workers int
	closed  bool
	running sync.WaitGroup
}

func (b *background) add(job func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return
	}
	b.waiting = append(b.waiting, job)
	if b.workers < backgroundWorkers {
		b.workers++
		b.running.Go(func() {
			for job := b.next(); job != nil; job = b.next() {
				job()
			}
		})
	}
}

// finish starts a job at once, which close does not drop.
func (b *background) finish(job func()) {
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

// next returns nil to a worker that must end.
func (b *background) next() func() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.waiting) == 0 {
		b.workers--
		return nil
	}
	job := b.waiting[0]
	b.waiting = b.waiting[1:]
	return job
}

// close drops the jobs that have not begun. It waits for the others, which are short, so that the next run has their result.
func (b *background) close() {
	b.mu.Lock()
	b.waiting, b.closed = nil, true
	b.mu.Unlock()
	b.running.Wait()
}
