package check

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
)

// Plan is a run that has been loaded, with what decides which of its tasks are reached.
type Plan struct {
	Plays   []*playbook.Play
	Tags    playbook.TagFilter
	StartAt string
	// Step says that the user may pass over any task, and Gathers that a play gathers facts unless it says otherwise.
	Step, Gathers bool
	// Hosts returns the names of a play's hosts as the inventory is now.
	Hosts func(*playbook.Play) []string
	// Templar gives the variables that a task has without a host.
	Templar func(*playbook.Play, *playbook.Task) *templar.Templar
	// Var returns a task's variable on a host, as it is written. It is nil and found where that cannot be told.
	Var func(play *playbook.Play, task *playbook.Task, host, name string) (raw any, found bool)
}

// Preflight returns a problem for each thing that cannot be run and that the run is bound to reach. What it may never
// reach must not stop it, since roles often hold tasks for other systems and for features that are off.
func Preflight(o Options, plan *Plan) diag.List {
	return (&preflight{Options: o, Plan: plan}).run()
}

// Lint is Preflight for a command that runs nothing, such as --syntax-check. It looks only at the tasks' own refusals,
// and warns of those that it does not return.
func Lint(o Options, plan *Plan) diag.List {
	problems := (&preflight{Options: o, Plan: plan, onlyTasks: true}).run()
	all := slices.Clip(problems)
	for _, play := range plan.Plays {
		for task := range play.Body.Tasks(false) {
			all.Add(task.Refusal())
		}
		for _, handler := range play.Handlers {
			all.Add(handler.Refusal())
		}
	}
	for _, refusal := range all[len(problems):] {
		o.Loading.Warn.At(refusal.Pos, "%s, so this task fails if it is reached", refusal.Msg)
	}
	return problems
}

type preflight struct {
	Options
	*Plan
	// onlyTasks leaves out all but the tasks' own refusals.
	onlyTasks bool
	// waiting is set until the play that holds the task which --start-at-task names.
	waiting bool
	// regrouped is set once a play may have changed the groups, and steered once one may have set a variable that
	// says how hosts are reached.
	regrouped, steered bool
}

func (p *preflight) run() diag.List {
	p.waiting = p.StartAt != ""
	var problems diag.List
	for _, play := range p.Plays {
		problems.Add(p.play(play).Err())
	}
	return problems
}

func (p *preflight) play(play *playbook.Play) diag.List {
	// Nearly every play has no problem, so its hosts and includes are looked at only once one has been found.
	rough := &reach{Plan: p.Plan, play: play, waiting: p.waiting, mayEnd: func(*playbook.Task) bool { return false }}
	rough.block(play.Body, !p.Step)
	waited, regrouped := p.waiting, p.regrouped
	p.waiting = rough.waiting
	p.noteEffects(play)
	clean := !p.Own.Any() && p.problems(play, rough.tasks, nil) == nil // Any variable may name one of the project's own plugins.
	if p.waiting || clean || regrouped && mayLoseHosts(play) {
		return nil
	}
	hosts := p.Hosts(play)
	if len(hosts) == 0 {
		return nil
	}
	exact := &reach{Plan: p.Plan, play: play, waiting: waited, mayEnd: endsIn(p.Options, play)}
	exact.block(play.Body, !p.Step)
	return p.problems(play, exact.tasks, hosts)
}

// noteEffects records what a play may change about hosts.
func (p *preflight) noteEffects(play *playbook.Play) {
	for task := range play.Body.Tasks(false) {
		name := fqcn.Short(task.Action)
		unknown := task.Kind == playbook.IncludeTasks || task.Kind == playbook.IncludeRole
		p.regrouped = p.regrouped || unknown || name == "group_by" || name == "add_host" || task.MetaAction() == "refresh_inventory"
		steers := task.Arg("ansible_connection") != nil || task.Arg("ansible_become") != nil || task.Arg("ansible_become_method") != nil
		p.steered = p.steered || name == "include_vars" || steers
	}
}

// mayLoseHosts reports whether a play could match fewer hosts once groups have grown.
func mayLoseHosts(play *playbook.Play) bool {
	return slices.ContainsFunc(play.Setting("hosts").Items(), func(pattern playbook.Setting) bool {
		return value.IsRaw(pattern.Raw) || strings.Contains(value.Str(pattern.Raw), "!")
	})
}

// problems returns what is wrong with a play and some of its tasks. Without hosts, it assumes that no variable helps.
func (p *preflight) problems(play *playbook.Play, tasks []*playbook.Task, hosts []string) diag.List {
	var problems diag.List
	calls := slices.DeleteFunc(slices.Clone(tasks), func(task *playbook.Task) bool { return !runsOnce(task) })
	for _, task := range calls {
		problems.Add(task.Refusal())
	}
	if p.onlyTasks {
		return problems
	}
	problems.Add(p.strategy(play))
	for _, task := range calls {
		if module, ok := task.Module.(actions.Wasm); ok {
			problems.Add(module.Plugin.Refusal(task.Pos))
		}
		problems.Add(p.wayToHost(play, task, hosts).Err())
	}
	problems.Add(refusedPlugins(p.Options, play, tasks).Err())
	return problems
}

func (p *preflight) strategy(play *playbook.Play) error {
	name := config.Strategy.Get(p.Config)
	if s := play.Setting("strategy"); s != nil && value.IsRaw(s.Raw) {
		return nil
	} else if s != nil && s.Raw != "" {
		name = value.Str(s.Raw)
	}
	_, err := scheduler.FindStrategy(p.Actions, name, play.Own.ValuePos("strategy"))
	return err
}

// refusedPlugins returns a problem for each plugin that may not run, and that tasks are bound to use in their
// arguments, their loops or the template files that they name outright. It follows no variable and no include.
func refusedPlugins(o Options, play *playbook.Play, tasks []*playbook.Task) diag.List {
	s := New(o)
	s.certain = true
	for _, task := range tasks {
		at := &site{Survey: s, play: play, ctx: task.Context, task: task, near: task.Pos}
		at.loopItemsSource()
		if !runsOnce(task) {
			continue
		}
		for _, layer := range task.Args {
			at.value(layer)
		}
		if task.Module != nil {
			at.arguments(task.Module.Name())
		}
	}
	return s.Report().Refusals()
}

// endsIn returns a test of whether one of a play's includes, or one that it was asked about before, may bring in a
// task that ends the play.
func endsIn(o Options, play *playbook.Play) func(include *playbook.Task) bool {
	s := New(o)
	return func(include *playbook.Task) bool {
		(&site{Survey: s, play: play}).tasks([]*playbook.Task{include})
		return s.metEnd
	}
}
