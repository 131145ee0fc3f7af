package ops

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
)

// lockingFlags are the inode flags immutable and append-only, which forbid every other change.
const lockingFlags = 0x10 | 0x20

func change(path string, follow bool, attrs abi.Attrs) error {
	file, err := inspect(path, follow)
	if err != nil {
		return err
	}
	if file.Type == abi.Absent {
		return pathError("change", path, syscall.ENOENT)
	}
	return changeFile(file, follow, attrs)
}

// changeFile is change for a file that has just been inspected.
func changeFile(file *abi.File, follow bool, attrs abi.Attrs) error {
	path := file.Path
	if follow {
		path = cmp.Or(file.Real, path)
	}
	if attrs.Flags != nil && !hasFlags(file.Type) {
		return pathError("chattr", path, syscall.ENOTSUP)
	}
	if attrs.Flags != nil && *attrs.Flags&lockingFlags == 0 {
		if err := setInodeFlags(path, *attrs.Flags); err != nil {
			return err
		}
		attrs.Flags = nil
	}
	if err := setOwnership(path, file, attrs); err != nil {
		return err
	}
	if attrs.Atime != nil || attrs.Mtime != nil {
		err := unix.UtimesNanoAt(unix.AT_FDCWD, path, times(attrs, file), unix.AT_SYMLINK_NOFOLLOW)
		if errors.Is(err, syscall.EPERM) && isNow(attrs) {
			err = unix.Utimes(path, nil)
		}
		if err != nil {
			return pathError("set the times of", path, err)
		}
	}
	if attrs.Flags != nil {
		return setInodeFlags(path, *attrs.Flags)
	}
	return nil
}

// setOwnership sets the owner, the label and the mode, in that order, since a new owner clears the setuid bit.
func setOwnership(path string, file *abi.File, attrs abi.Attrs) error {
	if attrs.UID != nil || attrs.GID != nil {
		if err := unix.Lchown(path, orElse(attrs.UID, -1), orElse(attrs.GID, -1)); err != nil {
			return pathError("chown", path, err)
		}
	}
	if attrs.Context != "" {
		if err := unix.Lsetxattr(path, labelAttribute, []byte(attrs.Context+"\x00"), 0); err != nil {
			return pathError("label", path, err)
		}
	}
	if attrs.Mode != nil && file.Type != abi.Symlink {
		return pathError("chmod", path, unix.Chmod(path, *attrs.Mode))
	}
	return nil
}

func times(attrs abi.Attrs, file *abi.File) []unix.Timespec {
	return []unix.Timespec{unix.NsecToTimespec(orElse(attrs.Atime, file.Atime)), unix.NsecToTimespec(orElse(attrs.Mtime, file.Mtime))}
}

// isNow reports whether both times are the present, which whoever may write to a file may set.
func isNow(attrs abi.Attrs) bool {
	near := func(t *int64) bool { return t != nil && time.Since(time.Unix(0, *t)).Abs() < 2*time.Second }
	return near(attrs.Atime) && near(attrs.Mtime)
}

func orElse[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}

func (c *batchRun) mkdir(op *abi.Mkdir) (made []string, err error) {
	mode := os.FileMode(0o777)
	if op.Mode != nil {
		mode = 0o700 // Private until it has its owner and mode.
	}
	wanted := []string{op.Path}
	if op.Parents {
		wanted = c.missingFolders(op.Path)
	}
	for i, path := range wanted {
		if err = os.Mkdir(c.abs(path), mode); err != nil {
			if !op.Parents || !isFolder(c.abs(path)) {
				break
			}
			err = nil
			continue
		}
		made = append(made, path)
		if op.Mode != nil && i < len(wanted)-1 { // Its setgid bit decides the group of the next one.
			if err = change(c.abs(path), false, abi.Attrs{UID: op.UID, GID: op.GID, Mode: new(*op.Mode | 0o700)}); err != nil {
				break
			}
		}
	}
	for _, path := range slices.Backward(made) { // The deepest first, since a mode may close the way to it.
		err = cmp.Or(err, change(c.abs(path), false, op.Attrs))
	}
	return made, err
}

// missingFolders returns path after those of its parents that do not exist, the outermost first.
func (c *batchRun) missingFolders(path string) []string {
	folders := []string{cmp.Or(strings.TrimRight(path, "/"), path)}
	for {
		parent, _ := filepath.Split(folders[0])
		parent = strings.TrimRight(parent, "/")
		if _, err := os.Lstat(c.abs(parent)); parent == "" || !missing(err) {
			return folders
		}
		folders = slices.Insert(folders, 0, parent)
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func randomText() string { return strconv.FormatUint(rand.Uint64()|1<<63, 36)[1:] }

func (c *batchRun) temp(op *abi.Temp) (path string, err error) {
	dir := op.Dir
	if op.Scratch {
		if dir, err = c.Scratch(); err != nil {
			return "", err
		}
	}
	if dir == "" {
		dir = c.tempDir()
	}
	path = under(under(c.workingDir(), dir), op.Prefix+randomText()+op.Suffix)
	if op.Scratch {
		c.Ledger.note(entryTemporary, path)
	}
	if op.Directory {
		return path, os.Mkdir(path, 0o700)
	}
	file, err := createPrivate(path)
	if err != nil {
		return "", err
	}
	return path, file.Close()
}

func createPrivate(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

// tempDir returns the first usual place for temporary files that can be written to.
func (c *batchRun) tempDir() string {
	env := c.environment(nil)
	var places []string
	for _, name := range []string{"TMPDIR", "TEMP", "TMP"} {
		dir, _ := env.get(name)
		places = append(places, c.abs(dir))
	}
	for _, dir := range append(places, "/tmp", "/var/tmp") {
		if unix.Access(dir, unix.W_OK|unix.X_OK) == nil {
			return dir
		}
	}
	return c.workingDir()
}

func (c *batchRun) link(op *abi.Link) error {
	path := c.abs(op.Path)
	c.workBeside(path)
	staged := beside(path)
	var err error
	if op.Hard {
		err = os.Link(c.abs(op.Target), staged)
	} else {
		err = os.Symlink(op.Target, staged)
	}
	if err == nil {
		defer os.Remove(staged) // A rename between two names of one file leaves both.
		err = syscall.Rename(staged, path)
	}
	return pathError("link", path, err)
}

// rename, unlike os.Rename, may replace an empty folder.
func rename(from, to string) error {
	if err := syscall.Rename(from, to); err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}

func remove(path string, recursive bool) error {
	if _, err := os.Lstat(path); missing(err) {
		return nil
	}
	if recursive {
		return os.RemoveAll(path)
	}
	if err := os.Remove(path); !missing(err) {
		return err
	}
	return nil
}
