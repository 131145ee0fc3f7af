package executor

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// WarmModules tells the sandbox which modules a playbook will need. Call it before the first plugin starts, which is
// when the sandbox chooses between compiling files one by one and compiling the one that combines them.
func WarmModules(book *playbook.Playbook) {
	for _, source := range book.Plays {
		gather := source.Setting("gather_facts")
		gathers := gather == nil || gather.Raw != false
		for _, task := range slices.Concat(slices.Collect(source.Body.Tasks(false)), source.Handlers) {
			if module, isWasm := task.Module.(actions.Wasm); isWasm && (gathers || task.Kind != playbook.Gather) {
				module.Plugin.Warm()
			}
		}
	}
}
