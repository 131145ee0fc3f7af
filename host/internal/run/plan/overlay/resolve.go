package overlay

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// maxLinks is how many links Linux follows in one path.
const maxLinks = 40

// node is a file, a directory or a link, which may have several names.
type node struct {
	abi.File
	// content is set for a regular file.
	content *content
	// paths lists the entries that have held it. It is empty for a node that is as the machine has it.
	paths []string
}

type inode struct{ device, number uint64 }

func (n *node) is(kind abi.FileType) bool { return n != nil && n.Type == kind }

// entry is a path that was written. Either node is nil for nothing.
type entry struct{ original, now *node }

// spot is where a path leads.
type spot struct {
	path string
	// node is nil if nothing is there, and parent for the root or past a dead end.
	node, parent *node
	// onMachine says that the machine has a directory at this real path, and so may have more under it.
	onMachine bool
	// diverted says that the machine would not come to the same place, and written that the place has an entry.
	diverted, written bool
}

func (at spot) asOnMachine() bool { return !at.diverted && !at.written }

func pathError(verb, name string, err error) error {
	return &fs.PathError{Op: verb, Path: name, Err: err}
}

// isMissing reports whether an error of resolve says that nothing is there.
func isMissing(err error) bool {
	return err != nil && slices.Contains([]int{int(syscall.ENOENT), int(syscall.ENOTDIR)}, ops.Describe(err).Errno)
}

// absolute cleans nothing, since ".." after a link is not the link's directory.
func (s *session) absolute(name string) string {
	first, rest, _ := strings.Cut(name, "/")
	if user, ok := strings.CutPrefix(first, "~"); ok && s.users.promised[user].Home != "" {
		return strings.TrimSuffix(s.users.promised[user].Home+"/"+rest, "/") // The machine could not expand it.
	}
	if path.IsAbs(name) {
		return name
	}
	return s.actor.dir + "/" + name
}

// resolve follows a path as the kernel would. That its last name is missing is no error. With an error, the spot still
// has the path as far as links lead.
func (s *session) resolve(name string, follow bool) (spot, error) {
	if name == "" {
		return spot{}, syscall.ENOENT
	}
	root, failure := s.lookUp(spot{path: "/", onMachine: true}, "")
	way, pending := []spot{root}, strings.Split(s.absolute(name), "/")
	diverted := root.diverted || name[0] == '~'
	for links := 0; len(pending) > 0; {
		part, here := pending[0], way[len(way)-1]
		pending = pending[1:]
		if failure == nil {
			failure = s.enter(here, part)
			diverted = diverted || failure != nil && here.written
		}
		if part == ".." {
			way = way[:max(1, len(way)-1)]
		}
		if part == "" || part == "." || part == ".." {
			continue
		}
		next := spot{path: path.Join(here.path, part)}
		if failure == nil {
			next, failure = s.lookUp(here, part)
		}
		diverted = diverted || next.diverted
		switch {
		case !next.node.is(abi.Symlink) || len(pending) == 0 && !follow:
			way = append(way, next)
		case links == maxLinks:
			way, failure = append(way, next), syscall.ELOOP
		default:
			links++
			if path.IsAbs(next.node.Target) {
				way = way[:1]
			}
			pending = append(strings.Split(next.node.Target, "/"), pending...)
		}
	}
	end := way[len(way)-1]
	end.diverted = diverted
	if failure != nil {
		end.node, end.parent = nil, nil
	}
	s.result.Uses = append(s.result.Uses, Use{Path: end.path, Exists: end.node != nil})
	return end, failure
}

// enter checks that a part of a path can follow a place.
func (s *session) enter(here spot, part string) error {
	switch {
	case here.node == nil:
		return syscall.ENOENT
	case here.node.Type != abi.Directory:
		return syscall.ENOTDIR
	case part != "" && !s.may(here.node, "x"):
		return syscall.EACCES
	}
	return nil
}

