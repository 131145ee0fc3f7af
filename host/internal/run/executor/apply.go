package executor

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// apply takes in a finished job: its output, its totals, and what it changes in the run.
func (b *batch) apply(j *job) {
	for _, event := range j.held {
		b.Events.Emit(event)
	}
	c, task, result := j.cursor, j.wave.step.task, j.result
	event := result.event(abi.EventResult)
	event.Looped = j.looped
	includes := j.includes()
	if event.Status == abi.StatusOK || event.Status == abi.StatusChanged {
		b.applyEffects(j)
	}
	if !j.shown {
		b.Events.Emit(event)
	}
	j.register()
	if event.Status != abi.StatusSkipped && event.Status != abi.StatusUnreachable && !task.Handler {
		c.markRole(task.Role)
	}
	b.count(j, event.Event, includes)
	if !includes && b.Journal != nil {
		b.noteStep(j)
	}
	if !includes {
		// A wave's jobs stay until its last has ended, and a loop's may be large.
		j.attempts, j.held = nil, nil
	}
}

func (j *job) register() {
	if name := j.wave.step.task.Register; name != "" {
		registered := value.MapOf(name, without(j.result.values, "invocation"))
		for _, host := range j.audience() {
			host.SetVars(registered)
		}
	}
}

func (b *batch) count(j *job, event abi.Event, includes bool) {
	c := j.cursor
	switch {
	case event.Status == abi.StatusSkipped:
		c.totals.Skipped++
		return
	case event.Ignored:
		c.totals.Ignored++
	case event.Status == abi.StatusFailed:
		b.hostFailed(j, !j.result.interrupted())
		return
	case event.Status == abi.StatusUnreachable:
		c.totals.Unreachable++
		c.outcome, c.ended, c.unreachable = abi.OutcomeUnreachable, true, true
		b.lost++
		b.roster.setGone(c.member, true)
		if c.failed {
			b.lost--
		}
		return
	}
	c.outcome = abi.OutcomeOK
	if !includes || event.Ignored {
		c.totals.OK++
	}
	if j.result.changed() && event.Status != abi.StatusUnreachable {
		c.outcome = abi.OutcomeChanged
		c.totals.Changed++
	}
}

// hostFailed sends a host to a rescue, or out of the play. Ansible's recap counts an include whose file is missing
// as failed either way, which countsRescue allows for.
func (b *batch) hostFailed(j *job, countsRescue bool) {
	c := j.cursor
	c.outcome = abi.OutcomeFailed
	rescued := c.fail()
	if rescued {
		c.SetVars(value.MapOf("ansible_failed_task", j.describeTask(), "ansible_failed_result", j.result.values))
	}
	if rescued && countsRescue {
		c.totals.Rescued++
	} else {
		c.totals.Failed++
	}
}

// audience returns the hosts that get a job's variables: under run_once, all of the batch.
func (j *job) audience() []*vars.Host {
	if !j.wave.once {
		return []*vars.Host{j.cursor.Host}
	}
	var hosts []*vars.Host
	for _, m := range j.wave.batch.members {
		if !m.unreachable {
			hosts = append(hosts, m.Host)
		}
	}
	return hosts
}

func (b *batch) applyEffects(j *job) {
	audience, changed := j.audience(), j.result.changed()
	for _, a := range j.attempts {
		hosts := audience
		if a.factsFor != nil {
			hosts = []*vars.Host{a.factsFor}
		}
		for _, host := range hosts {
			b.store(host, a)
		}
		if a.effects.Stats != nil {
			for _, host := range audience {
				b.addStats(host.Name, a.effects.Stats)
				if !a.effects.Stats.PerHost {
					break
				}
			}
		}
		if a.effects.Added != "" {
			b.Selector.Adopt(a.effects.Added)
		}
		if changed {
			b.notify(j.cursor, a.notifications)
		}
	}
}

func (b *batch) store(host *vars.Host, a *attempt) {
	facts := a.facts
	if a.effects.Included != nil {
		host.IncludeVars(a.effects.Included)
	}
	if a.effects.Set != nil {
		host.SetVars(a.effects.Set)
	}
	if a.effects.Cacheable {
		facts = a.effects.Set
	}
	if facts == nil {
		return
	}
	if err := host.AddFacts(facts, a.module.Name() == gatherFactsModule); err != nil {
		b.Warn.At(diag.Pos{}, "the facts of %s cannot be cached: %v", host.Name, err)
	}
}

func (b *batch) notify(c *cursor, notifications []playbook.Setting) {
	for _, notification := range notifications {
		name := notification.Raw.(string)
		const unknown = "no handler is named %q, and none listens to it"
		switch {
		case len(b.handlers.Find(name)) > 0:
			c.pending.Notify(name)
		case config.ErrorOnMissingHandler.Get(b.Config):
			b.abort(diag.Errorf(notification.Pos, unknown, name).Suggest(name, b.handlers.Names()))
		default:
			b.Warn.At(notification.Pos, unknown, name)
		}
	}
}

// describeTask returns the variable ansible_failed_task.
func (j *job) describeTask() *value.Map {
	task, a := j.wave.step.task, j.result
	s := j.wave.batch.hostSettings(j.cursor, j.wave.step)
	tags, _ := task.TagNames(s.templates)
	when := value.NewList()
	for _, condition := range task.Get(playbook.When).Items() {
		when.Append(inertCopy(condition.Raw))
	}
	about := value.MapOf("name", looseText(task.Name, s), "action", task.Action, "args", a.args.Clone(), "tags", value.ListOf(tags),
		"when", when, "register", nil, "delegate_to", nil, "no_log", a.noLog, "ignore_errors", a.ignoreErrors)
	if task.Register != "" {
		about.Set("register", task.Register)
	}
	if a.delegateTo != nil {
		about.Set("delegate_to", a.delegateTo.Name)
	}
	return inertCopy(about).(*value.Map)
}

// inertCopy returns a raw value with its templates as plain text.
func inertCopy(v any) any {
	if !value.IsRaw(v) {
		return v
	}
	switch v := v.(type) {
	case *value.List:
		items := value.NewList()
		for _, item := range v.Items {
			items.Append(inertCopy(item))
		}
		return items
	case *value.Map:
		entries := value.NewMap(v.Len())
		for key, item := range v.All() {
			entries.Set(key, inertCopy(item))
		}
		return entries
	}
	text, _ := value.Source(v)
	return text
}
