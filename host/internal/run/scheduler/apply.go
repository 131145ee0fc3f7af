package scheduler

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// apply takes in a finished job: its output, its totals, and what it changes in the run.
func (b *Batch) apply(job *Job) {
	stream := b.scheduler.Events
	for _, event := range job.heldEvents {
		stream.Emit(event)
	}
	c, source, result := job.Cursor, job.Wave.Step.Task, &job.Result
	audience, status := b.audience(job), result.Outcome.Status()
	if result.Outcome.Succeeded() {
		b.applyEffects(c, source, result, audience)
	}
	if !job.shown && !job.Replayed {
		stream.Emit(job.Request.Event(abi.EventResult, result.Outcome))
	}
	register(source, result, audience)
	if status != abi.StatusSkipped && status != abi.StatusUnreachable && !source.Handler {
		c.markRole(source.Role)
	}
	b.count(c, result, task.Includes(source))
	for _, observer := range b.observers {
		observer.Applied(job)
	}
	// A wave's jobs stay until its last has ended, and a loop's may be large.
	job.heldEvents = nil
	if !task.Includes(source) && !job.Wave.Single {
		job.Result.Items = nil
	}
}

func register(source *playbook.Task, result *task.Result, audience []*member) {
	if source.Register == "" {
		return
	}
	registered := value.MapOf(source.Register, task.Without(result.Outcome.Registered(), "invocation"))
	for _, m := range audience {
		m.host.SetVars(registered)
	}
}

// count adds a result to a host's totals, and deals with its failure. An include counts once for each thing that it loads.
func (b *Batch) count(c *Cursor, result *task.Result, includes bool) {
	outcome, totals := result.Outcome, &c.member.totals
	switch status := outcome.Status(); {
	case status == abi.StatusSkipped:
		totals.Skipped++
		return
	case outcome.Ignored():
		totals.Ignored++
	case status == abi.StatusFailed:
		rescued := b.hostFailed(c, result)
		c.member.countFailure(rescued && !outcome.Interrupted())
		return
	case status == abi.StatusUnreachable:
		b.hostLost(c)
		return
	}
	c.outcome = abi.OutcomeOK
	if !includes || outcome.Ignored() {
		totals.OK++
	}
	if outcome.Changed() && !outcome.Unreachable {
		c.outcome = abi.OutcomeChanged
		totals.Changed++
	}
}

// applyEffects applies all that a host's successful task changes.
func (b *Batch) applyEffects(c *Cursor, source *playbook.Task, result *task.Result, audience []*member) {
	b.shareEffects(result, audience)
	for _, item := range result.Items {
		effects := &item.Effects
		if item.Delegate.TakesFacts() {
			b.store(item.Delegate.Host, effects)
		}
		if effects.Stats != nil && !effects.Stats.PerHost {
			b.scheduler.addStats(wholeRun, effects.Stats)
		}
		if effects.Inventory != nil {
			b.changeInventory(effects.Inventory, source.Pos)
		}
		if result.Outcome.Changed() {
			b.notify(c, item.Notify)
		}
	}
}

// shareEffects applies the effects that each host gets from a run_once task.
func (b *Batch) shareEffects(result *task.Result, audience []*member) {
	for _, item := range result.Items {
		effects := &item.Effects
		for _, m := range audience {
			if !item.Delegate.TakesFacts() {
				b.store(m.host, effects)
			}
			if effects.Stats != nil && effects.Stats.PerHost {
				b.scheduler.addStats(m.host.Name, effects.Stats)
			}
		}
	}
}

func (b *Batch) store(host *vars.Host, effects *action.Effects) {
	facts := effects.Facts
	if effects.Included != nil {
		host.IncludeVars(effects.Included)
		if m := b.scheduler.members[host.Name]; m != nil {
			m.passwordsNoted = false
		}
	}
	if effects.Set != nil {
		host.SetVars(effects.Set)
	}
	if effects.Cacheable {
		facts = effects.Set
	}
	if facts == nil {
		return
	}
	if err := host.AddFacts(facts, effects.Gathered); err != nil {
		b.warn(diag.Pos{}, "the facts of %s cannot be cached: %v", host.Name, err)
	}
}

func (b *Batch) changeInventory(change *inventory.Change, pos diag.Pos) {
	hosts := b.scheduler.Env.Inventory
	isNew := change.NewHost != "" && hosts.Host(change.NewHost) == nil
	if err := hosts.Apply(change); err != nil {
		b.Abort(diag.At(pos, err))
		return
	}
	if change.NewHost != "" {
		b.scheduler.Selector.Adopt(change.NewHost)
	}
	if isNew {
		b.play.roster.add(change.NewHost)
	}
}

func (b *Batch) notify(c *Cursor, notifications []playbook.Setting) {
	for _, notification := range notifications {
		name := notification.Raw.(string)
		const unknown = "no handler is named %q, and none listens to it"
		switch {
		case len(b.Handlers.Find(name)) > 0:
			c.pending.Notify(name)
		case config.ErrorOnMissingHandler.Get(b.scheduler.Env.Config):
			b.Abort(diag.Errorf(notification.Pos, unknown, name).Suggest(name, b.Handlers.Names()))
		default:
			b.warn(notification.Pos, unknown, name)
		}
	}
}
