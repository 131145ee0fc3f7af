package ops

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/playwarden/playwarden/abi"
)

// aheadBytes bounds the replies to the operations that one batch asks ahead, which the engine keeps for a while.
const aheadBytes = 1 << 20

// Ahead marks the last operations of a batch as questions that later tasks are likely to ask. Each must be one that
// MayAskAhead allows, and stands alone. One that would take too long or too much memory gets abi.CodeSkipped.
type Ahead struct {
	Count int `json:"count"`
	// Patience is how long they may hold up the replies to the others. None is begun after half of that.
	Patience time.Duration `json:"patience"`
}

// MayAskAhead reports whether an operation only looks, so that asking it early, or for nothing, does no harm. That is
// not so of System, which tells the time. For a program, there is only its module's word.
func MayAskAhead(op abi.Op) bool {
	info := Inspect(op)
	if exec := op.Exec; exec != nil {
		return exec.Looks && !exec.NeverKill && !exec.Live && exec.Job == nil && len(exec.Writes) == 0 && info.Place == OnTarget
	}
	return info.Effect == Looks && info.Place == OnTarget && slices.Equal(info.Needs, needsRead) && op.System == nil
}

// runWithAhead carries out a batch's own operations, and then as many of the others as its limits allow.
func (m Machine) runWithAhead(ctx context.Context, batch Batch) []abi.Reply {
	ahead, own := *batch.Ahead, batch
	split := len(batch.Ops) - min(max(ahead.Count, 0), len(batch.Ops))
	own.Ops, own.Ahead = batch.Ops[:split], nil
	replies := m.Run(ctx, own)

	ctx, cancel := context.WithTimeout(ctx, ahead.Patience)
	defer cancel()
	answers := make(chan abi.Reply, len(batch.Ops)-split)
	// A dead network mount holds a system call for ever, and the task that would have met it may never run.
	go (&batchRun{Machine: m, Batch: batch, ctx: ctx}).answerAhead(split, answers)
	for len(replies) < len(batch.Ops) {
		select {
		case reply := <-answers:
			replies = append(replies, reply)
		case <-ctx.Done():
			replies = append(replies, notAskedAhead())
		}
	}
	return replies
}

func notAskedAhead() abi.Reply { return abi.Reply{Error: failure(abi.CodeSkipped, "not run ahead")} }

func (c *batchRun) answerAhead(first int, answers chan<- abi.Reply) {
	room, lastStart := aheadBytes, time.Now().Add(c.Ahead.Patience/2)
	for index := first; index < len(c.Ops); index++ {
		op := c.Ops[index]
		if room <= 0 || time.Now().After(lastStart) || !MayAskAhead(op) || !c.isPlainRead(op.Read, room) {
			answers <- notAskedAhead()
			continue
		}
		reply := c.answer(index)
		if c.ctx.Err() != nil { // The reply may tell of that, and not of the file.
			return
		}
		room -= roughSize(reply)
		if room < 0 {
			reply = notAskedAhead()
		}
		answers <- reply
	}
}

// isPlainRead reports false for the reading of a large file, and of one that may be used up by it: a pipe, a device, or
// one of the kernel's, which have no size.
func (c *batchRun) isPlainRead(op *abi.Read, room int) bool {
	if op == nil {
		return true
	}
	path := []string{op.Path}
	toRawNames(eachWord(&path))
	info, err := os.Stat(c.abs(path[0]))
	return err != nil || info.Mode().IsRegular() && info.Size() > 0 && info.Size() <= int64(room)
}

func roughSize(reply abi.Reply) int {
	const perFile, perPath = 300, 100
	size := len(reply.Data) + perFile*(1+len(reply.Files)) + perPath*len(reply.Paths)
	if reply.Exit != nil {
		size += len(reply.Exit.Stdout) + len(reply.Exit.Stderr)
	}
	return size
}
