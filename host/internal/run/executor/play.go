package executor

import (
	"context"
	"fmt"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/selection"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/target/conn"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

// play is one play, for all its batches.
type play struct {
	*Executor
	source *playbook.Play
	vars   *vars.Play
	about  abi.Play
	roster *roster

	strategy *plugin.Plugin
	forks    int
	// gather says whether the play opens with gathering facts. maxFail is max_fail_percentage, or negative.
	gather  bool
	maxFail float64
	// startAt is the first task to run, under --start-at-task.
	startAt *playbook.Task
	// debugByDefault opens the debugger on failures of tasks that don't say otherwise.
	debugByDefault bool
	// ended is set by meta: end_play.
	ended bool
	// journalID names the play in the journal, and answered has the digests of the answers that are not private.
	journalID int
	answered  map[string]string
}

// runPlay runs a play's batches. It reports whether failures stopped the playbook.
func (e *Executor) runPlay(ctx context.Context, source *playbook.Play) (stopped bool, err error) {
	e.playID++
	p := &play{Executor: e, source: source, vars: e.Vars.Play(source), answered: map[string]string{}}
	if err := p.prompt(); err != nil {
		return false, err
	}
	sizes, err := p.prepare()
	if templar.IsUndefined(err) {
		return false, &playbook.Invalid{Problems: diag.List{diag.At(source.Pos, err)}}
	} else if err != nil {
		return false, err
	}
	batches, err := p.batches(sizes)
	if err != nil {
		return false, err
	}
	if len(p.roster.all) == 0 {
		e.emit(abi.Event{Type: abi.EventPlayStart, Play: &p.about})
		e.emit(abi.Event{Type: abi.EventNoHostsMatched})
		return false, nil
	}
	skipped := !p.findStart()
	for _, members := range batches {
		e.emit(abi.Event{Type: abi.EventPlayStart, Play: &p.about})
		if skipped {
			continue
		}
		b := newBatch(p, members)
		if err := b.run(ctx); err != nil || b.stopsPlaybook() {
			return true, err
		}
		if p.ended {
			break
		}
	}
	return false, nil
}

func (p *play) settings() *settings {
	return &settings{scope: func() (*vars.Scope, error) { return p.vars.Scope(nil, nil) }}
}

// prepare works out the play's own keywords, and returns the sizes of its batches.
func (p *play) prepare() (sizes []any, err error) {
	s := p.settings()
	s.templates()
	own := func(name string) any { return s.value(name, p.source.Setting(name)) }
	hosts, pattern, err := p.Selector.Play(p.source, s.templates())
	if err != nil {
		return nil, err
	}
	p.roster = &roster{all: make([]*member, len(hosts))}
	for i, host := range hosts {
		p.roster.all[i] = p.member(host.Name)
	}
	p.vars.Roster = p.roster
	if p.strategy, err = p.findStrategy(p.source, s); err != nil {
		return nil, err
	}
	p.debugByDefault = config.EnableTaskDebugger.Get(p.Config) || isDebugStrategy(p.strategyName(p.source, s))
	spec := p.strategy.Spec.Strategy
	p.forks = config.Forks.Get(p.Config)
	if spec.Forks > 0 && !config.Forks.IsSet(p.Config) {
		p.forks = spec.Forks
	}
	p.forks = min(p.forks, conn.MaxForks())

	p.about = abi.Play{ID: p.playID, Name: pattern, Pattern: pattern, Path: fileAndLine(p.source.Pos), Lockstep: spec.Lockstep}
	if name := p.source.Setting("name"); name != nil {
		s.templates().NotePasswords()
		p.about.Name = looseText(name.Raw, s)
	}
	p.about.Check = p.Check
	if check := p.source.Get(playbook.CheckMode); check != nil {
		p.about.Check = flagOr(check.Raw, p.Check)
	}
	p.vars.Magic.Set("ansible_play_name", p.about.Name)
	p.gather = flagOr(own("gather_facts"), config.Gathering.Get(p.Config) != "explicit")

	p.maxFail = -1
	if percentage, ok := playbook.Percentage(own("max_fail_percentage")); ok {
		p.maxFail = percentage
		if !spec.Lockstep && !spec.FailureLimit {
			p.unsupported(p.source.Own.KeyPos("max_fail_percentage"), "max_fail_percentage", "it has no effect")
		}
	}
	sizes = selection.Sizes(own("serial"))
	if len(sizes) > 0 {
		p.warnSliced("serial")
	}
	return sizes, s.err
}

// unsupported warns of a keyword that needs a lockstep strategy.
func (p *play) unsupported(pos diag.Pos, keyword, effect string) {
	p.Warn.At(pos, "the strategy %s does not support %s: %s", p.strategy.Name(), keyword, effect)
}

func (p *play) warnSliced(keyword string) {
	if p.Selector.Sliced() && !p.warnedSliced {
		p.warnedSliced = true
		p.Warn.At(diag.Pos{}, "this playbook uses %s; run_once and serial apply to each slice by itself", keyword)
	}
}

// findStart looks for the task that --start-at-task names, and reports whether any of the play is to run.
func (p *play) findStart() bool {
	if p.StartAt == "" {
		return true
	}
	for task := range p.source.Body.Tasks(true) {
		name := textOf(task.Name)
		names := []string{name, task.Title(name)}
		matches := slices.ContainsFunc(names, func(name string) bool { return name == p.StartAt || pyre.Fnmatch(name, p.StartAt) })
		if selected, _ := p.selects(task); matches && selected && task.Kind != playbook.Flush {
			p.startAt, p.StartAt = task, ""
			return true
		}
	}
	return false
}

// selects reports whether the tags let a task run.
func (p *play) selects(task *playbook.Task) (bool, error) {
	if task.Handler {
		return true, nil
	}
	if task.Kind == playbook.Flush {
		return p.Tags.Selects([]string{"always"}), nil
	}
	s := p.taskSettings(task)
	tags, err := task.TagNames(s.templates)
	return p.Tags.Selects(tags), err
}

// taskSettings works out a task's keywords without a host.
func (p *play) taskSettings(task *playbook.Task) *settings {
	return &settings{scope: func() (*vars.Scope, error) { return p.vars.Scope(nil, p.vars.Task(task.Context, fileOf(task))) }}
}

// looseText returns a name as text. One that cannot be worked out stays as it was written.
func looseText(raw any, s *settings) string {
	if value.IsRaw(raw) {
		if v, err := s.templates().Resolve(raw); err == nil && v != value.Omit {
			raw = v
		}
	}
	return textOf(raw)
}

func fileOf(task *playbook.Task) string {
	if !task.Pos.Known() {
		return ""
	}
	return task.Pos.File.Path
}

func fileAndLine(pos diag.Pos) string {
	if !pos.Known() {
		return ""
	}
	return fmt.Sprintf("%s:%d", pos.File.Path, pos.Line)
}
