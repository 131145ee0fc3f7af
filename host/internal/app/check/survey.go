// Package check says what playbooks need, without running them: what runs natively, what needs Python and where,
// what is not supported, and what could not be followed.
//
// It loads them as a run does, and then goes into every include that it can name, whatever the conditions. It contacts
// no host, and no problem stops it.
package check

import (
	"errors"
	"path/filepath"

	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/action/wasmplugin"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
	"github.com/playwarden/playwarden/host/internal/target/conn/option"
)

// Options are what a run would be given.
type Options struct {
	Config    *config.Config
	Loading   playbook.Options
	Actions   *actions.Resolver
	Library   *pyplugin.Library
	Functions *wasmplugin.Plugins
	Env       *jinja.Env
	ExtraVars *value.Map
	Own       *option.OwnPlugins
}

// Survey collects findings. It is not safe for concurrent use.
type Survey struct {
	Options
	loader   *playbook.Loader
	findings map[identity]*Finding
	// seen holds whatever has been looked at, so that nothing is looked at twice.
	seen map[any]bool
	// playDirs lists the folders of the plays, and later what waits until all plugins are known.
	playDirs []string
	later    []func()
	// certain keeps the survey out of files whose names are guessed, and out of the branches of templates.
	certain bool
	// metEnd is set once a task has been met that may end a play.
	metEnd bool
	// stoppers keep the run from starting. needsPlugins says that it starts only with --allow-python-plugins.
	stoppers     []*stopper
	needsPlugins bool
}

// New starts a survey.
func New(o Options) *Survey {
	s := &Survey{Options: o, findings: map[identity]*Finding{}, seen: map[any]bool{}}
	o.Loading.Modules = &modules{Modules: o.Loading.Modules, found: map[string]*called{}}
	o.Loading.HasLookup = func(string) bool { return true }
	s.loader = playbook.NewLoader(o.Loading)
	return s
}

// first reports whether it is asked about something for the first time.
func (s *Survey) first(key any) bool {
	seen := s.seen[key]
	s.seen[key] = true
	return !seen
}

// Playbook surveys a playbook. It fails only if there is no such playbook.
func (s *Survey) Playbook(path string) error {
	book, err := s.loader.Load(path)
	if book == nil || len(book.Plays) == 0 && errors.Is(err, playbook.ErrMissing) && !diag.At(diag.Pos{}, err).Pos.Known() {
		return err
	}
	s.problems(err, diag.In(path))
	for _, play := range book.Plays {
		s.play(play)
	}
	return nil
}

func (s *Survey) play(play *playbook.Play) {
	at := &site{Survey: s, play: play, ctx: play.Context}
	if s.first(folderKey(play.Dir)) {
		s.playDirs = append(s.playDirs, play.Dir)
		at.varsFolders(play.Dir)
	}
	strategy := play.Setting("strategy")
	if strategy == nil {
		strategy = &playbook.Setting{Raw: config.Strategy.Get(s.Config), Pos: play.Pos}
	}
	at.choice("strategy", *strategy, func(name string) error {
		_, err := scheduler.FindStrategy(s.Actions, name, diag.Pos{})
		return err
	})
	for key, raw := range play.Own.Named() {
		if key != "roles" && key != "handlers" && key != "tasks" && key != "pre_tasks" && key != "post_tasks" {
			at.value(raw)
		}
	}
	at.variables(play.Vars)
	for _, entry := range play.VarsFiles {
		at.varsFiles(entry.Raw, entry.Pos)
	}
	at.block(play.Body)
	at.tasks(play.Handlers)
}

type folderKey string

// Settings surveys what the settings and the extra variables choose. It comes after the playbooks, which bring plugins.
func (s *Survey) Settings() {
	at, pos := &site{Survey: s}, diag.Pos{}
	if file := s.Config.File(); file != "" {
		pos = diag.In(file)
	}
	at.variables(s.ExtraVars)
	at.connection(playbook.Setting{Raw: config.Transport.Get(s.Config), Pos: pos})
	at.becomeMethod(playbook.Setting{Raw: config.BecomeMethod.Get(s.Config), Pos: pos})
	at.callbacks(pos)
}

// problems records what the loader has found. What is merely out of sight does not count as unsupported.
func (s *Survey) problems(err error, pos diag.Pos) {
	var problems diag.List
	problems.Add(err)
	for _, problem := range problems {
		problem = diag.At(pos, problem)
		refusal, refused := errors.AsType[pyplugin.Refusal](problem)
		switch {
		case refused:
			s.python(refusal.Plugin, problem.Pos)
			s.gap(problem.Pos, "this depends on the "+refusal.Kind.Noun()+" "+refusal.Name+", and a check runs no Python", "")
		case errors.Is(problem, vault.ErrLocked), templar.IsUndefined(problem):
			s.gap(problem.Pos, problem.Msg, problem.Hint)
		default:
			s.add(Finding{Status: Unsupported, Kind: "problem", Reason: problem.Msg, Advice: problem.Hint}, problem.Pos)
		}
	}
}

// site is where in a playbook the survey is. Outside a play, play and ctx are nil, and outside a task, task is.
type site struct {
	*Survey
	play *playbook.Play
	ctx  *playbook.Context
	task *playbook.Task
	// near stands in for the place of a variable that has none.
	near diag.Pos
}

// searchPath returns the folders in which files are looked for, as ansible_search_path has them.
func (at *site) searchPath(folder string) []string {
	if at.play == nil {
		return nil
	}
	var bases, dirs []string
	for role := at.ctx.Role; role != nil; role = role.Parent {
		bases = append(bases, role.Path)
	}
	if files := at.ctx.Files(); len(files) > 0 {
		bases = append(bases, filepath.Dir(files[len(files)-1]))
	}
	for _, base := range append(bases, at.play.Dir) {
		dirs = append(dirs, filepath.Join(base, folder), base)
	}
	return dirs
}
