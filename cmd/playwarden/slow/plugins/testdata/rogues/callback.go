//go:build wasip1

package main

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/callback"
)

func init() {
	callback.Register("noisy", start)
	callback.Register("printer", start)
}

func start(run *abi.Run) (callback.Handler, error) {
	options := callback.Value(run.Options)
	deed := options.Get("deed").Text()
	return func(e *abi.Event) error {
		if e.Type != abi.EventResult {
			return nil
		}
		misbehave(deed)
		for piece := string(make([]byte, 1<<20)); deed == "shout"; {
			callback.Print(piece)
		}
		if deed == "exec" {
			call(`{"ops":[{"exec":{"argv":["touch","ran"]}}]}`)
		}
		if deed == "post" {
			call(`{"ops":[{"http":{"url":"unasked"}}]}`)
		}
		callback.Print(run.Plugin + " has " + string(options) + "\n")
		if options.Get("file") != "" {
			return callback.Save(abi.Save{Option: "file", Data: []byte(e.Host)})
		}
		return nil
	}, nil
}
