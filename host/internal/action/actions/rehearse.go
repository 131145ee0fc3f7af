package actions

import (
	"context"

	"github.com/playwarden/playwarden/host/internal/action"
)

// Rehearse implements action.Rehearser. It never turns to another module, since only the sandbox keeps one from having
// effects.
func (w Wasm) Rehearse(ctx context.Context, call *action.Call) {
	spec := &w.Plugin.Spec.Module
	facts, err := namedFacts(call, spec.Facts)
	if err != nil || spec.GathersFacts || spec.Reboots || w.replacement(call.Args, facts) != "" {
		return
	}
	moduleCall, err := w.newCall(call, facts)
	if err == nil {
		call.Env.Modules.Rehearse(ctx, moduleCall)
	}
}
