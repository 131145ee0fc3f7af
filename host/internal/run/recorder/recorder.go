// Package recorder keeps a run's journal, and leads a resumed run through what the journal holds. It is the
// scheduler's History, and an observer of each task. The package journal has the file's format.
package recorder

import (
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/journal"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
	"github.com/playwarden/playwarden/host/internal/run/task"
)

// Recorder implements scheduler.History.
type Recorder struct {
	journal *journal.Journal
	unknown journal.Choices
	tasks   *task.Runner
	// playID names the current play in the journal.
	playID int
	// ranAnything says that the run is past replaying alone.
	ranAnything bool
	// resumeFromHere holds the hosts that have stopped at a step, which a resumed run tries again.
	resumeFromHere map[string]bool

	// groupsDigest is that of the groups before any task changed them, and digests has those of variables' values.
	groupsDigest string
	digests      map[any]string
	// othersUsed holds the variables of other hosts that a step has recorded already.
	othersUsed map[use]bool
}

// New returns a recorder. unknown says what to do with the tasks whose outcomes the earlier run never saw.
func New(j *journal.Journal, unknown journal.Choices, tasks *task.Runner) *Recorder {
	return &Recorder{
		journal: j, unknown: unknown, tasks: tasks, resumeFromHere: map[string]bool{},
		groupsDigest: j.Digest(tasks.Env.Inventory.Groups()), digests: map[any]string{}, othersUsed: map[use]bool{},
	}
}

// Batches implements scheduler.History.
func (r *Recorder) Batches(play *playbook.Play, hosts []string, answers map[string]any, cut func([]string) [][]string) (batches [][]string, err error) {
	digests := map[string]string{}
	for name, answer := range answers {
		digests[name] = r.journal.Digest(answer)
	}
	r.playID, batches, err = r.journal.BeginPlay(play, hosts, digests, cut)
	return batches, err
}

// Begin implements scheduler.History.
func (r *Recorder) Begin(batch *scheduler.Batch) scheduler.BatchHistory {
	b := &batchRecorder{run: r, journal: r.journal, batch: batch, hosts: make([]hostRecord, len(batch.Cursors))}
	for i, c := range batch.Cursors {
		b.hosts[i].track = r.journal.Track(c.Host().Name, r.playID)
	}
	b.once = findOnceSteps(b.hosts)
	return b
}

// batchRecorder implements scheduler.BatchHistory.
type batchRecorder struct {
	run     *Recorder
	journal *journal.Journal
	batch   *scheduler.Batch
	// hosts has one for each cursor, by its number.
	hosts []hostRecord
	once  onceSteps
	// replays holds the jobs that take their results from the journal, in the order in which they ended.
	replays []*scheduler.Job
	// lastWave describes the wave that ended last.
	lastWave waveEnd
}

// hostRecord is one host's part of the journal.
type hostRecord struct {
	track *journal.Track
	// course, step and place are for the task that the host has started last. step may be nil.
	course journal.Course
	step   *journal.Step
	place  journal.Place
	// job follows that task if the host runs it, and scope is the host's if it is replayed.
	job   *jobRecorder
	scope *vars.Scope
	// owesPass says that another host runs the task for this one. diverted says that the host's last step was a
	// recorded diversion, and done that its end is recorded.
	owesPass, diverted, done bool
}

func (b *batchRecorder) of(c *scheduler.Cursor) *hostRecord { return &b.hosts[c.Number] }

func (b *batchRecorder) warn(pos diag.Pos, format string, args ...any) {
	b.run.tasks.Env.Warn.At(pos, format, args...)
}

func (b *batchRecorder) entryOf(s *scheduler.Step) *journal.Entry {
	return b.journal.Task(s.Parent.Block, s.Index, s.Task)
}

// writeStep ends the run if a step cannot be recorded, since a resumed run would repeat it.
func (b *batchRecorder) writeStep(step *journal.Step) { b.batch.Abort(b.journal.Step(step)) }

const startAnew = "undo the change, or start anew without --resume"
