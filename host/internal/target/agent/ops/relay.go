package ops

import (
	"context"
	"io"
	"sync"

	"github.com/playwarden/playwarden/abi"
)

// MaxPiece is the most bytes that a Watcher is given at once.
const MaxPiece = 32 << 10

// Watcher is given a running program's output to abi.Stdout or abi.Stderr, one piece at a time. An empty piece ends
// that output.
type Watcher func(stream int, piece []byte)

// Relay takes a program's output to a Watcher. A slow watcher falls behind, and never holds the program up or costs its
// result a byte. The backlog is bounded by MaxData, past which output is dropped. A nil Relay does nothing.
type Relay struct {
	mu      sync.Mutex
	changed sync.Cond
	backlog []piece
	closed  bool
	done    chan struct{}
}

type piece struct {
	stream int
	data   []byte
}

// NewRelay returns nil for a nil watcher. When ctx ends, the backlog is dropped.
func NewRelay(ctx context.Context, watch Watcher) *Relay {
	if watch == nil {
		return nil
	}
	r := &Relay{done: make(chan struct{})}
	r.changed.L = &r.mu
	go func() {
		defer close(r.done)
		for next, ok := r.take(); ok; next, ok = r.take() {
			if ctx.Err() == nil {
				watch(next.stream, next.data)
			}
		}
		watch(abi.Stdout, nil)
		watch(abi.Stderr, nil)
	}()
	return r
}

func (r *Relay) take() (next piece, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.backlog) == 0 {
		if r.closed {
			return next, false
		}
		r.changed.Wait()
	}
	next, r.backlog[0], r.backlog = r.backlog[0], piece{}, r.backlog[1:]
	return next, true
}

// Add queues a copy of some output.
func (r *Relay) Add(stream int, data []byte) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(data) > 0 && !r.closed {
		last := r.roomFor(stream)
		n := min(len(data), MaxPiece-len(last.data))
		last.data, data = append(last.data, data[:n]...), data[n:]
	}
	r.changed.Signal()
}

// roomFor returns the piece that a stream's next bytes go into. Once the watcher is far behind, the order between the
// two streams is given up, so that a program that takes turns between them does not make a piece of each byte.
func (r *Relay) roomFor(stream int) *piece {
	const farBehind = 1024
	last := len(r.backlog) - 1
	if last >= farBehind && r.backlog[last].stream != stream {
		last--
	}
	if last < 0 || r.backlog[last].stream != stream || len(r.backlog[last].data) == MaxPiece {
		r.backlog = append(r.backlog, piece{stream: stream})
		last = len(r.backlog) - 1
	}
	return &r.backlog[last]
}

// Tee returns a reader that adds what is read through it.
func (r *Relay) Tee(stream int, in io.Reader) io.Reader {
	if r == nil {
		return in
	}
	return &tee{in, r, stream}
}

type tee struct {
	in     io.Reader
	relay  *Relay
	stream int
}

func (t *tee) Read(p []byte) (int, error) {
	n, err := t.in.Read(p)
	t.relay.Add(t.stream, p[:n])
	return n, err
}

// Close returns once the watcher has had everything.
func (r *Relay) Close() {
	if r == nil {
		return
	}
	r.mu.Lock()
	r.closed = true
	r.changed.Signal()
	r.mu.Unlock()
	<-r.done
}
