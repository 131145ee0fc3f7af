package task

import "github.com/playwarden/playwarden/host/internal/base/value"

// history keeps a loop that builds up a variable from taking memory with the square of its items, whose outcomes hold
// every value that it had.
type history struct {
	// The form with vaults differs from the plain one all through, so neither is a good base for the other.
	plain, withVaults value.History
}

// compact lets an item that has ended hold its variables as edits of the earlier items'.
func (h *history) compact(outcome *Outcome) {
	if outcome.Effects.Set == nil {
		return
	}
	outcome.Effects.Set = h.variables(outcome.Effects.Set)
	// The arguments hold the same values, maybe under names that are templates. Only a rescue or a repeat reads them.
	if outcome.HasFailed() || outcome.Repeat {
		outcome.Args, outcome.KeptArgs = h.variables(outcome.Args), h.variables(outcome.KeptArgs)
	} else {
		outcome.Args, outcome.KeptArgs = nil, nil
	}
	for _, result := range []*value.Map{outcome.Values, outcome.Kept} {
		if facts, ok := result.Value("ansible_facts").(*value.Map); ok {
			result.Set("ansible_facts", h.variables(facts))
		}
	}
}

func (h *history) variables(m *value.Map) *value.Map {
	if value.IsRaw(m) {
		return h.withVaults.Compact(m)
	}
	return h.plain.Compact(m)
}
