package plan

import (
	"cmp"
	"context"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/plan/overlay"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
	"github.com/playwarden/playwarden/host/internal/run/task"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// Options describe a plan.
type Options struct {
	// Base is the directory of the first playbook, and Dir the working directory.
	Base, Dir string
	Secrets   *secrets.Set
	// DiffLimit is the size of the largest file that gets a diff, and DiffContext the number of lines around a change.
	DiffLimit, DiffContext int
}

// Planner makes a plan. It is a scheduler.Observer for a run whose task.Runner is Planning.
type Planner struct {
	options Options
	doubts  *doubts
	store   *overlay.Store
	known   conn.Machines

	mu       sync.Mutex
	machines map[any]*machine
	// controller is also among machines, once a task has worked on it.
	controller *machine
	hosts      map[string]*plannedHost
	lists      lists
}

type plannedHost struct {
	// unpredicted has the keys of the tasks that are not predicted.
	unpredicted map[string]bool
	failed      bool
}

// NewPlanner returns a planner, which the caller must close.
func NewPlanner(o Options) *Planner {
	store := &overlay.Store{TextLimit: int64(o.DiffLimit)}
	return &Planner{
		options: o, doubts: newDoubts(o.Base), store: store, machines: map[any]*machine{}, controller: newMachine(store),
		hosts: map[string]*plannedHost{},
	}
}

// Close frees the contents that the plan has kept.
func (p *Planner) Close() { p.store.Close() }

func (p *Planner) machineOf(ctx context.Context, target *conn.Target) *machine {
	key := p.known.Key(ctx, target)
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.machines[key] != nil:
	case target.Local():
		p.machines[key] = p.controller
	default:
		p.machines[key] = newMachine(p.store)
	}
	return p.machines[key]
}

// host is for the batch's goroutine, as are the lists.
func (p *Planner) host(name string) *plannedHost {
	if p.hosts[name] == nil {
		p.hosts[name] = &plannedHost{unpredicted: map[string]bool{}}
	}
	return p.hosts[name]
}

// Observe implements scheduler.Observer.
func (p *Planner) Observe(job *scheduler.Job) task.Observer {
	if job.Wave.Single { // The other hosts may never have a job of their own.
		for _, c := range job.Wave.Cursors {
			p.host(c.Host().Name)
		}
	}
	t := &taskPlanner{planner: p, source: job.Request.Task}
	t.follow(p.doubts, job)
	if job.Wave.Step.Parent.IsFlush() {
		t.handler = &listing{list: handlers, uncertain: t.inputDoubt() != ""}
	}
	return t
}

// Applied implements scheduler.Observer.
func (p *Planner) Applied(job *scheduler.Job) {
	t, found := followerOf[*taskPlanner](job)
	if !found {
		return
	}
	p.doubts.applied(job, &t.follower)
	host, outcome := p.host(t.host), job.Result.Outcome
	if t.unpredicted {
		host.unpredicted[p.doubts.key(t.source)] = true
	}
	if t.handler != nil && (t.unpredicted || !value.Truth(outcome.Values.Value("skipped"))) {
		t.listings = append(t.listings, *t.handler)
	}
	if !outcome.Ignored() && (outcome.Unreachable || outcome.HasFailed() && !job.Cursor.Rescued()) {
		host.failed = true
		t.listings = append(t.listings, listing{list: failures, detail: failureOf(&job.Result)})
	}
	for _, l := range t.listings {
		p.lists.add(l, t.source, job.Request.Title, t.host)
	}
}

func failureOf(result *task.Result) string {
	for _, item := range result.Items {
		if item.HasFailed() || item.Unreachable {
			return messageOf(item)
		}
	}
	return messageOf(result.Outcome)
}

func messageOf(failure *task.Outcome) string {
	if failure.Flags.NoLog {
		return "no_log hides why"
	}
	return cmp.Or(value.StrOrEmpty(failure.Values.Value("msg")), "it gave no reason")
}

// JudgeMeta implements scheduler.MetaObserver. A condition that is in doubt counts as false, so that the plan shows
// all that the host may go on to do.
func (p *Planner) JudgeMeta(w *scheduler.Wave, c *scheduler.Cursor, scope *vars.Scope, judge func(*templar.Templar) (bool, error)) (bool, error) {
	in := &inputs{doubts: p.doubts, host: c.Host().Name}
	in.watch(scope)
	holds, err := judge(scope.Templar().WitnessedBy(in))
	if templar.IsUndefined(err) && p.doubts.mayLackVariables(in.host) {
		in.note(lacksVariable)
	}
	if in.doubt == "" {
		return holds, err
	}
	source := w.Step.Task
	p.lists.add(listing{list: notPredicted, detail: in.doubt + "; the plan takes its condition for false"},
		source, source.Title(value.StrOrEmpty(source.Name)), in.host)
	return false, nil
}

// Finish returns the plan, once the run has ended.
func (p *Planner) Finish() (*Report, *Saved) {
	for _, due := range p.doubts.uncertainHandlers() {
		p.host(due.host).unpredicted[p.doubts.key(due.task)] = true
		p.lists.add(listing{list: handlers, uncertain: true}, due.task, due.task.Title(value.StrOrEmpty(due.task.Name)), due.host)
	}
	return p.report(), p.saved()
}
