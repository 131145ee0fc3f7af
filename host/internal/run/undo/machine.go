package undo

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// machine has the steps of all hosts that share their files. One goroutine uses it.
type machine struct {
	*Undoer
	hosts []string
	// steps has the newest first.
	steps   []*step
	targets map[int]*conn.Target

	// settled has, for each path, the oldest step that has been undone there.
	settled map[string]int
	// times has each time that a folder is known to have had. With any other, someone else has worked in it.
	times map[folderTime]bool
	// unsure has the folders in which a run or an undo was cut off.
	unsure map[string]bool
	// names has the paths at which a file with several names has been.
	names map[inode][]string
	// fleeting has the paths that the run made and removed again, which are not worth counting.
	fleeting []string

	result Result
}

type folderTime struct {
	path  string
	mtime int64
}

type inode struct{ device, number uint64 }

func inodeOf(n *ops.Node) inode { return inode{n.Device, n.Inode} }

// index works out what the steps tell together.
func (m *machine) index() {
	m.settled, m.times, m.unsure, m.names = map[string]int{}, map[folderTime]bool{}, map[string]bool{}, map[inode][]string{}
	for _, s := range m.steps {
		for _, e := range s.Entries {
			for _, node := range []*ops.Node{&e.Before, e.after} {
				if node != nil && node.Type == abi.Directory {
					m.times[folderTime{e.path(), node.Mtime}] = true
				}
			}
			if !s.undone && !s.finished || e.begun {
				m.unsure[e.path()] = true
			}
			if e.Before.Links > 1 && e.Before.Type != abi.Directory {
				m.names[inodeOf(&e.Before)] = nil
			}
		}
		m.noteSettled(s)
	}
	for _, s := range m.steps {
		for _, e := range s.Entries {
			if known, shared := m.names[inodeOf(&e.Before)]; shared && e.Before.Type != abi.Directory {
				m.names[inodeOf(&e.Before)] = append(known, e.path())
			}
		}
	}
}

func (m *machine) noteSettled(s *step) {
	for _, e := range s.Entries {
		if s.undone && !e.left && !e.isIdle() && (m.settled[e.path()] == 0 || s.Number < m.settled[e.path()]) {
			m.settled[e.path()] = s.Number
		}
	}
}

// isOpen reports whether an entry is still to be undone. One that was left is not, once an older step has been.
func (m *machine) isOpen(s *step, e *entry) bool {
	oldest, settled := m.settled[e.path()]
	return !e.isIdle() && (!s.undone || e.left && (!settled || oldest > s.Number))
}

// hasWork also holds for a step that has changed only a folder's time.
func (m *machine) hasWork(s *step) bool {
	return slices.ContainsFunc(s.Entries, func(e *entry) bool {
		return m.isOpen(s, e) || !s.undone && (e.after == nil || e.after.Mtime != e.Before.Mtime)
	})
}

// state has the node at each path.
type state map[string]*ops.Node

// probesFor returns what must be known to undo a step.
func probesFor(s *step) (probes []ops.Probe) {
	listed := map[string]bool{}
	for _, e := range s.Entries {
		listed[e.path()] = true
		probes = append(probes, ops.Probe{Path: e.path(), Literal: true, Sum: e.Role == replaced, List: e.Role == replaced && e.Before.Type != abi.Directory})
	}
	for _, e := range s.Entries {
		if above := path.Dir(e.path()); e.Role == replaced && !listed[above] {
			listed[above] = true
			probes = append(probes, ops.Probe{Path: above, Literal: true})
		}
	}
	return probes
}

func look(ctx context.Context, target *conn.Target, probes []ops.Probe) (state, error) {
	const mostAtOnce = 50_000
	found := state{}
	for part := range slices.Chunk(probes, mostAtOnce) {
		reply, err := target.Nodes(ctx, &ops.NodeRequest{Probes: part})
		if err != nil {
			return nil, err
		}
		for i, probe := range part {
			node := &reply.Found[i].Node
			node.Path, found[probe.Path] = probe.Path, node
			slices.Sort(node.Names)
		}
	}
	return found, nil
}

// findBackups adds to a step that was cut off the backups that it has made.
func (m *machine) findBackups(ctx context.Context, s *step) error {
	const clockTick = int64(20 * time.Millisecond) // Files get their times from a coarser clock.
	for _, e := range s.Entries {
		if s.finished || !e.Backup {
			continue
		}
		dir := path.Dir(e.path())
		found, err := look(ctx, m.targets[s.Way], []ops.Probe{{Path: dir, Literal: true, List: true}})
		if err != nil {
			return err
		}
		var probes []ops.Probe
		for _, name := range found[dir].Names {
			if strings.HasPrefix(name, path.Base(e.path())+".") && strings.HasSuffix(name, "~") && !strings.Contains(name, "/") {
				probes = append(probes, ops.Probe{Path: path.Join(dir, name), Literal: true, Sum: true})
			}
		}
		if found, err = look(ctx, m.targets[s.Way], probes); err != nil {
			return err
		}
		e.Backup = false
		for _, node := range found {
			if node.Type == abi.Regular && node.SHA256 == e.Before.SHA256 && node.Ctime >= s.Time-clockTick {
				s.addNew(node)
			}
		}
	}
	return nil
}
