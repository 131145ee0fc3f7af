package recorder

import (
	"context"
	"errors"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/journal"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// This file turns outcomes into the journal's items, and back.

// gatherModule is how an item says that its facts stand for a play's gathering.
const gatherModule = "ansible.builtin.gather_facts"

// encode returns what a resumed run needs of an outcome. Its values are left out unless the playbook can get at them.
func (j *jobRecorder) encode(outcome *task.Outcome, key string, index int) *journal.Item {
	store, host, effects, status := j.run.journal, j.place.Host, &outcome.Effects, outcome.Status()
	item := &journal.Item{
		Place: j.place, Key: key, Index: index, Once: j.single, Status: string(status), Module: outcome.Module,
		Ignored: outcome.Ignored(), Excused: outcome.Excused, NoLog: outcome.Flags.NoLog,
		Cacheable: effects.Cacheable, Set: store.EncodeFor(host, effects.Set), Facts: store.EncodeFor(host, effects.Facts),
	}
	if delegate := outcome.Delegate; delegate != nil {
		item.Delegate, item.DelegateFacts = delegate.Host.Name, delegate.Facts
	}
	if stats := effects.Stats; stats != nil {
		item.Stats = store.Encode(value.MapOf("data", stats.Data, "per_host", stats.PerHost, "aggregate", stats.Aggregate))
	}
	if len(outcome.Notify) > 0 {
		names := value.NewList()
		for _, notification := range outcome.Notify {
			names.Append(notification.Raw)
		}
		item.Notify = store.Encode(names)
	}
	values := outcome.Registered()
	switch {
	case effects.Include != nil:
		item.Include, item.LoopVars = store.EncodeLocalFor(host, effects.Include), store.EncodeLocalFor(host, outcome.LoopVars)
	case outcome.Repeat:
		item.Again, values = store.EncodeLocalFor(host, outcome.KeptArgs), task.Without(values, outcome.Unstored)
	}
	failed := status == abi.StatusFailed
	if j.rescued && failed {
		item.Args = store.EncodeFor(host, task.Inert(outcome.Args).(*value.Map))
	}
	forRescue := j.rescued && (failed || outcome.LoopVars != nil)
	if j.request.Task.Register == "" && !forRescue {
		values = verdicts(values)
	}
	item.Result = store.EncodeFor(host, values)
	return item
}

// verdicts returns only the keys of a result that say how it went.
func verdicts(values *value.Map) *value.Map {
	kept := value.NewMap(3)
	for _, key := range []string{"changed", "failed", "skipped", "unreachable", "break_when_result"} {
		if v, ok := values.Get(key); ok {
			kept.Set(key, value.Truth(v))
		}
	}
	return kept
}

// restore returns the result of a finished step, and the scope that the host has for it now.
func (r *Recorder) restore(ctx context.Context, request *task.Request, recorded *journal.Step) (task.Result, *vars.Scope, error) {
	scope, err := request.PlayVars.Scope(request.Host, request.TaskVars)
	// A step that failed for want of its variables is replayed all the same.
	if err != nil && request.Task.Kind == playbook.Call && recorded.Items[recorded.Keys[0]].Status != string(abi.StatusFailed) {
		return task.Result{}, nil, err
	}
	result, err := r.tasks.Replay(request, scope, recorded.Looped, len(recorded.Keys), func(item *task.Item, i int) (*task.Outcome, error) {
		return r.restoreItem(ctx, item, recorded.Items[recorded.Keys[i]], request.Task.Pos)
	})
	return result, scope, err
}

// restoreItem returns an outcome even with an error.
func (r *Recorder) restoreItem(ctx context.Context, item *task.Item, stored *journal.Item, pos diag.Pos) (outcome *task.Outcome, err error) {
	decode := func(v journal.Value) any { return r.journal.Decode(v, func() { item.FindPasswords(stored.Index) }) }
	mapOf := func(v journal.Value) *value.Map {
		decoded := decode(v)
		if missing, ok := decoded.(*value.Undefined); ok {
			err = errors.Join(err, missing)
		}
		m, _ := decoded.(*value.Map)
		return m
	}
	outcome = &task.Outcome{
		Recalled: true, Module: stored.Module, Excused: stored.Excused, Unreachable: stored.Status == string(abi.StatusUnreachable),
		Flags: task.Flags{NoLog: stored.NoLog, IgnoreErrors: stored.Ignored, IgnoreUnreachable: stored.Ignored},
		Args:  mapOf(stored.Args), LoopVars: mapOf(stored.LoopVars), Notify: notifications(decode(stored.Notify), pos),
	}
	outcome.Values = mapOf(stored.Result).Clone()
	outcome.Effects = action.Effects{
		Facts: mapOf(stored.Facts), Gathered: stored.Module == gatherModule, Set: mapOf(stored.Set), Cacheable: stored.Cacheable,
		Include: mapOf(stored.Include),
	}
	if stats := mapOf(stored.Stats); stats != nil {
		data, _ := stats.Value("data").(*value.Map)
		outcome.Effects.Stats = &action.Stats{Data: data, PerHost: stats.Value("per_host") == true, Aggregate: stats.Value("aggregate") == true}
	}
	if stored.Delegate != "" {
		outcome.Delegate = &task.Delegate{Host: r.tasks.Vars.Host(stored.Delegate), Facts: stored.DelegateFacts}
	}
	outcome.KeptArgs = mapOf(stored.Again)
	if stored.Again == nil || err != nil {
		return outcome, err
	}
	return outcome, repeat(ctx, item, outcome)
}

// repeat gets the effects that are not stored by running a statement again. The stored values stay as they were.
func repeat(ctx context.Context, item *task.Item, outcome *task.Outcome) error {
	fresh, err := item.Repeat(ctx, outcome)
	if err != nil {
		return err
	}
	fresh.Values.Update(outcome.Values)
	outcome.Outcome, outcome.Flags.NoLog = fresh, outcome.Flags.NoLog || fresh.Secret
	return nil
}

func notifications(decoded any, pos diag.Pos) (settings []playbook.Setting) {
	names, _ := value.Seq(decoded)
	for _, name := range names {
		settings = append(settings, playbook.Setting{Raw: value.Str(name), Pos: pos})
	}
	return settings
}
