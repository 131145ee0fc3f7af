package modcall

import (
	"bufio"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/format/archive"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// maxUnpacked bounds what one archive may put on the controller's disk.
const maxUnpacked = 8 << 30

var errArchiveTooLarge = errors.New("it is too large to unpack on the controller")

// members unpacks an archive into a temporary file, and gives each member a handle for its part of that.
func (s *callState) members(ctx context.Context, op *abi.Members) (reply abi.Reply, err error) {
	if !slices.ContainsFunc(s.Observers, isPlanner) {
		return reply, &abi.Error{Code: abi.CodeUnknown, Message: "the engine reads archives only for a plan"}
	}
	spool, err := s.newSpool()
	if err != nil {
		return reply, err
	}
	source, err := s.openArchive(ctx, op)
	if err != nil {
		return reply, err
	}
	out, used := bufio.NewWriterSize(spool, 256<<10), int64(0)
	err = archive.Read(source, func(member abi.File, from io.Reader) error {
		if len(reply.Files) == ops.MaxEntries {
			return errArchiveTooLarge
		}
		if from != nil {
			sum, limited := sha1.New(), &io.LimitedReader{R: from, N: maxUnpacked - used}
			if err := ops.Copy(ctx, io.MultiWriter(out, sum), limited); err != nil {
				return err
			}
			if limited.N == 0 {
				return errArchiveTooLarge
			}
			member.Size, member.Checksum = maxUnpacked-used-limited.N, hex.EncodeToString(sum.Sum(nil))
			member.Handle = s.newHandle(content{part: io.NewSectionReader(spool, used, member.Size)})
			used += member.Size
		}
		reply.Files = append(reply.Files, member)
		return nil
	})
	if err == nil {
		err = out.Flush()
	}
	if err != nil {
		return abi.Reply{}, fmt.Errorf("the engine cannot read the archive: %w", err)
	}
	ops.EscapeNames(&reply)
	return reply, nil
}

func isPlanner(observer Observer) bool {
	_, ok := observer.(Planner)
	return ok
}

// openArchive copies an archive to the controller's disk. One on the target is read through the observers, since it
// may exist only in an overlay.
func (s *callState) openArchive(ctx context.Context, op *abi.Members) (*io.SectionReader, error) {
	const pieceSize = 4 << 20
	spool, err := s.newSpool()
	if err != nil {
		return nil, err
	}
	for size := int64(0); size < maxUnpacked; {
		replies, err := s.perform(ctx, []abi.Op{{Read: &abi.Read{Path: op.Path, Handle: op.Handle, Offset: size, Length: pieceSize}}})
		switch {
		case err != nil:
			return nil, err
		case replies[0].Error != nil:
			return nil, replies[0].Error
		case len(replies[0].Data) == 0:
			return io.NewSectionReader(spool, 0, size), nil
		}
		if _, err := spool.Write(replies[0].Data); err != nil {
			return nil, err
		}
		size += int64(len(replies[0].Data))
	}
	return nil, errArchiveTooLarge
}

// newSpool returns a file without a name, which lasts as long as the call.
func (s *callState) newSpool() (*os.File, error) {
	const mostSpools = 8
	if len(s.spools) == mostSpools {
		return nil, s.overstep("had too many archives read")
	}
	spool, err := os.CreateTemp("", "playwarden-archive-")
	if err != nil {
		return nil, err
	}
	s.spools = append(s.spools, spool)
	return spool, os.Remove(spool.Name())
}

func (s *callState) closeSpools() {
	for _, spool := range s.spools {
		spool.Close()
	}
}
