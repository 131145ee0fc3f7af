package plan

import (
	"context"
	"slices"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/run/plan/overlay"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
	"github.com/playwarden/playwarden/host/internal/run/task"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// Holder holds a run to a plan. It is a scheduler.Observer.
type Holder struct {
	doubts *doubts
	// hosts has the plan's hosts, each with the keys of its tasks that are not predicted.
	hosts map[string][]string

	mu       sync.Mutex
	machines map[string]*heldMachine
}

// NewHolder returns the holder of one run. base is as in Options.
func NewHolder(plan *Saved, base string) *Holder {
	h := &Holder{doubts: newDoubts(base), hosts: map[string][]string{}, machines: map[string]*heldMachine{}}
	var last *heldMachine
	for _, r := range plan.records {
		switch {
		case r.Host != nil:
			h.hosts[r.Host.Name] = r.Host.NotPredicted
		case r.Machine != nil:
			last = newHeldMachine(r.Machine.Seen)
			for _, target := range r.Machine.Targets {
				h.machines[target] = last
			}
		case r.File != nil:
			last.add(r.File)
		}
	}
	return h
}

// machine returns one without files for a target that the plan never came to.
func (h *Holder) machine(key string) *heldMachine {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.machines[key] == nil {
		h.machines[key] = newHeldMachine(nil)
	}
	return h.machines[key]
}

// Observe implements scheduler.Observer.
func (h *Holder) Observe(job *scheduler.Job) task.Observer {
	t := &taskHolder{holder: h}
	t.follow(h.doubts, job)
	unpredicted, planned := h.hosts[t.host]
	t.planned = planned
	if len(unpredicted) > 0 && slices.Contains(unpredicted, h.doubts.key(job.Request.Task)) {
		t.listed = true
	}
	return t
}

// Applied implements scheduler.Observer.
func (h *Holder) Applied(job *scheduler.Job) {
	t, found := followerOf[*taskHolder](job)
	if !found {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.inputDoubted = t.inputDoubt() != ""
	t.unpredicted = (t.unpredicted || t.inputDoubted || t.listed) && !t.refused
	h.doubts.applied(job, &t.follower)
}

// taskHolder follows one task on one host in a run that is held to a plan.
type taskHolder struct {
	follower
	holder *Holder
	// planned says that the plan has the host, and listed that it has the task as not predicted.
	planned, listed bool
	// outside says that a module has run which a plan keeps off the overlay, and refused that the plan has stopped the task.
	outside, refused bool
}

// Start implements task.Observer.
func (t *taskHolder) Start(invocation *task.Invocation) (*value.Map, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.start(invocation)
	return nil, nil
}

// Tried implements task.TryObserver.
func (t *taskHolder) Tried(outcome *task.Outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unpredicted = t.unpredicted || t.python || t.outside && (hasActed(outcome) || outcome.HasFailed())
}

// Enter implements modcall.Planner. Nothing tells when a module outside the overlay makes its first change, so its
// start counts as that.
func (t *taskHolder) Enter(ctx context.Context, entry modcall.Entry) (leavesCheckMode bool, err error) {
	call := entry.Call
	if runsOnOverlay(call.Plugin) || call.Check || call.Plugin != nil && call.Plugin.Spec.Module.OnlyLooks {
		return false, nil
	}
	t.mu.Lock()
	t.outside, t.python = true, t.python || call.Plugin == nil
	t.mu.Unlock()
	m, err := t.beginChanges(ctx, call)
	if err == nil {
		m.noteOpaque()
	}
	return false, err
}

// beginChanges returns a call's machine, if the plan lets the run change it.
func (t *taskHolder) beginChanges(ctx context.Context, call *modcall.Call) (*heldMachine, error) {
	if !t.planned {
		return nil, t.refuse(diag.Errorf(call.Pos, "the plan does not cover the host %s, so nothing is changed for it", t.host).
			WithHint("it failed in the plan, or was no part of it; make a new plan, or leave it out with --limit"))
	}
	t.mu.Lock()
	m := t.holder.machine(t.targetKey(call))
	t.mu.Unlock()
	return m, t.refuse(m.verify(ctx, call))
}

// refuse returns its argument. A refusal is no step's result, and must not let a rescue write what it likes.
func (t *taskHolder) refuse(err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.refused = t.refused || err != nil
	return err
}

// mayChange reports whether an operation of a module on the overlay may change its target.
func mayChange(op abi.Op) bool {
	marked := op.Exec != nil && op.Exec.Looks && len(op.Exec.Writes) == 0 || op.HTTP != nil && op.HTTP.Looks && op.HTTP.Beside == ""
	return !marked && ops.Inspect(op).Effect != ops.Looks
}

// Observe implements modcall.Observer.
func (t *taskHolder) Observe(ctx context.Context, batch modcall.Batch, next modcall.Next) ([]abi.Reply, error) {
	if !runsOnOverlay(batch.Call.Plugin) || !slices.ContainsFunc(batch.Ops, mayChange) {
		return next(ctx, batch.Ops)
	}
	m, err := t.beginChanges(ctx, batch.Call)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	free := t.listed || t.python || t.inputDoubt() != "" // An action plugin chooses what its modules write.
	t.mu.Unlock()
	if free || slices.ContainsFunc(batch.Ops, func(op abi.Op) bool { return mayChange(op) && !overlay.Writes(op) }) {
		defer m.noteOpaque()
	}
	if free {
		return next(ctx, batch.Ops)
	}
	return ops.InOrder(batch.Ops, func(first int) ([]abi.Reply, error) {
		part := batch
		part.Ops = batch.Ops[first:]
		return t.carryOutSome(ctx, m, part, next)
	})
}

// carryOutSome carries out as much of a batch as can be judged now.
func (t *taskHolder) carryOutSome(ctx context.Context, m *heldMachine, batch modcall.Batch, next modcall.Next) ([]abi.Reply, error) {
	count, paths, err := m.admit(ctx, batch)
	if err != nil {
		return nil, t.refuse(err)
	}
	batch.Ops = batch.Ops[:count]
	replies, err := next(ctx, batch.Ops)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	for i, op := range batch.Ops {
		// A backup and a temporary file both give the result a random name.
		t.randomResult = t.randomResult || replies[i].Path != "" && (op.Write != nil || op.Temp != nil)
	}
	t.mu.Unlock()
	return replies, m.noteDone(ctx, batch, replies, paths)
}
