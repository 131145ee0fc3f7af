package ops

import (
	"bytes"
	"context"
	"maps"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/rawtext"
)

// Node is all that there is to know of a path, but for a file's content. Undo logs store it, so its names in JSON
// must not change.
type Node struct {
	// Path is absolute, and has no link before its last part.
	Path string       `json:"path"`
	Type abi.FileType `json:"type,omitempty"`
	Mode uint32       `json:"mode,omitempty"`
	UID  int          `json:"uid,omitempty"`
	GID  int          `json:"gid,omitempty"`
	Size int64        `json:"size,omitempty"`

	Atime int64 `json:"atime,omitempty"`
	Mtime int64 `json:"mtime,omitempty"`
	Ctime int64 `json:"ctime,omitempty"`

	Device     uint64 `json:"device,omitempty"`
	Inode      uint64 `json:"inode,omitempty"`
	Links      int    `json:"links,omitempty"`
	DeviceType uint64 `json:"device_type,omitempty"`

	Target string `json:"target,omitempty"`
	// Flags holds those of the inode's flags that chattr can set.
	Flags  uint32            `json:"flags,omitempty"`
	Xattrs map[string][]byte `json:"xattrs,omitempty"`
	SHA256 string            `json:"sha256,omitempty"`
	// Names lists a folder, if Probe.List asked for that.
	Names []string `json:"names,omitempty"`
	// Error says why the rest is not known.
	Error *abi.Error `json:"error,omitempty"`
}

// settableFlags are chattr's s, u, c, S, i, a, d, A, j, t, D, T, C and P.
const settableFlags = 0xff | 0x4000 | 0x8000 | 0x10000 | 0x20000 | 0x800000 | 0x20000000

// Locked reports whether a node's flags forbid changes.
func (n *Node) Locked() bool { return n.Flags&lockingFlags != 0 }

// SameAttributes compares the owner, the mode, the flags and the extended attributes.
func (n *Node) SameAttributes(other *Node) bool {
	return n.Mode == other.Mode && n.UID == other.UID && n.GID == other.GID && n.Flags == other.Flags && n.SameXattrs(other)
}

// SameXattrs compares the extended attributes.
func (n *Node) SameXattrs(other *Node) bool {
	return maps.EqualFunc(n.Xattrs, other.Xattrs, bytes.Equal)
}

// SameContent compares the type, and what a file holds or a link says. Where a digest is missing, the size and the
// time stand for it. What is in a folder does not count.
func (n *Node) SameContent(other *Node) bool {
	switch {
	case n.Type != other.Type:
		return false
	case n.Type != abi.Regular:
		return n.Target == other.Target && n.DeviceType == other.DeviceType
	case n.SHA256 != "" && other.SHA256 != "":
		return n.SHA256 == other.SHA256
	}
	return n.Size == other.Size && n.Mtime == other.Mtime
}

// NodeRequest is the engine's own, for an undo log: modules cannot make one. Its parts are done in this order.
type NodeRequest struct {
	Settle []Settlement `json:"settle,omitempty"`
	Probes []Probe      `json:"probes,omitempty"`
	Twins  []TwinSearch `json:"twins,omitempty"`
}

// NodeReply has an element for each of the request's.
type NodeReply struct {
	Settled []*abi.Error `json:"settled,omitempty"`
	Found   []Finding    `json:"found,omitempty"`
	// Twins has an empty path where none was found.
	Twins []string `json:"twins,omitempty"`
	// Time is the target's clock, in nanoseconds since 1970.
	Time int64 `json:"time"`
}

// Answers reports whether a reply has the shape that its request asks for.
func (r *NodeReply) Answers(request *NodeRequest) bool {
	return len(r.Settled) == len(request.Settle) && len(r.Found) == len(request.Probes) && len(r.Twins) == len(request.Twins)
}

// Nodes carries out a request. Of the batch, only what its operations would share counts.
func (m Machine) Nodes(ctx context.Context, batch Batch, request *NodeRequest) *NodeReply {
	c := &batchRun{Machine: m, Batch: batch, ctx: ctx}
	m.Ledger.begin(batch.Run)
	reply := &NodeReply{Time: time.Now().UnixNano()}
	for _, settlement := range request.Settle {
		var failed *abi.Error
		err := ctx.Err()
		if err == nil {
			err = c.settle(settlement)
		}
		if err != nil {
			failed = Describe(err)
		}
		reply.Settled = append(reply.Settled, failed)
	}
	for _, probe := range request.Probes {
		reply.Found = append(reply.Found, c.probe(probe))
	}
	reply.Twins = c.findTwins(request.Twins)
	return reply
}

// node describes a path that has no link before its last part.
func (c *batchRun) node(path string, sum bool) Node {
	n := Node{Path: rawtext.Escape(path)}
	file, err := inspect(path, false)
	if err != nil {
		n.Error = Describe(err)
		return n
	}
	if n.Type = file.Type; n.Type == abi.Absent {
		return n
	}
	n.Mode, n.UID, n.GID, n.Size, n.Target = file.Mode, file.UID, file.GID, file.Size, rawtext.Escape(file.Target)
	n.Atime, n.Mtime, n.Ctime = file.Atime, file.Mtime, file.Ctime
	n.Device, n.Inode, n.Links, n.DeviceType = file.Device, file.Inode, file.Links, file.DeviceType
	n.Xattrs = xattrsOf(path)
	if hasFlags(n.Type) {
		flags, _ := inodeFlags(path)
		n.Flags = orElse(flags, 0) & settableFlags
	}
	if sum && n.Type == abi.Regular {
		n.SHA256, _ = c.checksum(path, digests["sha256"]()) // The size and the time then stand for it.
	}
	return n
}

// xattrsOf returns the extended attributes that the acting user can read, apart from those that the kernel works out.
func xattrsOf(path string) map[string][]byte {
	size, err := unix.Llistxattr(path, nil)
	if err != nil || size == 0 {
		return nil
	}
	names := make([]byte, size)
	size, _ = unix.Llistxattr(path, names) // It fails only if the list has just grown.
	all := map[string][]byte{}
	for name := range strings.SplitSeq(string(names[:max(size, 0)]), "\x00") {
		if name == "" || name == "security.ima" || name == "security.evm" {
			continue
		}
		if data, err := attribute(path, name); err == nil {
			all[rawtext.Escape(name)] = data
		}
	}
	return all
}
