package modcall

import (
	"context"
	"fmt"
	"io"

	"github.com/playwarden/playwarden/abi"
)

// Observer stands between a module and its operations. It sees each batch after the guard has admitted it, and those
// of the modules that are handed over to as well. ops.Inspect tells what each operation does.
type Observer interface {
	// Observe returns a reply for each of the batch's operations. It may have next carry them out, in whole or in
	// parts and with operations of its own, or answer them itself; ops.InOrder keeps the rule on failures while it
	// does. An error ends the module's call. With an error, next still returns the replies, if any came.
	Observe(ctx context.Context, batch Batch, next Next) ([]abi.Reply, error)
}

// Next carries out a batch: operations with the place ops.OnTarget, or a single other one.
type Next func(ctx context.Context, list []abi.Op) ([]abi.Reply, error)

// Batch is operations that share a round trip to the target, or a single one that the engine has a part in.
type Batch struct {
	// Call is that of the module that asks.
	Call *Call
	Ops  []abi.Op
	// Open opens the content that a handle names.
	Open func(handle int) (io.ReadCloser, error)
}

// observe has a batch carried out through the observers, the first of which is the outermost.
func (s *callState) observe(ctx context.Context, observers []Observer, list []abi.Op) ([]abi.Reply, error) {
	switch {
	case len(list) == 0:
		return nil, nil
	case len(observers) == 0:
		return s.carryOut(ctx, list)
	}
	next := func(ctx context.Context, list []abi.Op) ([]abi.Reply, error) {
		return s.observe(ctx, observers[1:], list)
	}
	replies, err := observers[0].Observe(ctx, Batch{Call: s.Call, Ops: list, Open: s.openHandle}, next)
	if err == nil && len(replies) != len(list) {
		return nil, fmt.Errorf("%d of %d operations were answered", len(replies), len(list))
	}
	return replies, err
}
