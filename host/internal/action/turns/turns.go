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

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// Everything is the path of an edit that may touch any file.
const Everything = "/"

// queues holds the edits of each machine that are under way or waiting, in order of arrival. It belongs to the
// process, since the files are the same whichever run or kind of module edits them.
var queues = struct {
	sync.Mutex
	byMachine map[any][]*edit
}{byMachine: map[any][]*edit{}}

type edit struct {
	// resolve starts to work out files, once. Read them after resolved is closed.
	resolve  func()
	files    []string
	resolved chan struct{}
	ended    chan struct{}
}

// Take waits until no earlier edit of the machine concerns one of the paths, and returns the function that ends this
// one's turn. A folder stands for all that is under it. A path may hold ~ and $NAME, for the environment env.
func Take(ctx context.Context, target *conn.Target, env map[string]string, paths []string) (end func(), err error) {
	if len(paths) == 0 {
		return func() {}, nil
	}
	own := &edit{resolved: make(chan struct{}), ended: make(chan struct{})}
	own.resolve = sync.OnceFunc(func() {
		go func() {
			defer close(own.resolved)
			own.files = realFiles(ctx, target, env, paths)
		}()
	})
	earlier, end := join(target.Machine(), own)
	for _, other := range earlier {
		own.resolve()
		other.resolve()
	}
	for _, other := range earlier {
		if err := own.waitFor(ctx, other); err != nil {
			end()
			return nil, err
		}
	}
	return end, nil
}

// join puts an edit at the end of a machine's queue. Since each waits only for earlier ones, none can wait in a circle.
func join(machine any, own *edit) (earlier []*edit, leave func()) {
	queues.Lock()
	defer queues.Unlock()
	earlier = slices.Clone(queues.byMachine[machine])
	queues.byMachine[machine] = append(queues.byMachine[machine], own)
	return earlier, func() {
		close(own.ended)
		queues.Lock()
		defer queues.Unlock()
		queues.byMachine[machine] = slices.DeleteFunc(queues.byMachine[machine], func(e *edit) bool { return e == own })
		if len(queues.byMachine[machine]) == 0 {
			delete(queues.byMachine, machine)
		}
	}
}

// waitFor returns when other has ended, or is known to concern other files.
func (e *edit) waitFor(ctx context.Context, other *edit) error {
	for _, resolved := range []chan struct{}{e.resolved, other.resolved} {
		select {
		case <-resolved:
		case <-other.ended:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if !overlap(e.files, other.files) {
		return nil
	}
	select {
	case <-other.ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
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
