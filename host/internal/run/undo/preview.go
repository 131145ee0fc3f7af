package undo

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// netChange is what undoing all steps does to one path.
type netChange struct {
	now, goal ops.Node
	// whole says that files go that the run did not make.
	whole bool
	// content numbers the goal's content, if that is written. way reaches the present one.
	content, way int
	secret       bool
}

// preview undoes a machine's steps on a copy of what is there.
func (m *machine) preview(ctx context.Context) (map[string]*netChange, error) {
	now, err := m.lookAtAll(ctx)
	if err != nil {
		return nil, err
	}
	changes := map[string]*netChange{}
	sharing := map[inode][]*ops.Node{}
	for _, node := range now {
		if node.Links > 1 && node.Type != abi.Directory {
			sharing[inodeOf(node)] = append(sharing[inodeOf(node)], node)
		}
	}
	for _, s := range m.steps {
		if !m.hasWork(s) {
			continue
		}
		for _, e := range s.Entries { // What is closed now is opened by then.
			if now[e.path()].Error != nil && e.after != nil {
				now[e.path()] = new(*e.after)
			}
		}
		d := m.decide(s, now)
		m.result.take(d, nil)
		for _, r := range d.restore {
			c := changes[r.path()]
			if c == nil {
				c = &netChange{now: *r.now, way: s.Way}
				changes[r.path()] = c
			}
			c.goal, c.whole = r.goal, c.whole || r.whole
			if r.remake {
				c.content = r.Content
			}
		}
		for _, r := range d.restore {
			now.apply(r, sharing)
		}
	}
	for _, s := range m.steps {
		for _, e := range s.Entries {
			if c := changes[e.path()]; c != nil && s.Secret {
				c.secret = true
			}
		}
	}
	for name, c := range changes {
		if c.now.Type == abi.Absent && c.goal.Type == abi.Absent {
			m.fleeting = append(m.fleeting, name)
			delete(changes, name)
		}
	}
	return changes, nil
}

// lookAtAll asks for each path once, as the user of its newest step.
func (m *machine) lookAtAll(ctx context.Context) (state, error) {
	type asked struct {
		probe ops.Probe
		way   int
	}
	wanted := map[string]*asked{}
	for _, s := range m.steps {
		if !m.hasWork(s) {
			continue
		}
		if err := m.findBackups(ctx, s); err != nil {
			return nil, err
		}
		for _, probe := range probesFor(s) {
			if wanted[probe.Path] == nil {
				wanted[probe.Path] = &asked{probe, s.Way}
			}
			all := &wanted[probe.Path].probe
			all.Sum, all.List = all.Sum || probe.Sum, all.List || probe.List
		}
	}
	byWay := map[int][]ops.Probe{}
	for _, a := range wanted {
		byWay[a.way] = append(byWay[a.way], a.probe)
	}
	now := state{}
	for way, probes := range byWay {
		found, err := look(ctx, m.targets[way], probes)
		if err != nil {
			return nil, err
		}
		maps.Copy(now, found)
	}
	return now, nil
}

// apply pretends that a path has been restored. sharing has the nodes that are one file under several names.
func (now state) apply(r *restoration, sharing map[inode][]*ops.Node) {
	name, node := r.path(), new(r.goal)
	old := now[name]
	now[name] = node
	if !r.remake {
		node.Names = old.Names
		for _, other := range sharing[inodeOf(old)] {
			other.Mode, other.UID, other.GID, other.Flags, other.Xattrs = node.Mode, node.UID, node.GID, node.Flags, node.Xattrs
			other.Atime, other.Mtime = node.Atime, node.Mtime
		}
	}
	if node.Links > 1 && node.Type != abi.Directory {
		sharing[inodeOf(node)] = append(sharing[inodeOf(node)], node)
	}
	folder := now[path.Dir(name)]
	if folder == nil || (old.Type == abi.Absent) == (node.Type == abi.Absent) {
		return
	}
	at, listed := slices.BinarySearch(folder.Names, path.Base(name))
	switch {
	case node.Type != abi.Absent && !listed:
		folder.Names = slices.Insert(folder.Names, at, path.Base(name))
	case node.Type == abi.Absent && listed && at == 0: // Names go in order, so this keeps a large folder quick.
		folder.Names = folder.Names[1:]
	case node.Type == abi.Absent && listed:
		folder.Names = slices.Delete(folder.Names, at, at+1)
	}
}
