package engine

import (
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/host/internal/app/check"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// Survey says what playbooks need. It contacts no host, and runs no Python plugin and no inventory script.
func (p *Project) Survey(paths []string) (*check.Report, error) {
	config.AllowPythonPlugins.Set(p.Config, false)
	var passed []func(*check.Survey)
	p.passed = func(problem *diag.Error, fatal bool) {
		passed = append(passed, func(s *check.Survey) { s.Source(problem, fatal) })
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

func (r *Run) surveyOptions() check.Options {
	return check.Options{
		Config: r.Config, Loading: r.loader.Options, Actions: r.Actions, Library: r.library, Env: r.Templar.Env(), ExtraVars: r.ExtraVars,
	}
}

func (r *Run) survey(paths []string) (*check.Survey, error) {
	s := check.New(r.surveyOptions())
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

// refusePlugins finds the Python plugins that a run without --allow-python-plugins is bound to meet. One that it may
// never meet must not stop it: roles often hold such tasks for other systems.
func (r *Run) refusePlugins() error {
	if config.AllowPythonPlugins.Get(r.Config) || r.Listing || r.StartAt != "" || r.Step {
		return nil
	}
	var problems diag.List
	for _, book := range r.Playbooks {
		for _, play := range book.Plays {
			if refused := check.RefusedPlugins(r.surveyOptions(), play, r.certainTasks(play)); refused != nil {
				// The play reports an error in its hosts when it starts.
				if hosts, _, _ := r.Selector.Play(play, r.PlayTemplar(play)); len(hosts) > 0 {
					problems = append(problems, refused...)
				}
			}
		}
	}
	if problems != nil {
		return &playbook.Invalid{Problems: problems}
	}
	return nil
}

// certainTasks returns the tasks that each of a play's hosts runs unless it fails.
func (r *Run) certainTasks(play *playbook.Play) (tasks []*playbook.Task) {
	for task := range play.Body.Tasks(true) {
		if task.Kind == playbook.Meta && strings.HasPrefix(task.MetaAction(), "end_") {
			break
		}
		if task.Kind != playbook.Call || task.Get(playbook.When) != nil {
			continue
		}
		if tags, err := task.TagNames(func() *templar.Templar { return r.TaskTemplar(play, task) }); err == nil && r.Tags.Selects(tags) {
			tasks = append(tasks, task)
		}
	}
	return tasks
}
