package journal

import "slices"

// Track is what one host has done in one play. A resumed run uses it up, step by step.
type Track struct {
	// Steps are finished. Open comes after them: it failed, or was cut off.
	Steps []*Step
	Open  *Step
	// Done says that the host came to the end of the play.
	Done bool
	// Aftermath is for the next step that the host starts: see Step.
	Aftermath []*Step

	*history
	// after takes the records that follow a stop, and diverted is that stop if another host caused it.
	after    *Track
	diverted *Step
	cleared  bool
}

// Course is what a host does at a task.
type Course uint8

// The courses.
const (
	// Run runs the task. With a step, that has the items that are finished.
	Run Course = iota
	// Replay takes the outcome from the step.
	Replay
	// Pass leaves out a task that was not there when the host came by.
	Pass
	// Leave ends the play for a host that had finished it.
	Leave
	// Stray means that the playbook no longer leads to the step.
	Stray
)

// Ahead reports whether the host got further than it has come again.
func (t *Track) Ahead() bool { return len(t.Steps) > 0 || t.Open != nil }

// Divert takes the next step if it is another host's failure.
func (t *Track) Divert() *Step {
	if len(t.Steps) == 0 || t.Steps[0].Kind != Diverted {
		return nil
	}
	return t.take(0)
}

func (t *Track) take(i int) *Step {
	s := t.Steps[i]
	copy(t.Steps[1:], t.Steps[:i])
	t.Steps[0], t.Steps = nil, t.Steps[1:]
	return s
}

// TakeAftermath takes what the host did because it had stopped at the place that it has come to again.
func (t *Track) TakeAftermath() (steps []*Step) {
	from := &t.Aftermath
	if len(t.Steps) > 0 {
		from = &t.Steps[0].Aftermath
	} else if t.Open != nil {
		from = &t.Open.Aftermath
	}
	steps, *from = *from, nil
	return steps
}

// Orphans takes the next steps whose tasks the host will not come to: those that were removed since, and fact
// gathering that the cache has made needless. next is the task that the host has come to, if that is known.
func (t *Track) Orphans(next *Entry) (orphans []*Step) {
	orphaned := func(s *Step) bool {
		e := t.entries[s.Task]
		return e != nil && e != next && (e.gone() || e.Kind == gatherKind && next != nil)
	}
	for len(t.Steps) > 0 && orphaned(t.Steps[0]) {
		orphans = append(orphans, t.take(0))
	}
	if len(t.Steps) == 0 && t.Open != nil && orphaned(t.Open) {
		t.Open, t.Aftermath = nil, t.Open.Aftermath
	}
	return orphans
}

// Meet says what the host does at a task, and takes the step that goes with it.
func (t *Track) Meet(task *Entry, flush int) (Course, *Step) {
	// A role that is included twice brings its handlers twice, and which copy runs depends on the other hosts.
	matches := func(s *Step) bool {
		return s.Flush == flush && (s.Task == task.ID || flush != 0 && t.entries[s.Task].Digest == task.Digest)
	}
	for i, s := range t.Steps {
		if matches(s) {
			return Replay, t.take(i)
		} else if flush == 0 || s.Flush != flush {
			break
		}
	}
	left := t.Steps
	switch open := t.Open; {
	case len(left) == 0 && open != nil && matches(open):
		t.Open = nil
		return Run, open
	case open != nil && len(left) == 0:
		left = []*Step{open}
	case len(left) == 0 && t.Done:
		return Leave, nil
	case len(left) == 0:
		return Run, nil
	}
	beyond := func(s *Step) bool { return s != nil && s.Flush != flush }
	if task.since > left[0].began || task.Kind == gatherKind || flush != 0 && (t.Done || beyond(t.Open) || slices.ContainsFunc(left, beyond)) {
		return Pass, nil
	}
	return Stray, left[0]
}
