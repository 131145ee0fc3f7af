package scheduler

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/selection"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/task"
	"github.com/playwarden/playwarden/host/internal/target/conn"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

// defaultDisruptions is how many hosts may be out of service at once, unless the user sets forks. It is Ansible's
// default for forks, which playbooks that restart things were written for.
const defaultDisruptions = 5

// play is one play, for all its batches.
type play struct {
	scheduler *Scheduler
	source    *playbook.Play
	vars      *vars.Play
	about     abi.Play
	roster    *roster

	strategy *plugin.Plugin
	// strategyErr says why the strategy that the play names cannot be run. That matters only if the play is to run.
	strategyErr error
	// forks is how many tasks run at once, and disruptions how many of them may take a host out of service.
	forks, disruptions int
	// gather says whether the play opens with gathering facts. maxFail is max_fail_percentage, or negative.
	gather  bool
	maxFail float64
	// startAt is the first task to run, under --start-at-task.
	startAt *playbook.Task
	// debugByDefault opens the debugger on failures of tasks that don't say otherwise.
	debugByDefault bool
	// ended is set by meta: end_play.
	ended bool
	// owed is the last wait that a resumed run has skipped: see strategyClock.
	owed time.Duration
}

// runPlay runs a play's batches. It reports whether failures stopped the playbook.
func (s *Scheduler) runPlay(ctx context.Context, source *playbook.Play) (stopped bool, err error) {
	s.playID++
	p := &play{scheduler: s, source: source, vars: s.Vars.Play(source)}
	answers, err := p.prompt()
	if err != nil {
		return false, err
	}
	sizes, err := p.prepare()
	if templar.IsUndefined(err) {
		return false, &playbook.Invalid{Problems: diag.List{diag.At(source.Pos, err)}}
	}
	if err != nil {
		return false, err
	}
	batches, err := p.batches(sizes, answers)
	if err != nil {
		return false, err
	}
	if len(p.roster.all) == 0 {
		p.emitStart(abi.Event{Type: abi.EventPlayStart, Play: &p.about}, nil)
		s.emit(abi.Event{Type: abi.EventNoHostsMatched})
		return false, nil
	}
	return p.runBatches(ctx, batches)
}

func (p *play) runBatches(ctx context.Context, batches [][]*member) (stopped bool, err error) {
	skipped := !p.findStart()
	if !skipped && p.strategyErr != nil {
		return false, p.strategyErr
	}
	for i, members := range batches {
		p.emitStart(abi.Event{Type: abi.EventPlayStart, Play: &p.about}, nil)
		if skipped {
			continue
		}
		b := newBatch(p, members)
		b.followed = i+1 < len(batches)
		err := b.run(ctx)
		if err != nil || b.stopsPlaybook() {
			return true, err
		}
		if p.ended {
			break
		}
	}
	return false, nil
}

// batches cuts the play's hosts into batches. In a resumed play, hosts keep the order and the batches that they had.
func (p *play) batches(sizes []any, answers map[string]any) ([][]*member, error) {
	names := make([]string, len(p.roster.all))
	for i, m := range p.roster.all {
		names[i] = m.host.Name
	}
	named, err := p.scheduler.History.Batches(p.source, names, answers, func(names []string) [][]string { return selection.Batches(names, sizes) })
	batches := make([][]*member, len(named))
	for i, names := range named {
		for _, name := range names {
			batches[i] = append(batches[i], p.scheduler.member(name))
		}
	}
	p.roster.all = slices.Concat(batches...)
	return batches, err
}

// keywords works out the play's own keywords.
func (p *play) keywords() *task.Keywords {
	return task.NewKeywords(func() (*vars.Scope, error) { return p.vars.Scope(nil, nil) })
}

// taskKeywords works out a task's keywords without a host.
func (p *play) taskKeywords(source *playbook.Task) *task.Keywords {
	return task.NewKeywords(func() (*vars.Scope, error) { return p.vars.Scope(nil, p.vars.Task(source.Context, fileOf(source))) })
}

