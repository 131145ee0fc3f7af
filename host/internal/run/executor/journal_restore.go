package executor

import (
	"context"
	"errors"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/statements"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/run/journal"
)

// pastModule stands for the module that an earlier run called. Only its name is ever asked for.
type pastModule struct {
	playbook.Module
	name string
}

func (m pastModule) Name() string { return m.name }

// restore gives a job the outcome of a finished step.
func (j *job) restore(ctx context.Context, recorded *journal.Step) (err error) {
	if j.scope, err = j.wave.batch.vars.Scope(j.cursor.Host, j.wave.step.vars); err != nil && j.wave.step.task.Kind == playbook.Call {
		// A step that failed for this very reason is replayed all the same.
		if first := recorded.Items[recorded.Keys[0]]; first.Status != string(abi.StatusFailed) {
			return err
		}
	}
	j.recallPasswords()
	local := value.NewMap(4)
	scope := j.scope.With(local)
	for _, key := range recorded.Keys {
		a := j.newAttempt(scope, local)
		if err := a.restore(ctx, recorded.Items[key]); err != nil {
			return err
		}
		if j.attempts = append(j.attempts, a); recorded.Looped {
			a.publish()
		}
	}
	if j.result, j.looped, j.shown = j.attempts[0], recorded.Looped, true; j.looped {
		j.result = j.newAttempt(scope, nil)
		j.result.summarise(j.attempts)
	}
	return nil
}

func (a *attempt) restore(ctx context.Context, item *journal.Item) (err error) {
	b := a.batch()
	mapOf := func(stored journal.Value) *value.Map {
		v := b.Journal.Decode(stored, func() { a.findPasswords(item.Index) })
		if missing, ok := v.(*value.Undefined); ok {
			err = errors.Join(err, missing)
		}
		m, _ := v.(*value.Map)
		return m
	}
	a.values, a.args = mapOf(item.Result).Clone(), mapOf(item.Args)
	if item.Module != "" {
		a.module = pastModule{name: item.Module}
	}
	if item.Again != nil {
		if a.args = mapOf(item.Again); err == nil {
			err = a.doAgain(ctx, item.Module)
		}
	}
	a.recalled, a.noLog, a.excused = true, a.noLog || item.NoLog, item.Excused
	a.unreachable, a.ignoreErrors, a.ignoreUnreachable = item.Status == string(abi.StatusUnreachable), item.Ignored, item.Ignored
	a.facts, a.effects.Set, a.effects.Cacheable = mapOf(item.Facts), mapOf(item.Set), item.Cacheable
	if stats := mapOf(item.Stats); stats != nil {
		data, _ := stats.Value("data").(*value.Map)
		a.effects.Stats = &statements.Stats{Data: data, PerHost: stats.Value("per_host") == true, Aggregate: stats.Value("aggregate") == true}
	}
	if item.Include != nil {
		a.includes, a.loopVars = mapOf(item.Include), mapOf(item.LoopVars)
	}
	if item.Delegate != "" {
		if a.delegateTo = b.Vars.Host(item.Delegate); item.DelegateFacts {
			a.factsFor = a.delegateTo
		}
	}
	a.notifications = a.notificationsOf(item)
	return err
}

func (a *attempt) notificationsOf(item *journal.Item) (notifications []playbook.Setting) {
	names, _ := value.Seq(a.batch().Journal.Decode(item.Notify, func() { a.findPasswords(item.Index) }))
	for _, name := range names {
		notifications = append(notifications, playbook.Setting{Raw: value.Str(name), Pos: a.task().Pos})
	}
	return notifications
}

// doAgain repeats a statement with the arguments that it had.
func (a *attempt) doAgain(ctx context.Context, name string) error {
	statement, recorded := statements.Find(strings.TrimPrefix(name, "ansible.builtin.")), a.values
	if statement == nil {
		return errors.New("the journal names a statement that does not exist")
	} else if name == pauseModule && !a.batch().Terminal.Interactive() {
		return errors.New("a hidden answer is not stored, and there is no terminal to ask on")
	}
	if err := a.runStatement(ctx, statement); err != nil {
		return err
	}
	a.values.Update(recorded)
	return nil
}

// recallPasswords notes the passwords that a finished step's variables and items name, as far as a glance can tell
// them. What later steps stored may have held them.
func (j *job) recallPasswords() {
	t, loop := j.scope.Templar(), j.wave.step.task.Loop
	if t.NotePasswords(); loop == nil {
		return
	}
	glanced := t.Glance(loop.Raw)
	j.wave.batch.Events.Secrets().AddVariablesIn(glanced)
	if items, _ := value.Seq(glanced); hasTemplatedPassword(j.scope) {
		control, list := j.newAttempt(j.scope, nil).loopControl(j.scope), value.NewList(items...)
		for i := range items {
			j.scope.With(control.variables(list, i)).Templar().NotePasswords()
		}
	}
}

// findPasswords looks for the passwords that a recorded value held: among the host's variables, and in what the task
// gives to a password's variable, as set_fact and add_host may.
func (a *attempt) findPasswords(index int) {
	known, task := a.batch().Events.Secrets(), a.task()
	if a.variables == nil {
		return
	}
	probe := a.job.newAttempt(a.variables, nil)
	for _, name := range secrets.Variables {
		if v, found, err := probe.templar.Var(name); found && err == nil {
			known.AddVariable(name, v)
		}
	}
	statement, _ := task.Module.(*statements.Statement)
	if statement == nil || statement.Waits {
		return
	}
	if task.Loop != nil {
		if items, err := loopItems(task, probe.templar); err == nil && index >= 0 && index < len(items.Items) {
			known.AddVariablesIn(items)
			probe.templar = a.variables.With(probe.loopControl(a.variables).variables(items, index)).Templar()
		}
	}
	for _, layer := range task.Args {
		known.AddVariablesIn(probe.templar.ResolveLoose(layer))
	}
}
