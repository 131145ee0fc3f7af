package overlay

import (
	"slices"

	"github.com/playwarden/playwarden/abi"
)

// Digest is the checksum that tells contents apart, by its name in abi.Stat.
const Digest = "sha256"

const (
	// alwaysDigested is the size up to which a file gets a digest even if only its attributes change, or it is removed.
	alwaysDigested = 1 << 20
	// fetchedAtOnce is how many files one round trip asks about.
	fetchedAtOnce = 200
)

// State is what is at a path. Plan files store it under these names.
type State struct {
	Type abi.FileType `json:"type"`
	Mode uint32       `json:"mode,omitempty"`
	UID  int          `json:"uid,omitempty"`
	GID  int          `json:"gid,omitempty"`
	// User and Group are empty if the name is not known.
	User  string `json:"user,omitempty"`
	Group string `json:"group,omitempty"`
	// Target is a link's text.
	Target string `json:"target,omitempty"`
	// Digest is empty for a file that cannot be read, and for a large one whose content plays no part. It has Mtime then.
	Digest string `json:"sha256,omitempty"`
	Size   int64  `json:"size,omitempty"`
	Mtime  int64  `json:"mtime,omitempty"`
	// Context is the SELinux label. Flags holds the inode's flags, if they were set.
	Context string  `json:"context,omitempty"`
	Flags   *uint32 `json:"flags,omitempty"`
	// Inode is equal for the names of one file. It means nothing in another run.
	Inode uint64 `json:"-"`
	Links int    `json:"-"`
}

// StateOf returns the state of a file whose Checksum is a Digest, or empty.
func StateOf(file *abi.File) State {
	state := State{
		Type: file.Type, Mode: file.Mode, UID: file.UID, GID: file.GID, User: file.User, Group: file.Group, Target: file.Target,
		Digest: file.Checksum, Context: file.Context, Flags: file.Flags, Inode: file.Inode, Links: file.Links,
	}
	if file.Type == abi.Regular {
		state.Size = file.Size
		if state.Digest == "" {
			state.Mtime = file.Mtime
		}
	}
	return state
}

// pendingChange is a Change whose contents may still lack their digests.
type pendingChange struct {
	Change
	original, after *node
	// newContent says that the path got other content, so that a diff needs both sides.
	newContent bool
}

func (s *session) noteChange(name string) *pendingChange {
	e := s.entries[name]
	change := pendingChange{Change: Change{Path: name}, original: e.original}
	if e.now != nil {
		change.after = new(*e.now)
	}
	change.Temporary = slices.ContainsFunc(s.temporary, func(root string) bool { return Within(name, root) })
	s.pending = append(s.pending, change)
	return &s.pending[len(s.pending)-1]
}

// finishChanges asks the machine about the contents that the request has met, all together.
func (s *session) finishChanges() {
	var needDigest, needText []*content
	for _, change := range s.pending {
		for _, n := range []*node{change.original, change.after} {
			if !n.is(abi.Regular) || n.content.origin == "" {
				continue
			}
			c := n.content
			if !c.digested && (change.newContent || c.size <= alwaysDigested) {
				c.digested, needDigest = true, append(needDigest, c)
			}
			if !c.fetched && change.newContent && s.store != nil && c.size <= s.store.TextLimit {
				c.fetched, needText = true, append(needText, c)
			}
		}
	}
	s.askAbout(needDigest, func(c *content) abi.Op { return abi.Op{Stat: &abi.Stat{Path: c.origin, Checksum: Digest}} },
		func(c *content, reply abi.Reply) { c.digest = reply.File.Checksum })
	s.askAbout(slices.DeleteFunc(needText, func(c *content) bool { return c.digest == "" || s.store.has(c.digest) }),
		func(c *content) abi.Op { return abi.Op{Read: &abi.Read{Path: c.origin, Length: s.store.TextLimit + 1}} },
		func(_ *content, reply abi.Reply) { s.keep(opener(reply.Data)) })
	for _, change := range s.pending {
		change.Original, change.After = s.stateOf(change.original), s.stateOf(change.after)
		s.result.Changes = append(s.result.Changes, change.Change)
	}
}

// askAbout passes over the contents that cannot be read.
func (s *session) askAbout(contents []*content, question func(*content) abi.Op, take func(*content, abi.Reply)) {
	for part := range slices.Chunk(contents, fetchedAtOnce) {
		list := make([]abi.Op, len(part))
		for i, c := range part {
			list[i] = question(c)
		}
		for i, reply := range s.look(list...) {
			if reply.Error == nil {
				take(part[i], reply)
			}
		}
	}
}

func (s *session) stateOf(n *node) State {
	file := s.describe(n)
	if n.is(abi.Regular) {
		file.Checksum = n.content.digest
	}
	return StateOf(file)
}
