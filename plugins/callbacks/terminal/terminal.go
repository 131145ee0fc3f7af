// Package terminal registers the callbacks that print a run for people: default, minimal and oneline.
package terminal

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/callbacks/display"
	"github.com/playwarden/playwarden/sdk/callback"
)

func init() {
	for _, name := range []string{"default", "minimal", "oneline"} {
		callback.Register("ansible.builtin."+name, start)
	}
}

func start(run *abi.Run) (callback.Handler, error) {
	printer := display.New(run.Plugin, run)
	return func(e *abi.Event) error {
		printer.Diff(e)
		printer.Event(e)
		return nil
	}, nil
}
