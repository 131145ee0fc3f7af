package executor

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/events"
)

// job is one host's part of a wave. It runs on a worker, where it reads the run's state and changes only itself.
type job struct {
	wave   *wave
	cursor *cursor

	// attempts has one for each loop item, or the only one. result is that one, or the loop's summary.
	attempts []*attempt
	result   *attempt
	looped   bool
	// held has the events of an ordered wave's job, until its turn comes.
	held []events.Event
	// shown says that the debugger has shown the result already.
	done, shown bool

	// editedArgs and editedVars hold what the operator changed in the debugger.
	editedArgs, editedVars *value.Map

	// With a journal, a job is replayed or has notes, and keeps its scope.
	replayed bool
	notes    *notes
	scope    *vars.Scope
}

func (j *job) run(ctx context.Context) {
	defer j.recordResult(ctx)
	defer j.survive()
	b, s := j.wave.batch, j.wave.step
	j.attempts, j.held, j.looped = nil, nil, false
	j.emit(events.Event{Event: abi.Event{Type: abi.EventHostStart, TaskID: s.taskID, Host: j.cursor.Name}})

	scope, err := b.vars.Scope(j.cursor.Host, s.vars)
	j.watch(scope)
	if j.editedVars != nil {
		scope = scope.With(j.editedVars)
	}
	scope.Fallback = func(name string) (any, bool) { return j.connectionVariable(scope, j.cursor.Name, name) }
	j.guardSecrets(scope)
	if err == nil && s.task.Loop != nil {
		j.runLoop(ctx, scope)
		return
	}
	j.result = j.newAttempt(scope, nil)
	if !j.result.recall(ctx, nil) {
		j.result.fail(err)
		j.result.run(ctx)
	}
	j.attempts = []*attempt{j.result}
}

// survive turns a fault of the engine into the failure of one task, so that other hosts are not left mid-change.
func (j *job) survive() {
	if cause := recover(); cause != nil {
		j.wave.batch.Log.Error("a task panicked", "cause", cause, "stack", string(debug.Stack()))
		j.attempts, j.looped, j.result = nil, false, &attempt{job: j}
		j.result.failWith(fmt.Errorf("a fault in Playwarden stopped this task: %v; --log-level error shows where", cause))
	}
}

func (j *job) emit(event events.Event) {
	if j.wave.ordered {
		j.held = append(j.held, event)
	} else {
		j.wave.batch.Events.Emit(event)
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func seconds(v any, fallback float64) time.Duration {
	if given, ok := value.Float(v); ok {
		fallback = given
	}
	return time.Duration(fallback * float64(time.Second))
}
