package task

import (
	"context"
	"reflect"
	"slices"

	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// rehearse finds out what a later item will ask of its target, as far as that can be told without any effect. What
// goes wrong is dropped: the item meets it again in its turn.
func (j *job) rehearse(ctx context.Context, scope *vars.Scope, loopVars *value.Map, itemValue any, observer *modcall.Rehearsal) {
	it := j.guessedItem(scope, loopVars)
	it.Value = it.templar.ResolveLoose(itemValue)
	invocation := it.guessInvocation(&j.ahead.route)
	if invocation == nil {
		return
	}
	c := it.newCall(invocation, schedule{}, &Outcome{}, 1)
	c.target, c.Task = j.ahead.answers.Target(), rehearsedCall{c, observer}
	_, err := c.Environment()
	it.noteValue()
	it.noteArgs(invocation.Args, invocation.Action.Traits())
	it.job.runner.NoteSecretArgs(it.task(), it.templar)
	if err == nil && !slices.ContainsFunc(c.Env.Secrets.Added(), j.isNewSecret) {
		invocation.Action.(action.Rehearser).Rehearse(ctx, &c.Call)
	}
}

// isNewSecret reports whether a guess has met a secret that keeps its call from being made. A module may log its
// arguments, and a secret must not be masked before its item has come.
func (j *job) isNewSecret(text string) bool { return j.runner.Env.Secrets.Redact(text) != secrets.Mask }

// guessedItem returns an item of a job of its own, of which no observer, warning or secret gets out.
func (j *job) guessedItem(scope *vars.Scope, loopVars *value.Map) *Item {
	env, runner, request := *j.runner.Env, *j.runner, *j.request
	env.Secrets, env.Warn, runner.Env, request.Observers = &secrets.Set{}, nil, &env, nil
	aside := &job{runner: &runner, request: &request}
	scope = scope.With(loopVars)
	scope.Watch, scope.Guard = nil, &templar.Guard{Guessing: true}
	scope.Fallback = func(name string) (any, bool) { return aside.connectionVariable(scope, request.Host.Name, name) }
	item := aside.newItem(scope, nil)
	item.LoopVars = loopVars
	return item
}

// guessInvocation is prepare for a rehearsal. It returns nil for an item that is skipped, or goes another way.
func (it *Item) guessInvocation(way *route) *Invocation {
	flags, err := it.flags()
	if err != nil {
		return nil
	}
	// This comes before the condition, which may load the delegate's variables.
	name, err := it.delegateName()
	if err != nil || name != way.delegate {
		return nil
	}
	skipped, err := it.skip()
	if err != nil || skipped != nil {
		return nil
	}
	delegate, err := it.delegate()
	if err != nil || !way.fits(it, delegate) {
		return nil
	}
	task := it.task()
	found := actionOf(task)
	args, err := it.mergeArgs(slices.Concat(task.Defaults.For(found.Name()), task.Args), nil, it.guessArgument)
	if err != nil {
		return nil
	}
	return &Invocation{Action: found, Args: args, Flags: flags, Delegate: delegate}
}

// guessArgument gives an empty string for what cannot be worked out ahead. That is mostly content from a lookup, which
// has no bearing on where the module looks.
func (it *Item) guessArgument(raw any) (any, error) {
	v, err := it.templar.Resolve(raw)
	if err != nil {
		return "", nil
	}
	return v, nil
}

// rehearsedCall is the action.Task of a rehearsal.
type rehearsedCall struct {
	*call
	observer *modcall.Rehearsal
}

func (c rehearsedCall) OperationObservers() []modcall.Observer { return []modcall.Observer{c.observer} }
func (rehearsedCall) Origin() (*conn.Target, error)            { return nil, nil }
func (rehearsedCall) Watch() func(int, []byte)                 { return nil }

// route is all that decided an item's target. An item's paths must not be sent to another host, or be looked at as
// another user. Asking the pool whether they would be has effects, so a rehearsal compares these.
type route struct {
	delegate  string
	keywords  conn.Keywords
	variables map[string]any
}

// follow returns the running item's target, and makes it that of the rehearsals from now on.
func (a *lookahead) follow(it *Item, d *Delegate, keywords conn.Keywords) (*conn.Target, error) {
	way, variables := route{keywords: keywords, variables: map[string]any{}}, it.targetVars(d)
	if d != nil {
		way.delegate = d.name
	}
	target, err := it.job.runner.Pool.Target(keywords, func(name string) (any, bool, error) {
		v, found, err := variables.Var(name)
		if found && !secrets.IsVariable(name) { // Those often come from a vault, and choose no target.
			way.variables[name] = v
		}
		return v, found, err
	})
	if err == nil {
		a.route = way
		a.answers.Use(target, d != nil)
	}
	return target, err
}

func (r *route) fits(it *Item, d *Delegate) bool {
	keywords, err := it.connectionKeywords(d)
	if err != nil || !reflect.DeepEqual(keywords, r.keywords) {
		return false
	}
	variables := it.targetVars(d)
	for name, was := range r.variables {
		now, _, err := variables.Var(name)
		if err != nil || !value.Equal(now, was) {
			return false
		}
	}
	return true
}
