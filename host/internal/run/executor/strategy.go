package executor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// isDebugStrategy recognises Ansible's name for linear with the debugger on.
func isDebugStrategy(name string) bool {
	return strings.TrimPrefix(name, "ansible.builtin.") == "debug"
}

func (e *Executor) strategyName(source *playbook.Play, s *settings) string {
	if name := textOf(s.value("strategy", source.Setting("strategy"))); name != "" {
		return name
	}
	return config.Strategy.Get(e.Config)
}

func (e *Executor) findStrategy(source *playbook.Play, s *settings) (*plugin.Plugin, error) {
	found, err := FindStrategy(e.Actions, e.strategyName(source, s), source.Own.ValuePos("strategy"))
	if err != nil {
		return nil, err
	}
	found.Warm()
	return found, s.err
}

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
func (b *batch) startStrategy(ctx context.Context) (*sandbox.Instance, error) {
	b.news = abi.Record{Type: abi.RecordBegin, Text: b.strategy.Name(), Number: uint32(b.forks)}.Append(nil)
	s := b.settings()
	for i := range b.strategy.Spec.Options {
		text, err := b.strategyOption(&b.strategy.Spec.Options[i], s)
		if err != nil {
			return nil, diag.At(b.source.Pos, fmt.Errorf("an option of the strategy %s: %w", b.strategy.Name(), err))
		} else if text != "" {
			b.news = abi.Record{Type: abi.RecordOption, Text: text}.Append(b.news)
		}
	}
	if limit, ok := b.failureLimit(s); ok {
		b.news = abi.Record{Type: abi.RecordFailureLimit, Number: uint32(limit)}.Append(b.news)
	}
	for _, c := range b.cursors {
		b.news = abi.Record{Type: abi.RecordHost, Host: c.number, Text: c.Name}.Append(b.news)
	}
	return b.strategy.Start(ctx, sandbox.Imports{StepOrder: func(x, y uint32) (int, error) {
		if int(max(x, y)) >= len(b.steps) {
			return 0, fmt.Errorf("the strategy %s asked about a step that does not exist", b.strategy.Name())
		}
		return b.steps[x].compare(b.steps[y]), nil
	}})
}

// strategyOption returns name=JSON, or "" if the option has no value. Only a variable that starts with the strategy's
// name can be one, and no secret can.
func (b *batch) strategyOption(option *abi.Option, s *settings) (string, error) {
	short := b.strategy.Name()[strings.LastIndex(b.strategy.Name(), ".")+1:]
	if !strings.HasPrefix(option.Name, short+"_") || short == "ansible" || option.Secret {
		return "", fmt.Errorf("%s must start with %s_, and cannot be secret", option.Name, short)
	}
	v, found, err := s.templates().Var(option.Name)
	switch {
	case err != nil:
		return "", err
	case found:
		v, err = argspec.Convert(option, v)
	case option.Required:
		return "", fmt.Errorf("the play needs the variable %s", option.Name)
	default:
		v, err = argspec.Default(option)
	}
	if err != nil || v == nil {
		return "", err
	}
	data, err := value.AppendJSON(nil, v, value.JSONOptions{})
	if b.isSecret(option.Name, string(data)) {
		return "", fmt.Errorf("%s holds a secret, which a strategy may not see", option.Name)
	}
	return option.Name + "=" + string(data), err
}

func (b *batch) isSecret(variable, text string) bool {
	scope, _ := b.vars.Scope(nil, nil)
	raw, _ := scope.Lookup(variable)
	_, encrypted := raw.(*value.Encrypted)
	return encrypted || b.Events.Redact(text) != text
}

// failureLimit returns how many of the batch's hosts may fail.
func (b *batch) failureLimit(s *settings) (int, bool) {
	if s.flag(&playbook.Task{Context: b.source.Context}, playbook.AnyErrorsFatal, config.AnyErrorsFatal.Get(b.Config)) {
		return 0, true
	}
	return int(b.maxFail * float64(len(b.members)) / 100), b.maxFail >= 0
}

// consult tells the strategy the news, and carries out its answer. An answer with anything wrong in it starts nothing.
func (b *batch) consult(ctx context.Context, strategy *sandbox.Instance) error {
	answer, err := strategy.Call(ctx, b.news)
	b.news = b.news[:0]
	if ctx.Err() != nil {
		return terminal.ErrInterrupted
	} else if err != nil {
		return err
	}
	b.answers++
	waves, declined, err := plugin.ReadAnswer(answer, b.cursors, b.claim)
	if err != nil {
		return fmt.Errorf("the strategy %s %w", b.strategy.Name(), err)
	}
	for _, c := range declined {
		c.ended, b.halted = true, true
		b.neverStarted = append(b.neverStarted, c.Name)
		b.roster.setGone(c.member, true)
		b.moveOn(c)
	}
	// A wave that ends at once, such as a meta task, may move the hosts of a later one.
	steps := make([]*step, len(waves))
	for i, cursors := range waves {
		steps[i] = cursors[0].next
	}
	for i, cursors := range waves {
		if cursors = slices.DeleteFunc(cursors, func(c *cursor) bool { return c.next != steps[i] }); len(cursors) > 0 && b.err == nil {
			b.startWave(cursors)
		}
	}
	return nil
}

// claim tells where a host stands, and keeps the same answer from naming it again.
func (b *batch) claim(c *cursor) plugin.Standing[*step] {
	taken := c.running || c.claimed == b.answers
	c.claimed = b.answers
	return plugin.Standing[*step]{Name: c.Name, Step: c.next, Taken: taken, Entered: c.last != nil}
}
