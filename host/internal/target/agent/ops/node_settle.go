package ops

import (
	"bytes"
	"cmp"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/rawtext"
)

// Settlement gives a path exactly the attributes of a node. A pipe, a socket or a device that is missing is made.
type Settlement struct {
	Node Node `json:"node"`
	// OnlyTimes and KeepTimes leave the other attributes, or the times, as they are.
	OnlyTimes bool `json:"only_times,omitempty"`
	KeepTimes bool `json:"keep_times,omitempty"`
}

// Opened returns a node as it must be for its owner to change it, or what it holds.
func (n Node) Opened() Node {
	n.Flags &^= lockingFlags
	if n.Type == abi.Directory {
		n.Mode |= 0o700
	}
	return n
}

var specialTypes = map[abi.FileType]uint32{
	abi.Pipe: unix.S_IFIFO, abi.Socket: unix.S_IFSOCK, abi.BlockDevice: unix.S_IFBLK, abi.CharDevice: unix.S_IFCHR,
}

// settle goes on after a failure, since what can be set is better set, and returns the first.
func (c *batchRun) settle(s Settlement) error {
	goal, path := &s.Node, rawtext.Unescape(s.Node.Path)
	if !isLiteral(path) {
		return pathError("change", path, unix.ELOOP)
	}
	now := c.node(path, false)
	if kind := specialTypes[goal.Type]; kind != 0 && now.Type == abi.Absent {
		if err := unix.Mknod(path, kind|0o600, int(goal.DeviceType)); err != nil {
			return pathError("mknod", path, err)
		}
		now = c.node(path, false)
	}
	switch {
	case now.Error != nil:
		return now.Error
	case now.Type != goal.Type:
		return failure(abi.CodeFailed, "%s is not a %s", path, goal.Type)
	case s.OnlyTimes:
		return settleTimes(path, &now, goal)
	}
	var failed error
	if now.Locked() {
		failed = settleFlags(path, now.Flags&^lockingFlags)
	}
	if now.UID != goal.UID || now.GID != goal.GID {
		failed = cmp.Or(failed, pathError("chown", path, unix.Lchown(path, goal.UID, goal.GID)))
	}
	failed = cmp.Or(failed, c.settleModeAndXattrs(path, goal))
	if !s.KeepTimes {
		failed = cmp.Or(failed, settleTimes(path, &now, goal))
	}
	if now.Flags != goal.Flags || now.Locked() {
		failed = cmp.Or(failed, settleFlags(path, goal.Flags))
	}
	return failed
}

// settleModeAndXattrs looks anew, since a new owner takes away the setuid bit and capabilities.
func (c *batchRun) settleModeAndXattrs(path string, goal *Node) (failed error) {
	now := c.node(path, false)
	sameXattrs := now.SameXattrs(goal)
	if !sameXattrs && now.Mode&0o200 == 0 && now.Type != abi.Symlink {
		_ = unix.Chmod(path, now.Mode|0o200) // The owner needs that, and root does not.
	}
	for name := range now.Xattrs {
		if _, wanted := goal.Xattrs[name]; !wanted && name != labelAttribute {
			failed = cmp.Or(failed, pathError("remove "+name+" from", path, unix.Lremovexattr(path, rawtext.Unescape(name))))
		}
	}
	for name, data := range goal.Xattrs {
		if had, ok := now.Xattrs[name]; !ok || !bytes.Equal(had, data) {
			failed = cmp.Or(failed, pathError("set "+name+" of", path, unix.Lsetxattr(path, rawtext.Unescape(name), data, 0)))
		}
	}
	if now.Type != abi.Symlink && (now.Mode != goal.Mode || !sameXattrs) {
		failed = cmp.Or(failed, pathError("chmod", path, unix.Chmod(path, goal.Mode)))
	}
	return failed
}

func settleTimes(path string, now, goal *Node) error {
	if now.Mtime == goal.Mtime && now.Atime == goal.Atime {
		return nil
	}
	both := []unix.Timespec{unix.NsecToTimespec(goal.Atime), unix.NsecToTimespec(goal.Mtime)}
	return pathError("set the times of", path, unix.UtimesNanoAt(unix.AT_FDCWD, path, both, unix.AT_SYMLINK_NOFOLLOW))
}

func settleFlags(path string, flags uint32) error {
	now, _ := inodeFlags(path)
	if now == nil || *now&settableFlags == flags {
		return nil
	}
	return setInodeFlags(path, *now&^settableFlags|flags)
}
