package engine

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// warmPlays starts compiling the plugins that the playbooks name, in the order in which they are needed.
func (r *Run) warmPlays() {
	for _, play := range r.plays() {
		if name, isWritten := play.Own.Value("strategy").(string); isWritten {
			r.warm(abi.KindStrategy, name)
		}
		gathers := play.Own.Value("gather_facts") != false
		for task := range play.Body.Tasks(false) {
			if task.Kind != playbook.Gather || gathers {
				action.Warm(task.Module, r.Actions)
			}
		}
		for _, handler := range play.Handlers {
			action.Warm(handler.Module, r.Actions)
		}
	}
}
