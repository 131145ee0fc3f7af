package explain

import (
	"context"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/statements"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// Change is a place where a run could change the value.
type Change struct {
	Place
	// How says what happens there. Sure says that it names the very variable.
	How  string
	Sure bool
}

// setter is something that sets variables during a run.
type setter struct {
	Place
	names []string
	// maybe, if set, says why it is not known which variables it sets. With prefix, they all start with that.
	maybe, prefix string
	// outranks says that it may win over parameters, and foreign that it is in a play for other hosts.
	outranks, foreign bool
}

func (w *walk) note(s setter) {
	s.foreign = s.foreign || !w.runs
	w.setters = append(w.setters, s)
}

func (w *walk) notePlay(play *playbook.Play) {
	for _, prompt := range play.Prompts {
		w.note(setter{Place: Place{"vars_prompt", prompt.Pos}, names: []string{value.Str(prompt.Keys.Value("name"))}})
	}
	scope, _ := w.scope(&playbook.Task{Context: play.Context})
	for _, entry := range play.VarsFiles {
		if value.FindUndefined(scope.Templar().ResolveLoose(entry.Raw)) != nil {
			w.note(setter{Place: Place{"vars_files", entry.Pos}, maybe: "its file is not known before the run"})
		}
	}
	gathers := config.Gathering.Get(w.Vars.Config) != "explicit"
	if given := play.Own.Value("gather_facts"); given != nil {
		gathers, _ = value.Boolean(given)
		gathers = gathers || value.IsRaw(given)
	}
	if gathers && play.Pos.Known() {
		w.note(setter{Place: Place{"gathering facts", play.Pos}, maybe: "it sets the facts", prefix: "ansible_"})
	}
}

func (w *walk) noteTask(task *playbook.Task) {
	at := func(what string) Place { return Place{what, task.Pos} }
	if task.Register != "" {
		w.note(setter{Place: Place{"register", task.Own.KeyPos("register")}, names: []string{task.Register}})
	}
	if task.Loop != nil && w.runs {
		names := []string{"item"}
		if s := task.Loop.Option("loop_var"); s != nil {
			names[0] = value.Str(s.Raw)
		}
		if s := task.Loop.Option("index_var"); s != nil {
			names = append(names, value.Str(s.Raw))
		}
		w.note(setter{Place: at("a loop, for its own task,"), names: names, outranks: true})
	}
	if task.Kind == playbook.Meta && task.MetaAction() == "refresh_inventory" {
		w.noteForAll(setter{Place: at("refresh_inventory"), maybe: "it reads the inventory again"})
	}
	if task.Module == nil || task.Kind == playbook.Gather {
		return
	}
	note := w.note
	if task.Get(playbook.DelegateFacts) != nil {
		note = w.noteForAll
	}
	switch name := task.Module.Name()[strings.LastIndex(task.Module.Name(), ".")+1:]; {
	case name == "set_fact":
		note(namedBy(task, at(name)))
	case name == "add_host":
		s := namedBy(task, at(name))
		s.names = append(s.names, "groups", "group_names")
		w.noteForAll(s)
	case name == "include_vars":
		note(w.includedBy(task, at(name)))
	case name == "group_by":
		w.note(setter{Place: at(name), maybe: "it may put the host in a group that has variables"})
	case name == "setup", name == "getent", strings.HasSuffix(name, "_facts"):
		note(setter{Place: at(name), maybe: "it sets facts"}.forFacts(name))
	}
}

// noteForAll is note for what may reach hosts outside its play.
func (w *walk) noteForAll(s setter) { w.setters = append(w.setters, s) }

func (s setter) forFacts(module string) setter {
	if module == "setup" || module == "gather_facts" {
		s.prefix = "ansible_"
	}
	return s
}

// namedBy returns the setter for a task whose arguments are variables.
func namedBy(task *playbook.Task, place Place) setter {
	s := setter{Place: place}
	for _, layer := range task.Args {
		written, ok := layer.(*value.Map)
		for name := range written.Named() {
			s.names, ok = append(s.names, name), ok && !value.HasMarkup(name)
		}
		if !ok {
			s.maybe = "the names that it sets are a template"
		}
	}
	return s
}

// variablesOnly answers the one question that include_vars asks of its task.
type variablesOnly struct {
	action.Task
	scope *vars.Scope
}

func (v variablesOnly) RawVar(name string) (any, bool) { return v.scope.Lookup(name) }

// includedBy reads the files of an include_vars, if it is known which those are.
func (w *walk) includedBy(task *playbook.Task, place Place) setter {
	unknown := setter{Place: place, maybe: "its file is not known before the run"}
	args, err := w.arguments(task)
	statement, ok := task.Module.(*statements.Statement)
	if err != nil || !ok {
		return unknown
	}
	scope, _ := w.scope(task)
	call := &action.Call{
		Args: args, Pos: task.Pos, Task: variablesOnly{scope: scope}, Env: &action.Env{Files: w.Files, Config: w.Vars.Config},
		SearchPath: w.vars.Task(task.Context, task.Pos.File.Path).SearchPath,
	}
	if task.Role != nil {
		call.RolePath = task.Role.Path
	}
	result, err := statement.Run(context.Background(), call)
	if err != nil {
		return unknown
	}
	s := setter{Place: place}
	for name := range result.Effects.Included.Named() {
		s.names = append(s.names, name)
	}
	return s
}

// findChanges picks the setters that bear on the variable, or on one that its value is made of.
func (r *Report) findChanges() {
	final := !slices.ContainsFunc(r.Views, func(v *View) bool { return len(v.Definitions) == 0 || !v.Definitions[0].Final })
	for _, s := range r.setters {
		change := Change{Place: s.Place}
		// A play for other hosts matters only to a value that looks at those.
		if s.foreign && !r.used["hostvars"] {
			continue
		}
		other := slices.IndexFunc(s.names, func(name string) bool { return r.used[name] && name != r.Variable })
		switch sets := slices.Contains(s.names, r.Variable); {
		case sets && final && !s.outranks && !strings.HasPrefix(r.Variable, "group"):
			change.How = "sets it, but is outranked"
		case sets:
			change.How, change.Sure = "sets it", true
		case other >= 0:
			change.How = "sets " + s.names[other] + ", which the value uses"
		case s.maybe != "" && r.uses(s.prefix, final && !s.outranks):
			change.How = "may: " + s.maybe
		default:
			continue
		}
		if !slices.Contains(r.Changes, change) {
			r.Changes = append(r.Changes, change)
		}
	}
}

// uses reports whether the value depends on a variable with a prefix. One that is final does not depend on itself.
func (r *Report) uses(prefix string, final bool) bool {
	for name := range r.used {
		if strings.HasPrefix(name, prefix) && (name != r.Variable || !final) {
			return true
		}
	}
	return false
}
