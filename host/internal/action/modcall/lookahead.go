package modcall

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/turns"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

const (
	// maxAge is how long an answer may wait for its item. Others than the run may change the target meanwhile.
	maxAge = 2 * time.Second
	// patienceTrips is for how many round trips' time the questions of later items may hold up the running one.
	patienceTrips = 4
)

// Lookahead saves the items of one loop their round trips. They still run one after another, exactly as without it.
// But a Rehearsal finds out what a later item will ask of the target, and that question rides along with the running
// item's own. When the later item then asks the very same, and nothing can have changed since, the answer is there.
//
// A wrong guess thus costs time, and never changes a result. It is an Observer of the items' calls, and belongs to the
// loop's goroutine.
type Lookahead struct {
	// target is where the answers are from, and changes what countChanges gave before they were asked for.
	target    *conn.Target
	delegated bool
	changes   uint64
	// guesses has those of the running item and of later ones, by their indexes.
	guesses map[int]*guess
	item    int
	report  ItemReport
}

// ItemReport says what an item asked of its target.
type ItemReport struct {
	// Looks counts its batches that only looked, and Saved those of them that needed no round trip.
	Looks, Saved int
	// Spoiled says that it may have changed something, or that what had been seen was dropped for another reason.
	Spoiled bool
	// Wasted is how long it waited for answers ahead that did not come.
	Wasted time.Duration
}

// guess is what one item is expected to ask.
type guess struct {
	// answered holds its first questions in order, and open the one after those, if that is known.
	answered []*question
	open     *question
	// ended says that a rehearsal would find no more.
	ended bool
}

// question is a batch that only looks.
type question struct {
	ops []abi.Op
	// text is equal for equal operations, and setting for batches that can share a request. A loop on a near target
	// needs neither.
	text, setting func() string
	replies       []abi.Reply
	askedAt       time.Time
}

// questionOf returns nil for a batch that may not be asked ahead.
func questionOf(call *Call, batch conn.Batch) *question {
	runsProgram := slices.ContainsFunc(batch.Ops, func(op abi.Op) bool { return op.Exec != nil })
	// A program counts as harmless only if the manifest says so too.
	if runsProgram && !call.Plugin.Spec.Module.OnlyLooks {
		return nil
	}
	if slices.ContainsFunc(batch.Ops, func(op abi.Op) bool { return !ops.MayAskAhead(op) }) {
		return nil
	}
	return &question{ops: batch.Ops, text: textOf(batch.Ops), setting: textOf([]any{batch.Env, batch.Scopes, runsProgram})}
}

func textOf(v any) func() string {
	return sync.OnceValue(func() string {
		text, _ := json.Marshal(v) // These types always have a JSON form.
		return string(text)
	})
}

// answer returns the replies to the item's question with an index, if that was guessed right.
func (g *guess) answer(index int, asked *question) []abi.Reply {
	if g == nil || index >= len(g.answered) {
		return nil
	}
	if known := g.answered[index]; known.text() == asked.text() && known.setting() == asked.setting() {
		return slices.Clone(known.replies)
	}
	return nil
}

// BeginItem says which item runs from now on.
func (l *Lookahead) BeginItem(index int) {
	delete(l.guesses, l.item)
	l.item, l.report = index, ItemReport{}
	l.dropIfStale()
}

// Report describes the item that began last.
func (l *Lookahead) Report() ItemReport { return l.report }

// Use says where the running item works.
func (l *Lookahead) Use(target *conn.Target, delegated bool) {
	if l.target != nil && (!target.SameAs(l.target) || delegated != l.delegated) {
		l.Spoil()
	}
	l.target, l.delegated = target, delegated
}

// Distance returns how far away the last item's target is. If only programs have run there, it takes a round trip to tell.
func (l *Lookahead) Distance(ctx context.Context) time.Duration {
	if l.target.Distance() == 0 && !l.target.Local() {
		_, _ = l.target.Do(ctx, conn.Batch{Ops: []abi.Op{{Ping: &abi.Ping{}}}}) // The next item meets an error again.
	}
	return l.target.Distance()
}

// Target returns where the last item worked, or nil.
func (l *Lookahead) Target() *conn.Target { return l.target }

// Answered counts the answers that wait for an item.
func (l *Lookahead) Answered(item int) int {
	if g := l.guesses[item]; g != nil {
		return len(g.answered)
	}
	return 0
}

// WorthRehearsing reports whether a rehearsal of an item may find a new question.
func (l *Lookahead) WorthRehearsing(item int) bool {
	g := l.guesses[item]
	return g == nil || !g.ended && g.open == nil
}

// Spoil drops all that has been seen, since something may have changed.
func (l *Lookahead) Spoil() {
	clear(l.guesses)
	l.report.Spoiled = true
}

