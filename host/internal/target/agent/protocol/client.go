package protocol

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// Client is the engine's side of a connection to an agent. It is safe for concurrent use. An error that wraps
// ErrClosed or ErrMalformed means that the agent is of no more use.
type Client struct {
	mux  *mux
	done chan struct{}
}

// NewClient talks to an agent that has given its greeting. It reads from in until that ends.
func NewClient(in io.Reader, out io.Writer) *Client {
	c := &Client{mux: newMux(out), done: make(chan struct{})}
	go func() {
		defer close(c.done)
		_ = c.mux.receive(in, nil) // Err reports why it stopped.
	}()
	return c
}

// Quit asks the agent to exit. Closing its input would do the same, but a terminal cannot be half closed.
func (c *Client) Quit() {
	_ = c.mux.send(frameQuit, 0, 0, nil) // An agent that cannot be told has gone already.
}

// Done is closed when the agent's output has ended.
func (c *Client) Done() <-chan struct{} { return c.done }

// Err returns why the connection ended, or nil while it lasts.
func (c *Client) Err() error {
	c.mux.mu.Lock()
	defer c.mux.mu.Unlock()
	return c.mux.err
}

// Do runs a batch in one round trip. When ctx ends, the agent stops what the batch is running.
func (c *Client) Do(ctx context.Context, batch ops.Batch) ([]abi.Reply, error) {
	replies := make([]abi.Reply, len(batch.Ops))
	err := c.call(ctx, request{Batch: batch, Watched: batch.Watch != nil}, func(in *stream, _ <-chan struct{}) (err error) {
		if err := receivePieces(in, batch.Watch); err != nil {
			return err
		}
		d := newDecoder(in)
		for i := range replies {
			if replies[i], err = d.reply(batch.Ops[i]); err != nil {
				return err
			}
			if !ops.Answers(batch.Ops[i], replies[i]) {
				return malformed("a reply without its answer")
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return replies, nil
}

// Download streams a file to w. A file that cannot be read is an *abi.Error.
func (c *Client) Download(ctx context.Context, dir, path string, w io.Writer) error {
	if path == "" {
		return &abi.Error{Code: abi.CodeNotFound, Message: "the path is empty"}
	}
	return c.call(ctx, request{Batch: ops.Batch{Dir: dir}, Download: path}, func(in *stream, _ <-chan struct{}) error {
		return ops.Copy(ctx, w, &contentReader{in: in})
	})
}

// Nodes carries out an ops.NodeRequest, with what the batch's operations would share.
func (c *Client) Nodes(ctx context.Context, batch ops.Batch, asked *ops.NodeRequest) (*ops.NodeReply, error) {
	reply := &ops.NodeReply{}
	err := c.call(ctx, request{Batch: batch, Nodes: asked}, func(in *stream, _ <-chan struct{}) error {
		if err := newDecoder(in).value(reply, maxMessage, maxElements); err != nil {
			return err
		}
		if !reply.Answers(asked) {
			return malformed("a reply without its answer")
		}
		return nil
	})
	return reply, err
}

// call sends a request while read takes the answer. read may write to the stream once sent is closed.
func (c *Client) call(ctx context.Context, req request, read func(s *stream, sent <-chan struct{}) error) error {
	message := appendMessage(make([]byte, 0, usualMessage), &req)
	switch {
	case len(message)-lengthSize > maxMessage:
		return fmt.Errorf("a request to the target cannot be larger than %d MiB", maxMessage>>20)
	case ctx.Err() != nil:
		return ctx.Err()
	}
	s := c.mux.open()
	defer context.AfterFunc(ctx, s.release)()
	sent := make(chan struct{})
	hasContent := slices.ContainsFunc(req.Ops, streams)
	send := func() {
		defer close(sent)
		if hasContent {
			sendWithContent(s, message, req.Batch)
			return
		}
		_, _ = s.Write(message) // An error has ended the stream, and so reaches its reader.
	}
	if len(message) < 16<<10 && !hasContent {
		send()
	} else {
		go send() // It may block, and the agent may answer before it has read everything.
	}
	err := read(s, sent)
	s.release()
	if err == nil {
		<-sent
		return nil
	}
	go func() {
		<-sent
		s.abandon()
	}()
	if errors.Is(err, errStreamClosed) {
		err = malformed("a call was dropped")
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(err, ErrMalformed) {
		c.mux.fail(err)
	}
	return err
}

// sendWithContent stops at the first error, which has ended the stream and so reaches its reader.
func sendWithContent(s *stream, message []byte, batch ops.Batch) {
	out := bufio.NewWriterSize(s, min(len(message)*16, maxFrame))
	_, err := out.Write(message)
	for i, op := range batch.Ops {
		if err == nil && streams(op) {
			err = sendContent(out, func() (io.ReadCloser, error) { return batch.Content(i) })
		}
	}
	out.Flush()
}
