// Package strategy is for writing a strategy: the plugin that decides when each host runs its next step.
//
//	func init() {
//		strategy.Register("eager", func(b *strategy.Batch) {
//			for _, host := range b.Moved {
//				if host.State() == strategy.Waiting {
//					b.Start(host)
//				}
//			}
//		})
//	}
//
//	func main() {}
//
// A strategy only proposes. The engine keeps each host's steps in order, runs each once, and holds back what would
// exceed forks or throttle. A strategy that leaves hosts waiting while none is running, and no timer
// is set, fails the run.
package strategy

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/internal/guest"
)

var (
	registered = map[string]func(*Batch){}
	current    *Batch
)

// Register makes decide the strategy with that name in the manifest. Call it from init.
//
// The engine calls decide when a batch begins, and again whenever hosts have moved on or a timer has rung. Each batch
// starts from the state that init left, so a strategy may keep its own in package variables.
func Register(name string, decide func(*Batch)) { registered[name] = decide }

// serve answers one call of the engine.
func serve(length uint32) {
	if current != nil {
		current.Moved, current.Rung = current.Moved[:0], current.Rung[:0]
	}
	for input := guest.Input(length); len(input) > 0; {
		record, rest, err := abi.NextRecord(input)
		if err != nil {
			panic(err)
		}
		if record.Type == abi.RecordBegin {
			current = newBatch(record)
		}
		current.apply(record)
		input = rest
	}
	for _, host := range current.Moved {
		host.moved = false
	}
	if decide := registered[current.name]; decide != nil {
		decide(current)
	} else {
		current.Fail("its code registers no strategy named " + current.name)
	}
	guest.Output(current.output)
	current.output = current.output[:0]
}
