package strategies

import "github.com/playwarden/playwarden/sdk/strategy"

// linear keeps hosts in lockstep: no host goes on until all have finished the step before.
func linear(b *strategy.Batch) {
	if b.Running() == 0 {
		b.Wave(b.Earliest())
	}
}
