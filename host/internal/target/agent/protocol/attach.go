package protocol

import (
	"context"
	"io"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// Attach is ops.Machine.Attach on the agent. After the request, content flows both ways, and the agent's ends with
// the program's reply.
func (c *Client) Attach(ctx context.Context, batch ops.Batch, wiring ops.Wiring, in io.Reader, out io.Writer) (abi.Reply, error) {
	var output contentReader
	err := c.call(ctx, request{Batch: batch, Attach: wiring}, func(s *stream, sent <-chan struct{}) error {
		go func() {
			<-sent
			// A failure to write has ended the stream, and so reaches its reader.
			_, _ = io.Copy(chunkWriter{s}, in)
			_ = endContent(s, abi.Reply{})
		}()
		output.in = s
		switch err := ops.Copy(ctx, out, &output); {
		case output.last == nil:
			return err
		case !ops.Answers(batch.Ops[0], *output.last):
			return malformed("a reply without its answer")
		}
		return nil
	})
	if err != nil {
		return abi.Reply{}, err
	}
	return *output.last, nil
}

func serveAttached(s *stream, machine ops.Machine, req request) error {
	return endContent(s, machine.Attach(s.ctx, req.Batch, req.Attach, &contentReader{in: s}, chunkWriter{s}))
}

// chunkWriter sends content as it comes, where sendContent waits to fill a frame.
type chunkWriter struct{ out io.Writer }

func (w chunkWriter) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	if _, err := w.out.Write(appendChunk(nil, p)); err != nil {
		return 0, err
	}
	return len(p), nil
}

func endContent(out io.Writer, outcome abi.Reply) error {
	_, err := out.Write(appendReply(appendChunk(nil, nil), outcome))
	return err
}
