// Package executor runs playbooks.
//
//	Executor   the run: what each host has done, and whether it has failed
//	  play       a play's hosts, variables and strategy
//	    batch      the hosts that serial lets run together, each with one cursor
//	      step       a place in the play; its id is what a strategy sees
//	        wave       the hosts that a strategy started together at one step
//	          job        one host's part of a wave: a task, with its loop and its retries
//
// One goroutine, the batch's, moves cursors and stores results. Jobs run on workers, and only read. The strategy
// proposes which hosts start; the batch checks each proposal, and enforces forks, throttle and the failure rules.
package executor

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/go-hclog"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/action/pymodule"
	"github.com/playwarden/playwarden/host/internal/action/statements"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/selection"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/events"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// Options are an Executor's surroundings.
type Options struct {
	Config   *config.Config
	Selector *selection.Selector
	Loader   *playbook.Loader
	Actions  *actions.Resolver
	Vars     *vars.Store
	Pool     *conn.Pool
	Modules  *modcall.Runner
	Python   *pymodule.Runner
	Events   *events.Stream
	Log      hclog.Logger
	// Surroundings has the inventory, the terminal and where warnings go.
	*statements.Surroundings

	// Password is the login password that the command line gave.
	Password    string
	Check, Diff bool
	Verbosity   int
	Tags        playbook.TagFilter
	// StartAt is the name of the first task to run, and Step asks before each one.
	StartAt string
	Step    bool
}

// Outcome says how a run left its hosts.
type Outcome struct{ Failed, Unreachable bool }

// Executor runs playbooks one after another. Hosts keep their facts and their totals from one to the next.
type Executor struct {
	Options
	members      map[string]*member
	neverStarted []string
	customStats  *value.Map
	// The last ids that were given out.
	playID, taskID int
	warnedSliced   bool
	recording
}

// member is a host's part in the whole run.
type member struct {
	*vars.Host
	totals abi.HostRecap
	// failed and unreachable keep the host out of later plays.
	failed, unreachable bool
	// fell says that the host stopped where a resumed run tries again, and held that a resumed run cannot let it go on.
	fell, held bool
}

func (m *member) out() bool { return m.failed || m.unreachable }

// New returns an executor.
func New(o Options) *Executor {
	return &Executor{Options: o, members: map[string]*member{}, customStats: value.NewMap(0)}
}

func (e *Executor) member(name string) *member {
	m := e.members[name]
	if m == nil {
		m = &member{Host: e.Vars.Host(name)}
		e.members[name] = m
	}
	return m
}

// Run runs a playbook. An error is one that ends the whole run; a host's failure is only in the outcome.
func (e *Executor) Run(ctx context.Context, book *playbook.Playbook) (Outcome, error) {
	e.emit(abi.Event{Type: abi.EventPlaybookStart, Path: book.Path})
	if e.Verbosity >= 2 && book.Path != "" {
		e.Say(fmt.Sprintf("%d plays in %s", len(book.Plays), book.Path))
	}
	var stopped bool
	var err error
	for _, source := range book.Plays {
		if stopped, err = e.runPlay(ctx, source); stopped || err != nil {
			break
		}
	}
	if err == nil && e.StartAt != "" {
		e.emit(abi.Event{Type: abi.EventError, Message: fmt.Sprintf(
			"--start-at-task matches no task: %q. It cannot see into include_tasks or include_role.", e.StartAt)})
	}
	e.waitForJobs(ctx)
	// As in Ansible, a fault in the playbook ends the run without a recap.
	if _, inPlaybook := errors.AsType[*diag.Error](err); !inPlaybook {
		e.writeRetryFile(book)
		e.emit(abi.Event{Type: abi.EventRecap, Recap: e.recap()})
	}

	outcome := Outcome{Failed: len(e.neverStarted) > 0}
	for _, m := range e.members {
		outcome.Failed = outcome.Failed || m.failed
		outcome.Unreachable = outcome.Unreachable || m.unreachable
	}
	return outcome, err
}

// waitForJobs waits for the async tasks that go on in the controller.
func (e *Executor) waitForJobs(ctx context.Context) {
	if pending := e.Modules.Pending(); pending > 0 {
		e.Say(fmt.Sprintf("Waiting for async tasks that cannot outlive the run: %d", pending))
	}
	defer context.AfterFunc(ctx, e.Modules.Stop)()
	e.Modules.Wait()
}

func (e *Executor) emit(event abi.Event) { e.Events.Emit(events.Event{Event: event}) }

// Preflight refuses what a playbook asks for and the executor does not have, before anything runs. It also starts
// compiling the plugins that the playbook needs.
func (e *Executor) Preflight(book *playbook.Playbook) error {
	var problems diag.List
	for _, source := range book.Plays {
		if s := source.Setting("strategy"); s == nil || !value.IsRaw(s.Raw) {
			_, err := e.findStrategy(source, &settings{})
			problems.Add(err)
		}
		for task := range source.Body.Tasks(false) {
			if gather := source.Setting("gather_facts"); task.Kind != playbook.Gather || gather == nil || gather.Raw != false {
				problems.Add(prepare(task))
			}
		}
		for _, handler := range source.Handlers {
			problems.Add(prepare(handler))
		}
	}
	return problems.Err()
}

func prepare(task *playbook.Task) error {
	var problems diag.List
	if module, ok := task.Module.(actions.Wasm); ok {
		module.Plugin.Warm()
		problems.Add(module.Plugin.Refusal(task.Pos))
	}
	check := func(keyword playbook.Keyword, refuse func(string) error) {
		if s := task.Get(keyword); s != nil && s.Raw != nil && !value.IsRaw(s.Raw) {
			if err := refuse(value.Str(s.Raw)); err != nil {
				problems.Add(diag.At(s.Pos, err))
			}
		}
	}
	check(playbook.Connection, conn.CheckConnection)
	check(playbook.BecomeMethod, conn.CheckBecomeMethod)
	return problems.Err()
}
