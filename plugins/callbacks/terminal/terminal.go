// Package terminal registers the callbacks that print a run for people: default, minimal and oneline.
package terminal

import (
	"github.com/playwarden/playwarden/plugins/callbacks/display"
	"github.com/playwarden/playwarden/sdk/callback"
)

func init() {
	for _, name := range []string{"default", "minimal", "oneline"} {
		callback.Register("ansible.builtin."+name, display.Start)
	}
}
