package strategies

import "github.com/playwarden/playwarden/sdk/strategy"

// free lets each host go as fast as it can.
func free(b *strategy.Batch) { slide(b, len(b.Hosts)) }

// hostPinned is free, but a host keeps its fork until it has finished the play.
func hostPinned(b *strategy.Batch) { slide(b, max(b.Forks, 1)) }

// slide keeps the hosts inside the play going, and lets others enter while fewer than window are inside.
func slide(b *strategy.Batch, window int) {
	for _, host := range b.Moved {
		if host.Entered() && host.State() == strategy.Waiting {
			b.Start(host)
		}
	}
	for b.Inside() < window && b.NextOutside() != nil {
		b.Start(b.NextOutside())
	}
}
