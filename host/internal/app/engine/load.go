package engine

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/playwarden/playwarden/host/internal/app/check"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/selection"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

func (r *Run) loadBooks(paths []string) diag.List {
	var problems diag.List
	for _, path := range paths {
		problems.Add(r.addLock(filepath.Dir(r.Config.Path(path))))
		book, err := r.loader.Load(path)
		problems.Add(err)
		if book != nil {
			r.Playbooks = append(r.Playbooks, book)
		}
	}
	return problems
}

// Load loads playbooks, and reports the problems of all of them at once.
func (r *Run) Load(paths ...string) error {
	if problems := r.loadBooks(paths); problems != nil {
		problems.Add(check.Lint(r.surveyOptions(), r.plan(true)).Err())
		return &playbook.Invalid{Problems: problems}
	}
	if err := r.refusePython(paths); err != nil {
		return err
	}
	if r.Inventory.Empty() && config.LocalhostWarning.Get(r.Config) {
		r.warn.At(diag.Pos{}, "the inventory has no hosts, so only localhost is available; the pattern all does not match it")
	}
	if err := r.selectHosts(); err != nil {
		return err
	}
	return r.refuseUpFront()
}

// LoadPlay loads a play that is in no file.
func (r *Run) LoadPlay(source *value.Map) error {
	book, err := r.loader.LoadPlay(source, cmp.Or(r.Dir, r.Config.Dir()))
	if err != nil {
		return err
	}
	r.Playbooks = append(r.Playbooks, book)
	if err := r.selectHosts(); err != nil {
		return err
	}
	return r.refuseUpFront()
}

// selectHosts checks the limit, and narrows the run to its slice.
func (r *Run) selectHosts() error {
	err := r.Selector.CheckLimit()
	if errors.Is(err, selection.ErrNoHosts) && config.AllowEmpty.Get(r.Config) {
		r.empty = fmt.Sprintf("--limit %s leaves no hosts, so there is nothing to do.", r.Limit)
		return nil
	}
	if err != nil || r.Slices == 0 {
		return err
	}
	dealt, err := r.Deal(r.Slices)
	r.Selector.Keep(dealt, r.Slice-1)
	if r.Slice > max(1, len(dealt)) {
		r.empty = fmt.Sprintf("Slice %d/%d has no hosts, so there is nothing to do.", r.Slice, r.Slices)
	} else if len(dealt) == 0 {
		r.warn.At(diag.Pos{}, "slice 1/%d has no hosts, so only plays on the implicit localhost will run", r.Slices)
	}
	return err
}

// Deal returns the slices that are not empty, if the playbooks' hosts are dealt into so many.
func (r *Run) Deal(count int) ([][]string, error) {
	return r.Selector.Deal(r.plays(), r.PlayTemplar, count)
}

func (r *Run) plays() []*playbook.Play {
	var plays []*playbook.Play
	for _, book := range r.Playbooks {
		plays = append(plays, book.Plays...)
	}
	return plays
}

// PlayTemplar gives the variables that a play has without a host.
func (r *Run) PlayTemplar(play *playbook.Play) *templar.Templar {
	return r.contextTemplar(play, play.Context)
}

// TaskTemplar gives the variables that a task has without a host.
func (r *Run) TaskTemplar(play *playbook.Play, task *playbook.Task) *templar.Templar {
	return r.contextTemplar(play, task.Context)
}

func (r *Run) contextTemplar(play *playbook.Play, ctx *playbook.Context) *templar.Templar {
	p := r.vars.Play(play)
	scope, err := p.Scope(nil, p.Task(ctx, ""))
	if err != nil {
		// The play reports this again when it starts. Until then, it explains a variable that seems to be undefined.
		r.warn.At(diag.Pos{}, "%v", err)
	}
	return scope.Templar()
}

// magic returns the variables that describe the run.
func (r *Run) magic() *value.Map {
	c := r.Config
	var file any
	if c.File() != "" {
		file = c.File()
	}
	only := r.Tags.Only
	if len(only) == 0 {
		only = []string{"all"}
	}
	magic := value.MapOf(
		"ansible_playbook_python", r.python(), "ansible_config_file", file,
		"ansible_version", vars.Version(config.AnsibleVersion.Get(c)),
		"ansible_check_mode", r.Check, "ansible_diff_mode", r.Diff, "ansible_forks", config.Forks.Get(c),
		"ansible_inventory_sources", value.ListOf(r.Inventory.Sources()),
		"ansible_skip_tags", value.ListOf(r.Tags.Skip), "ansible_run_tags", value.ListOf(only), "ansible_verbosity", r.Verbosity)
	if r.Limit != "" {
		magic.Set("ansible_limit", r.Limit)
	}
	return magic
}
