// Package turns makes tasks that edit the same file of one machine run one after another. Hosts that delegate an edit
// of one file would otherwise all read it before any has written, and only one edit would last.
//
// Which file a path means, only the target knows. It is asked only when two edits of one machine overlap in time, so
// a machine that one host uses pays no round trip.
package turns

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// Everything is the path of an edit that may touch any file.
const Everything = "/"

// Edit is what a task is about to rewrite.
type Edit struct {
	Target *conn.Target
	// Delegated has the edit compared with those at other addresses too, since a machine may have several.
	Delegated bool
	// Paths may hold ~ and $NAME, for the environment Env. A folder stands for all that is under it.
	Paths []string
	Env   map[string]string
}

// queue holds the turns that are under way or waiting, in order of arrival. It belongs to the process, since the files
// are the same whichever run or kind of module edits them.
var queue struct {
	sync.Mutex
	turns []*turn
}

type turn struct {
	address   any
	delegated bool
	identity  *answer[string]
	files     *answer[[]string]
	ended     chan struct{}
}

// answer is something that a target is asked once, and only if it is needed.
type answer[T any] struct {
	// ask returns at once. Read value after ready is closed.
	ask   func()
	ready chan struct{}
	value T
}

func newAnswer[T any](find func() T) *answer[T] {
	a := &answer[T]{ready: make(chan struct{})}
	a.ask = sync.OnceFunc(func() {
		go func() {
			defer close(a.ready)
			a.value = find()
		}()
	})
	return a
}

// Take waits until no earlier edit of the machine concerns one of the paths, and returns the function that ends this
// one's turn.
func Take(ctx context.Context, e Edit) (end func(), err error) {
	if len(e.Paths) == 0 {
		return func() {}, nil
	}
	own := &turn{address: e.Target.Address(), delegated: e.Delegated, ended: make(chan struct{})}
	own.files = newAnswer(func() []string { return realFiles(ctx, e.Target, e.Env, e.Paths) })
	own.identity = newAnswer(func() string {
		identity, _ := e.Target.Identity(ctx) // The task itself meets the error, and reports it better.
		return identity
	})
	earlier := own.join()
	for _, other := range earlier { // The questions go out side by side.
		if other.address == own.address {
			own.files.ask()
			other.files.ask()
		} else {
			own.identity.ask()
			other.identity.ask()
		}
	}
	for _, other := range earlier {
		if own.conflicts(ctx, other) {
			other.await(ctx, other.ended)
		}
		if ctx.Err() != nil {
			own.leave()
			return nil, ctx.Err()
		}
	}
	return func() {
		if e.Target.Touched() {
			noteWritten(e.Delegated)
		}
		own.leave()
	}, nil
}

// written counts the turns that have ended and may have written something.
var written struct{ all, delegated atomic.Uint64 }

func noteWritten(delegated bool) {
	written.all.Add(1)
	if delegated {
		written.delegated.Add(1)
	}
}

// WrittenElsewhere counts those of them that an edit would have waited for, even at another address. What was read of a
// file is out of date once that has grown.
func WrittenElsewhere(delegated bool) uint64 {
	if delegated {
		return written.all.Load()
	}
	return written.delegated.Load()
}

// join puts a turn at the end of the queue, and returns those that may be on its machine. Since each waits only for
// earlier ones, none can wait in a circle.
func (t *turn) join() (earlier []*turn) {
	queue.Lock()
	defer queue.Unlock()
	for _, other := range queue.turns {
		if other.address == t.address || other.delegated || t.delegated {
			earlier = append(earlier, other)
		}
	}
	queue.turns = append(queue.turns, t)
	return earlier
}

func (t *turn) leave() {
	close(t.ended)
	queue.Lock()
	defer queue.Unlock()
	queue.turns = slices.DeleteFunc(queue.turns, func(other *turn) bool { return other == t })
}

// conflicts reports whether other concerns one of this turn's files. It gives up with false when other or ctx ends.
func (t *turn) conflicts(ctx context.Context, other *turn) bool {
	if other.address != t.address {
		known := other.await(ctx, t.identity.ready, other.identity.ready)
		if !known || t.identity.value != other.identity.value {
			return false
		}
	}
	t.files.ask()
	other.files.ask()
	known := other.await(ctx, t.files.ready, other.files.ready)
	return known && overlap(t.files.value, other.files.value)
}

// await reports whether all the channels were closed before the turn or ctx ended.
func (t *turn) await(ctx context.Context, channels ...chan struct{}) bool {
	for _, channel := range channels {
		select {
		case <-channel:
		case <-t.ended:
			return false
		case <-ctx.Done():
			return false
		}
	}
	return true
}

func overlap(these, those []string) bool {
	for _, this := range these {
		if slices.ContainsFunc(those, func(that string) bool { return holds(this, that) || holds(that, this) }) {
			return true
		}
	}
	return false
}

func holds(folder, file string) bool {
	rest, under := strings.CutPrefix(file, folder)
	return folder == Everything || under && (rest == "" || rest[0] == '/')
}

// realFiles asks the target where paths lead. Each gives two: where its links end, and its own place in its folder,
// since a module may replace a link instead of following it. What cannot be told counts as everything.
func realFiles(ctx context.Context, target *conn.Target, env map[string]string, paths []string) []string {
	paths, ok := expand(ctx, target, env, paths)
	if !ok || slices.Contains(paths, Everything) {
		return []string{Everything}
	}
	var ops []abi.Op
	for _, name := range paths {
		folder, _ := path.Split(name)
		ops = append(ops, abi.Op{Stat: &abi.Stat{Path: name, Resolve: true}}, abi.Op{Stat: &abi.Stat{Path: folder + ".", Resolve: true}})
	}
	replies, ok := ask(ctx, target, conn.Batch{Ops: ops})
	if !ok {
		return []string{Everything}
	}
	var files []string
	for i, name := range paths {
		_, last := path.Split(name)
		files = append(files, replies[2*i].File.Real, path.Join(replies[2*i+1].File.Real, last))
	}
	return files
}

func expand(ctx context.Context, target *conn.Target, env map[string]string, paths []string) (expanded []string, ok bool) {
	if !slices.ContainsFunc(paths, func(name string) bool { return strings.ContainsAny(name, "~$") }) {
		return paths, true
	}
	ops := make([]abi.Op, len(paths))
	for i, name := range paths {
		ops[i].Expand = &abi.Expand{Text: name}
	}
	replies, ok := ask(ctx, target, conn.Batch{Ops: ops, Env: env})
	for _, reply := range replies {
		expanded = append(expanded, reply.Path)
	}
	return expanded, ok
}

// ask drops errors: the task itself meets them, and reports them better.
func ask(ctx context.Context, target *conn.Target, batch conn.Batch) (replies []abi.Reply, ok bool) {
	replies, err := target.Do(ctx, batch)
	return replies, err == nil && !slices.ContainsFunc(replies, func(r abi.Reply) bool { return r.Error != nil })
}
