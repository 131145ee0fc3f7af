package plan

import (
	"context"
	"slices"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/plan/overlay"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
	"github.com/playwarden/playwarden/host/internal/run/task"
	"github.com/playwarden/playwarden/host/internal/target/conn"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

// follower is what a Planner and a Holder both keep of one task on one host.
type follower struct {
	task.Unobserved
	inputs

	// mu guards the fields here and in the type that embeds this, since a task may run modules side by side.
	mu sync.Mutex
	// target is the name of the host that the current item works on.
	target string
	// unpredicted says that some item is not predicted, and inputDoubted that one's own changed cannot be trusted.
	unpredicted, inputDoubted bool
	// randomResult says that only its result is in doubt, as the name of a backup is.
	randomResult bool
	// guessing says that some item is less than likely.
	guessing bool
	python   bool
}

func (f *follower) follow(d *doubts, job *scheduler.Job) {
	f.doubts, f.host, f.step = d, job.Request.Host.Name, job.Wave.Step
	f.note(d.ofPlace(f.host, job.Wave.Step))
}

// trust is that in the variables which the task sets.
func (f *follower) trust() trust {
	switch {
	case f.randomResult || f.unpredicted && f.guessing:
		return guessed
	case f.unpredicted:
		return likely
	}
	return predicted
}

// givesSecret reports whether what an outcome sets must not be shown.
func (f *follower) givesSecret(outcome *task.Outcome) bool {
	return outcome.Flags.NoLog || f.usesSecret.Load()
}

// Begin implements task.Observer.
func (f *follower) Begin(scope *vars.Scope) { f.watch(scope) }

func (f *follower) start(invocation *task.Invocation) {
	f.target = f.host
	if invocation.Delegate != nil {
		f.target = invocation.Delegate.Host.Name
	}
}

// controller stands for the controller among the names of targets.
const controller = ""

// targetKey is what a plan file calls a call's machine. An address would not do, since it may change.
func (f *follower) targetKey(call *modcall.Call) string {
	if call.Target.Local() {
		return controller
	}
	return f.target
}

// runsOnOverlay reports whether all that a module changes goes through operations that an overlay answers.
func runsOnOverlay(p *plugin.Plugin) bool {
	if p == nil || writesToController(p) {
		return false
	}
	return p.Spec.Module.Overlay || !slices.ContainsFunc(p.Spec.Capabilities, func(c abi.Capability) bool {
		return c != abi.CapRead && c != abi.CapWrite && c != abi.CapController
	})
}

func writesToController(p *plugin.Plugin) bool {
	return slices.ContainsFunc(p.Spec.Options, func(o abi.Option) bool { return o.Controller != nil && o.Controller.Write })
}

// hasActed reports whether a module outside the overlay has changed something, or in check mode cannot rule that out.
func hasActed(outcome *task.Outcome) bool {
	return outcome.Changed() || value.Truth(outcome.Values.Value("skipped"))
}

// directly returns the way to a call's target that no observer and no grant stands in.
func directly(call *modcall.Call) overlay.Send {
	return func(ctx context.Context, list []abi.Op) ([]abi.Reply, error) {
		return call.Target.Do(ctx, conn.Batch{Ops: list, Env: call.Env})
	}
}

// followerOf returns the observer of a job that has a type.
func followerOf[T task.Observer](job *scheduler.Job) (found T, ok bool) {
	for _, observer := range job.Request.Observers {
		if found, ok = observer.(T); ok {
			break
		}
	}
	return found, ok
}
