package overlay

import (
	"cmp"
	"crypto/rand"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/playwarden/playwarden/abi"
)

const (
	setUID, setGID = 0o4000, 0o2000
	// firstInode starts the numbers of new files, far above those of a real file system.
	firstInode    = 1 << 62
	directorySize = 4096
)

// place resolves a path that is to be made, replaced or removed.
func (s *session) place(verb, name string) (spot, error) {
	at, err := s.resolve(name, false)
	switch {
	case err != nil:
	case at.parent == nil:
		err = syscall.EBUSY
	case !s.may(at.parent, "w"):
		err = syscall.EACCES
	default:
		return at, nil
	}
	return at, pathError(verb, name, err)
}

// newNode returns what the actor would make at a place.
func (s *session) newNode(at spot, kind abi.FileType, mode uint32) *node {
	s.lastInode++
	now := time.Now().UnixNano()
	n := &node{File: abi.File{
		Type: kind, Mode: mode, UID: s.actor.SelfUID, GID: s.actor.SelfGID, Links: 1, Inode: firstInode + s.lastInode,
		Device: at.parent.Device, BlockSize: at.parent.BlockSize, Context: at.parent.Context, Atime: now, Mtime: now, Ctime: now,
	}}
	if at.parent.Mode&setGID != 0 {
		n.GID = at.parent.GID
	}
	if kind == abi.Directory {
		n.Mode, n.Links, n.Size = mode|at.parent.Mode&setGID, 2, directorySize
	}
	return n
}

// own gives a place an entry, so that its node may be changed, and returns that entry.
func (s *session) own(at spot) *entry {
	if e := s.entries[at.path]; e != nil {
		return e
	}
	e := &entry{now: at.node}
	if n := at.node; n != nil {
		e.original = new(*n)
		n.paths = append(n.paths, at.path)
		if n.Links > 1 && n.Type != abi.Directory && s.shared[inode{n.Device, n.Inode}] == nil {
			s.shared[inode{n.Device, n.Inode}] = n
		}
	}
	s.entries[at.path] = e
	for name := at.path; name != "/"; name = path.Dir(name) {
		if s.names[path.Dir(name)] == nil {
			s.names[path.Dir(name)] = map[string]bool{}
		}
		s.names[path.Dir(name)][path.Base(name)] = true
	}
	return e
}

// put makes a place hold a node, or with nil nothing. It returns the change, which holds until the next one.
func (s *session) put(at spot, n *node) *pendingChange {
	e := s.own(at)
	if e.now != nil && e.now != n {
		e.now.Links--
	}
	e.now = n
	if n != nil && !slices.Contains(n.paths, at.path) {
		n.paths = append(n.paths, at.path)
	}
	return s.noteChange(at.path)
}

func (s *session) write(op *abi.Write, reply *abi.Reply) error {
	at, err := s.place("write", op.Path)
	if err != nil && at.node.is(abi.Regular) && op.Unsafe != nil && *op.Unsafe && s.may(at.node, "w") {
		err = nil // It is written in place.
	}
	switch {
	case err != nil:
		return err
	case at.node.is(abi.Directory):
		return pathError("write", op.Path, syscall.EISDIR)
	case at.node.is(abi.BlockDevice) || at.node.is(abi.CharDevice):
		return &abi.Error{Code: abi.CodeFailed, Message: op.Path + " is a device, and is not replaced with a file"}
	}
	n := s.newNode(at, abi.Regular, 0o666&^s.actor.Umask)
	n.content, err = s.contentOf(op)
	if err != nil {
		return err
	}
	n.Size = n.content.size
	attrs := op.Attrs
	if at.node.is(abi.Regular) {
		s.keepOwner(n, at.node)
		n.Context, n.Flags = at.node.Context, at.node.Flags
		attrs.Mode = cmp.Or(attrs.Mode, &at.node.Mode)
	}
	if err := s.setAttributes(n, op.Path, attrs); err != nil {
		return err
	}
	if op.Backup {
		if old, _ := s.resolve(op.Path, true); old.node.is(abi.Regular) {
			reply.Path = op.Path + ".0." + time.Now().Format("2006-01-02@15:04:05") + "~"
		}
	}
	change := s.put(at, n)
	change.Backup, change.newContent = reply.Path != "", true
	reply.File, err = s.stat(abi.Stat{Path: op.Path})
	return err
}

