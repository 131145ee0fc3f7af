// Command random is a strategy that picks at random, to show that no order of starts changes what a host runs.
package main

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/playwarden/playwarden/sdk/strategy"
)

var dice *rand.Rand

func init() {
	strategy.Register("random", random)
	strategy.Register("lockstep", random)
}

func random(b *strategy.Batch) {
	if dice == nil {
		text, _ := b.Option("random_seed")
		seed, _ := strconv.ParseUint(text, 10, 64)
		dice = rand.New(rand.NewPCG(seed, 0))
	}
	for _, host := range b.Moved {
		if len(host.Groups) != 1 || host.State() == strategy.Waiting && host.Step.Name() == "" {
			b.Fail("it was not told all about " + host.Name)
		}
	}
	if dice.IntN(8) == 0 {
		b.Notice("a pause")
		b.SetTimer(dice.Uint32N(3), time.Duration(dice.IntN(3))*time.Millisecond)
		return
	}
	for b.Running() == 0 || dice.IntN(4) > 0 {
		waiting := slices.DeleteFunc(slices.Clone(b.Hosts), func(h *strategy.Host) bool { return h.State() != strategy.Waiting })
		if len(waiting) == 0 {
			return
		}
		first := waiting[dice.IntN(len(waiting))]
		b.Wave(slices.DeleteFunc(waiting, func(h *strategy.Host) bool {
			return h != first && (h.Step != first.Step || dice.IntN(2) == 0)
		}))
	}
}

func main() {}