// prepare works out the play's hosts and its own keywords, and returns the sizes of its batches.
func (p *play) prepare() (sizes []any, err error) {
	s, k := p.scheduler, p.keywords()
	own := func(name string) any { return k.Value(name, p.source.Setting(name)) }
	hosts, pattern, err := s.Selector.Play(p.source, k.Templar())
	if err != nil {
		return nil, err
	}
	p.roster = &roster{all: make([]*member, len(hosts))}
	for i, host := range hosts {
		p.roster.all[i] = s.member(host.Name)
	}
	p.vars.Roster = p.roster
	err = p.chooseStrategy(value.StrOrEmpty(own("strategy")))
	if err = cmp.Or(err, k.Err()); err != nil {
		return nil, err
	}
	p.describe(pattern, k)
	p.gather = value.BoolOr(own("gather_facts"), config.Gathering.Get(s.Env.Config) != "explicit")

	p.maxFail = -1
	if percentage, ok := playbook.Percentage(own("max_fail_percentage")); ok {
		p.maxFail = percentage
		if spec := p.strategy.Spec.Strategy; !spec.Lockstep && !spec.FailureLimit {
			p.unsupported(p.source.Own.KeyPos("max_fail_percentage"), "max_fail_percentage", "it has no effect")
		}
	}
	sizes = selection.Sizes(own("serial"))
	if len(sizes) > 0 {
		p.warnSliced("serial")
	}
	return sizes, k.Err()
}

// chooseStrategy finds the strategy that the play names, or the default one, and the limits that go with it.
func (p *play) chooseStrategy(name string) (err error) {
	settings := p.scheduler.Env.Config
	name = cmp.Or(name, config.Strategy.Get(settings))
	p.strategy, p.strategyErr = FindStrategy(p.scheduler.Actions, name, p.source.Own.ValuePos("strategy"))
	if p.strategyErr != nil {
		// It stands in only to describe a play that will not run.
		p.strategy, err = FindStrategy(p.scheduler.Actions, fqcn.Builtin+".linear", diag.Pos{})
	}
	if err != nil {
		return err
	}
	p.debugByDefault = config.EnableTaskDebugger.Get(settings) || isDebugStrategy(name)
	p.forks = config.Forks.Get(settings)
	p.disruptions = p.forks
	if !config.Forks.IsSet(settings) {
		p.disruptions = defaultDisruptions
		if own := p.strategy.Spec.Strategy.Forks; own > 0 {
			p.forks = own
		}
	}
	p.forks = min(p.forks, conn.MaxForks())
	return nil
}

// describe works out how events show the play.
func (p *play) describe(pattern string, k *task.Keywords) {
	p.about = abi.Play{
		ID: p.scheduler.playID, Name: pattern, Pattern: pattern, Path: p.source.Pos.FileAndLine(),
		Lockstep: p.strategy.Spec.Strategy.Lockstep, Check: p.scheduler.Check,
	}
	if name := p.source.Setting("name"); name != nil {
		k.Templar().NotePasswords()
		p.about.Name = k.Name(name.Raw)
	}
	if check := p.source.Get(playbook.CheckMode); check != nil {
		p.about.Check = value.BoolOr(check.Raw, p.about.Check)
	}
	p.vars.Magic.Set("ansible_play_name", p.about.Name)
}

// unsupported warns of a keyword that means nothing under the play's strategy.
func (p *play) unsupported(pos diag.Pos, keyword, effect string) {
	p.scheduler.Env.Warn.At(pos, "the strategy %s does not support %s: %s", p.strategy.Name(), keyword, effect)
}

func (p *play) warnSliced(keyword string) {
	if s := p.scheduler; s.Selector.Sliced() && !s.warnedSliced {
		s.warnedSliced = true
		s.Env.Warn.At(diag.Pos{}, "this playbook uses %s; run_once and serial apply to each slice by itself", keyword)
	}
}

// findStart looks for the task that --start-at-task names, and reports whether any of the play is to run.
func (p *play) findStart() bool {
	wanted := p.scheduler.StartAt
	if wanted == "" {
		return true
	}
	for source := range p.source.Body.Tasks(true) {
		selected, _, _ := p.selects(source) // Reaching the task reports an error in its tags.
		if selected && source.Matches(wanted) {
			p.startAt, p.scheduler.StartAt = source, ""
			return true
		}
	}
	return false
}

// selects reports whether the tags let a task run, and returns them. A handler's do not count.
func (p *play) selects(source *playbook.Task) (bool, []string, error) {
	if source.Handler {
		return true, nil, nil
	}
	if source.Kind == playbook.Flush {
		return p.scheduler.Tags.Selects([]string{"always"}), nil, nil
	}
	tags, err := source.TagNames(p.taskKeywords(source).Templar)
	return p.scheduler.Tags.Selects(tags), tags, err
}

func fileOf(source *playbook.Task) string {
	if !source.Pos.Known() {
		return ""
	}
	return source.Pos.File.Path
}
