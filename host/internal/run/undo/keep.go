package undo

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// pieceSize is the most old content that one round trip brings, and that a task has in memory.
const pieceSize = 2 << 20

var errOverLimit = errors.New("the undo log has reached its limit")

func notKept(err error) error {
	problem := diag.Errorf(diag.Pos{}, "the change was not made, since the old state cannot be kept: %w", err)
	if errors.Is(err, errOverLimit) {
		return problem.WithHint("raise --undo-limit, or run this task without --undo-log")
	}
	return problem
}

// transfer is one file on its way into the log.
type transfer struct {
	*entry
	offset int64
	sum    hash.Hash
	done   bool
}

// keepContents copies the files that the step may replace into the log. Small ones share a round trip.
func (c *change) keepContents(ctx context.Context) error {
	var queue []*transfer
	var total int64
	for _, e := range c.step.Entries {
		if e.Role == replaced && e.Before.Type == abi.Regular {
			e.Content = c.log.number()
			queue, total = append(queue, &transfer{entry: e, sum: sha256.New()}), total+max(e.Before.Size, 0)
		}
	}
	if err := c.log.reserve(total); err != nil {
		return err
	}
	for len(queue) > 0 {
		reads := nextReads(queue)
		replies, err := c.target.Do(ctx, conn.Batch{Ops: reads})
		if err != nil {
			return err
		}
		var unfinished []*transfer
		for i, reply := range replies {
			if err := c.keepPiece(queue[i], reads[i].Read, reply); err != nil {
				return err
			}
			if !queue[i].done {
				unfinished = append(unfinished, queue[i])
			}
		}
		queue = queue[len(reads)-len(unfinished):]
		copy(queue, unfinished)
	}
	return nil
}

// nextReads returns a read for each of the first files. Each asks for a byte more than is expected, to find the end.
func nextReads(queue []*transfer) (reads []abi.Op) {
	const overhead = 512
	room := int64(pieceSize)
	for _, t := range queue {
		length := int64(pieceSize)
		if t.offset <= t.Before.Size {
			length = min(length, t.Before.Size-t.offset+1)
		}
		if room -= length + overhead; room < 0 && len(reads) > 0 {
			break
		}
		reads = append(reads, abi.Op{Try: true, Read: &abi.Read{Path: t.path(), Offset: t.offset, Length: length}})
	}
	return reads
}

func (c *change) keepPiece(t *transfer, read *abi.Read, reply abi.Reply) error {
	if reply.Error != nil && t.Before.Size > 0 { // An empty file need not be readable.
		return reply.Error
	}
	t.offset += int64(len(reply.Data))
	if grown := t.offset - max(t.Before.Size, read.Offset); grown > 0 {
		if err := c.log.reserve(grown); err != nil {
			return err
		}
	}
	t.sum.Write(reply.Data)
	if t.done = int64(len(reply.Data)) < read.Length; t.done {
		t.Before.Size, t.Before.SHA256 = t.offset, hex.EncodeToString(t.sum.Sum(nil))
	}
	if len(reply.Data) == 0 {
		return nil
	}
	c.noteSecretsIn(reply.Data)
	return c.log.write(record{Piece: t.Content, Data: reply.Data})
}

// reserve counts old content against the limit.
func (l *Log) reserve(size int64) error {
	if size < 0 || size > l.Limit {
		return l.overLimit(size)
	}
	if l.kept.Add(size) > l.Limit {
		l.kept.Add(-size)
		return l.overLimit(size)
	}
	return nil
}

func (l *Log) overLimit(size int64) error {
	return fmt.Errorf("%w of %d bytes, with %d kept and %d more to keep", errOverLimit, l.Limit, l.kept.Load(), size)
}