// keepOwner gives a new file as much of an old one's ownership as the actor may.
func (s *session) keepOwner(n, old *node) {
	if s.actor.SelfUID == 0 {
		n.UID = old.UID
	}
	n.GID = old.GID // Which groups the actor is in is not known.
}

func (s *session) setAttributes(n *node, name string, attrs abi.Attrs) error {
	if attrs.Flags != nil && n.Type != abi.Regular && n.Type != abi.Directory {
		return pathError("chattr", name, syscall.ENOTSUP)
	}
	chown, chmod := attrs.UID != nil || attrs.GID != nil, attrs.Mode != nil && n.Type != abi.Symlink
	if !s.isRoot() {
		foreign := n.UID != s.actor.SelfUID
		if chown && foreign || attrs.UID != nil && *attrs.UID != n.UID {
			return pathError("chown", name, syscall.EPERM)
		}
		if chmod && foreign {
			return pathError("chmod", name, syscall.EPERM)
		}
	}
	if chown && n.Type != abi.Directory {
		n.Mode &^= setUID
		if n.Mode&0o010 != 0 {
			n.Mode &^= setGID
		}
	}
	if chmod {
		n.Mode = *attrs.Mode & 0o7777
	}
	n.UID, n.GID = *cmp.Or(attrs.UID, &n.UID), *cmp.Or(attrs.GID, &n.GID)
	n.Atime, n.Mtime = *cmp.Or(attrs.Atime, &n.Atime), *cmp.Or(attrs.Mtime, &n.Mtime)
	n.Context, n.Flags = cmp.Or(attrs.Context, n.Context), cmp.Or(attrs.Flags, n.Flags)
	return nil
}

func (s *session) change(name string, follow bool, attrs abi.Attrs) error {
	at, err := s.resolve(name, follow)
	if isMissing(err) || err == nil && at.node == nil {
		err = syscall.ENOENT
	}
	if err != nil {
		return pathError("change", name, err)
	}
	changed := *at.node
	if err := s.setAttributes(&changed, name, attrs); err != nil {
		return err
	}
	n := s.own(at).now
	touched := changed.Mtime != n.Mtime || changed.Atime != n.Atime
	n.File = changed.File
	for _, other := range n.paths {
		if s.entries[other].now == n {
			s.noteChange(other).Touched = touched
		}
	}
	return nil
}

func (s *session) mkdir(op *abi.Mkdir) (made []string, err error) {
	mode := uint32(0o777)
	if op.Mode != nil {
		mode = 0o700
	}
	wanted := []string{cmp.Or(strings.TrimRight(op.Path, "/"), op.Path)}
	uses := len(s.result.Uses)
	for op.Parents {
		parent, _ := path.Split(wanted[0])
		parent = strings.TrimRight(parent, "/")
		if parent == "" || !s.isAbsent(parent) {
			break
		}
		wanted = slices.Insert(wanted, 0, parent)
	}
	s.result.Uses = s.result.Uses[:uses] // The directory that is there is only passed through.
	for i, name := range wanted {
		if at, _ := s.resolve(name, true); op.Parents && at.node.is(abi.Directory) {
			continue
		}
		err = s.makeDirectory(name, mode)
		if err != nil {
			break
		}
		made = append(made, name)
		if op.Mode != nil && i < len(wanted)-1 { // Its setgid bit decides the group of the next one.
			err = s.change(name, false, abi.Attrs{UID: op.UID, GID: op.GID, Mode: new(*op.Mode | 0o700)})
		}
		if err != nil {
			break
		}
	}
	for _, name := range slices.Backward(made) {
		err = cmp.Or(err, s.change(name, false, op.Attrs))
	}
	return made, err
}

func (s *session) isAbsent(name string) bool {
	at, err := s.resolve(name, false)
	return isMissing(err) || err == nil && at.node == nil
}

func (s *session) makeDirectory(name string, mode uint32) error {
	at, err := s.place("mkdir", name)
	if at.node != nil {
		return pathError("mkdir", name, syscall.EEXIST)
	}
	if err == nil {
		s.put(at, s.newNode(at, abi.Directory, mode&^s.actor.Umask))
	}
	return err
}

