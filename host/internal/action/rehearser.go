package action

import "context"

// Rehearser is an Action that can find out what a call would ask of its target, without any effect.
type Rehearser interface {
	// Rehearse is given a call whose only observer of operations is a modcall.Rehearsal.
	Rehearse(ctx context.Context, call *Call)
}
