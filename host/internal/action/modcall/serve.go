package modcall

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	targetops "github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

const (
	// maxHandOvers bounds a chain of modules that hand over to each other.
	maxHandOvers = 4
	// maxWaitMS keeps a plugin's number from overflowing a time.Duration.
	maxWaitMS = 1 << 40
)

// perform checks all operations, and only then runs them.
func (s *callState) perform(ctx context.Context, ops []abi.Op) ([]abi.Reply, error) {
	for i := range ops {
		if err := s.admit(&ops[i]); err != nil {
			return nil, err
		}
	}
	return targetops.InOrder(ops, func(first int) ([]abi.Reply, error) {
		batch := nextBatch(ops[first:])
		replies, err := s.observe(ctx, s.observers, batch)
		for i, reply := range replies {
			if reply.Error != nil {
				continue
			}
			if exec := batch[i].Exec; exec != nil && exec.Job != nil {
				s.statusFile = reply.Path
			}
			s.noteGone(batch[i])
		}
		return replies, err
	})
}

// nextBatch returns the first of ops. If that is on the target, its neighbours there share the round trip.
func nextBatch(ops []abi.Op) []abi.Op {
	count := slices.IndexFunc(ops, needsEngine)
	if count < 0 {
		return ops
	}
	return ops[:max(count, 1)]
}

func needsEngine(op abi.Op) bool { return targetops.Inspect(op).Place != targetops.OnTarget }

// carryOut does a batch.
func (s *callState) carryOut(ctx context.Context, ops []abi.Op) ([]abi.Reply, error) {
	switch {
	case needsEngine(ops[0]):
		return s.doInEngine(ctx, ops)
	case s.Plugin.Spec.Module.Reboots:
		return s.doWhileRebooting(ctx, ops)
	}
	return s.do(ctx, ops)
}

// doInEngine does a batch of one operation, and decides whether its error is the module's to handle.
func (s *callState) doInEngine(ctx context.Context, ops []abi.Op) ([]abi.Reply, error) {
	reply, err := s.engineOp(ctx, &ops[0])
	_, overstepped := errors.AsType[*overstepError](err)
	_, unreachable := errors.AsType[*conn.UnreachableError](err)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case overstepped, unreachable && ops[0].Reconnect == nil:
		return nil, err
	case err != nil:
		reply = abi.Reply{Error: opError(err)}
		if isControllerFault(ops[0], err) {
			s.faults.note(err)
		}
	}
	return []abi.Reply{reply}, nil
}

// isControllerFault reports whether an operation failed for a reason that lies on the controller.
func isControllerFault(op abi.Op, err error) bool {
	_, fromTarget := errors.AsType[*abi.Error](err)
	_, complaint := errors.AsType[*ArgumentError](err)
	return op.Source != nil || op.Render != nil || op.Fetch != nil && !fromTarget || op.HandOver != nil && !complaint
}

func (s *callState) engineOp(ctx context.Context, op *abi.Op) (abi.Reply, error) {
	switch {
	case op.Source != nil:
		return s.source(op.Source)
	case op.Render != nil:
		return s.render(op.Render)
	case op.Fetch != nil:
		return s.fetch(ctx, op.Fetch)
	case op.Read != nil:
		return s.readHandle(op.Read)
	case op.Stat != nil:
		return s.joinHandles(ctx, op.Stat)
	case op.Members != nil:
		return s.members(ctx, op.Members)
	case op.HTTP != nil:
		return s.http(ctx, op.HTTP)
	case op.Rsync != nil:
		return s.rsync(ctx, op.Rsync)
	case op.Exec != nil:
		return s.converse(ctx, op.Exec)
	case op.Sleep != nil:
		select {
		case <-time.After(milliseconds(op.Sleep.MS)):
		case <-ctx.Done():
		}
		return abi.Reply{}, ctx.Err()
	case op.Reconnect != nil:
		return abi.Reply{}, s.reconnect(ctx, op.Reconnect)
	case op.HandOver != nil:
		return s.handOver(ctx, op.HandOver)
	}
	return abi.Reply{}, &abi.Error{Code: abi.CodeUnknown, Message: "this engine does not offer modules that operation"}
}

