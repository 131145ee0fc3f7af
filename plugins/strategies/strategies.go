// Package strategies registers the built-in strategies.
package strategies

import "github.com/playwarden/playwarden/sdk/strategy"

func init() {
	strategy.Register("ansible.builtin.linear", linear)
	strategy.Register("ansible.builtin.free", free)
	strategy.Register("ansible.builtin.host_pinned", hostPinned)
	strategy.Register("rolling", rolling)
}
