package modcall

import (
	"context"
	"slices"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/web/visit"
)

// http has the target make one request at a time, so that each redirect is checked.
func (s *callState) http(ctx context.Context, op *abi.HTTP) (abi.Reply, error) {
	return visit.Do(ctx, op, s.request)
}

func (s *callState) request(ctx context.Context, request *abi.HTTP) (abi.Reply, error) {
	op := abi.Op{HTTP: request}
	if err := s.admit(&op); err != nil {
		return abi.Reply{}, err
	}
	replies, err := s.do(ctx, []abi.Op{op})
	if err != nil {
		return abi.Reply{}, err
	}
	reply := replies[0]
	if reply.Error == nil && request.Beside != "" && reply.Path != "" {
		s.downloads = append(s.downloads, reply.Path)
	}
	return reply, nil
}

// noteGone forgets a download that the module has moved or removed by itself.
func (s *callState) noteGone(op abi.Op) {
	s.downloads = slices.DeleteFunc(s.downloads, func(path string) bool {
		return op.Remove != nil && op.Remove.Path == path || op.Rename != nil && op.Rename.From == path
	})
}

// removeDownloads removes those that the module left, even if its call was cut short.
func (s *callState) removeDownloads(ctx context.Context) {
	const patience = 5 * time.Second
	if len(s.downloads) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	var removals []abi.Op
	for _, path := range s.downloads {
		removals = append(removals, abi.Op{Try: true, Remove: &abi.Remove{Path: path}})
	}
	if _, err := s.mustDo(ctx, removals...); err != nil {
		s.runner.opts.Log.Warn("a download was left on the target", "host", s.Host, "error", err)
	}
}
