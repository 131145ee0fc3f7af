package overlay

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// passes reports whether the machine's own answer to an operation is right.
func (s *session) passes(op abi.Op) bool {
	switch {
	case op.Stat != nil:
		here, _ := s.resolve(op.Stat.Path, false) // The machine meets the same errors, unless the way was diverted.
		there := here
		if here.node.is(abi.Symlink) {
			there, _ = s.resolve(op.Stat.Path, true)
		}
		return here.asOnMachine() && there.asOnMachine()
	case op.Read != nil:
		at, _ := s.resolve(op.Read.Path, true)
		return at.asOnMachine()
	case op.Walk != nil:
		at, _ := s.resolve(cmp.Or(op.Walk.Path, "."), true)
		s.useTree(at)
		return len(s.entries) == 0 || at.asOnMachine() && s.names[at.path] == nil && !op.Walk.Follow
	case op.Glob != nil:
		dir, rest := SplitPattern(op.Glob.Pattern)
		at, _ := s.resolve(dir, true)
		s.result.Uses = append(s.result.Uses, Use{Path: at.path, Exists: at.node != nil, Tree: rest != "", Pattern: rest})
		return len(s.entries) == 0
	}
	return op.IDs != nil
}

// SplitPattern cuts a pattern before its first name with a wildcard.
func SplitPattern(pattern string) (fixed, rest string) {
	wildcard := strings.IndexAny(pattern, "*?[")
	if wildcard < 0 {
		return pattern, ""
	}
	dir, _ := path.Split(pattern[:wildcard])
	return cmp.Or(dir, "."), pattern[len(dir):]
}

func (s *session) stat(op abi.Stat) (*abi.File, error) {
	here, err := s.resolve(op.Path, false)
	there, isLink := here, here.node.is(abi.Symlink)
	if isLink {
		var deadEnd error
		there, deadEnd = s.resolve(op.Path, true)
		if op.Follow {
			here, err = there, deadEnd
		}
	}
	if err != nil && !isMissing(err) {
		return nil, pathError("stat", op.Path, err)
	}
	file := s.describe(here.node)
	file.Path = op.Path
	if isLink || op.Resolve {
		file.Real = there.path
	}
	if here.node == nil {
		return file, nil
	}
	file.Access = s.access(there.node)
	if !op.Flags {
		file.Flags = nil
	} else if file.Flags == nil {
		file.Flags = s.flagsOf(here)
	}
	if op.Checksum != "" && file.Type == abi.Regular && s.may(here.node, "r") {
		file.Checksum, err = s.checksum(here.node.content, op.Checksum)
	}
	return file, err
}

func (s *session) describe(n *node) *abi.File {
	if n == nil {
		return &abi.File{Type: abi.Absent}
	}
	file := n.File
	file.Real, file.Error, file.Access = "", "", s.access(n)
	file.User, file.Group = s.users.names[n.UID], s.groups.names[n.GID]
	return &file
}

// flagsOf returns the inode flags that the machine has at a path. A file that replaces another keeps them.
func (s *session) flagsOf(at spot) *uint32 {
	reply := s.look(abi.Op{Stat: &abi.Stat{Path: at.path, Flags: true}})[0]
	if reply.Error != nil || reply.File.Type != at.node.Type {
		return new(uint32)
	}
	return reply.File.Flags
}

func (s *session) read(op abi.Read) ([]byte, error) {
	at, err := s.openFile(op.Path)
	if err != nil {
		return nil, err
	}
	c := at.node.content
	if c == nil || c.origin != "" {
		op.Path = at.path
		if c != nil {
			op.Path = c.origin
		}
		reply := s.look(abi.Op{Read: &op})[0]
		if reply.Error != nil {
			return nil, reply.Error
		}
		return reply.Data, nil
	}
	if op.Offset < 0 {
		return nil, pathError("seek", op.Path, syscall.EINVAL)
	}
	size := max(c.size-op.Offset, 0)
	if op.Length > 0 {
		size = min(size, op.Length)
	}
	if size > ops.MaxData {
		return nil, &abi.Error{Code: abi.CodeTooLarge, Message: fmt.Sprintf("%s is larger than the %d MiB that can be read at once", op.Path, ops.MaxData>>20)}
	}
	return s.store.read(c.digest, op.Offset, size)
}

// openFile returns what a path leads to, if the actor can read that.
func (s *session) openFile(name string) (spot, error) {
	at, err := s.resolve(name, true)
	switch {
	case err != nil:
	case at.node == nil:
		err = syscall.ENOENT
	case !s.may(at.node, "r"):
		err = syscall.EACCES
	case at.node.Type == abi.Directory:
		err = syscall.EISDIR
	default:
		return at, nil
	}
	return at, pathError("open", name, err)
}

