package protocol

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// Serve answers calls until the connection or ctx ends. Then it cancels those that still run, and gives them time
// to stop their programs and remove their drafts.
func Serve(ctx context.Context, in io.Reader, out io.Writer, machine ops.Machine) error {
	const grace = ops.Grace + 3*time.Second
	m := newMux(out)
	var calls sync.RWMutex // held for reading by each call
	ended := make(chan error, 1)
	serve := func(s *stream) {
		defer calls.RUnlock()
		defer s.release()
		if serveCall(s, machine) != nil {
			s.abandon()
		}
	}
	// A goroutine that has served a call waits for another, since growing its stack costs as much as a small call.
	next := make(chan *stream)
	go func() {
		defer close(next)
		ended <- m.receive(in, func(first *stream) {
			calls.RLock()
			select {
			case next <- first:
			default:
				go func() {
					for s := first; s != nil; s = <-next {
						serve(s)
					}
				}()
			}
		})
	}()
	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
		m.fail(ErrClosed)
	}
	idle := make(chan struct{})
	go func() {
		calls.Lock()
		close(idle)
	}()
	select {
	case <-idle:
	case <-time.After(grace):
	}
	if errors.Is(err, ErrMalformed) {
		return err
	}
	return nil
}

func serveCall(s *stream, machine ops.Machine) error {
	var req request
	if err := newDecoder(s).value(&req, maxMessage, maxElements); err != nil {
		return err
	}
	if req.Dir != "" && unix.Access(req.Dir, unix.X_OK) != nil {
		req.Dir = "" // The playbook's folder may be closed to a become user.
	}
	if req.Download != "" {
		return sendContent(s, func() (io.ReadCloser, error) { return ops.Open(req.Dir, req.Download) })
	}
	if req.Nodes != nil {
		_, err := s.Write(appendMessage(nil, machine.Nodes(s.ctx, req.Batch, req.Nodes)))
		return err
	}
	if req.Attach != "" {
		return serveAttached(s, machine, req)
	}
	req.Content = contents(s, req.Ops)
	message := make([]byte, 0, usualMessage)
	if req.Watched {
		req.Watch, message = sendPieces(s), appendChunk(message, nil)
	}
	for _, reply := range machine.Run(s.ctx, req.Batch) {
		const reserve = 16 << 20 // for the replies that follow
		before := len(message)
		if message = appendReply(message, reply); len(message) > maxMessage-reserve && len(message)-before > 1<<10 {
			tooLarge := &abi.Error{Code: abi.CodeTooLarge, Message: "the replies to one request are too large"}
			message = appendReply(message[:before], abi.Reply{Error: tooLarge})
		}
	}
	_, err := s.Write(message)
	return err
}

// contents hands out the contents that follow a request, and passes over what failed operations left unread.
func contents(in io.Reader, all []abi.Op) func(int) (io.ReadCloser, error) {
	var current *contentReader
	next := 0
	return func(index int) (io.ReadCloser, error) {
		for ; next <= index; next++ {
			if !streams(all[next]) {
				continue
			}
			if current != nil {
				_, _ = io.Copy(io.Discard, current) // A broken stream fails the next reader too.
			}
			current = &contentReader{in: in}
		}
		return io.NopCloser(current), nil
	}
}
