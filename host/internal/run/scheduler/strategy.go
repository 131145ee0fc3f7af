package scheduler

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// strategyLink is the batch's side of its talk with the strategy.
type strategyLink struct {
	instance *sandbox.Instance
	// news holds the records that the strategy has yet to see, and answers counts its answers.
	news    []byte
	answers int
	// moved says that the news tell of a host.
	moved bool
	clock strategyClock
	// vaulted holds the values of the vaults, once a variable has had to be compared with them.
	vaulted *secrets.Set
}

func (l *strategyLink) tell(record abi.Record) { l.news = record.Append(l.news) }

// isDebugStrategy recognises Ansible's name for linear with the debugger on.
func isDebugStrategy(name string) bool { return fqcn.Short(name) == "debug" }

// FindStrategy returns the strategy that a name means.
func FindStrategy(plugins *actions.Resolver, name string, pos diag.Pos) (*plugin.Plugin, error) {
	if isDebugStrategy(name) {
		name = "linear"
	}
	registry := plugins.Registry
	if err := plugins.AddCollection(name); err != nil {
		return nil, diag.At(pos, err)
	}
	if found, ok := registry.Find(abi.KindStrategy, name); ok {
		return found, found.Refusal(pos)
	}
	if path, ok := registry.Foreign(abi.KindStrategy, name); ok {
		return nil, diag.Errorf(pos, "the strategy %s is Python (%s), and only Wasm strategies can be run", name, path).
			WithHint("use linear, free, host_pinned or rolling")
	}
	return nil, diag.Errorf(pos, "there is no strategy %q", name).Suggest(name, registry.Names(abi.KindStrategy))
}

// startStrategy starts the play's strategy, and notes what it must be told first.
func (b *Batch) startStrategy(ctx context.Context) (err error) {
	strategy := b.play.strategy
	b.strategy.tell(abi.Record{Type: abi.RecordBegin, Text: strategy.Name(), Number: uint32(b.play.forks)})
	options := value.NewMap(0)
	for i := range strategy.Spec.Options {
		option := &strategy.Spec.Options[i]
		text, err := b.strategyOption(option)
		if err != nil {
			return diag.At(b.play.source.Pos, fmt.Errorf("an option of the strategy %s: %w", strategy.Name(), err))
		}
		if text != "" {
			b.strategy.tell(abi.Record{Type: abi.RecordOption, Text: option.Name + "=" + text})
			given, _ := value.ParseJSON([]byte(text)) // The engine wrote it.
			options.Set(option.Name, given)
		}
	}
	if limit, ok := b.failureLimit(); ok {
		b.strategy.tell(abi.Record{Type: abi.RecordFailureLimit, Number: uint32(limit)})
	}
	if err := b.introduceHosts(plugin.SightOf(&strategy.Spec.Strategy, options)); err != nil {
		return err
	}
	b.strategy.clock = strategyClock{began: time.Now(), timers: plugin.Timers{Hosts: len(b.Cursors)}}
	b.strategy.instance, err = strategy.Start(ctx, sandbox.Imports{StepOrder: b.stepOrder})
	return err
}

func (b *Batch) stepOrder(x, y uint32) (int, error) {
	if int(max(x, y)) >= len(b.steps) {
		return 0, fmt.Errorf("the strategy %s asked about a step that does not exist", b.play.strategy.Name())
	}
	return b.steps[x].compare(b.steps[y]), nil
}

// failureLimit returns how many of the batch's hosts may fail.
func (b *Batch) failureLimit() (int, bool) {
	p := b.play
	if p.keywords().Flag(&playbook.Task{Context: p.source.Context}, playbook.AnyErrorsFatal, config.AnyErrorsFatal.Get(b.scheduler.Env.Config)) {
		return 0, true
	}
	return int(p.maxFail * float64(len(b.members)) / 100), p.maxFail >= 0
}

// consult tells the strategy the news, and carries out its answer. An answer with anything wrong in it starts nothing.
func (b *Batch) consult(ctx context.Context) error {
	link := &b.strategy
	output, err := link.instance.Call(ctx, link.news)
	link.news = link.news[:0]
	if ctx.Err() != nil {
		return terminal.ErrInterrupted
	}
	if err != nil {
		return err
	}
	link.answers++
	answer, err := plugin.ReadAnswer(output, b.Cursors, b.claim)
	if err == nil {
		err = answer.SetTimers(&link.clock.timers, link.clock.now(), link.moved || b.workers.busy())
	}
	link.moved = false
	if err != nil {
		return fmt.Errorf("the strategy %s %w", b.play.strategy.Name(), err)
	}
	for _, text := range answer.Notices {
		b.scheduler.emit(abi.Event{Type: abi.EventNotice, Message: b.play.strategy.FullName() + ": " + text})
	}
	for _, c := range answer.Declined {
		b.decline(c)
	}
	// A wave that ends at once, such as a meta task, may move the hosts of a later one.
	steps := make([]*Step, len(answer.Waves))
	for i, cursors := range answer.Waves {
		steps[i] = cursors[0].next
	}
	for i, cursors := range answer.Waves {
		cursors = slices.DeleteFunc(cursors, func(c *Cursor) bool { return c.next != steps[i] })
		if len(cursors) > 0 && b.err == nil {
			b.startWave(cursors)
		}
	}
	return nil
}

// claim tells where a host stands, and keeps the same answer from naming it again.
func (b *Batch) claim(c *Cursor) plugin.Standing[*Step] {
	taken := c.running || c.claimed == b.strategy.answers
	c.claimed = b.strategy.answers
	return plugin.Standing[*Step]{Name: c.Host().Name, Step: c.next, Taken: taken, Entered: c.last != nil}
}
