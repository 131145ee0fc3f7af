package check

import (
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// RefusedPlugins returns a problem for each Python plugin that may not run, and that tasks of a run's own play name in
// their arguments, their loops or the template files that they name outright. It follows no variable and no include.
func RefusedPlugins(o Options, play *playbook.Play, tasks []*playbook.Task) diag.List {
	s := New(o)
	s.certain = true
	for _, task := range tasks {
		at := &site{Survey: s, play: play, ctx: task.Context, task: task, near: task.Pos}
		for _, layer := range task.Args {
			at.value(layer)
		}
		at.loop()
		if task.Module != nil {
			at.arguments(task.Module.Name())
		}
	}
	return s.Report().Refusals()
}
