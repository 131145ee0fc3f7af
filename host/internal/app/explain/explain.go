// Package explain finds out, without running anything, what value a host's variable has and where that comes from.
package explain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/selection"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	runtask "github.com/playwarden/playwarden/host/internal/run/task"
)

// Options say what to explain.
type Options struct {
	Host, Variable string
	Plays          []*playbook.Play
	// ShowSecrets shows passwords, and what came out of a vault.
	ShowSecrets bool

	Vars     *vars.Store
	Selector *selection.Selector
	Loader   *playbook.Loader
	Files    *datafile.Loader
	Secrets  *secrets.Set
}

// Report is what is known of a variable.
type Report struct {
	Options
	// Views has one for each different set of definitions and value.
	Views []*View
	// Changes lists where a run could change the value. Absent lists the plays that are not for the host.
	Changes []Change
	Absent  []Place

	host *vars.Host
	// names has every variable that was seen, and used those that the value is made of.
	names, used map[string]bool
	setters     []setter
	// opened says that working a value out has decrypted something.
	opened bool
}

// Place is a play or a task.
type Place struct {
	What string
	Pos  diag.Pos
}

// View is the variable as some plays or tasks see it.
type View struct {
	Places []Place
	// Definitions is empty where the variable is undefined.
	Definitions []Definition
	// Value is the rendered value, as text. Problem says why there is none.
	Value, Problem string
}

// Definition is one that may be shown.
type Definition struct {
	vars.Definition
	Written string
}

// Explain walks the plays as a run would come to them.
func Explain(o Options) (*Report, error) {
	inv := o.Vars.Inventory
	listed := inv.Host(o.Host)
	if listed == nil {
		return nil, diag.Errorf(diag.Pos{}, "the inventory has no host %q", o.Host).Suggest(o.Host, inv.Names())
	}
	r := &Report{Options: o, host: o.Vars.Host(o.Host), names: map[string]bool{}, used: map[string]bool{o.Variable: true}}
	for _, play := range o.Plays {
		if err := r.play(play, listed); err != nil {
			return nil, err
		}
	}
	if len(r.Views) == 0 {
		return nil, diag.Errorf(diag.Pos{}, "no play runs on %s", o.Host).WithHint("leave out the playbook to see what the inventory gives it")
	}
	r.findChanges()
	defined := slices.ContainsFunc(r.Views, func(v *View) bool { return len(v.Definitions) > 0 })
	if !defined && !slices.ContainsFunc(r.Changes, func(c Change) bool { return c.Sure }) {
		return r, r.undefined()
	}
	return r, nil
}

func (r *Report) undefined() error {
	var names []string
	for name := range r.names {
		names = append(names, name)
	}
	for _, s := range r.setters {
		names = append(names, s.names...)
	}
	slices.Sort(names)
	return diag.Errorf(diag.Pos{}, "nothing defines %s for %s before the run", r.Variable, r.Host).Suggest(r.Variable, names)
}

// walk is the way through one play.
type walk struct {
	*Report
	vars *vars.Play
	// runs says that the host is among the play's, and usual is the view of the tasks that add nothing.
	runs  bool
	usual *View
	// open has the inclusions that are being walked.
	open map[string]bool
}

