// Command probes holds callbacks for tests: one that records, and two that break.
package main

import (
	"errors"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/callback"
)

func init() {
	onResult("recorder", record)
	onResult("crasher", func(e *abi.Event) error {
		callback.Print("crasher saw " + e.Host + "\n")
		if e.Host == "two" {
			return errors.New("boom")
		}
		return nil
	})
	onResult("spinner", func(*abi.Event) error {
		for {
			continue
		}
	})
}

func onResult(name string, handle callback.Handler) {
	callback.Register(name, func(*abi.Run) (callback.Handler, error) {
		return func(e *abi.Event) error {
			if e.Type != abi.EventResult {
				return nil
			}
			return handle(e)
		}, nil
	})
}

// record saves each result under its host's name, and under an option that has only a default.
func record(e *abi.Event) error {
	for _, option := range []string{"folder", "unset"} {
		if err := callback.Save(abi.Save{Option: option, Name: e.Host, Data: e.Result}); err != nil {
			callback.PrintErr("refused " + option + " " + e.Host + "\n")
		}
	}
	return nil
}

func main() {}
