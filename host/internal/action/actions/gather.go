package actions

import (
	"context"

	"github.com/playwarden/playwarden/host/internal/action"
)

// Gather implements action.Gatherer.
func (w Wasm) Gather(ctx context.Context, call *action.Call) {
	spec := &w.Plugin.Spec.Module
	if !spec.GathersFacts || !spec.OnlyLooks || spec.JobDir != "" || RunsPython(w, call.Args) {
		return
	}
	_, _ = w.Run(ctx, call) // Share has kept the result, or the error.
}
