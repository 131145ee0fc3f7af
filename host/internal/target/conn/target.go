package conn

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/forkserver"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// Target is a host as one task reaches it. It is safe for concurrent use.
type Target struct {
	pool   *Pool
	slot   *slot
	launch launch
	dir    string
	// task is shared with the targets that are derived from this one.
	task          *task
	rawOnTerminal bool
	way           *Way
}

// task stands for one task on one host.
type task struct {
	// touched says that it has sent something that may change the host.
	touched atomic.Bool
}

// Batch is operations that share a round trip.
type Batch struct {
	Ops []abi.Op
	// Env applies to Exec, Expand, Which, System and a Write's validation.
	Env map[string]string
	// Content opens what a handle names. It may be called on another goroutine, one handle at a time,
	// and again for the same handle.
	Content func(handle int) (io.ReadCloser, error)
	// Scopes narrow what the operations may reach. They do not apply to Raw.
	Scopes []ops.Scope
	// Watch, if set, is given the output of each Exec and Raw that is Live, before Do returns.
	Watch ops.Watcher
	// Python and Ahead are as in ops.Batch.
	Python *forkserver.Call
	Ahead  *ops.Ahead
}

// Local reports whether the target is the controller.
func (t *Target) Local() bool { return t.slot.Local }

// Shell returns the shell that runs command lines.
func (t *Target) Shell() string { return t.launch.shell }

// Key is equal for targets that have the same connection and become user.
func (t *Target) Key() any {
	return struct {
		slot *slot
		user string
	}{t.slot, t.launch.become.User}
}

// Do runs a batch, and returns a reply for each operation. It takes one round trip, unless Raw is mixed with other
// operations. When ctx ends, a running command is stopped, unless it is never to be killed.
//
// An operation's failure is in its reply. An error is ctx's, an *UnreachableError, or a reason to fail the task.
func (t *Target) Do(ctx context.Context, batch Batch) ([]abi.Reply, error) {
	if t.mayResetHosts(batch.Ops) {
		defer t.pool.noteActivity(true)
	}
	if slices.ContainsFunc(batch.Ops, func(op abi.Op) bool { return changes(op) && !ops.MayAskAhead(op) }) {
		defer t.changeCount().Add(1)
	}
	t.dismissUserAgents(batch.Ops)
	replies, err := ops.InOrder(batch.Ops, func(first int) ([]abi.Reply, error) {
		rest := batch.Ops[first:]
		raw := slices.IndexFunc(rest, func(op abi.Op) bool { return op.Raw != nil })
		if raw == 0 {
			reply, err := t.raw(ctx, rest[0].Raw, batch.Watch)
			return []abi.Reply{reply}, err
		}
		if raw > 0 {
			rest = rest[:raw]
		}
		return t.operate(ctx, rest, batch)
	})
	if err != nil {
		return nil, t.markUnknown(err)
	}
	return replies, nil
}

func (t *Target) inProcess() bool { return t.Local() && !t.launch.become.Active() }

func (t *Target) operate(ctx context.Context, list []abi.Op, from Batch) (replies []abi.Reply, err error) {
	batch := ops.Batch{Ops: list, Env: from.Env, Scopes: from.Scopes, Dir: t.dir, Content: func(index int) (io.ReadCloser, error) {
		if from.Content == nil {
			return nil, errors.New("the handle names no content")
		}
		return from.Content(ops.Handle(list[index]))
	}}
	batch.Watch, batch.Python, batch.Ahead, batch.Run = from.Watch, from.Python, from.Ahead, t.pool.run
	mayChange := slices.ContainsFunc(list, changes)
	// A job needs a process that outlives this one, and the agent is the only program that is surely ours.
	if t.inProcess() && !slices.ContainsFunc(list, func(op abi.Op) bool { return op.Exec != nil && op.Exec.Job != nil }) {
		if mayChange {
			t.task.touched.Store(true)
		}
		replies = ops.Machine{Scratch: t.localScratch, Ledger: t.localLedger(), Pythons: &t.pool.pythons}.Run(ctx, batch)
		return replies, ctx.Err()
	}
	if slices.ContainsFunc(list, func(op abi.Op) bool { return op.HTTP != nil }) {
		t = new(*t)
		t.launch.web = true
	}
	if t.inProcess() {
		t.localLedger().NoteJob()
	}
	err = t.withAgent(ctx, !mayChange, func(ctx context.Context, a *agent) error {
		touchedBefore := t.task.touched.Load()
		if mayChange {
			t.task.touched.Store(true)
		}
		batch.Origin = a.origin(t.task)
		began := time.Now()
		replies, err = a.client.Do(ctx, batch)
		if err != nil {
			return err
		}
		if !mayChange && !t.Local() {
			t.slot.noteAnswerTime(time.Since(began))
		}
		err = a.retireIfStale(replies[0])
		if err != nil && mayChange && !touchedBefore {
			t.task.touched.Store(false) // The agent did nothing.
		}
		return err
	})
	return replies, err
}

// changes reports whether an operation may change the target, and so must never be repeated.
func changes(op abi.Op) bool { return ops.Inspect(op).Effect != ops.Looks }

// Download streams a file from the target to w. A file that cannot be read is an *abi.Error.
func (t *Target) Download(ctx context.Context, path string, w io.Writer) error {
	if !t.inProcess() {
		return t.withAgent(ctx, false, func(ctx context.Context, a *agent) error { return a.client.Download(ctx, t.dir, path, w) })
	}
	file, err := ops.Open(t.dir, path)
	if err != nil {
		return ops.Describe(err)
	}
	defer file.Close()
	if err = ops.Copy(ctx, w, file); err != nil && ctx.Err() == nil {
		return ops.Describe(err)
	}
	return err
}

// Reset drops the connection, so that the next operation logs in again. Tasks that are using it finish first.
func (t *Target) Reset() { t.pool.retire(t.slot) }

// Reconnect drops the connection, and makes one attempt at a new one.
func (t *Target) Reconnect(ctx context.Context) error {
	t.Reset()
	l, err := t.acquire(ctx, true)
	if err == nil {
		l.release()
	}
	return err
}
