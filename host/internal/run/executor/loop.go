package executor

import (
	"context"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// loopControl is a loop's keywords that are the same for all items.
type loopControl struct {
	variable, index    string
	extended, allItems bool
	pause              any
}

func (j *job) runLoop(ctx context.Context, scope *vars.Scope) {
	task := j.wave.step.task
	summary := j.newAttempt(scope, nil)
	j.result = summary
	items, err := loopItems(task, summary.templar)
	if err != nil {
		summary.loopFailed(err)
		return
	}
	control := summary.loopControl(scope)
	if summary.err != nil {
		summary.run(ctx)
		return
	}

	// Each item sees what those before it set and registered.
	local := value.NewMap(4)
	scope = scope.With(local)
	passwordsVary := hasTemplatedPassword(scope)
	for i := range items.Items {
		wait := seconds(control.pause, 0)
		if i > 0 && j.attempts[i-1].recalled {
			wait = 0
		}
		if i > 0 && j.wave.batch.pause(ctx, wait) != nil {
			summary.failWith(terminal.ErrInterrupted)
			return
		}
		loopVars := control.variables(items, i)
		local.Update(loopVars)
		a := j.newAttempt(scope, local)
		a.loopVars = loopVars
		if a.noteItem(items.Items[i]); passwordsVary {
			unwatched(scope).NotePasswords()
		}
		stop := a.runItem(ctx, items.Items[i])
		j.attempts = append(j.attempts, a)
		if a.release(); stop {
			break
		}
	}
	j.looped = len(j.attempts) > 0
	summary.summarise(j.attempts)
}

// runItem runs one item, unless an earlier run finished it, and reports whether break_when ends the loop.
func (a *attempt) runItem(ctx context.Context, item any) (stop bool) {
	if a.recall(ctx, item) {
		return value.Truth(a.values.Value("break_when_result"))
	}
	a.run(ctx)
	stop = a.endItem(item)
	a.record(ctx)
	a.job.emit(a.event(abi.EventItem))
	return stop
}

func loopItems(task *playbook.Task, t *templar.Templar) (*value.List, error) {
	loop := task.Loop
	if loop.Lookup != "" {
		items, err := t.Loop(loop.Lookup, loop.Raw, lookupFolder(task), loop.Pos)
		return value.NewList(items...), err
	}
	v, err := t.Resolve(loop.Raw)
	if err != nil {
		return nil, err
	}
	items, ok := value.Seq(v)
	if !ok {
		return nil, diag.Errorf(loop.Pos, "loop needs a list, and got %s", value.TypeName(v)).
			WithHint("use query in place of lookup, dict2items for a mapping, or brackets around one value")
	}
	return value.NewList(items...), nil
}

// lookupFolder returns where with_first_found and the like look, which depends on the module.
func lookupFolder(task *playbook.Task) string {
	switch {
	case strings.Contains(task.Action, "template"):
		return "templates"
	case strings.Contains(task.Action, "var"):
		return "vars"
	}
	return "files"
}

// loopFailed ends a task whose items cannot be had. An undefined list is no failure if the task's condition is false.
func (a *attempt) loopFailed(err error) {
	a.readKeywords()
	if templar.IsUndefined(err) && a.err == nil && !a.applies() && a.err == nil {
		return
	}
	a.failWith(err)
}

func (a *attempt) loopControl(scope *vars.Scope) loopControl {
	loop := a.task().Loop
	option := func(name string) any { return a.value(name, loop.Option(name)) }
	control := loopControl{
		variable: "item", index: textOf(option("index_var")), pause: option("pause"),
		extended: flagOr(option("extended"), false), allItems: flagOr(option("extended_allitems"), true),
	}
	if name := option("loop_var"); name != nil {
		control.variable = value.Str(name)
		a.fail(playbook.CheckVariableName(name, loop.Option("loop_var").Pos))
	}
	if control.index != "" {
		a.fail(playbook.CheckVariableName(control.index, loop.Option("index_var").Pos))
	}
	if _, ok := value.Float(control.pause); !ok && control.pause != nil {
		a.fail(diag.Errorf(loop.Option("pause").Pos, "pause must be a number of seconds"))
	}
	if _, taken := scope.Lookup(control.variable); taken {
		a.batch().Warn.At(loop.Pos, "the loop variable %q is already in use; choose another with loop_var under loop_control", control.variable)
	}
	return control
}

func (c loopControl) variables(items *value.List, i int) *value.Map {
	vars := value.MapOf(c.variable, items.Items[i], "ansible_loop_var", c.variable)
	if c.index != "" {
		vars.Set(c.index, i)
		vars.Set("ansible_index_var", c.index)
	}
	if !c.extended {
		return vars
	}
	n := len(items.Items)
	about := value.MapOf("index", i+1, "index0", i, "first", i == 0, "last", i == n-1, "length", n, "revindex", n-i, "revindex0", n-i-1)
	if c.allItems {
		about.Set("allitems", items)
	}
	if i+1 < n {
		about.Set("nextitem", items.Items[i+1])
	}
	if i > 0 {
		about.Set("previtem", items.Items[i-1])
	}
	vars.Set("ansible_loop", about)
	return vars
}

// endItem gives an item's result its loop variables and its label, and reports whether break_when ends the loop.
func (a *attempt) endItem(item any) (stop bool) {
	loop := a.task().Loop
	a.values.Update(a.loopVars)
	a.err = nil
	a.publish()
	if label := a.value("label", loop.Option("label")); a.err != nil {
		a.problem, a.excused = a.err, false
		a.values.Update(value.MapOf("failed", true, "msg", "the loop's label: "+diag.At(loop.Pos, a.err).Msg))
		item, a.err = loop.Option("label").Raw, nil
	} else if label != nil {
		item = label
	}
	text := value.Str(item)
	a.label = &text

	condition := loop.Option("break_when")
	if len(condition.Items()) == 0 {
		return false
	}
	stop, _ = a.holds(condition)
	a.values.Set("break_when_result", stop)
	if a.err != nil {
		a.problem, a.excused = a.err, false
		a.values.Update(value.MapOf("failed", true, "break_when_result", diag.At(condition.Pos, a.err).Msg))
	}
	return stop || a.err != nil
}

// summarise makes a's result that of a whole loop.
func (a *attempt) summarise(items []*attempt) {
	if len(items) == 0 {
		a.readKeywords()
		a.values = value.MapOf("changed", false, "skipped", true, "skipped_reason", "No items in the list", "results", value.NewList())
		return
	}
	results := value.NewList()
	skipped, failed, changed := true, false, false
	a.ignoreErrors, a.ignoreUnreachable = true, true
	for _, item := range items {
		results.Append(item.values)
		a.noLog = a.noLog || item.noLog
		skipped, changed = skipped && item.skipped(), changed || item.changed()
		if item.unreachable {
			a.unreachable, a.ignoreUnreachable = true, a.ignoreUnreachable && item.ignoreUnreachable
		} else if item.failed() {
			failed, a.ignoreErrors = true, a.ignoreErrors && item.ignoreErrors
		}
	}
	// A failure that nothing ignores must not hide behind an unreachable item that is ignored.
	a.unreachable = a.unreachable && (!failed || a.ignoreErrors || !a.ignoreUnreachable)
	a.values = value.MapOf("results", results, "skipped", skipped, "msg", "All items completed", "changed", changed)
	if a.unreachable {
		a.values.Set("unreachable", true)
	}
	if a.excused = !failed; slices.ContainsFunc(items, func(item *attempt) bool { return value.Truth(item.values.Value("failed")) }) {
		a.values.Update(value.MapOf("failed", true, "msg", "One or more items failed"))
	} else if skipped {
		a.values.Set("msg", "All items skipped")
	}
}