type walker struct {
	*session
	op    *abi.Walk
	files []abi.File
	// contents has the content of each of files that needs a checksum, by its index.
	contents map[int]*content
}

func (s *session) walk(op *abi.Walk) ([]abi.File, error) {
	root, err := s.resolve(op.Path, true)
	var inside []spot
	if err == nil {
		if root.node.is(abi.Directory) {
			_ = s.preload(root, op.Depth) // It only saves round trips. Listing meets any error again.
		}
		inside, err = s.list(root)
	}
	if err != nil {
		return nil, pathError("open", op.Path, err)
	}
	w := &walker{session: s, op: op, contents: map[int]*content{}}
	if err := w.visit(op.Path, inside, []string{root.path}); err != nil {
		return nil, err
	}
	err = w.addChecksums()
	return w.files, err
}

// visit lists what is inside dir. above holds the real paths of dir and of the directories that lead to it.
func (w *walker) visit(dir string, inside []spot, above []string) error {
	for _, at := range inside {
		if len(w.files) == ops.MaxEntries || w.op.Limit > 0 && len(w.files) == w.op.Limit {
			return &abi.Error{Code: abi.CodeTooLarge, Message: fmt.Sprintf("%s holds more than %d entries", w.op.Path, len(w.files))}
		}
		file := w.describe(at.node)
		file.Path = strings.TrimSuffix(dir, "/") + "/" + path.Base(at.path)
		if w.op.Checksum != "" && file.Type == abi.Regular && w.may(at.node, "r") {
			w.contents[len(w.files)] = at.node.content
		}
		if file.Type == abi.Symlink {
			there, _ := w.resolve(at.path, true) // A dead end is listed as the link that it is.
			file.Real, file.Access = there.path, w.access(there.node)
			if w.op.Follow && !w.Narrowed {
				at = there
			}
		}
		w.files = append(w.files, *file)
		deepEnough := w.op.Depth > 0 && len(above) >= w.op.Depth
		if !at.node.is(abi.Directory) || deepEnough || w.op.Depth == 0 && slices.Contains(above, at.path) {
			continue
		}
		deeper, err := w.list(at)
		if err != nil {
			w.files[len(w.files)-1].Error = pathError("open", file.Path, err).Error()
			continue
		}
		if err := w.visit(file.Path, deeper, append(above, at.path)); err != nil {
			return err
		}
	}
	return nil
}

// addChecksums takes one round trip for all the files whose content is on the machine.
func (w *walker) addChecksums() (err error) {
	var list []abi.Op
	var indexes []int
	for i, c := range w.contents {
		if c.origin != "" {
			list, indexes = append(list, abi.Op{Stat: &abi.Stat{Path: c.origin, Checksum: w.op.Checksum}}), append(indexes, i)
			continue
		}
		w.files[i].Checksum, err = w.checksum(c, w.op.Checksum)
		if err != nil {
			return err
		}
	}
	for i, reply := range w.look(list...) {
		if reply.Error != nil {
			return reply.Error
		}
		w.files[indexes[i]].Checksum = reply.File.Checksum
	}
	return nil
}

func (s *session) glob(pattern string) ([]string, error) {
	paths := []string{""}
	for i, part := range strings.Split(pattern, "/") {
		var longer []string
		for _, prefix := range paths {
			if i > 0 {
				prefix += "/"
			}
			longer = s.appendMatches(longer, prefix, part)
		}
		if len(longer) > ops.MaxEntries {
			return nil, &abi.Error{Code: abi.CodeTooLarge, Message: fmt.Sprintf("%s matches more than %d paths", pattern, ops.MaxEntries)}
		}
		paths = longer
	}
	paths = slices.DeleteFunc(paths, func(name string) bool {
		at, _ := s.resolve(name, false) // With an error there is no node.
		return at.node == nil
	})
	slices.Sort(paths)
	return paths, nil
}

func (s *session) appendMatches(paths []string, prefix, part string) []string {
	if !strings.ContainsAny(part, "*?[") {
		return append(paths, prefix+part)
	}
	dir, _ := s.resolve(prefix+".", true)
	inside, _ := s.list(dir) // What cannot be listed has no matches.
	for _, at := range inside {
		if name := path.Base(at.path); ops.MatchesName(part, name) {
			paths = append(paths, prefix+name)
		}
	}
	return paths
}
