package actions

import (
	"context"

	"github.com/playwarden/playwarden/host/internal/action"
)

// Traits say that nothing happens on the target.
func (Refused) Traits() action.Traits { return action.Traits{OnlyLooks: true} }

// Run fails the task that has reached the module.
func (r Refused) Run(context.Context, *action.Call) (action.Outcome, error) {
	return action.Outcome{}, r.Problem
}
