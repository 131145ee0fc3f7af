package executor

import (
	"github.com/playwarden/playwarden/host/internal/actions"
	"github.com/playwarden/playwarden/host/internal/argspec"
	"github.com/playwarden/playwarden/host/internal/config"
	"github.com/playwarden/playwarden/host/internal/playbook"
	"github.com/playwarden/playwarden/host/internal/value"
	"github.com/playwarden/playwarden/host/internal/vars"
)

// guardSecrets prepares a job's scope, before anything is worked out in it.
func (j *job) guardSecrets(scope *vars.Scope) {
	scope.NoLog = config.NoLog.Get(j.wave.batch.Config)
	if setting := j.wave.step.task.Get(playbook.NoLog); setting != nil {
		scope.NoLog = flagOr(setting.Raw, true)
	}
	if !j.cursor.passwordsNoted {
		j.cursor.passwordsNoted = true
		scope.Templar().NotePasswords()
	}
}

// noteSecretArgs makes secrets of what a task gives to its module's secret options. A call of the module does that
// itself: this is for a name that is shown before the call, and for a label or an error where there is none.
func (b *batch) noteSecretArgs(task *playbook.Task, s *settings) {
	module, ok := task.Module.(actions.Wasm)
	if !ok {
		return
	}
	for _, layer := range task.Args {
		written, _ := layer.(*value.Map)
		for _, text := range argspec.Secrets(module.Plugin.Spec.Options, written, func(raw any) any { return s.templates().Glance(raw) }) {
			b.Events.Secret(text)
		}
	}
}
