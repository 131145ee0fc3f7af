package events

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/web/request"
	"github.com/playwarden/playwarden/host/internal/base/web/visit"
	"github.com/playwarden/playwarden/internal/weburl"
)

const (
	// These bound what may wait in one callback's outbox.
	outboxRequests = 10_000
	outboxBytes    = 64 << 20
	// requestPatience is how long one request may take, and flushPatience how long the end of a run waits for them all.
	requestPatience = 30 * time.Second
	flushPatience   = 5 * time.Second
)

// outbox sends a callback's HTTP requests in the background, one at a time and in order, so that no server can hold up
// the run. It is started by the first.
type outbox struct {
	send visit.Sender

	queue  chan *abi.HTTP
	bytes  atomic.Int64
	cancel context.CancelFunc
	done   chan struct{}

	mu          sync.Mutex
	total, lost int
	firstLoss   error
}

// sendFromHere returns what makes a request from the controller. It reads no body, since no callback gets one.
func sendFromHere(client request.Client) visit.Sender {
	return func(ctx context.Context, op *abi.HTTP) (abi.Reply, error) {
		response, body, err := client.Send(ctx, op, bytes.NewReader(op.Data), int64(len(op.Data)))
		if err != nil {
			return abi.Reply{}, err
		}
		_ = body.Close() // The server has answered.
		return abi.Reply{HTTP: response}, nil
	}
}

func sizeOf(op *abi.HTTP) int64 {
	const perHeader = 64
	size := len(op.URL) + len(op.Method) + len(op.Data) + len(op.User) + len(op.Password)
	for _, header := range op.Headers {
		size += perHeader + len(header.Name) + len(header.Value)
	}
	return int64(size)
}

// add queues a request, or drops it if too much is waiting. It never waits.
func (o *outbox) add(op *abi.HTTP) *abi.Error {
	if o.queue == nil {
		var ctx context.Context
		ctx, o.cancel = context.WithCancel(context.Background())
		o.queue, o.done = make(chan *abi.HTTP, outboxRequests), make(chan struct{})
		go o.work(ctx)
	}
	if len(o.queue) == cap(o.queue) || o.bytes.Load()+sizeOf(op) > outboxBytes {
		full := &abi.Error{Code: abi.CodeTooLarge, Message: "too much was waiting to be sent"}
		o.count(op, full)
		return full
	}
	o.bytes.Add(sizeOf(op))
	o.queue <- op
	return nil
}

func (o *outbox) work(ctx context.Context) {
	defer close(o.done)
	for op := range o.queue {
		o.count(op, o.deliver(ctx, op))
		o.bytes.Add(-sizeOf(op))
	}
}

func (o *outbox) deliver(ctx context.Context, op *abi.HTTP) error {
	late := errors.New("the run ended before the server had answered")
	if ctx.Err() != nil {
		return late
	}
	bounded, cancel := context.WithTimeout(ctx, requestPatience)
	defer cancel()
	reply, err := visit.Do(bounded, op, o.send)
	switch {
	case err != nil && ctx.Err() != nil:
		return late
	case err != nil:
		return err
	case reply.HTTP.Status >= 300:
		return fmt.Errorf("the server answered %d", reply.HTTP.Status)
	}
	return nil
}

// count names only the server in an error, since a webhook's path is its password.
func (o *outbox) count(op *abi.HTTP, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.total++
	if err != nil {
		o.lost++
		o.firstLoss = cmp.Or(o.firstLoss, fmt.Errorf("%s: %w", weburl.Split(op.URL).Host, err))
	}
}

// close waits until a deadline for what is still queued. The error tells of all that was not delivered.
func (o *outbox) close(deadline time.Time) error {
	if o.queue == nil {
		return nil
	}
	close(o.queue)
	select {
	case <-o.done:
	case <-time.After(time.Until(deadline)):
	}
	o.cancel()
	<-o.done
	if o.lost > 0 {
		return fmt.Errorf("%d of its %d requests were not delivered; the first was for %w", o.lost, o.total, o.firstLoss)
	}
	return nil
}

// flushOutboxes gives all callbacks' requests one bound together.
func (s *Stream) flushOutboxes() {
	deadline := time.Now().Add(flushPatience)
	for _, c := range s.callbacks {
		if err := c.outbox.close(deadline); err != nil {
			s.warnNow(fmt.Sprintf("the callback %s: %v", c.plugin.FullName(), err))
		}
	}
}
