package executor

import (
	"errors"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/run/events"
)

// inclusion is one child of an include: a file or a role, with one set of loop variables.
type inclusion struct {
	step  *step
	label string
	// hosts lists those that joined it in the wave that is ending.
	hosts []string
	first *attempt
}

// include loads what a wave's hosts asked for. Hosts that ask for the same share its steps, so they stay in step,
// as long as that keeps each host's own order.
func (b *batch) include(w *wave) {
	var joined []*inclusion
	for _, j := range w.jobs {
		if j.cursor.outcome != abi.OutcomeOK && j.cursor.outcome != abi.OutcomeChanged || j.result.failed() {
			continue
		}
		for _, a := range j.attempts {
			if a.includes == nil {
				continue
			}
			in, err := b.findInclusion(w.step, j.cursor, a)
			if err != nil {
				b.includeFailed(j, a, err)
				break
			}
			if j.replayed {
				continue
			}
			if in.hosts = append(in.hosts, j.cursor.Name); len(in.hosts) == 1 {
				joined, in.first = append(joined, in), a
			}
		}
	}
	slices.SortFunc(joined, func(x, y *inclusion) int { return x.step.index - y.step.index })
	for _, in := range joined {
		event := abi.Event{Type: abi.EventInclude, TaskID: w.step.taskID, Path: in.label, Hosts: in.hosts, Label: in.first.label}
		b.Events.Emit(events.Event{Event: event, NoLog: in.first.noLog})
		in.hosts, in.first = nil, nil
	}
}

// findInclusion gives a host the first fitting child after those that it has, and loads one if there is none.
func (b *batch) findInclusion(s *step, c *cursor, a *attempt) (*inclusion, error) {
	key, own := value.Repr(value.Tuple{a.includes, a.loopVars.Clone()}), c.included[s]
	i := slices.IndexFunc(s.inclusions[key], func(in *inclusion) bool { return len(own) == 0 || in.step.index > own[len(own)-1] })
	if i < 0 {
		in, err := b.load(s, a)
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
		c.included = map[*step][]int{}
	}
	c.included[s], c.descend = append(own, in.step.index), true
	c.totals.OK++
	return in, nil
}

func (b *batch) load(s *step, a *attempt) (*inclusion, error) {
	loaded, err := b.Loader.Include(s.task, a.includes, a.loopVars)
	if err != nil {
		return nil, err
	}
	var problems diag.List
	for task := range loaded.Body.Tasks(false) {
		problems.Add(prepare(task))
	}
	for _, handler := range loaded.Handlers {
		problems.Add(prepare(handler))
	}
	if problems != nil {
		return nil, &playbook.Invalid{Problems: problems}
	}
	if b.Journal != nil {
		b.Journal.Included(b.entryOf(s), a.includes, a.loopVars, loaded)
	}
	b.handlers.Add(loaded.Handlers)
	for _, role := range loaded.Public {
		b.vars.Expose(role)
	}
	return &inclusion{step: b.child(s, len(s.children), loaded.Body), label: loaded.Label}, nil
}

// includeFailed fails the host if what it asked for is not there. A file that is there and broken ends the run.
func (b *batch) includeFailed(j *job, a *attempt, err error) {
	if !errors.Is(err, playbook.ErrMissing) {
		b.abort(err)
		return
	}
	failure := &attempt{job: j, noLog: a.noLog}
	failure.failWith(err)
	j.result = failure
	if !j.replayed {
		b.Events.Emit(failure.event(abi.EventResult))
	}
	b.hostFailed(j, false)
}