func (s *session) temp(op *abi.Temp) (string, error) {
	dir := op.Dir
	if dir == "" || op.Scratch {
		dir = s.actor.tempDir
	}
	name := strings.TrimSuffix(s.absolute(dir), "/") + "/" + op.Prefix + strings.ToLower(rand.Text()[:12]) + op.Suffix
	at, err := s.place("open", name)
	if err != nil {
		return "", err
	}
	s.temporary = append(s.temporary, at.path)
	if op.Directory {
		return name, s.makeDirectory(name, 0o700)
	}
	return name, s.write(&abi.Write{Path: name, Attrs: abi.Attrs{Mode: new(uint32(0o600))}}, new(abi.Reply))
}

func (s *session) link(op *abi.Link) error {
	at, err := s.place("link", op.Path)
	if err != nil {
		return err
	}
	if at.node.is(abi.Directory) {
		return pathError("link", op.Path, syscall.EISDIR)
	}
	if !op.Hard {
		n := s.newNode(at, abi.Symlink, 0o777)
		n.Target, n.Size = op.Target, int64(len(op.Target))
		s.put(at, n)
		return nil
	}
	source, err := s.resolve(op.Target, false)
	switch {
	case err != nil:
	case source.node == nil:
		err = syscall.ENOENT
	case source.node.Type == abi.Directory:
		err = syscall.EPERM
	case source.node.Device != at.parent.Device && source.parent.Device != at.parent.Device:
		err = syscall.EXDEV
	case at.node != nil && at.node.Inode == source.node.Inode:
		return nil
	default:
		n := s.own(source).now
		n.Links++
		s.put(at, n).newContent = true
		return nil
	}
	return pathError("link", op.Path, err)
}

func (s *session) rename(op *abi.Rename) error {
	from, fromErr := s.place("rename", op.From)
	to, toErr := s.place("rename", op.To)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	var err error
	switch isDirectory := from.node.is(abi.Directory); {
	case from.node == nil:
		err = syscall.ENOENT
	case from.parent.Device != to.parent.Device:
		err = syscall.EXDEV
	case to.node != nil && to.node.Inode == from.node.Inode:
		return nil
	case Within(to.path, from.path):
		err = syscall.EINVAL
	case to.node == nil:
	case isDirectory && !to.node.is(abi.Directory):
		err = syscall.ENOTDIR
	case isDirectory:
		err = s.checkEmpty(to)
	case to.node.is(abi.Directory):
		err = syscall.EISDIR
	}
	if err == nil {
		s.useTree(from)
		err = s.move(from, to)
	}
	if err != nil {
		return pathError("rename", op.From, err)
	}
	return nil
}

func (s *session) checkEmpty(dir spot) error {
	inside, err := s.list(dir)
	if len(inside) > 0 {
		return syscall.ENOTEMPTY
	}
	return err
}

// move gives each path of a tree an entry in both places, so that no look-up has to know of renames.
func (s *session) move(from, to spot) error {
	n := s.own(from).now
	n.Links++
	s.put(to, n).newContent = true
	if n.Type == abi.Directory {
		_ = s.preload(from, 0) // It only saves round trips.
		inside, err := s.list(from)
		if err != nil {
			return err
		}
		to.node = n
		for _, child := range inside {
			place, err := s.lookUp(to, path.Base(child.path))
			if err == nil {
				err = s.move(child, place)
			}
			if err != nil {
				return err
			}
		}
	}
	s.put(from, nil)
	return nil
}

func (s *session) remove(op *abi.Remove) error {
	if s.isAbsent(op.Path) {
		return nil
	}
	at, err := s.place("remove", cmp.Or(strings.TrimRight(op.Path, "/"), op.Path))
	if err != nil {
		return err
	}
	if at.node.is(abi.Directory) {
		s.useTree(at)
		if op.Recursive {
			_ = s.preload(at, 0) // It only saves round trips.
			err = s.empty(at)
		} else {
			err = s.checkEmpty(at)
		}
	}
	if err != nil {
		return pathError("remove", op.Path, err)
	}
	s.put(at, nil)
	return nil
}

// empty gives an entry to each path under a directory, since the plan lists them all.
func (s *session) empty(dir spot) error {
	inside, err := s.list(dir)
	if err != nil {
		return err
	}
	if len(inside) > 0 && !s.may(dir.node, "w") {
		return syscall.EACCES
	}
	for _, at := range inside {
		if at.node.is(abi.Directory) {
			if err := s.empty(at); err != nil {
				return err
			}
		}
		s.put(at, nil)
	}
	return nil
}

// Within reports whether a clean path is dir or lies under it.
func Within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}
