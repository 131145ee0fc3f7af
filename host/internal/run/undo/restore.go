package undo

import (
	"context"
	"io"
	"maps"
	"path"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// restore undoes a machine's steps. Each is decided anew from what is there then, whatever the preview said.
func (m *machine) restore(ctx context.Context, drain <-chan struct{}) error {
	for _, s := range m.steps {
		select {
		case <-drain:
			return terminal.ErrInterrupted
		default:
		}
		if !m.hasWork(s) {
			continue
		}
		if err := m.restoreStep(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

func (m *machine) restoreStep(ctx context.Context, s *step) error {
	const deepest = 64
	for range deepest {
		now, err := look(ctx, m.targets[s.Way], probesFor(s))
		if err != nil {
			return err
		}
		d := m.decide(s, now)
		r := &restorer{machine: m, decision: d, target: m.targets[s.Way], failed: map[string]string{}}
		r.noteBeginning(s)
		if err := r.run(ctx); err != nil {
			return err
		}
		m.result.take(d, r.failed)
		maps.Copy(d.left, r.failed)
		left := slices.Sorted(maps.Keys(d.left))
		s.end(left)
		m.noteSettled(s)
		m.note(record{Undone: &progress{Step: s.Number, Paths: left}})
		// Restoring a folder's mode may have opened the way to what it holds.
		wasClosed := slices.ContainsFunc(left, func(path string) bool { return now[path].Error != nil })
		if !wasClosed || len(d.restore) <= len(r.failed) {
			break
		}
	}
	return nil
}

// restorer carries out one decision.
type restorer struct {
	*machine
	*decision
	target *conn.Target
	// failed has the error for each path that could not be restored.
	failed map[string]string
}

func (r *restorer) noteBeginning(s *step) {
	var paths []string
	for _, restoration := range slices.Concat(r.decision.restore, r.decision.times) {
		paths = append(paths, restoration.path())
	}
	if len(r.decision.restore) > 0 {
		s.begin(paths)
		r.note(record{Undoing: &progress{Step: s.Number, Paths: paths}})
	}
}

func (r *restorer) run(ctx context.Context) error {
	for _, phase := range []func(context.Context) error{r.open, r.findTwins, r.clear, r.fill, r.settle} {
		if err := phase(ctx); err != nil {
			return err
		}
	}
	return nil
}

// open lifts the modes and flags that would keep what is there from being changed.
func (r *restorer) open(ctx context.Context) error {
	var request ops.NodeRequest
	for _, item := range r.decision.restore {
		if opened := item.now.Opened(); (item.remake || item.Role == replaced) && !opened.SameAttributes(item.now) {
			request.Settle = append(request.Settle, ops.Settlement{Node: opened, KeepTimes: true})
		}
	}
	if len(request.Settle) == 0 {
		return nil
	}
	_, err := r.target.Nodes(ctx, &request) // If one stays closed, the change that needed it says so.
	return err
}

// findTwins finds a name that each file with several still has. Of those that the step restores together, the first
// is the twin of the others.
func (r *restorer) findTwins(ctx context.Context) error {
	groups, going := map[inode][]*restoration{}, map[uint64][]string{}
	for _, item := range r.decision.restore {
		if item.remake {
			going[item.now.Inode] = append(going[item.now.Inode], item.path())
		}
		if item.remake && item.goal.Links > 1 && item.goal.Type != abi.Directory {
			groups[inodeOf(&item.goal)] = append(groups[inodeOf(&item.goal)], item)
		}
	}
	var request ops.NodeRequest
	var asked [][]*restoration
	for file, group := range groups {
		avoid := slices.Clone(going[file.number])
		for _, item := range group[1:] {
			item.twin, avoid = group[0].path(), append(avoid, item.path())
		}
		if len(group) < group[0].goal.Links {
			request.Twins = append(request.Twins, ops.TwinSearch{Node: group[0].goal, Hints: r.names[file], Avoid: avoid})
			asked = append(asked, group)
		}
	}
	if len(asked) == 0 {
		return nil
	}
	reply, err := r.target.Nodes(ctx, &request)
	if err != nil {
		return err
	}
	for i, group := range asked {
		if group[0].twin = reply.Twins[i]; group[0].twin == "" {
			r.result.Unlinked = append(r.result.Unlinked, group[0].path())
		}
	}
	return nil
}

// clear removes what cannot be replaced in one step, and makes the folders.
func (r *restorer) clear(ctx context.Context) error {
	replaceable := func(n *ops.Node) bool { return n.Type == abi.Regular || n.Type == abi.Symlink }
	var list []abi.Op
	var paths []string
	for _, item := range slices.Backward(r.decision.restore) {
		if item.remake && item.now.Type != abi.Absent && (!replaceable(item.now) || !replaceable(&item.goal)) {
			list, paths = append(list, abi.Op{Remove: &abi.Remove{Path: item.path(), Recursive: item.whole}}), append(paths, item.path())
		}
	}
	// Nothing may be made under a link that could not be removed, so the removals come first.
	if err := r.do(ctx, list, paths); err != nil {
		return err
	}
	list, paths = nil, nil
	for _, item := range r.decision.restore {
		if item.remake && item.goal.Type == abi.Directory && !r.hasFailed(item.path()) {
			private := abi.Attrs{Mode: new(uint32(0o700))}
			list, paths = append(list, abi.Op{Mkdir: &abi.Mkdir{Path: item.path(), Attrs: private}}), append(paths, item.path())
		}
	}
	return r.do(ctx, list, paths)
}

// hasFailed reports whether a path, or a folder above it, could not be made.
func (r *restorer) hasFailed(name string) bool {
	for above := name; len(r.failed) > 0 && above != "/"; above = path.Dir(above) {
		if reason := r.failed[above]; reason != "" {
			r.failed[name] = reason
			return true
		}
	}
	return false
}

// fill writes the files and the links.
func (r *restorer) fill(ctx context.Context) error {
	var list []abi.Op
	var paths []string
	for _, item := range r.decision.restore {
		if !item.remake || r.hasFailed(item.path()) {
			continue
		}
		var op abi.Op
		switch goal := &item.goal; {
		case item.twin != "":
			op.Link = &abi.Link{Path: goal.Path, Target: item.twin, Hard: true}
		case goal.Type == abi.Symlink:
			op.Link = &abi.Link{Path: goal.Path, Target: goal.Target}
		case goal.Type == abi.Regular:
			op.Write = writeOf(item)
		default:
			continue
		}
		list, paths = append(list, op), append(paths, item.path())
	}
	return r.do(ctx, list, paths)
}

func writeOf(r *restoration) *abi.Write {
	goal := &r.goal
	// A file that the run could only write in place, such as a bind mount, can only be restored so.
	inPlace := r.now.Type == abi.Regular && r.now.Inode == goal.Inode
	write := &abi.Write{Path: goal.Path, Handle: r.Content, Unsafe: &inPlace}
	// The old content must not be open to the wrong people, even until it has its owner.
	mode := goal.Mode & 0o777
	if r.now.Type != abi.Regular || r.now.UID != goal.UID || r.now.GID != goal.GID || !r.now.SameXattrs(goal) {
		mode &= 0o700
	}
	if !inPlace || mode != r.now.Mode&0o777 {
		write.Mode = &mode
	}
	return write
}

// do carries out an operation for each path, and notes those that fail.
func (r *restorer) do(ctx context.Context, list []abi.Op, paths []string) error {
	const mostAtOnce = 10_000
	for i := range list {
		list[i].Try = true
	}
	content := func(number int) (io.ReadCloser, error) { return io.NopCloser(r.content(number)), nil }
	for part := range slices.Chunk(list, mostAtOnce) {
		replies, err := r.target.Do(ctx, conn.Batch{Ops: part, Content: content})
		if err != nil {
			return err
		}
		for i, reply := range replies {
			if reply.Error != nil {
				r.failed[paths[i]] = reply.Error.Message
			}
		}
		paths = paths[len(part):]
	}
	return nil
}

// settle sets the attributes, the deepest path first, and then the times of the folders that hold them.
func (r *restorer) settle(ctx context.Context) error {
	var request ops.NodeRequest
	for _, item := range slices.Backward(r.decision.restore) {
		if item.goal.Type != abi.Absent && r.failed[item.path()] == "" {
			request.Settle = append(request.Settle, ops.Settlement{Node: item.goal, KeepTimes: item.keepTimes})
		}
	}
	needed := len(request.Settle)
	for _, folder := range r.decision.times {
		request.Settle = append(request.Settle, ops.Settlement{Node: folder.goal, OnlyTimes: true})
	}
	if len(request.Settle) == 0 {
		return nil
	}
	reply, err := r.target.Nodes(ctx, &request)
	if err != nil {
		return err
	}
	// Only its owner can set a folder's time, which is no reason to call a file in /tmp not restored.
	for i, failure := range reply.Settled[:needed] {
		if failure != nil {
			r.failed[request.Settle[i].Node.Path] = failure.Message
		}
	}
	return nil
}
