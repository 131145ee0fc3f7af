package task

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// guardSecrets prepares a task's scope, before anything is worked out in it.
func (j *job) guardSecrets(scope *vars.Scope) {
	scope.NoLog = config.NoLog.Get(j.runner.Env.Config)
	if setting := j.request.Task.Get(playbook.NoLog); setting != nil {
		scope.NoLog = value.BoolOr(setting.Raw, true)
	}
	if j.request.NewPasswords {
		unwatched(scope).NotePasswords()
	}
}

// unwatched returns a templar for looking for secrets, which observers do not take for a task's use of variables.
func unwatched(scope *vars.Scope) *templar.Templar {
	aside := *scope
	aside.Watch = nil
	return aside.Templar()
}

// hasTemplatedPassword reports whether a password of the scope may differ from one loop item to the next.
func hasTemplatedPassword(scope *vars.Scope) bool {
	return slices.ContainsFunc(secrets.Variables, func(name string) bool {
		raw, _ := scope.Lookup(name)
		_, templated := raw.(*value.Template)
		return templated
	})
}

// noteValue makes secrets of the passwords that a loop's item holds, since its label shows them.
func (it *Item) noteValue() {
	known := it.job.runner.Env.Secrets
	known.AddVariablesIn(it.Value)
	if !action.TraitsOf(it.task().Module).Local {
		known.AddLogins(it.Value)
	}
}

// noteArgs makes secrets of the passwords in final arguments, besides those in a module's secret options.
func (it *Item) noteArgs(args *value.Map, traits action.Traits) {
	known := it.job.runner.Env.Secrets
	if !traits.Local || Includes(it.task()) {
		known.AddLogins(args)
		return
	}
	for name, v := range args.Named() {
		known.AddVariable(name, v)
	}
}

// NoteSecretArgs makes secrets of what a task gives to its module's secret options, or a statement to a password's
// variable. Running it does that too: this is for a name that is shown before, and for a label or an error in its place.
func (r *Runner) NoteSecretArgs(task *playbook.Task, t *templar.Templar) {
	module, known := task.Module, r.Env.Secrets
	if task.Chosen != nil {
		name, _ := t.ResolveWithoutLookups(task.Chosen).(string)
		module, _ = r.Actions.Find(name, task.Collections, task.Chosen.Pos) // Running the task reports a wrong name.
	}
	traits := action.TraitsOf(module)
	if !traits.Local && len(traits.Options) == 0 {
		return
	}
	for _, layer := range slices.Concat(task.Defaults.For(module.Name()), task.Args) {
		written, ok := layer.(*value.Map)
		if !ok {
			written, _ = value.AsMap(t.ResolveWithoutLookups(layer))
		}
		for _, text := range argspec.Secrets(traits.Options, written, t.ResolveWithoutLookups) {
			known.Add(text)
		}
		for name, raw := range written.Named() {
			if traits.Local && secrets.IsVariable(name) {
				known.AddVariable(name, t.ResolveWithoutLookups(raw))
			}
		}
	}
}
