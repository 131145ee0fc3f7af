// Command reports holds the built-in callbacks that only some runs use: those that report to other programs, those that
// time a run, yaml and debug.
package main

import (
	"github.com/playwarden/playwarden/plugins/callbacks/display"
	"github.com/playwarden/playwarden/plugins/callbacks/opentelemetry"
	"github.com/playwarden/playwarden/sdk/callback"
)

func init() {
	callback.Register("awx_display", startAWX)
	callback.Register("html", startHTML)
	callback.Register("opentelemetry", opentelemetry.Start)
	callback.Register("ansible.posix.json", startJSON)
	callback.Register("ansible.posix.jsonl", startJSON)
	callback.Register("ansible.builtin.junit", startJUnit)
	callback.Register("ansible.posix.profile_tasks", startProfile)
	callback.Register("ansible.posix.timer", startTimer)
	callback.Register("community.general.yaml", display.Start)
	callback.Register("ansible.posix.debug", display.Start)
}

func main() {}
