package ops

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
)

const aclAttribute = "system.posix_acl_access"

// contentAttributes vouch for a file's content, and so must not pass to new content.
var contentAttributes = map[string]bool{"security.capability": true, "security.ima": true, "security.evm": true}

// draft is a file's next content, in the file's own folder. Where the file system allows it, a draft has no name
// until it is complete, so that a killed process leaves nothing behind.
type draft struct {
	destination string
	// file is nil once the draft is finished.
	file *os.File
	name string
}

func newDraft(destination string) (d *draft, err error) {
	dir, _ := filepath.Split(destination)
	d = &draft{destination: destination, file: createUnnamed(cmp.Or(dir, "."))}
	if d.file == nil {
		d.name = beside(destination)
		d.file, err = createPrivate(d.name)
	}
	return d, err
}

// fill writes the content and the attributes to disk. What attrs leave out comes from old, if that is a file.
func (d *draft) fill(ctx context.Context, content io.Reader, old *abi.File, attrs abi.Attrs) error {
	if err := Copy(ctx, WriteBack(d.file), content); err != nil {
		if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == d.file.Name() {
			return pathError("write", d.destination, err)
		}
		return err
	}
	fd := int(d.file.Fd())
	mode := 0o666 &^ umask
	if old.Type == abi.Regular {
		mode = old.Mode
		keepOwner(fd, old)
	}
	if attrs.UID != nil || attrs.GID != nil {
		if err := unix.Fchown(fd, orElse(attrs.UID, -1), orElse(attrs.GID, -1)); err != nil {
			return pathError("chown", d.destination, err)
		}
	}
	if old.Type == abi.Regular {
		if err := keepAttributes(fd, old.Path); err != nil {
			return pathError("keep the extended attributes of", d.destination, err)
		}
	}
	if attrs.Context != "" {
		if err := unix.Fsetxattr(fd, labelAttribute, []byte(attrs.Context+"\x00"), 0); err != nil {
			return pathError("label", d.destination, err)
		}
	}
	// A file system without modes, such as FAT, refuses even the default one.
	if err := unix.Fchmod(fd, orElse(attrs.Mode, mode)); err != nil && (attrs.Mode != nil || !refused(err)) {
		return pathError("chmod", d.destination, err)
	}
	if attrs.Atime != nil || attrs.Mtime != nil {
		now := time.Now().UnixNano()
		if err := unix.UtimesNano(d.file.Name(), times(attrs, &abi.File{Atime: now, Mtime: now})); err != nil {
			return pathError("set the times of", d.destination, err)
		}
	}
	return pathError("write", d.destination, d.file.Sync())
}

// keepOwner does what it may: only root can give a file away, and others can keep a group that they are in.
func keepOwner(fd int, old *abi.File) {
	if unix.Fchown(fd, old.UID, old.GID) != nil {
		_ = unix.Fchown(fd, -1, old.GID)
	}
}

// keepAttributes copies the extended attributes that the acting user may read and set.
func keepAttributes(fd int, from string) error {
	_ = unix.Fremovexattr(fd, aclAttribute) // The folder's default ACL is for new files. There may be none.
	size, err := unix.Llistxattr(from, nil)
	if err != nil || size == 0 {
		return nil
	}
	names := make([]byte, size)
	if size, err = unix.Llistxattr(from, names); err != nil {
		return err
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(string(names[:size]), "\x00"), "\x00") {
		data, err := attribute(from, name)
		if err != nil || contentAttributes[name] {
			continue
		}
		if err := unix.Fsetxattr(fd, name, data, 0); err != nil && !refused(err) {
			return err
		}
	}
	return nil
}

func refused(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported)
}

// finish closes the draft, under a hidden name that ends in suffix.
func (d *draft) finish(suffix string) (err error) {
	if d.file == nil {
		return nil
	}
	if name := beside(d.destination) + suffix; d.name == "" {
		if err = unix.Linkat(unix.AT_FDCWD, d.file.Name(), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW); err == nil {
			d.name = name
		}
	} else if suffix != "" {
		if err = syscall.Rename(d.name, name); err == nil {
			d.name = name
		}
	}
	err = cmp.Or(err, closeEverywhere(d.file, d.name))
	d.file = nil
	return pathError("write", d.destination, err)
}

// closeEverywhere closes a written file, and waits until no child that another goroutine is starting has a copy of
// the descriptor. Until then the file counts as busy, and cannot be run. A lock lasts as long as any such copy.
func closeEverywhere(file *os.File, name string) error {
	locked := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil
	if err := file.Close(); err != nil || !locked {
		return err
	}
	probe, err := os.Open(name)
	if err != nil {
		return nil // Its mode forbids reading it.
	}
	defer probe.Close()
	for pause := 100 * time.Microsecond; pause < 5*time.Second; pause *= 2 {
		if !errors.Is(unix.Flock(int(probe.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK) {
			break
		}
		time.Sleep(pause)
	}
	_ = unix.Flock(int(probe.Fd()), unix.LOCK_UN)
	return nil
}

// commit puts the draft in its destination's place.
func (d *draft) commit() error {
	if err := d.finish(""); err != nil {
		return err
	}
	if err := syscall.Rename(d.name, d.destination); err != nil {
		return pathError("replace", d.destination, err)
	}
	d.name = ""
	return nil
}

// discard removes the draft, unless it was committed.
func (d *draft) discard() {
	if d.file != nil {
		d.file.Close()
	}
	if d.name != "" {
		os.Remove(d.name)
	}
}
