package scheduler

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// describeTask returns the variable ansible_failed_task, for the step that a host has started last.
func (b *Batch) describeTask(c *Cursor, result *task.Result) *value.Map {
	source, k := c.last.Task, b.keywords(c, c.last)
	// A loop is described by the item that failed.
	outcome := result.Outcome
	if i := slices.IndexFunc(result.Items, (*task.Outcome).HasFailed); i >= 0 {
		outcome = result.Items[i]
	}
	tags, _ := source.TagNames(k.Templar) // The run has ended if they cannot be had.
	about := value.MapOf(
		"name", k.Name(source.Name), "action", source.Action, "_resolved_action", outcome.Module, "args", outcome.Args.Clone(),
		"tags", value.ListOf(tags), "collections", value.ListOf(source.Collections), "register", nil, "delegate_to", nil,
		"no_log", outcome.Flags.NoLog, "check_mode", outcome.Flags.Check, "diff", outcome.Flags.Diff,
		"when", conditions(source.Get(playbook.When)),
	)
	for _, name := range []string{"changed_when", "failed_when", "until"} {
		about.Set(name, conditions(source.Setting(name)))
	}
	if source.Register != "" {
		about.Set("register", source.Register)
	}
	if outcome.Delegate != nil {
		about.Set("delegate_to", outcome.Delegate.Host.Name)
	}
	describeKeywords(about, source, k.Templar(), b.scheduler.Env.Config)
	describeLoop(about, source.Loop, result, k.Templar())
	return task.Inert(about).(*value.Map)
}

func conditions(setting *playbook.Setting) *value.List {
	list := value.NewList()
	for _, condition := range setting.Items() {
		list.Append(condition.Raw)
	}
	return list
}

// preview resolves a keyword without running lookups again. What cannot be worked out so stays as it was written.
func preview(t *templar.Templar, setting *playbook.Setting, fallback any) any {
	if setting == nil {
		return fallback
	}
	v := t.ResolveWithoutLookups(setting.Raw)
	switch {
	case v == value.Omit:
		return fallback
	case value.FindUndefined(v) != nil:
		return setting.Raw
	}
	return v
}

func describeKeywords(about *value.Map, source *playbook.Task, t *templar.Templar, settings *config.Config) {
	for _, inherited := range []struct {
		keyword  playbook.Keyword
		fallback any
	}{
		{playbook.AnyErrorsFatal, config.AnyErrorsFatal.Get(settings)}, {playbook.Become, config.Become.Get(settings)},
		{playbook.BecomeExe, nil}, {playbook.BecomeFlags, nil}, {playbook.BecomeMethod, config.BecomeMethod.Get(settings)},
		{playbook.BecomeUser, nil}, {playbook.Connection, config.Transport.Get(settings)}, {playbook.Debugger, nil},
		{playbook.DelegateFacts, nil}, {playbook.IgnoreErrors, nil}, {playbook.IgnoreUnreachable, nil}, {playbook.Notify, nil},
		{playbook.Port, nil}, {playbook.RemoteUser, nil}, {playbook.RunOnce, nil}, {playbook.Throttle, 0},
		{playbook.Timeout, config.TaskTimeout.Get(settings)},
	} {
		about.Set(inherited.keyword.String(), preview(t, source.Get(inherited.keyword), inherited.fallback))
	}
	if name, isOne := about.Value("notify").(string); isOne {
		about.Set("notify", value.NewList(name))
	}
	for name, fallback := range value.MapOf("async", 0, "poll", config.PollInterval.Get(settings), "retries", nil, "delay", 5.0, "vars", value.NewMap(0)).Named() {
		about.Set(name, preview(t, source.Setting(name), fallback))
	}
	about.Set("async_val", about.Value("async"))
	environment := value.NewList()
	for _, level := range source.Get(playbook.Environment).Items() {
		environment.Append(preview(t, &level, nil))
	}
	about.Set("environment", environment)
}

func describeLoop(about *value.Map, loop *playbook.Loop, result *task.Result, t *templar.Templar) {
	control := value.MapOf("loop_var", "item", "index_var", nil, "label", nil, "pause", 0.0, "extended", nil,
		"extended_allitems", true, "break_when", value.NewList())
	about.Update(value.MapOf("loop", nil, "loop_with", nil, "loop_control", control))
	if loop == nil {
		return
	}
	control.Update(loop.Control)
	if loop.Lookup != "" {
		about.Set("loop_with", loop.Lookup)
	}
	items := preview(t, &loop.Setting, nil)
	if value.IsRaw(items) && loop.Lookup == "" && result.Outcome.Looped {
		// A lookup gave the items, and each result has its own.
		list := value.NewList()
		for _, item := range result.Items {
			list.Append(item.Values.Value(value.StrOrEmpty(item.Values.Value("ansible_loop_var"))))
		}
		items = list
	}
	about.Set("loop", items)
}
