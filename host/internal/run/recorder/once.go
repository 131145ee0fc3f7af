package recorder

import (
	"context"
	"slices"

	"github.com/playwarden/playwarden/host/internal/run/journal"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// onceSteps finds the steps that one host ran for its whole batch. In a resumed run another host may come to such a
// step first, and must not run it again.
type onceSteps struct {
	// unclaimed holds them by task and flush, in the order in which they ended: a file may be included twice.
	unclaimed map[journal.Place][]*journal.Step
	claimed   map[*scheduler.Step]*journal.Step
	// open holds those that were begun and not finished.
	open map[journal.Place]*journal.Step
}

func taskOf(place journal.Place) journal.Place {
	return journal.Place{Task: place.Task, Flush: place.Flush}
}

func findOnceSteps(hosts []hostRecord) onceSteps {
	o := onceSteps{
		unclaimed: map[journal.Place][]*journal.Step{}, claimed: map[*scheduler.Step]*journal.Step{}, open: map[journal.Place]*journal.Step{},
	}
	for _, h := range hosts {
		for _, step := range h.track.Steps {
			if step.Once && step.Kind == journal.Ran {
				o.unclaimed[taskOf(step.Place)] = append(o.unclaimed[taskOf(step.Place)], step)
			}
		}
		if open := h.track.Open; open != nil && open.Unknown() {
			o.open[taskOf(open.Place)] = open
		}
	}
	for _, steps := range o.unclaimed {
		slices.SortFunc(steps, func(x, y *journal.Step) int { return x.Seq - y.Seq })
	}
	return o
}

// claim returns the finished step that goes with one of the scheduler's, or nil.
func (o *onceSteps) claim(s *scheduler.Step, place journal.Place) *journal.Step {
	if queue := o.unclaimed[taskOf(place)]; o.claimed[s] == nil && len(queue) > 0 {
		o.claimed[s], o.unclaimed[taskOf(place)] = queue[0], queue[1:]
	}
	return o.claimed[s]
}

// How good a claim a host has to lead its wave, from the best.
const (
	ledBefore = iota
	beganBefore
	hasNotBeenHere
	passedBefore
)

func (b *batchRecorder) rank(c *scheduler.Cursor) int {
	switch h := b.of(c); {
	case h.course == journal.Replay && (h.step.Once || h.step.Kind != journal.Passed):
		return ledBefore
	case h.course == journal.Run && h.step != nil:
		return beganBefore
	case h.course == journal.Run:
		return hasNotBeenHere
	}
	return passedBefore
}

func (b *batchRecorder) bestLeader(w *scheduler.Wave) *scheduler.Cursor {
	return slices.MinFunc(w.Cursors, func(x, y *scheduler.Cursor) int { return b.rank(x) - b.rank(y) })
}

func (b *batchRecorder) Leader(w *scheduler.Wave) *scheduler.Cursor {
	leader := b.bestLeader(w)
	b.standBy(w, leader)
	return leader
}

// standBy has all of a wave's hosts but its leader, which may be nil, pass the step.
func (b *batchRecorder) standBy(w *scheduler.Wave, leader *scheduler.Cursor) {
	for _, c := range w.Cursors {
		switch h := b.of(c); {
		case c == leader:
		case h.course == journal.Replay:
			b.revive(c, []*journal.Step{h.step})
		case h.course == journal.Run:
			h.owesPass = true
		}
	}
}

func (b *batchRecorder) Once(w *scheduler.Wave, taken bool) (leader *scheduler.Cursor, earlier *task.Result) {
	leader = b.bestLeader(w)
	place := b.of(leader).place
	finished := b.once.claim(w.Step, place)
	switch rank := b.rank(leader); {
	case rank == ledBefore:
	case taken:
		leader = nil
	case finished != nil:
		leader, earlier = b.followEarlier(w, leader, finished)
	case rank == hasNotBeenHere:
		leader, earlier = b.followUnknown(w, leader, b.once.open[taskOf(place)])
	}
	b.standBy(w, leader)
	return leader, earlier
}

// followEarlier returns the result that a host outside the wave got.
func (b *batchRecorder) followEarlier(w *scheduler.Wave, c *scheduler.Cursor, finished *journal.Step) (*scheduler.Cursor, *task.Result) {
	result, _, err := b.run.restore(context.Background(), b.batch.NewRequest(c, w.Step.Task), finished)
	if err != nil {
		b.cannotRestore(w.Step.Task, c, err)
		return c, nil
	}
	return nil, &result
}

// followUnknown keeps a host from running a task that one outside the wave began, unless the user has asked for that.
func (b *batchRecorder) followUnknown(w *scheduler.Wave, c *scheduler.Cursor, open *journal.Step) (*scheduler.Cursor, *task.Result) {
	if open != nil && b.run.unknown.For(open.Host) == journal.Skip {
		outcome := &task.Outcome{}
		outcome.Values = skippedUnknown()
		return nil, &task.Result{Outcome: outcome}
	}
	if b.holdIfUnknown(w, c, open) {
		b.batch.HoldAll()
	}
	return c, nil
}