// countChanges grows whenever a task of any host may have changed the target.
func (l *Lookahead) countChanges() uint64 {
	return l.target.Changes() + turns.WrittenElsewhere(l.delegated)
}

// dropIfStale keeps an edit from building on what a file held before another host's turn at it.
func (l *Lookahead) dropIfStale() {
	if l.Answered(l.item) == 0 {
		return
	}
	first := l.guesses[l.item].answered[0]
	switch {
	case l.countChanges() != l.changes:
		l.Spoil()
	case time.Since(first.askedAt) > maxAge+l.target.Distance():
		clear(l.guesses)
	}
}

// Observe implements Observer. Operations on the target come to send, as do those that the engine adds.
func (l *Lookahead) Observe(ctx context.Context, batch Batch, next Next) ([]abi.Reply, error) {
	op := batch.Ops[0]
	// What a module hands over to is observed too. One that sleeps expects a change.
	if ops.Inspect(op).Place == ops.ThroughEngine && op.HandOver == nil || op.Sleep != nil {
		l.Spoil()
	}
	return next(ctx, batch.Ops)
}

// sender is an Observer that takes a call's batches to the target.
type sender interface {
	send(ctx context.Context, call *Call, batch conn.Batch) ([]abi.Reply, error)
}

func (s *callState) send(ctx context.Context, batch conn.Batch) ([]abi.Reply, error) {
	for _, observer := range s.Observers {
		if own, ok := observer.(sender); ok {
			return own.send(ctx, s.Call, batch)
		}
	}
	return s.Target.Do(ctx, batch)
}

func (l *Lookahead) send(ctx context.Context, call *Call, batch conn.Batch) ([]abi.Reply, error) {
	l.Use(call.Target, call.Delegated)
	asked := questionOf(call, batch)
	if asked == nil {
		l.Spoil()
		return l.target.Do(ctx, batch)
	}
	l.dropIfStale()
	replies := l.guesses[l.item].answer(l.report.Looks, asked)
	l.report.Looks++
	if replies != nil {
		l.report.Saved++
		return replies, ctx.Err()
	}
	delete(l.guesses, l.item) // Its later answers would be older than this one.
	replies, err := l.askWithOpen(ctx, batch, asked)
	if err != nil {
		l.Spoil()
	}
	return replies, err
}

// askWithOpen sends a batch together with the open questions of later items, and returns the batch's own replies.
func (l *Lookahead) askWithOpen(ctx context.Context, batch conn.Batch, asked *question) ([]abi.Reply, error) {
	if changes := l.countChanges(); changes != l.changes {
		maps.DeleteFunc(l.guesses, func(_ int, g *guess) bool { return len(g.answered) > 0 })
		l.changes = changes
	}
	own, riding := len(batch.Ops), l.openGuesses(asked)
	if len(riding) == 0 {
		return l.target.Do(ctx, batch)
	}
	batch.Ops = slices.Clone(batch.Ops)
	for _, g := range riding {
		batch.Ops = append(batch.Ops, g.open.ops...)
	}
	batch.Ahead = &ops.Ahead{Count: len(batch.Ops) - own, Patience: patienceTrips * l.target.Distance()}
	began := time.Now()
	replies, err := l.target.Do(ctx, batch)
	if err != nil {
		return nil, err
	}
	rest, anyAnswered := replies[own:], false
	for _, g := range riding {
		count := len(g.open.ops)
		answered := g.take(rest[:count], began)
		anyAnswered, rest = anyAnswered || answered, rest[count:]
	}
	delay, patience := time.Since(began)-l.target.Distance(), batch.Ahead.Patience
	if !anyAnswered || delay >= patience {
		l.report.Wasted += min(delay, patience)
	}
	return replies[:own:own], nil
}

// openGuesses returns those whose open question can ride along with another, in the order of their items.
func (l *Lookahead) openGuesses(asked *question) (open []*guess) {
	for _, item := range slices.Sorted(maps.Keys(l.guesses)) {
		if g := l.guesses[item]; g.open != nil && g.open.setting() == asked.setting() {
			open = append(open, g)
		}
	}
	return open
}

// take makes replies the answer to the open question, unless the target left one of its operations out.
func (g *guess) take(replies []abi.Reply, askedAt time.Time) bool {
	if slices.ContainsFunc(replies, func(r abi.Reply) bool { return r.Error != nil && r.Error.Code == abi.CodeSkipped }) {
		return false
	}
	q := g.open
	// The target has run each by itself, whereas a failure skips the rest of a batch.
	q.replies, _ = ops.InOrder(q.ops, func(i int) ([]abi.Reply, error) { return replies[i : i+1], nil })
	q.askedAt, g.answered, g.open = askedAt, append(g.answered, q), nil
	return true
}
