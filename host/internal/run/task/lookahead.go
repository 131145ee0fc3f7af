package task

import (
	"context"
	"time"

	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

const (
	// leastDistance is the round trip below which a rehearsal would cost about as much as it saves.
	leastDistance = 3 * time.Millisecond
	// A loop looks reachStep items further ahead for each item that only looked, up to maxReach. An item that may have
	// changed something divides that by reachStep, so that few rehearsals are in vain.
	reachStep, maxReach = 4, 128
	// creditTrips is for how many round trips' time a loop may rehearse beyond the time that this has saved.
	creditTrips = 4
)

// lookahead decides which of a loop's later items are rehearsed, and when. See modcall.Lookahead.
type lookahead struct {
	answers modcall.Lookahead
	// route is how the last item reached its target.
	route route
	// reach is how many items ahead it looks, and depth how often the last unchanged item looked.
	reach, depth int
	// saved counts the round trips that were not needed, and spent is the time that this took.
	saved int
	spent time.Duration
}

// newLookahead returns nil for a loop whose items must each ask for themselves.
func (j *job) newLookahead(control loopControl, items int) *lookahead {
	task := j.request.Task
	_, canRehearse := task.Module.(action.Rehearser)
	// The items after a break may name what must not even be looked at.
	mayBreak := len(task.Loop.Option("break_when").Items()) > 0
	if !canRehearse || j.gatherer != nil || mayBreak || control.pause > 0 || items < 3 || j.request.EditedArgs != nil || !modcall.MayLookAhead(j.operationObservers()) {
		return nil
	}
	return &lookahead{}
}

// beginItem rehearses the items after the one at an index, if that one is likely to need a round trip that their
// questions can share. scope has what the items so far have set.
func (a *lookahead) beginItem(ctx context.Context, j *job, scope *vars.Scope, control loopControl, items *value.List, index int) {
	a.learn(a.answers.Report())
	a.answers.BeginItem(index)
	answered := a.answers.Answered(index)
	if a.reach == 0 || answered >= a.depth {
		return
	}
	distance := a.answers.Distance(ctx)
	if distance < leastDistance {
		return
	}
	for later := index + 1; later <= index+a.reach && later < len(items.Items); later++ {
		overdrawn := a.spent > time.Duration(a.saved+creditTrips)*distance
		if overdrawn || ctx.Err() != nil || j.runner.Env.Draining() {
			return
		}
		if a.answers.WorthRehearsing(later) && a.answers.Answered(later) <= answered {
			began := time.Now()
			j.rehearse(ctx, scope, control.variables(items, later), items.Items[later], a.answers.Rehearsal(later))
			a.spent += time.Since(began)
		}
	}
}

// learn takes in how an item went.
func (a *lookahead) learn(report modcall.ItemReport) {
	a.saved, a.spent = a.saved+report.Saved, a.spent+report.Wasted
	switch {
	case report.Spoiled:
		a.reach /= reachStep
	case report.Looks > 0:
		a.reach, a.depth = min(a.reach+reachStep, maxReach), report.Looks
	}
}

// noteSchedule ends the looking ahead for an item whose timing matters: one that waits for a change, outlives its
// task, or has a time limit that the questions of others would use up.
func (j *job) noteSchedule(s schedule) {
	if j.ahead != nil && (s.retries > 0 || s.async > 0 || s.timeout > 0) {
		j.ahead = nil
	}
}
