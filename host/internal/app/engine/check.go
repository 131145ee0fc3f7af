package engine

import (
	"github.com/playwarden/playwarden/host/internal/app/check"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// Survey says what playbooks need, and whether a run with these options will start. It contacts no host, and runs no
// Python plugin and no inventory script.
func (p *Project) Survey(paths []string, o RunOptions) (*check.Report, error) {
	config.AllowPythonPlugins.Set(p.Config, false)
	var passed []func(*check.Survey)
	p.passed = func(problem *diag.Error, fatal bool) {
		passed = append(passed, func(s *check.Survey) { s.Source(problem, fatal) })
	}
	o.Listing = true
	r, err := p.NewRun(o)
	if err != nil {
		return nil, err
	}
	p.Actions.Listing = false
	s := check.New(r.surveyOptions())
	if problems := r.loadBooks(paths); problems != nil {
		s.Stoppers(problems)
	} else {
		// Where hosts are out of sight, any play may have some.
		unseen := r.Inventory.Empty() || len(passed) > 0
		if !unseen {
			s.Stoppers(r.selectHosts())
		}
		s.Stoppers(check.Preflight(r.surveyOptions(), r.plan(unseen)).Err())
	}
	if err := r.survey(s, paths); err != nil {
		return nil, err
	}
	for _, record := range passed {
		record(s)
	}
	return s.Report(), nil
}

// PeekInventory loads as much of the inventory as it can without running a script or a Python plugin.
func (p *Project) PeekInventory() error {
	config.AllowPythonPlugins.Set(p.Config, false)
	p.passed = func(*diag.Error, bool) {}
	return p.LoadInventory()
}

func (r *Run) surveyOptions() check.Options {
	return check.Options{
		Config: r.Config, Loading: r.loader.Options, Actions: r.Actions, Library: r.library, Env: r.Templar.Env(), ExtraVars: r.ExtraVars,
		Functions: r.functions, Own: &r.ownPlugins,
	}
}

func (r *Run) survey(s *check.Survey, paths []string) error {
	for _, path := range paths {
		if err := s.Playbook(path); err != nil {
			return err
		}
	}
	s.Inventory(r.Inventory)
	s.Settings()
	return nil
}

// refusePython finds, for --no-python, the Python on any path, whether or not a run would take it.
func (r *Run) refusePython(paths []string) error {
	if !config.NoPython.Get(r.Config) || r.Listing {
		return nil
	}
	s := check.New(r.surveyOptions())
	if err := r.survey(s, paths); err != nil {
		return err
	}
	if problems := s.Report().Refusals(); problems != nil {
		return &playbook.Invalid{Problems: problems}
	}
	return nil
}

// refuseUpFront refuses what cannot be run and is bound to be reached.
func (r *Run) refuseUpFront() error {
	var problems diag.List
	if r.Listing {
		problems = check.Lint(r.surveyOptions(), r.plan(r.Inventory.Empty()))
	} else if r.empty == "" {
		problems = check.Preflight(r.surveyOptions(), r.plan(false))
	}
	if problems != nil {
		return &playbook.Invalid{Problems: problems}
	}
	return nil
}

// plan describes the run. With assumeHosts, a play that matches no host counts as having one.
func (r *Run) plan(assumeHosts bool) *check.Plan {
	plan := &check.Plan{
		Tags: r.Tags, StartAt: r.StartAt, Step: r.Step, Gathers: config.Gathering.Get(r.Config) == "implicit", Templar: r.TaskTemplar,
		Plays: r.plays(), Var: r.rawVar,
	}
	plan.Hosts = func(play *playbook.Play) []string {
		hosts := r.Selector.Peek(play, r.PlayTemplar(play))
		if len(hosts) == 0 && assumeHosts {
			return []string{"unknown"}
		}
		return hosts
	}
	return plan
}

func (r *Run) rawVar(play *playbook.Play, task *playbook.Task, host, name string) (raw any, found bool) {
	p := r.vars.Play(play)
	scope, err := p.Scope(r.vars.Host(host), p.Task(task.Context, ""))
	if err != nil {
		return nil, true // What could not be read may set it.
	}
	return scope.Lookup(name)
}