// lookUp returns what a directory has under a name.
func (s *session) lookUp(dir spot, name string) (spot, error) {
	at := spot{path: path.Join(dir.path, name), parent: dir.node}
	if e := s.entries[at.path]; e != nil {
		at.node, at.written, at.onMachine = e.now, true, e.original.is(abi.Directory)
		at.diverted = !at.onMachine || !e.now.is(abi.Directory)
		return at, nil
	}
	if !dir.onMachine {
		at.diverted = true
		return at, nil
	}
	reply := s.onTarget(at.path)
	if reply.Error != nil {
		return at, reply.Error
	}
	file := *reply.File
	if file.Type == abi.Absent {
		return at, nil
	}
	at.node, at.onMachine = &node{File: file}, file.Type == abi.Directory
	if file.Type == abi.Regular {
		at.node.content = &content{origin: at.path, size: file.Size}
	}
	if changed := s.shared[inode{file.Device, file.Inode}]; changed != nil {
		s.put(at, changed)
		return s.lookUp(dir, name)
	}
	return at, nil
}

// onTarget describes a path as the machine has it.
func (s *session) onTarget(name string) abi.Reply {
	if !s.knows(name) {
		s.remember(name, s.look(abi.Op{Stat: &abi.Stat{Path: name}})[0])
	}
	if dir := s.actor.directories[name]; dir != nil {
		return abi.Reply{File: dir}
	}
	return s.found[name]
}

func (s *session) knows(name string) bool {
	_, found := s.found[name]
	return found || s.actor.directories[name] != nil
}

func (s *session) remember(name string, reply abi.Reply) {
	s.found[name] = reply
	if reply.Error == nil {
		s.users.learn(reply.File.UID, reply.File.User)
		s.groups.learn(reply.File.GID, reply.File.Group)
	}
}

// prefetch asks in one round trip about the paths of the request and their directories, which is all that resolve
// needs unless it meets a link.
func (s *session) prefetch() {
	wanted := map[string]bool{"/": true}
	isDirectory := map[string]bool{"/": true}
	for _, op := range s.Ops {
		for _, used := range ops.Inspect(op).Paths {
			for name := path.Clean(s.absolute(used.Name)); len(name) > 1; name = path.Dir(name) {
				wanted[name], isDirectory[path.Dir(name)] = true, true
			}
		}
	}
	var list []abi.Op
	for name := range wanted {
		if s.entries[name] == nil && !s.knows(name) {
			list = append(list, abi.Op{Stat: &abi.Stat{Path: name}})
		}
	}
	for i, reply := range s.look(list...) {
		name := list[i].Stat.Path
		s.remember(name, reply)
		if isDirectory[name] && reply.Error == nil && reply.File.Type == abi.Directory {
			s.actor.directories[name] = reply.File
		}
	}
}

// preload asks in one round trip for the tree under a directory, to a depth or with 0 all of it.
func (s *session) preload(dir spot, depth int) error {
	if _, listed := s.listings[dir.path]; listed || !dir.onMachine {
		return nil
	}
	reply := s.look(abi.Op{Walk: &abi.Walk{Path: dir.path, Depth: depth}})[0]
	if reply.Error != nil {
		return reply.Error
	}
	listings := map[string][]string{dir.path: nil}
	for i, file := range reply.Files {
		s.remember(file.Path, abi.Reply{File: &reply.Files[i]})
		parent := path.Dir(file.Path)
		listings[parent] = append(listings[parent], path.Base(file.Path))
		if file.Type == abi.Directory && file.Error == "" && depth == 0 {
			listings[file.Path] = nil
		}
	}
	maps.Copy(s.listings, listings)
	return nil
}

// list returns what is in a directory, sorted by name.
func (s *session) list(dir spot) ([]spot, error) {
	switch {
	case dir.node == nil:
		return nil, syscall.ENOENT
	case dir.node.Type != abi.Directory:
		return nil, syscall.ENOTDIR
	case !s.may(dir.node, "r"):
		return nil, syscall.EACCES
	}
	if err := s.preload(dir, 1); err != nil {
		return nil, err
	}
	names := slices.Collect(maps.Keys(s.names[dir.path]))
	if dir.onMachine {
		names = append(names, s.listings[dir.path]...)
	}
	slices.Sort(names)
	var inside []spot
	for _, name := range slices.Compact(names) {
		at, err := s.lookUp(dir, name)
		if err != nil {
			return nil, err
		}
		if at.node != nil {
			inside = append(inside, at)
		}
	}
	return inside, nil
}

func (s *session) useTree(at spot) {
	s.result.Uses = append(s.result.Uses, Use{Path: at.path, Exists: at.node != nil, Tree: true})
}