// do sends operations to the target in one round trip.
func (s *callState) do(ctx context.Context, ops []abi.Op) ([]abi.Reply, error) {
	for _, op := range ops {
		if handle := targetops.Handle(op); handle != 0 {
			if _, err := s.content(handle); err != nil {
				return nil, err
			}
		}
	}
	batch := conn.Batch{Ops: ops, Env: s.Env, Content: s.openHandle, Scopes: s.bounds.scopes}
	if s.Watch != nil && s.depth == 0 && slices.ContainsFunc(ops, isLive) {
		batch.Watch = s.Watch
		defer s.Watch(abi.Stderr, nil) // A lost connection has not ended them.
		defer s.Watch(abi.Stdout, nil)
	}
	replies, err := s.send(ctx, batch)
	if err == nil && len(replies) != len(ops) {
		return nil, fmt.Errorf("the target answered %d of %d operations", len(replies), len(ops))
	}
	if refusal := s.outsideGrant(replies); refusal != nil {
		return replies, refusal
	}
	return replies, err
}

func isLive(op abi.Op) bool { return op.Exec != nil && op.Exec.Live || op.Raw != nil && op.Raw.Live }

// mustDo performs the engine's own operations on the target. The first that fails is an error.
func (s *callState) mustDo(ctx context.Context, ops ...abi.Op) ([]abi.Reply, error) {
	replies, err := s.do(ctx, ops)
	if err != nil {
		return nil, err
	}
	for _, reply := range replies {
		if reply.Error != nil {
			return nil, reply.Error
		}
	}
	return replies, nil
}

// opError describes a failed operation to the module.
func opError(err error) *abi.Error {
	if known, ok := errors.AsType[*abi.Error](err); ok {
		return known
	}
	code := abi.CodeFailed
	switch {
	case errors.Is(err, fs.ErrNotExist):
		code = abi.CodeNotFound
	case errors.Is(err, fs.ErrPermission):
		code = abi.CodePermission
	case errors.Is(err, context.DeadlineExceeded):
		code = abi.CodeTimeout
	}
	return &abi.Error{Code: code, Message: diag.Format(err)}
}

func milliseconds(n int64) time.Duration {
	return time.Duration(min(max(n, 0), maxWaitMS)) * time.Millisecond
}

func (s *callState) reconnect(ctx context.Context, op *abi.Reconnect) error {
	if op.TimeoutMS > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, milliseconds(op.TimeoutMS))
		defer cancel()
	}
	return s.Target.Reconnect(ctx)
}

func (s *callState) handOver(ctx context.Context, op *abi.HandOver) (abi.Reply, error) {
	if !slices.Contains(s.Plugin.Spec.Module.Uses, op.Module) {
		return abi.Reply{}, s.overstep("handed over to %q, which its manifest does not name under uses", op.Module)
	}
	if s.depth == maxHandOvers {
		return abi.Reply{}, s.overstep("made a chain of more than %d hand-overs", maxHandOvers)
	}
	other, found := s.runner.opts.Registry.Find(abi.KindModule, op.Module)
	if !found {
		return abi.Reply{}, &abi.Error{Code: abi.CodeNotFound, Message: "there is no module " + op.Module}
	}
	// Each operation is checked too. Refusing here keeps the other module from being stopped with its work half done.
	for _, capability := range other.Spec.Capabilities {
		if !op.Limited && !s.bounds.passOn(capability) {
			return abi.Reply{}, s.overstep("handed over to %s without the capability %q", op.Module, capability)
		}
	}
	parsed, err := value.ParseJSON(op.Args)
	args, isMap := parsed.(*value.Map)
	if len(op.Args) > 0 && (err != nil || parsed != nil && !isMap) {
		return abi.Reply{}, s.overstep("gave %s arguments that are not a JSON object", op.Module)
	}
	if args == nil {
		args = value.MapOf()
	}
	for _, name := range slices.Sorted(maps.Keys(op.Bytes)) {
		args.Set(name, string(op.Bytes[name]))
	}
	call := *s.Call
	call.Plugin, call.Check = other, s.Check || s.leftCheckMode
	if call.Args, err = s.Defaults[other.FullName()].under(args, other.Spec.Options); err != nil {
		return abi.Reply{}, err
	}
	next, err := s.runner.open(ctx, &call, s)
	if err != nil {
		return abi.Reply{}, err
	}
	result, err := next.runInTurn(ctx)
	if err != nil {
		return abi.Reply{}, err
	}
	data, err := encode(result)
	return abi.Reply{Data: data}, err
}
