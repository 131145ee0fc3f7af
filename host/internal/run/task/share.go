package task

import (
	"context"
	"errors"
	"slices"

	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

type sharedKey struct {
	target *vars.Host
	key    any
}

// sharedResult is complete once done is closed.
type sharedResult struct {
	done   chan struct{}
	values *value.Map
	err    error
	// timedOut says that the first caller's own timeout stopped the work, which says nothing about the others.
	timedOut bool
}

// claim does the work, unless another call of the wave has begun it.
func (c *call) claim(ctx context.Context, key any, work func() (*value.Map, error)) *sharedResult {
	own := &sharedResult{done: make(chan struct{})}
	entry, taken := c.item.job.request.Shared.LoadOrStore(sharedKey{c.item.targetHost(c.invocation.Delegate), key}, own)
	if !taken {
		defer close(own.done)
		own.values, own.err = work()
		own.timedOut = ctx.Err() != nil
	}
	return entry.(*sharedResult)
}

func (c *call) Share(ctx context.Context, key any, work func() (*value.Map, error)) (*value.Map, error) {
	j := c.item.job
	if c.try > 1 || j.request.Shared == nil {
		return work()
	}
	result := c.claim(ctx, key, work)
	j.gatherer.gatherUntil(ctx, result.done)
	<-result.done
	switch {
	case result.timedOut:
		return work()
	case result.err != nil:
		return nil, result.err
	}
	return result.values.Clone(), nil
}

// maxEarlyCalls bounds those of one wave that run at once, since each takes the memory of a plugin's instance.
const maxEarlyCalls = 7

// earlyCallsKey is where a wave's Shared keeps a channel with an entry for each of them.
type earlyCallsKey struct{}

// gatherer puts a fork to use that would wait for another's facts. When all hosts loop over the same delegates, they
// would else all wait for the first, then for the second, and so on, and reach only one at a time. So a fork that finds
// its item under way does the shared call of one of its own later items, whose result is then there in its turn.
type gatherer struct {
	job     *job
	scope   *vars.Scope
	control loopControl
	items   *value.List
	// last is the index of the last item that has begun, or was gathered early.
	last int
}

// newGatherer returns nil for a loop that may not reach its later items, or not soon, and for one that is observed: a
// resumed run has no need of the items that it has done.
func (j *job) newGatherer(scope *vars.Scope, control loopControl, items *value.List) *gatherer {
	request := j.request
	module, canGather := request.Task.Module.(action.Gatherer)
	if !canGather || !module.Traits().GathersFacts {
		return nil
	}
	mayBreak := len(request.Task.Loop.Option("break_when").Items()) > 0
	if mayBreak || control.pause > 0 || len(request.Observers) > 0 || request.EditedArgs != nil || j.runner.Planning {
		return nil
	}
	return &gatherer{job: j, scope: scope, control: control, items: items}
}

// beginItem takes note of the item that is about to run.
func (g *gatherer) beginItem(index int) {
	if g != nil {
		g.last = max(g.last, index)
	}
}

// gatherUntil gathers later items for as long as done is open.
func (g *gatherer) gatherUntil(ctx context.Context, done <-chan struct{}) {
	for g != nil && g.last+1 < len(g.items.Items) && !isClosed(done) {
		entry, _ := g.job.request.Shared.LoadOrStore(earlyCallsKey{}, make(chan struct{}, maxEarlyCalls))
		running := entry.(chan struct{})
		select {
		case <-done:
			return
		case running <- struct{}{}:
		}
		g.gatherLater(ctx)
		<-running
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// gatherLater does the next item's call, if that is sure to come as it looks now. What goes wrong before the call is
// dropped: the item meets it again in its turn.
func (g *gatherer) gatherLater(ctx context.Context) {
	g.last++
	if ctx.Err() != nil || g.job.runner.Env.Draining() {
		return
	}
	it := g.job.guessedItem(g.scope, g.control.variables(g.items, g.last))
	// The items in between change what is registered.
	usesResults := false
	it.scope.Watch = func(_, name string) { usesResults = usesResults || name == it.task().Register }
	it.Value = it.templar.ResolveLoose(g.items.Items[g.last])
	it.noteValue()
	outcome := &Outcome{}
	invocation, _ := it.prepare(outcome)
	// Facts that are not the delegate's are seen by later items too.
	if invocation == nil || !invocation.Delegate.TakesFacts() {
		return
	}
	s, err := it.schedule()
	c := it.newCall(invocation, s, outcome, 1)
	c.Task = earlyCall{c}
	_, environmentErr := c.Environment()
	sure := errors.Join(err, environmentErr) == nil && !usesResults
	if sure && s.timeout == 0 && s.async == 0 && !slices.ContainsFunc(c.Env.Secrets.Added(), g.job.isNewSecret) {
		invocation.Action.(action.Gatherer).Gather(ctx, &c.Call)
	}
}

// earlyCall is the action.Task of a call that is made before its item's turn.
type earlyCall struct{ *call }

// Share waits for nobody, and leaves the result for later.
func (c earlyCall) Share(ctx context.Context, key any, work func() (*value.Map, error)) (*value.Map, error) {
	c.claim(ctx, key, work)
	return nil, nil
}

func (earlyCall) Watch() func(int, []byte) { return nil }
