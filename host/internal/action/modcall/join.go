package modcall

import (
	"context"
	"errors"
	"io"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// joinHandles answers a Stat of parts that are texts and handles, and gives the whole a handle.
func (s *callState) joinHandles(ctx context.Context, op *abi.Stat) (abi.Reply, error) {
	for _, part := range op.Join.Parts {
		if part.From != "" {
			return abi.Reply{}, errors.New("files of the controller cannot be joined with those of the target")
		}
		if part.Handle == 0 {
			continue
		}
		c, err := s.content(part.Handle)
		if err != nil {
			return abi.Reply{}, err
		}
		if c.joined != nil { // Each level could double the work.
			return abi.Reply{}, errors.New("joined content cannot be joined again")
		}
	}
	joined := content{joined: func() io.ReadCloser {
		return ops.Join(op.Join.Parts, func(part *abi.Part) (io.ReadCloser, error) { return s.openHandle(part.Handle) })
	}}
	file, err := ops.DescribeContent(ctx, joined.joined(), op.Checksum)
	if err != nil {
		return abi.Reply{}, err
	}
	file.Handle = s.newHandle(joined)
	return abi.Reply{File: file}, nil
}
