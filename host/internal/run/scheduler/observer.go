package scheduler

import (
	"context"

	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// Observer follows the jobs of a run. It is called on the batch's goroutine.
type Observer interface {
	// Observe returns what follows a job that is about to run, or nil.
	Observe(job *Job) task.Observer
	// Applied is told of a job whose result has been taken in.
	Applied(job *Job)
}

// MetaObserver is an Observer that also has a say in the conditions of meta tasks.
type MetaObserver interface {
	// JudgeMeta returns whether the condition holds. judge works that out with a templar of the scope.
	JudgeMeta(w *Wave, c *Cursor, scope *vars.Scope, judge func(*templar.Templar) (bool, error)) (bool, error)
}

// Notifier is an Observer that notifies handlers by itself.
type Notifier interface {
	// EndingPlay is told of a host that comes to its play's last flush. notify reports whether any handler has heard.
	EndingPlay(play *playbook.Play, host string, notify func(name string) bool)
}

// askNotifiers is called as a host enters a step that may be a flush.
func (c *Cursor) askNotifiers(s *Step) {
	b := c.batch
	if len(b.scheduler.Observers) == 0 || !s.IsFlush() {
		return
	}
	for s.Parent.Parent != nil {
		s = s.Parent
	}
	for _, observer := range b.scheduler.Observers {
		if notifier, ok := observer.(Notifier); ok && s.Index == s.Parent.Block.Len()-1 {
			notifier.EndingPlay(b.play.source, c.Host().Name, func(name string) bool {
				heard := len(b.Handlers.Find(name)) > 0
				if heard {
					c.pending.Notify(name)
				}
				return heard
			})
		}
	}
}

// History records a run, and leads a resumed one through what an earlier one did. A host that is replayed takes part
// in waves as any other, but its jobs get their results from the history, and show nothing.
type History interface {
	// Batches returns a play's hosts in batches: those of the earlier run, or else as cut makes them. answers holds
	// the answers to the play's prompts that are not private.
	Batches(play *playbook.Play, hosts []string, answers map[string]any, cut func([]string) [][]string) ([][]string, error)
	// Begin is told of each batch of that play.
	Begin(batch *Batch) BatchHistory
}

// BatchHistory is the History of one batch. It acts through the exported methods of Batch and Cursor.
type BatchHistory interface {
	Observer

	// Advancing is called before a host's next step is worked out, and Finished if there is none.
	Advancing(c *Cursor)
	Finished(c *Cursor)
	// Meet is told of hosts that come to a step, and returns those that start it. Until their next, Runs then says
	// whether one does so for real.
	Meet(step *Step, cursors []*Cursor) []*Cursor
	Runs(c *Cursor) bool

	// Leader returns the host that acts for a whole wave.
	Leader(w *Wave) *Cursor
	// Once is Leader for a task that runs once for the batch; taken says that another wave has run it. It returns no
	// leader if the wave is to follow another host, and then that host's result if an earlier run gave it.
	Once(w *Wave, taken bool) (leader *Cursor, earlier *task.Result)
	// Admit returns the wave's jobs that count. It marks those that it replays, and Replay hands these back one by
	// one, with their results. Nothing is run while there are any, so a host that goes on finds all that the others had done.
	Admit(w *Wave) []*Job
	Replay(ctx context.Context) *Job
	// JudgeMeta returns whether a meta task's condition holds. judge works that out in the scope.
	JudgeMeta(w *Wave, c *Cursor, scope *vars.Scope, judge func() (bool, error)) (bool, error)
	// Included is told what an include has loaded.
	Included(step *Step, outcome *task.Outcome, loaded *playbook.Inclusion)
	// EndWave is told of a wave whose jobs have all been applied.
	EndWave(w *Wave)

	// Divert makes the failure in the wave that has just ended another host's too, unless the history knows better.
	Divert(w *Wave, c *Cursor)
	// Inherited is told of a host that has been given the failure of a run_once task on reaching it.
	Inherited(c *Cursor)
	// Cleared is told that clear_host_errors makes the failures so far final.
	Cleared()
}

// noHistory is the history of a run that keeps none.
type noHistory struct{}

func (noHistory) Batches(_ *playbook.Play, hosts []string, _ map[string]any, cut func([]string) [][]string) ([][]string, error) {
	return cut(hosts), nil
}

func (noHistory) Once(w *Wave, taken bool) (*Cursor, *task.Result) {
	if taken {
		return nil, nil
	}
	return w.Cursors[0], nil
}

func (noHistory) JudgeMeta(_ *Wave, _ *Cursor, _ *vars.Scope, judge func() (bool, error)) (bool, error) {
	return judge()
}

func (h noHistory) Begin(*Batch) BatchHistory                        { return h }
func (noHistory) Observe(*Job) task.Observer                         { return nil }
func (noHistory) Applied(*Job)                                       {}
func (noHistory) Advancing(*Cursor)                                  {}
func (noHistory) Finished(*Cursor)                                   {}
func (noHistory) Meet(_ *Step, cursors []*Cursor) []*Cursor          { return cursors }
func (noHistory) Runs(*Cursor) bool                                  { return true }
func (noHistory) Leader(w *Wave) *Cursor                             { return w.Cursors[0] }
func (noHistory) Admit(w *Wave) []*Job                               { return w.Jobs }
func (noHistory) Replay(context.Context) *Job                        { return nil }
func (noHistory) Included(*Step, *task.Outcome, *playbook.Inclusion) {}
func (noHistory) EndWave(*Wave)                                      {}
func (noHistory) Divert(w *Wave, c *Cursor)                          { c.Divert(w.Once) }
func (noHistory) Inherited(*Cursor)                                  {}
func (noHistory) Cleared()                                           {}
