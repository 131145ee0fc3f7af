package plan

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/run/plan/overlay"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// route is what a plan does with an operation.
type route int

const (
	withhold route = iota
	toOverlay
	toTarget
)

// routeOf is the one place that decides what reaches a target in a plan. What it does not know, it withholds.
func (it *item) routeOf(op abi.Op, call *modcall.Call) route {
	inCheckMode := call.Check && !runsOnOverlay(call.Plugin)
	var passes bool
	switch {
	case overlay.Covers(op):
		return toOverlay
	case op.Exec != nil:
		passes = op.Exec.Job == nil && len(op.Exec.Writes) == 0 && (op.Exec.Looks || inCheckMode || it.forReal)
	case op.HTTP != nil:
		safe := slices.Contains([]string{"", http.MethodGet, http.MethodHead}, op.HTTP.Method)
		passes = op.HTTP.Beside == "" && (op.HTTP.Looks || inCheckMode && safe)
	default:
		passes = ops.Inspect(op).Effect == ops.Looks
	}
	if passes {
		return toTarget
	}
	return withhold
}

// Observe implements modcall.Observer.
func (t *taskPlanner) Observe(ctx context.Context, batch modcall.Batch, next modcall.Next) ([]abi.Reply, error) {
	it := t.item
	replies, err := ops.InOrder(batch.Ops, func(first int) ([]abi.Reply, error) {
		part := batch.Ops[first:]
		way := it.routeOf(part[0], batch.Call)
		if end := slices.IndexFunc(part, func(op abi.Op) bool { return it.routeOf(op, batch.Call) != way }); end > 0 {
			part = part[:end]
		}
		switch {
		case way == withhold:
			return []abi.Reply{t.withhold(it, part[0])}, nil
		case way == toTarget:
			return it.askTarget(ctx, part, next)
		case it.onlyLooksAtTarget(batch.Call, part):
			return next(ctx, part)
		}
		return t.askOverlay(ctx, it, batch, part, next)
	})
	if err != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		it.cutOff = !it.narrowed // Such as a user to become that is not there yet. A grant is no matter of time.
	}
	return replies, err
}

// onlyLooksAtTarget spares facts the overlay's round trips, while that is empty.
func (it *item) onlyLooksAtTarget(call *modcall.Call, list []abi.Op) bool {
	return call.Plugin.Spec.Module.GathersFacts && !slices.ContainsFunc(list, overlay.Writes) && it.machine.overlay.Empty()
}

func (t *taskPlanner) withhold(it *item, op abi.Op) abi.Reply {
	what := "the operation " + ops.Inspect(op).Name
	switch {
	case op.Exec != nil && len(op.Exec.Argv) > 0:
		what = path.Base(op.Exec.Argv[0])
	case op.Rsync != nil:
		what = "rsync"
	case op.HTTP != nil:
		what = "an HTTP request"
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	it.withheld = cmp.Or(it.withheld, what)
	return abi.Reply{Error: &abi.Error{Code: abi.CodeWithheld, Message: "a plan withholds " + what}}
}

// askTarget answers "getent passwd NAME" for a user that is yet to be made, so that modules find its home.
func (it *item) askTarget(ctx context.Context, list []abi.Op, next modcall.Next) ([]abi.Reply, error) {
	replies, err := next(ctx, list)
	for i, reply := range replies {
		exec := list[i].Exec
		if exec == nil || !exec.Looks || reply.Exit == nil || len(exec.Argv) != 3 || exec.Argv[0] != "getent" || exec.Argv[1] != "passwd" {
			continue
		}
		if user, promised := it.machine.overlay.PromisedUser(exec.Argv[2]); promised && reply.Exit.Code != 0 {
			reply.Exit.Code, reply.Exit.Stdout = 0, fmt.Appendf(nil, "%s:x:%d:%d::%s:\n", exec.Argv[2], user.ID, user.GID, user.Home)
		}
	}
	return replies, err
}

func (t *taskPlanner) askOverlay(ctx context.Context, it *item, batch modcall.Batch, list []abi.Op, next modcall.Next) ([]abi.Reply, error) {
	call := batch.Call
	result, err := it.machine.overlay.Do(ctx, overlay.Request{
		Ops: list, Actor: actorOf(call), Look: directly(call), Pass: overlay.Send(next), Open: batch.Open,
		Narrowed: it.narrowed, AssumeAccounts: it.machine.isOpaque() && runsOnOverlay(call.Plugin),
	})
	if err != nil || call.Plugin.Spec.Module.GathersFacts { // One fact in doubt must not put all of them there.
		return result.Replies, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	it.hidden = it.hidden || t.usesSecret.Load()
	it.machine.take(&result, it)
	// A module that only looks, such as slurp, puts what it reads into its result.
	if it.hidden && call.Plugin.Spec.Module.OnlyLooks && slices.ContainsFunc(list, func(op abi.Op) bool { return op.Read != nil }) {
		t.usesSecret.Store(true)
	}
	if result.Assumed != "" {
		it.doubt = cmp.Or(it.doubt, "needs "+result.Assumed+", which an earlier step that is not predicted may make")
	}
	for i, op := range list {
		if op.Write != nil && len(op.Write.Validate) > 0 && result.Replies[i].Error == nil {
			it.validator = path.Base(op.Write.Validate[0])
		}
		// A command's creates and removes tell what it is for.
		if op.Glob != nil && call.Plugin.Spec.Module.FreeForm != "" {
			fixed, _ := overlay.SplitPattern(op.Glob.Pattern)
			it.edits = append(it.edits, fixed)
		}
	}
	return result.Replies, nil
}

// actorOf is equal for calls that act as one user, in one working directory.
func actorOf(call *modcall.Call) any {
	return struct {
		target any
		dir    string
	}{call.Target.Key(), call.Dir}
}
