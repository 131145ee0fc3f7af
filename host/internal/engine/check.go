package engine

import (
	"path/filepath"

	"github.com/playwarden/playwarden/host/internal/config"
	"github.com/playwarden/playwarden/host/internal/diag"
	"github.com/playwarden/playwarden/host/internal/playbook"
	"github.com/playwarden/playwarden/host/internal/survey"
)

// Survey says what playbooks need. It contacts no host, and runs no Python plugin and no inventory script.
func (p *Project) Survey(paths []string) (*survey.Report, error) {
	config.AllowPythonPlugins.Set(p.Config, false)
	var passed []func(*survey.Survey)
	p.passed = func(problem *diag.Error, fatal bool) {
		passed = append(passed, func(s *survey.Survey) { s.Source(problem, fatal) })
	}
	r, err := p.NewRun(RunOptions{Listing: true})
	if err != nil {
		return nil, err
	}
	p.Actions.Listing = false
	for _, path := range paths {
		if err := p.addLock(filepath.Dir(p.Config.Path(path))); err != nil {
			return nil, err
		}
	}
	s, err := r.survey(paths)
	if err != nil {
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

func (r *Run) survey(paths []string) (*survey.Survey, error) {
	s := survey.New(survey.Options{
		Config: r.Config, Loading: r.loader.Options, Actions: r.Actions, Library: r.library, Env: r.Templar.Env(), ExtraVars: r.ExtraVars,
	})
	for _, path := range paths {
		if err := s.Playbook(path); err != nil {
			return nil, err
		}
	}
	s.Inventory(r.Inventory)
	s.Settings()
	return s, nil
}

// refusePython finds, for --no-python, the Python that a run would meet only on its way: in templates and includes.
func (r *Run) refusePython(paths []string) error {
	if !config.NoPython.Get(r.Config) || r.Listing {
		return nil
	}
	s, err := r.survey(paths)
	if err != nil {
		return err
	}
	if problems := s.Report().Refusals(); problems != nil {
		return &playbook.Invalid{Problems: problems}
	}
	return nil
}
