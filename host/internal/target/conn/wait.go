package conn

import (
	"context"
	"time"
)

// sharedWork is work that several tasks wait for, and that none of them can cancel for the others.
type sharedWork struct {
	done chan struct{}
	err  error
}

func (w *sharedWork) begin(work func() error) {
	w.done = make(chan struct{})
	go func() {
		defer close(w.done)
		w.err = work()
	}()
}

func (w *sharedWork) wait(ctx context.Context) error {
	select {
	case <-w.done:
		return w.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *sharedWork) finished() bool {
	select {
	case <-w.done:
		return true
	default:
		return false
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
