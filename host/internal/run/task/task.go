// Package task runs one task on one host: its keywords, condition, loop, retries and delegation. The work itself is an
// action's.
//
//	Request      what to run, and for which host
//	  Item         the variables of one loop item, or of a task without a loop
//	    Invocation   the action, its arguments and its target, all worked out
//	  Outcome      how an item ended
//	Result       the outcomes of all items
//
// A task reads the run's state and changes none of it. What it would change is in its outcomes' effects.
package task

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/events"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// Runner runs tasks. It is safe for concurrent use.
type Runner struct {
	Env     *action.Env
	Actions action.Finder
	Vars    *vars.Store
	Pool    *conn.Pool
	// Password is the login password that the command line gave.
	Password    string
	Check, Diff bool
	// Planning runs each action in check mode whatever its task says, with neither async nor waits. See Invocation.Held.
	Planning bool
}

// Request asks for a task to be run on a host. Running it does not change it.
type Request struct {
	Task *playbook.Task
	// ID and Title are how events name the task.
	ID    int
	Title string
	Host  *vars.Host
	// PlayVars and TaskVars give the host its scope. Dir is the playbook's directory.
	PlayVars *vars.Play
	TaskVars *vars.Task
	Dir      string

	Output    Output
	Observers []Observer
	// Shared holds the calls that the hosts of one wave share.
	Shared *sync.Map
	// Turn, if set, must deliver true before an action may take the host out of service. Closing it withdraws the request.
	Turn <-chan bool
	// NewPasswords says that the host's variables may hold passwords that are not secrets yet.
	NewPasswords bool
	// EditedArgs and EditedVars hold what the operator changed in the debugger.
	EditedArgs, EditedVars *value.Map
}

// Output takes what a task shows while it runs. Its result is not among that.
type Output interface {
	Emit(events.Event)
	Watch(about abi.Event) func(stream int, piece []byte)
}

// Result is how a task ended on one host.
type Result struct {
	// Items has an outcome for each loop item, or the only one. Outcome is that one, or the loop's summary.
	Items   []*Outcome
	Outcome *Outcome
	// Withdrawn says that the task never got its turn, and so has done nothing.
	Withdrawn bool
}

// job is the running of one request.
type job struct {
	runner  *Runner
	request *Request
	// hasTurn says that the request's turn has come, acted that an action has run, and withdrawn that none will.
	hasTurn, acted, withdrawn bool
	draft                     *inventory.Draft
	// ahead is nil unless the task's loop may look ahead.
	ahead *lookahead
	// gatherer is nil unless the task's loop may gather facts early.
	gatherer *gatherer
	history  history
}

// Run runs a task. Whatever goes wrong is in the result.
func (r *Runner) Run(ctx context.Context, request *Request) Result {
	j := &job{runner: r, request: request}
	result := j.runGuarded(ctx)
	result.Withdrawn = j.withdrawn
	for _, observer := range request.Observers {
		observer.End(ctx, &result)
	}
	return result
}

// runGuarded turns a fault of the engine into the failure of one task, so that other hosts are not left mid-change.
func (j *job) runGuarded(ctx context.Context) (result Result) {
	defer func() {
		if cause := recover(); cause != nil {
			j.runner.Env.Log.Error("a task panicked", "cause", cause, "stack", string(debug.Stack()))
			fault := fmt.Errorf("a fault in Playwarden stopped this task: %v; --log-level error shows where", cause)
			result = Result{Outcome: Failed(fault, j.request.Task.Pos)}
		}
	}()
	return j.run(ctx)
}

func (j *job) run(ctx context.Context) Result {
	request := j.request
	request.Output.Emit(events.Event{Event: abi.Event{Type: abi.EventHostStart, TaskID: request.ID, Host: request.Host.Name}})
	scope, err := j.newScope()
	if err == nil && request.Task.Loop != nil {
		return j.runLoop(ctx, scope)
	}
	item := j.newItem(scope, nil)
	outcome := item.recall(ctx)
	switch {
	case outcome != nil:
	case err != nil:
		outcome = item.failEarly(ctx, err)
	default:
		outcome = item.run(ctx)
	}
	return Result{Items: []*Outcome{outcome}, Outcome: outcome}
}

// newScope returns the host's variables for the task. With an error, the scope has those that could be had.
func (j *job) newScope() (*vars.Scope, error) {
	request := j.request
	scope, err := request.PlayVars.Scope(request.Host, request.TaskVars)
	for _, observer := range request.Observers {
		observer.Begin(scope)
	}
	if request.EditedVars != nil {
		scope = scope.With(request.EditedVars)
	}
	scope.Fallback = func(name string) (any, bool) { return j.connectionVariable(scope, request.Host.Name, name) }
	j.guardSecrets(scope)
	return scope, err
}

// templar returns a scope's templar, whose reading of files the observers hear of.
func (j *job) templar(scope *vars.Scope) *templar.Templar {
	if len(j.request.Observers) == 0 {
		return scope.Templar()
	}
	t := scope.Templar().OnRead(j.noteRead)
	for _, observer := range j.request.Observers {
		if witness, ok := observer.(templar.Witness); ok {
			t = t.WitnessedBy(witness)
		}
	}
	return t
}

func (j *job) noteRead(path string) {
	for _, observer := range j.request.Observers {
		observer.Read(path)
	}
}

// ResetConnection drops the connection to a task's target.
func (r *Runner) ResetConnection(request *Request) error {
	scope, err := request.PlayVars.Scope(request.Host, request.TaskVars)
	if err != nil {
		return err
	}
	item := (&job{runner: r, request: request}).newItem(scope, nil)
	delegate, err := item.delegate()
	if err != nil {
		return err
	}
	target, err := item.target(delegate)
	if err != nil {
		return err
	}
	target.Reset()
	return nil
}
