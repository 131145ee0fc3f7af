package modcall

import (
	"context"
	"errors"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// maxQuestion bounds the size of a question in bytes. A loop keeps and sends those of many items at once.
const maxQuestion = 8 << 10

var errRehearsed = errors.New("the rehearsal goes no further")

// Rehearsal is the Observer of a call that only finds out what a later item will ask of its target. Nothing that the
// module asks for is carried out: it gets the answers that have come already, and then a failure.
type Rehearsal struct {
	guess *guess
	asked int
	over  bool
}

// Rehearsal returns the observer for an item that is worth rehearsing. Unless the call that has it comes to a new
// question, the item is no longer worth that.
func (l *Lookahead) Rehearsal(item int) *Rehearsal {
	if l.guesses == nil {
		l.guesses = map[int]*guess{}
	}
	if l.guesses[item] == nil {
		l.guesses[item] = &guess{}
	}
	l.guesses[item].ended = true
	return &Rehearsal{guess: l.guesses[item]}
}

// Observe implements Observer.
func (r *Rehearsal) Observe(ctx context.Context, batch Batch, next Next) ([]abi.Reply, error) {
	switch op := batch.Ops[0]; {
	case op.Source != nil || op.Render != nil:
		// Where a module looks seldom depends on its content, and a template must be rendered only once.
		return []abi.Reply{{File: &abi.File{Type: abi.Regular, Handle: 1, Checksum: "unknown"}}}, nil
	case op.HandOver != nil || ops.Inspect(op).Place == ops.OnTarget:
		return next(ctx, batch.Ops)
	}
	return nil, errRehearsed
}

func (r *Rehearsal) send(_ context.Context, call *Call, batch conn.Batch) ([]abi.Reply, error) {
	if r.over {
		return nil, errRehearsed
	}
	replies := r.answer(questionOf(call, batch))
	if replies != nil {
		return replies, nil
	}
	// A module that gives up by itself leaves its instance fit for the next call, which one that is stopped does not.
	r.over = true
	failed := abi.Reply{Error: &abi.Error{Code: abi.CodeFailed, Message: errRehearsed.Error()}}
	return slices.Repeat([]abi.Reply{failed}, len(batch.Ops)), nil
}

// answer returns nil for a question that has no answer yet, and notes it if it is the item's next.
func (r *Rehearsal) answer(asked *question) []abi.Reply {
	if asked == nil || len(asked.text()) > maxQuestion {
		return nil
	}
	g, index := r.guess, r.asked
	r.asked++
	if index == len(g.answered) {
		g.open, g.ended = asked, false
	}
	return g.answer(index, asked)
}

// Rehearse runs a call whose only observer is a Rehearsal. Its result and its errors mean nothing.
func (r *Runner) Rehearse(ctx context.Context, call *Call) {
	s, err := r.open(ctx, call, nil)
	if err != nil {
		return
	}
	s.hasTurn = true // It edits nothing, and so waits for nobody.
	_, _ = s.run(ctx)
}

// MayLookAhead reports whether calls with these observers may share a Lookahead. A plan answers from its own picture
// of the target, and one that is being applied checks each file at the last moment.
func MayLookAhead(observers []Observer) bool { return !slices.ContainsFunc(observers, isPlanner) }
