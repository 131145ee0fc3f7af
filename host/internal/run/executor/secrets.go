package executor

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/action/statements"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// guardSecrets prepares a job's scope, before anything is worked out in it.
func (j *job) guardSecrets(scope *vars.Scope) {
	scope.NoLog = config.NoLog.Get(j.wave.batch.Config)
	if setting := j.wave.step.task.Get(playbook.NoLog); setting != nil {
		scope.NoLog = flagOr(setting.Raw, true)
	}
	if !j.cursor.passwordsNoted {
		j.cursor.passwordsNoted = true
		unwatched(scope).NotePasswords()
	}
}

// unwatched returns a templar for looking for secrets, which the journal does not take for a task's use of variables.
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

// noteItem makes secrets of the passwords that a loop's item holds, since its label shows them.
func (a *attempt) noteItem(item any) {
	known := a.batch().Events.Secrets()
	known.AddVariablesIn(item)
	if _, isStatement := a.task().Module.(*statements.Statement); !isStatement {
		known.AddLogins(item)
	}
}

// noteArgs makes secrets of the passwords in an attempt's final arguments, besides its module's secret options.
func (a *attempt) noteArgs() {
	known := a.batch().Events.Secrets()
	if _, isStatement := a.module.(*statements.Statement); !isStatement {
		known.AddLogins(a.args)
		return
	}
	for name, v := range a.args.Named() {
		known.AddVariable(name, v)
	}
}

// noteSecretArgs makes secrets of what a task gives to its module's secret options, or a statement to a password's
// variable. Running it does that too: this is for a name that is shown before, and for a label or an error in its place.
func (b *batch) noteSecretArgs(task *playbook.Task, t *templar.Templar) {
	module, known := task.Module, b.Events.Secrets()
	if task.Chosen != nil {
		name, _ := t.Glance(task.Chosen).(string)
		module, _ = b.Actions.Find(name, task.Collections, task.Chosen.Pos)
	}
	wasm, isWasm := module.(actions.Wasm)
	if _, isStatement := module.(*statements.Statement); !isStatement && !isWasm {
		return
	}
	for _, layer := range slices.Concat(task.Defaults.For(module.Name()), task.Args) {
		written, ok := layer.(*value.Map)
		if !ok {
			written, _ = value.AsMap(t.Glance(layer))
		}
		if isWasm {
			for _, text := range argspec.Secrets(wasm.Plugin.Spec.Options, written, t.Glance) {
				known.Add(text)
			}
			continue
		}
		for name, raw := range written.Named() {
			if secrets.IsVariable(name) {
				known.AddVariable(name, t.Glance(raw))
			}
		}
	}
}

// hiddenByPython is what a Python module reports in place of a no_log parameter.
const hiddenByPython = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"

// noteHidden makes secrets of the given arguments that a Python module has hidden in its report of them.
func (a *attempt) noteHidden(given, reported any) {
	if reported == hiddenByPython {
		a.batch().Events.Secret(textOf(given))
		return
	}
	items, _ := value.Seq(given)
	if shown, _ := value.Seq(reported); len(shown) == len(items) {
		for i, item := range items {
			a.noteHidden(item, shown[i])
		}
	}
	entries, _ := given.(*value.Map)
	shown, _ := reported.(*value.Map)
	for name, entry := range entries.Named() {
		a.noteHidden(entry, shown.Value(name))
	}
}
