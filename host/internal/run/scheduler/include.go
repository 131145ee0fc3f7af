package scheduler

import (
	"errors"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/run/events"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// inclusion is one child of an include: a file or a role, with one set of loop variables.
type inclusion struct {
	step  *Step
	label string
	// hosts lists those that joined it in the wave that is ending, and first is the item of the first of them.
	hosts []string
	first *task.Outcome
}

// include loads what a wave's hosts asked for. Hosts that ask for the same share its steps, so they stay in step,
// as long as that keeps each host's own order.
func (b *Batch) include(w *Wave) {
	if !task.Includes(w.Step.Task) {
		return
	}
	var joined []*inclusion
	for _, job := range w.Jobs {
		if job.Result.Outcome.Succeeded() {
			joined = b.includeFor(job, joined)
		}
	}
	slices.SortFunc(joined, func(x, y *inclusion) int { return x.step.Index - y.step.Index })
	for _, in := range joined {
		event := abi.Event{Type: abi.EventInclude, TaskID: w.Step.taskID, Path: in.label, Hosts: in.hosts, Label: in.first.Label}
		b.scheduler.Events.Emit(events.Event{Event: event, NoLog: in.first.Flags.NoLog})
		in.hosts, in.first = nil, nil
	}
}

// includeFor gives one host its inclusions, and appends to joined those that it is the wave's first to join.
func (b *Batch) includeFor(job *Job, joined []*inclusion) []*inclusion {
	for _, item := range job.Result.Items {
		if item.Effects.Include == nil {
			continue
		}
		in, err := b.findInclusion(job.Wave.Step, job.Cursor, item)
		if err != nil {
			b.includeFailed(job, item, err)
			break
		}
		if job.Replayed {
			continue
		}
		if in.hosts == nil {
			joined, in.first = append(joined, in), item
		}
		in.hosts = append(in.hosts, job.Cursor.Host().Name)
	}
	return joined
}

// findInclusion gives a host the first fitting child after those that it has, and loads one if there is none.
func (b *Batch) findInclusion(s *Step, c *Cursor, item *task.Outcome) (*inclusion, error) {
	key, own := value.Repr(value.Tuple{item.Effects.Include, item.LoopVars.Clone()}), c.included[s]
	i := slices.IndexFunc(s.inclusions[key], func(in *inclusion) bool { return len(own) == 0 || in.step.Index > own[len(own)-1] })
	if i < 0 {
		in, err := b.load(s, item)
		if err != nil {
			return nil, err
		}
		if s.inclusions == nil {
			s.inclusions = map[string][]*inclusion{}
		}
		i = len(s.inclusions[key])
		s.inclusions[key] = append(s.inclusions[key], in)
	}
	in := s.inclusions[key][i]
	if c.included == nil {
		c.included = map[*Step][]int{}
	}
	c.included[s], c.descend = append(own, in.step.Index), true
	c.member.totals.OK++
	return in, nil
}

func (b *Batch) load(s *Step, item *task.Outcome) (*inclusion, error) {
	loaded, err := b.scheduler.Loader.Include(s.Task, item.Effects.Include, item.LoopVars)
	if err != nil {
		return nil, err
	}
	for source := range loaded.Body.Tasks(false) {
		action.Warm(source.Module, b.scheduler.Actions)
	}
	b.history.Included(s, item, loaded)
	b.Handlers.Add(loaded.Handlers)
	for _, role := range loaded.Roles {
		b.play.vars.Expose(role)
	}
	return &inclusion{step: b.child(s, len(s.children), loaded.Body), label: loaded.Label}, nil
}

// includeFailed fails the host if what it asked for is not there. A file that is there and broken ends the run.
func (b *Batch) includeFailed(job *Job, item *task.Outcome, err error) {
	if !errors.Is(err, playbook.ErrMissing) {
		b.Abort(err)
		return
	}
	failure := task.Failed(err, job.Wave.Step.Task.Pos)
	failure.Flags.NoLog = item.Flags.NoLog
	job.Result.Outcome = failure
	if !job.Replayed {
		b.scheduler.Events.Emit(job.Request.Event(abi.EventResult, failure))
	}
	b.hostFailed(job.Cursor, &job.Result)
	// Ansible's recap counts it as failed even where a rescue takes it up.
	job.Cursor.member.totals.Failed++
}
