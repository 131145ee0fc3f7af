// Package terminal registers the callbacks that print a run for people: default, minimal and oneline.
package terminal

import (
	"runtime/debug"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/callbacks/display"
	"github.com/playwarden/playwarden/sdk/callback"
)

func init() {
	for _, name := range []string{"default", "minimal", "oneline"} {
		callback.Register("ansible.builtin."+name, start)
	}
}

// start halves the number of collections. These callbacks keep next to nothing, so each would mostly mark the tables of
// the other built-in plugins.
func start(run *abi.Run) (callback.Handler, error) {
	debug.SetGCPercent(200)
	return display.Start(run)
}
