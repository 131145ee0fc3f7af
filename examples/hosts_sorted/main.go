// Command hosts_sorted is a strategy like linear that starts each task's hosts in the order of their names.
//
// Build it with `playwarden plugin build examples/hosts_sorted`, copy hosts_sorted.wasm into strategy_plugins/ beside
// your playbook, and write `strategy: hosts_sorted` in a play.
package main

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/sdk/strategy"
)

func init() {
	strategy.Register("hosts_sorted", func(b *strategy.Batch) {
		if b.Running() > 0 {
			return
		}
		wave := b.Earliest()
		slices.SortFunc(wave, func(x, y *strategy.Host) int { return strings.Compare(x.Name, y.Name) })
		b.Wave(wave)
	})
}

func main() {}
