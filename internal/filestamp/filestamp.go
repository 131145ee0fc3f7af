// Package filestamp tells whether a file has changed since it was read, without reading it again.
//
// Size and modification time are not enough: cp -p, tar and rsync put the old time back. So a stamp also holds the
// inode and its change time, which no program can set.
package filestamp

import (
	"errors"
	"io/fs"
	"syscall"
	"time"
)

// Stamp is the state of a file at one moment. Take it before reading the file. The zero Stamp matches nothing.
type Stamp struct {
	state state
	// settled says that any write after the stamp was taken gives the file another change time.
	settled bool
}

// state is all zeros for a file that is missing.
type state struct {
	device, inode           uint64
	size, modified, changed int64
}

// Of returns the stamp of the file at path, following links. A path that cannot be reached has a stamp too, which
// holds until it can be.
func Of(path string) Stamp {
	// An agent takes a dozen stamps before each task, and os.Stat would allocate for each.
	var stat syscall.Stat_t
	err := syscall.Stat(path, &stat)
	for errors.Is(err, syscall.EINTR) {
		err = syscall.Stat(path, &stat)
	}
	if err != nil {
		return Stamp{settled: true}
	}
	return fromStat(&stat)
}

// FromInfo returns the stamp of a file that os.Stat or File.Stat has just described.
func FromInfo(info fs.FileInfo) Stamp {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return Stamp{}
	}
	return fromStat(stat)
}

func fromStat(stat *syscall.Stat_t) Stamp {
	device, modified, changed := deviceAndTimes(stat)
	return Stamp{
		state:   state{device, stat.Ino, stat.Size, modified.UnixNano(), changed.UnixNano()},
		settled: settled(changed, time.Now()),
	}
}

// settled reports whether the file system's clock has moved on since a change. It ticks coarsely, so a second write
// within one tick leaves the same times as the first.
func settled(changed, now time.Time) bool {
	tick := 50 * time.Millisecond
	if changed.Nanosecond() == 0 { // The file system keeps whole seconds, or like FAT only even ones.
		tick = 2 * time.Second
	}
	return now.Sub(changed).Abs() > tick
}

// Unchanged reports whether the file is surely as it was when s was taken, given its stamp now. It is false for a
// stamp that was taken just after a write: read the file again, and keep the new stamp.
func (s Stamp) Unchanged(now Stamp) bool { return s.settled && s.state == now.state }

// Differs reports whether the file has surely changed since s was taken. A cache must ask Unchanged instead.
func (s Stamp) Differs(now Stamp) bool { return s.state != now.state }

// Replaced reports whether the path has come, gone or become another file since s was taken.
func (s Stamp) Replaced(now Stamp) bool {
	return s.state.device != now.state.device || s.state.inode != now.state.inode
}

// Changed returns when the file was last written, replaced or given other attributes.
func (s Stamp) Changed() time.Time { return time.Unix(0, s.state.changed) }
