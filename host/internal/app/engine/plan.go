package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/factcache"
	"github.com/playwarden/playwarden/host/internal/project/lookups"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/run/events"
	"github.com/playwarden/playwarden/host/internal/run/plan"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
)

// Planning opens a project for Run.Plan, so that nothing on the controller changes.
type Planning struct {
	// RunLookups lets lookups run programs and Python all the same.
	RunLookups bool
}

// planState is a run's part in a plan: it makes one, or is held to one, or neither.
type planState struct {
	observer scheduler.Observer
	planner  *plan.Planner
	report   *plan.Report
	saved    *plan.Saved
}

// Plan goes through the playbooks without changing anything. With a path, it saves the plan there. The report is nil
// if an error has cut the plan short.
func (r *Run) Plan(ctx context.Context, out string) (*plan.Report, scheduler.Outcome, error) {
	if r.options.Planning == nil {
		return nil, scheduler.Outcome{}, errors.New("the project was not opened for a plan")
	}
	if out != "" {
		if err := plan.CheckDestination(out); err != nil {
			return nil, scheduler.Outcome{}, err
		}
	}
	limit := config.MaxFileSizeForDiff.Get(r.Config)
	if limit <= 0 {
		limit = math.MaxInt32
	}
	config.RetryFilesEnabled.Set(r.Config, false)
	planner := plan.NewPlanner(plan.Options{
		Base: r.planBase(), Dir: r.Config.Dir(), Secrets: r.options.Reporter.Secrets(),
		DiffLimit: limit, DiffContext: max(config.DiffContext.Get(r.Config), 0),
	})
	defer planner.Close()
	r.planning = planState{observer: planner, planner: planner}
	outcome, err := r.Execute(ctx)
	if err != nil {
		return nil, outcome, err
	}
	if r.planning.report == nil { // There were no hosts to run on.
		r.planning.report, r.planning.saved = planner.Finish()
	}
	if out != "" {
		err = r.planning.saved.Write(out, r.options.Keyring)
	}
	return r.planning.report, outcome, err
}

// HoldTo holds the run to the plan in a file. Call it after Load.
func (r *Run) HoldTo(path string) error {
	if r.Journal.Resume {
		return errors.New("--plan cannot be used with --resume, since the run has moved on from what the plan saw")
	}
	saved, err := plan.Read(path, r.options.Keyring)
	if err == nil {
		r.planning.observer = plan.NewHolder(saved, r.planBase())
	}
	return err
}

func (r *Run) planBase() string { return filepath.Dir(r.Config.Path(r.Playbooks[0].Path)) }

// finish ends a plan while callbacks still listen.
func (s *planState) finish(stream *events.Stream) error {
	if s.planner == nil {
		return nil
	}
	s.report, s.saved = s.planner.Finish()
	encoded, err := json.Marshal(s.report)
	if err == nil {
		stream.Emit(events.Event{Event: abi.Event{Type: abi.EventPlan, Result: encoded, Show: true}})
	}
	return err
}

func (p *Project) openCache() (*factcache.Cache, error) {
	if p.options.Planning != nil {
		return factcache.OpenReadOnly(p.Config)
	}
	return factcache.Open(p.Config)
}

// witnessedLookups has lookups say when another run may get something else from them. In a plan, it refuses those that
// may change something.
type witnessedLookups struct {
	templar.Lookups
	project *Project
}

func (l witnessedLookups) Lookup(name string) (templar.Lookup, bool) {
	lookup, ok := l.Lookups.Lookup(name)
	short := fqcn.Short(name)
	if collection, rest, _ := fqcn.Split(short); collection == "community.general" {
		short = rest
	}
	builtIn, planning := !l.project.functions.Has(abi.KindLookup, name), l.project.options.Planning
	switch {
	case !ok || builtIn && (slices.Contains(readingLookups, short) || short == "collection_version" || short == "merge_variables"):
		lookup.OnlyReads = true
		return lookup, ok
	case builtIn && short == "password" && planning != nil:
		return l.project.plannedPassword(), true
	case builtIn && short == "password": // It says by itself when it has made something up.
		return lookup, true
	}
	run, random := lookup.Run, builtIn && (short == "random_choice" || short == "random_string")
	refused := planning != nil && !planning.RunLookups && !random && (!builtIn || short != "url")
	lookup.Run = func(call *templar.LookupCall) ([]any, error) {
		switch {
		case !random:
			call.Templar.NoteUnsteady("the lookup " + short)
		case call.Options.Value("seed") == nil:
			call.Templar.NoteUnsteady(templar.Chance)
		}
		if refused {
			return nil, fmt.Errorf("%w in a plan without --run-lookups", templar.ErrRefused)
		}
		return run(call)
	}
	return lookup, true
}

// plannedPassword returns the lookup password for a plan. It stores nothing, and what it gives is a secret, since a plan
// shows diffs that nobody has asked for.
func (p *Project) plannedPassword() templar.Lookup {
	lookup, _ := lookups.New(lookups.Options{Config: p.Config, Loader: p.Loader, Warn: p.warn, ReadOnly: true}).Lookup("password")
	run := lookup.Run
	lookup.Run = func(call *templar.LookupCall) ([]any, error) {
		results, err := run(call)
		for _, result := range results {
			p.options.Reporter.Secrets().Add(value.StrOrEmpty(result))
		}
		return results, err
	}
	return lookup
}
