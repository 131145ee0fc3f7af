// Package scheduler decides which host runs which task when, and applies what tasks change.
//
//	Scheduler   the run: what each host has done, and whether it has failed
//	  play        a play's hosts, variables and strategy
//	    Batch       the hosts that serial lets run together, each with one Cursor
//	      Step        a place in the play; its id is what a strategy sees
//	        Wave        the hosts that a strategy started together at one step
//	          Job         one host's part of a wave, which a TaskRunner runs
//
// One goroutine, the batch's, moves cursors and applies results. Jobs run on workers, and only read. The strategy
// proposes which hosts start; the batch checks each proposal, and enforces forks, throttle, run_once and the failure rules.
package scheduler

import (
	"context"
	"errors"
	"fmt"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/selection"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/events"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// Options are what a Scheduler works with.
type Options struct {
	Env      *action.Env
	Selector *selection.Selector
	Loader   *playbook.Loader
	Actions  *actions.Resolver
	Vars     *vars.Store
	Events   *events.Stream
	Tasks    TaskRunner
	// Observers follow each job. History, if set, does too, and may answer for jobs from an earlier run.
	Observers []Observer
	History   History

	Check bool
	Tags  playbook.TagFilter
	// StartAt is the name of the first task to run, and Step asks before each one.
	StartAt string
	Step    bool
}

// TaskRunner is what the scheduler needs of a task.Runner.
type TaskRunner interface {
	Run(ctx context.Context, request *task.Request) task.Result
	ResetConnection(request *task.Request) error
	NoteSecretArgs(task *playbook.Task, t *templar.Templar)
}

// Outcome says how a run left its hosts.
type Outcome struct{ Failed, Unreachable bool }

// Scheduler runs playbooks one after another. Hosts keep their facts and their totals from one to the next.
type Scheduler struct {
	Options
	members      map[string]*member
	neverStarted []string
	customStats  *value.Map
	// The last ids that were given out.
	playID, taskID int
	warnedSliced   bool
}

// member is a host's part in the whole run.
type member struct {
	host   *vars.Host
	totals abi.HostRecap
	// failed and unreachable keep the host out of later plays. held says that not even clear_host_errors lets it in.
	failed, unreachable, held bool
	// passwordsNoted says that the passwords among the host's variables have been made secrets.
	passwordsNoted bool
}

func (m *member) out() bool { return m.failed || m.unreachable }

// New returns a scheduler.
func New(o Options) *Scheduler {
	if o.History == nil {
		o.History = noHistory{}
	}
	return &Scheduler{Options: o, members: map[string]*member{}, customStats: value.NewMap(0)}
}

func (s *Scheduler) member(name string) *member {
	m := s.members[name]
	if m == nil {
		m = &member{host: s.Vars.Host(name)}
		s.members[name] = m
	}
	return m
}

// Run runs a playbook. An error is one that ends the whole run; a host's failure is only in the outcome.
func (s *Scheduler) Run(ctx context.Context, book *playbook.Playbook) (Outcome, error) {
	s.emit(abi.Event{Type: abi.EventPlaybookStart, Path: book.Path})
	if s.Env.Verbosity >= 2 && book.Path != "" {
		s.Env.Say(fmt.Sprintf("%d plays in %s", len(book.Plays), book.Path))
	}
	err := s.runPlays(ctx, book)
	if err == nil && s.StartAt != "" {
		s.emit(abi.Event{Type: abi.EventError, Message: fmt.Sprintf(
			"--start-at-task matches no task: %q. It cannot see into include_tasks or include_role.", s.StartAt)})
	}
	s.waitForAsync(ctx)
	// As in Ansible, a fault in the playbook ends the run without a recap.
	if _, inPlaybook := errors.AsType[*diag.Error](err); !inPlaybook {
		s.writeRetryFile(book)
		s.emit(abi.Event{Type: abi.EventRecap, Recap: s.recap()})
	}

	outcome := Outcome{Failed: len(s.neverStarted) > 0}
	for _, m := range s.members {
		outcome.Failed = outcome.Failed || m.failed
		outcome.Unreachable = outcome.Unreachable || m.unreachable
	}
	return outcome, err
}

func (s *Scheduler) runPlays(ctx context.Context, book *playbook.Playbook) error {
	for _, source := range book.Plays {
		stopped, err := s.runPlay(ctx, source)
		if stopped || err != nil {
			return err
		}
	}
	return nil
}

// waitForAsync waits for the async tasks that go on in the controller.
func (s *Scheduler) waitForAsync(ctx context.Context) {
	modules := s.Env.Modules
	if pending := modules.Pending(); pending > 0 {
		s.Env.Say(fmt.Sprintf("Waiting for async tasks that cannot outlive the run: %d", pending))
	}
	defer context.AfterFunc(ctx, modules.Stop)()
	modules.Wait()
}

func (s *Scheduler) emit(event abi.Event) { s.Events.Emit(events.Event{Event: event}) }