func (r *Report) play(play *playbook.Play, listed *inventory.Host) error {
	w := &walk{Report: r, vars: r.Vars.Play(play), open: map[string]bool{}}
	scope, err := w.vars.Scope(nil, nil)
	if err != nil {
		return err
	}
	t, place := scope.Templar(), Place{"the play", play.Pos}
	hosts, name, err := r.Selector.Play(play, t)
	if written := play.Own.Value("name"); written != nil {
		text, _ := value.Source(written)
		place.What = fmt.Sprintf("the play %q", cmp.Or(text, value.Str(written)))
		if name = text; value.FindUndefined(t.ResolveLoose(written)) == nil {
			name = value.Str(t.ResolveLoose(written))
		}
	}
	if w.runs = slices.Contains(hosts, listed); templar.IsUndefined(err) || errors.Is(err, templar.ErrRefused) {
		w.runs, hosts, place.What = true, []*inventory.Host{listed}, place.What+", if it runs on "+r.Host
	} else if err != nil {
		return err
	}
	w.vars.Magic.Set("ansible_play_name", name)
	w.vars.Roster = newRoster(hosts, listed, t.ResolveLoose(play.Own.Value("serial")))
	if !w.runs {
		r.Absent = append(r.Absent, place)
	} else if w.usual, err = w.view(&playbook.Task{Context: play.Context, Pos: play.Pos}, place); err != nil {
		return err
	}
	w.notePlay(play)
	return w.tasks(slices.Concat(slices.Collect(play.Body.Tasks(false)), play.Handlers))
}

func (w *walk) scope(task *playbook.Task) (*vars.Scope, error) {
	file := ""
	if task.Pos.Known() {
		file = task.Pos.File.Path
	}
	scope, err := w.vars.Scope(w.host, w.vars.Task(task.Context, file))
	scope.Fallback = func(name string) (any, bool) {
		return runtask.ConnectionVariable(w.Vars.Config, task, scope, w.host.Name, name)
	}
	return scope, err
}

func (w *walk) tasks(tasks []*playbook.Task) error {
	for _, task := range tasks {
		if w.runs && task.Own != nil {
			name, _ := value.Source(task.Name)
			if _, err := w.view(task, Place{fmt.Sprintf("the task %q", task.Title(name)), task.Pos}); err != nil {
				return err
			}
		}
		w.noteTask(task)
		if task.Kind == playbook.IncludeTasks || task.Kind == playbook.IncludeRole {
			if err := w.include(task); err != nil {
				return err
			}
		}
	}
	return nil
}

// include follows an include if it is known before the run what that names.
func (w *walk) include(task *playbook.Task) error {
	args, err := w.arguments(task)
	var loaded *playbook.Inclusion
	if err == nil {
		loaded, err = w.Loader.Include(task, args, nil)
	}
	if err != nil {
		w.note(setter{Place: Place{task.Action, task.Pos}, maybe: "what it brings in is not known before the run", outranks: true})
		return nil
	}
	key := value.Repr(value.Tuple{loaded.Label, args})
	if w.open[key] {
		return nil
	}
	w.open[key] = true
	defer delete(w.open, key)
	for _, role := range loaded.Roles {
		w.vars.Expose(role)
	}
	return w.tasks(slices.Concat(slices.Collect(loaded.Body.Tasks(false)), loaded.Handlers))
}

// arguments returns a task's arguments, if they can be worked out.
func (w *walk) arguments(task *playbook.Task) (*value.Map, error) {
	scope, err := w.scope(task)
	args := value.NewMap(0)
	for _, layer := range task.Args {
		if written, ok := layer.(*value.Map); ok && written.Has("apply") {
			written = written.Clone()
			written.Delete("apply")
			layer = written
		}
		v, problem := scope.Templar().Resolve(layer)
		m, _ := v.(*value.Map)
		args.Update(m)
		err = cmp.Or(err, problem)
	}
	return args, err
}

// roster gives the lists of a play's hosts as they are while none has failed.
type roster struct{ all, batch *value.List }

func newRoster(hosts []*inventory.Host, listed *inventory.Host, serial any) roster {
	names := func(hosts []*inventory.Host) *value.List {
		list := value.NewList()
		for _, host := range hosts {
			list.Append(host.Name)
		}
		return list
	}
	r := roster{names(hosts), names(hosts)}
	for _, batch := range selection.Batches(hosts, selection.Sizes(serial)) {
		if slices.Contains(batch, listed) {
			r.batch = names(batch)
		}
	}
	return r
}

func (r roster) All() *value.List    { return r.all }
func (r roster) Active() *value.List { return r.all }
func (r roster) Batch() *value.List  { return r.batch }
