package undo

import (
	"cmp"
	"path"
	"slices"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// Why a path is left alone.
const (
	changedSince  = "it has changed since the run"
	holdsMore     = "it holds files that are not the run's"
	lacksFolder   = "its directory is gone"
	perhapsByKill = "the run was cut off here, and it is not as the run would have left it"
)

// restoration takes one path from what it is to its goal.
type restoration struct {
	*entry
	now  *ops.Node
	goal ops.Node
	// remake says that what is there goes, and whole that all under it goes too. Otherwise only attributes are set.
	remake, whole bool
	// keepTimes is for a folder in which someone else has worked.
	keepTimes bool
	// twin is another name of the file, which it is linked to again.
	twin string
}

// decision is how one step is undone.
type decision struct {
	// restore has each folder before what it holds. times has the folders that only get their times back.
	restore, times []*restoration
	// left has the reason for each path that stays as it is.
	left map[string]string
	// settled has the paths that need nothing more, once those of restore are done.
	settled []string
}

// decide works out how to undo a step, without any I/O.
func (m *machine) decide(s *step, now state) *decision {
	d := &decision{left: map[string]string{}}
	chosen := map[string]*restoration{}
	entries := s.sorted()
	for _, e := range entries {
		if !m.isOpen(s, e) {
			continue
		}
		r, reason := m.decidePath(s, e, now[e.path()])
		if r != nil && r.remake && r.goal.Type != abi.Absent && !willBeFolder(path.Dir(e.path()), chosen, now) {
			r, reason = nil, lacksFolder
		}
		if reason != "" {
			d.left[e.path()] = reason
		} else if r != nil {
			chosen[e.path()] = r
		}
	}
	for _, e := range slices.Backward(entries) {
		r := chosen[e.path()]
		if r == nil || !r.remake || !holdsOthers(r.now, chosen) {
			continue
		}
		if r.whole = m.Force || e.Temporary && !s.finished; !r.whole {
			delete(chosen, e.path())
			d.left[e.path()] = holdsMore
		}
	}
	for _, e := range entries {
		node := now[e.path()]
		if r := chosen[e.path()]; r != nil {
			d.restore = append(d.restore, r)
		} else if e.Before.Type == abi.Directory && node.Type == abi.Directory && m.isQuiet(node) {
			d.times = append(d.times, &restoration{entry: e, now: node, goal: e.Before})
		}
		if m.isOpen(s, e) && d.left[e.path()] == "" {
			d.settled = append(d.settled, e.path())
		}
	}
	return d
}

func willBeFolder(dir string, chosen map[string]*restoration, now state) bool {
	if r := chosen[dir]; r != nil {
		return r.goal.Type == abi.Directory
	}
	return now[dir] != nil && now[dir].Type == abi.Directory
}

// holdsOthers reports whether a folder has something that is not about to be removed.
func holdsOthers(folder *ops.Node, chosen map[string]*restoration) bool {
	return slices.ContainsFunc(folder.Names, func(name string) bool {
		r := chosen[path.Join(folder.Path, name)]
		return r == nil || r.goal.Type != abi.Absent
	})
}

// isQuiet reports whether nobody else has worked in a folder, so that its time may be set back.
func (m *machine) isQuiet(folder *ops.Node) bool {
	return m.Force || m.unsure[folder.Path] || m.times[folderTime{folder.Path, folder.Mtime}]
}

// decidePath returns how to restore a path, or why not, or neither if it is as it was.
func (m *machine) decidePath(s *step, e *entry, now *ops.Node) (r *restoration, reason string) {
	if now.Error != nil {
		return nil, now.Error.Message
	}
	switch {
	case isAsLeft(s, e, now):
	case same(now, &e.Before):
		return nil, ""
	case !m.Force && e.after == nil:
		return nil, perhapsByKill
	case !m.Force, e.Role == attributes && now.Type != e.Before.Type:
		return nil, changedSince
	}
	r = &restoration{entry: e, now: now, goal: e.Before}
	if e.Role == attributes {
		r.goal = withOldAttributes(*now, e)
	} else {
		relinks := now.Type != abi.Directory && (now.Links > 1 || r.goal.Links > 1) && (now.Inode != r.goal.Inode || now.Links < r.goal.Links)
		r.remake = relinks || !now.SameContent(&r.goal)
	}
	r.keepTimes = now.Type == abi.Directory && !r.remake && !m.isQuiet(now)
	if !r.remake && same(now, &r.goal) && (r.keepTimes || now.Mtime == r.goal.Mtime && (e.Role == replaced || now.Atime == r.goal.Atime)) {
		return nil, ""
	}
	return r, ""
}

// isAsLeft reports whether a path is as the step left it, or as an undo that was cut off may have.
func isAsLeft(s *step, e *entry, now *ops.Node) bool {
	switch {
	case e.begun && now.Type == abi.Absent:
		return e.Role == replaced
	case e.begun && (now.SameContent(&e.Before) || e.after != nil && now.SameContent(e.after)):
		return true
	case e.after != nil:
		return same(now, e.after)
	case e.Role == attributes:
		return now.Type == e.Before.Type && (now.Type != abi.Regular || now.Size == e.Before.Size)
	case e.Temporary:
		return true
	case e.ByProgram:
		return now.Type == abi.Absent || isProgramsWork(s, now)
	}
	return slices.ContainsFunc(e.Expected, func(expected ops.Node) bool { return now.SameContent(&expected) })
}

// isProgramsWork reports whether a path was last changed while a step's program ran. After a lost connection that may
// have gone on unseen, and then only a file that has been given an older time, as from an archive, is surely its.
func isProgramsWork(s *step, now *ops.Node) bool {
	since := time.Duration(now.Ctime - s.Time)
	return since <= s.lasted+3*heartbeat || now.Type == abi.Directory || since < time.Hour && now.Mtime < s.Time
}

// withOldAttributes takes back only those that the step changed, which matters when that is forced.
func withOldAttributes(node ops.Node, e *entry) ops.Node {
	before, after := &e.Before, cmp.Or(e.after, &node)
	if before.Mode != after.Mode {
		node.Mode = before.Mode
	}
	if before.UID != after.UID {
		node.UID = before.UID
	}
	if before.GID != after.GID {
		node.GID = before.GID
	}
	if before.Flags != after.Flags {
		node.Flags = before.Flags
	}
	if !before.SameXattrs(after) {
		node.Xattrs = before.Xattrs
	}
	if before.Mtime != after.Mtime || node.Type == abi.Directory {
		node.Mtime = before.Mtime
	}
	if before.Atime != after.Atime {
		node.Atime = before.Atime
	}
	return node
}
