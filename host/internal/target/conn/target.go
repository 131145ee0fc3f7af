package conn

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/agent/protocol"
)

// Target is a host as one task reaches it. It is safe for concurrent use.
type Target struct {
	pool   *Pool
	slot   *slot
	launch launch
	dir    string
	useTTY bool
	// touched is shared with the targets that are derived from this one.
	touched *atomic.Bool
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
}

// Local reports whether the target is the controller.
func (t *Target) Local() bool { return t.slot.local }

// Shell returns the shell that runs command lines.
func (t *Target) Shell() string { return t.launch.shell }

// Key is equal for targets that have the same connection and become user.
func (t *Target) Key() any {
	return struct {
		slot *slot
		user string
	}{t.slot, t.launch.become.user}
}

// Do runs a batch, and returns a reply for each operation. It takes one round trip, unless Raw is mixed with other
// operations. When ctx ends, a running command's process group is killed.
//
// An operation's failure is in its reply. An error is ctx's, an *UnreachableError, or a reason to fail the task.
func (t *Target) Do(ctx context.Context, batch Batch) ([]abi.Reply, error) {
	replies := make([]abi.Reply, len(batch.Ops))
	for done := 0; done < len(replies); {
		rest := batch.Ops[done:]
		var part []abi.Reply
		var err error
		if raw := slices.IndexFunc(rest, func(op abi.Op) bool { return op.Raw != nil }); raw == 0 {
			part = make([]abi.Reply, 1)
			part[0], err = t.raw(ctx, rest[0].Raw, batch.Watch)
		} else {
			if raw > 0 {
				rest = rest[:raw]
			}
			part, err = t.operate(ctx, rest, batch)
		}
		if err != nil {
			return nil, t.weigh(err)
		}
		done += copy(replies[done:], part)
		for i, reply := range part {
			if reply.Error != nil && !rest[i].Try {
				ops.Skip(replies[done:])
				return replies, nil
			}
		}
	}
	return replies, nil
}

func (t *Target) inProcess() bool { return t.Local() && t.launch.become == become{} }

func (t *Target) operate(ctx context.Context, list []abi.Op, from Batch) (replies []abi.Reply, err error) {
	batch := ops.Batch{Ops: list, Env: from.Env, Scopes: from.Scopes, Dir: t.dir, Content: func(index int) (io.ReadCloser, error) {
		if from.Content == nil {
			return nil, errors.New("the handle names no content")
		}
		return from.Content(ops.Handle(list[index]))
	}}
	batch.Watch, batch.Run = from.Watch, t.pool.run
	if slices.ContainsFunc(list, needsIdleUser) {
		t.pool.dismissAgents(t.slot)
	}
	mayChange := slices.ContainsFunc(list, changes)
	// A job needs a process that outlives this one, and the agent is the only program that is surely ours.
	if t.inProcess() && !slices.ContainsFunc(list, func(op abi.Op) bool { return op.Exec != nil && op.Exec.Job != nil }) {
		if mayChange {
			t.touched.Store(true)
		}
		replies = ops.Machine{Scratch: t.localScratch, Ledger: t.localLedger()}.Run(ctx, batch)
		return replies, ctx.Err()
	}
	if slices.ContainsFunc(list, func(op abi.Op) bool { return op.HTTP != nil }) {
		t = new(*t)
		t.launch.web = true
	}
	if t.inProcess() {
		t.localLedger().NoteJob()
	}
	batch.Fresh = t.launch.become != become{}
	err = t.withAgent(ctx, !mayChange, func(c *protocol.Client) error {
		if mayChange {
			t.touched.Store(true)
		}
		replies, err = c.Do(ctx, batch)
		if err == nil && batch.Fresh && replies[0].Error != nil && replies[0].Error.Code == ops.CodeStale {
			batch.Fresh = false
			return errStale
		}
		return err
	})
	return replies, err
}

// changes reports whether an operation may change the target, and so must never be repeated.
func changes(op abi.Op) bool {
	return op.Stat == nil && op.Read == nil && op.Walk == nil && op.Glob == nil && op.Expand == nil && op.Which == nil &&
		op.IDs == nil && op.System == nil && op.Space == nil && op.Connect == nil && op.Ping == nil
}

// localScratch finds a private folder on the controller in which programs can be run.
func (t *Target) localScratch() (string, error) {
	var problems []error
	for _, place := range t.launch.places() {
		dir := t.pool.localFolder(place)
		err := ops.PrivateFolder(dir)
		if err == nil {
			err = allowsPrograms(dir)
		}
		if err == nil {
			ops.Sweep(dir)
			return dir, nil
		}
		problems = append(problems, err)
	}
	return "", errors.Join(problems...)
}

// Download streams a file from the target to w. A file that cannot be read is an *abi.Error.
func (t *Target) Download(ctx context.Context, path string, w io.Writer) error {
	if !t.inProcess() {
		return t.withAgent(ctx, false, func(c *protocol.Client) error { return c.Download(ctx, t.dir, path, w) })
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
	l, err := t.pool.acquire(ctx, t.slot, 0)
	if err == nil {
		l.release()
	}
	return err
}

// withAgent calls use with the target's agent. It tries once more if the connection is lost before the call or
// during a harmless one, and if use returns errStale.
func (t *Target) withAgent(ctx context.Context, harmless bool, use func(*protocol.Client) error) error {
	again, err := t.tryAgent(ctx, harmless, use)
	if again {
		t.pool.options.Log.Debug("asking again", "error", err)
		_, err = t.tryAgent(ctx, harmless, use)
	}
	if errors.Is(err, errStale) {
		_, err = t.tryAgent(ctx, harmless, use)
	}
	return t.weigh(err)
}

func (t *Target) tryAgent(ctx context.Context, harmless bool, use func(*protocol.Client) error) (again bool, err error) {
	l, err := t.pool.acquire(ctx, t.slot, t.slot.retries)
	if err != nil {
		return false, err
	}
	defer l.release()
	a, err := l.agent(ctx, t.launch)
	if err != nil {
		return ctx.Err() == nil && l.broken(), err
	}
	defer l.releaseAgent(a)
	if err = use(a.client); errors.Is(err, errStale) {
		l.retireAgent(a)
	} else if err != nil && ctx.Err() != nil {
		t.pool.cancelled.Store(a, true)
	}
	if errors.Is(err, protocol.ErrClosed) || errors.Is(err, protocol.ErrMalformed) {
		return harmless, l.lost(a.obituary(err))
	}
	return false, err
}
