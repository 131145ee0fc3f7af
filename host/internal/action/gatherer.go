package action

import "context"

// Gatherer is an Action whose calls may be made before their turn, if all that they do is to find facts.
type Gatherer interface {
	Action
	// Gather passes to Task.Share what Run would. For a call that would do anything else, it does nothing.
	Gather(ctx context.Context, call *Call)
}
