// Package atomicfile replaces files on the controller in one step, so that nobody sees one half-written.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Write gives path that content. A file that exists keeps its mode and its owner, and a new one gets mode. A link is
// followed, and a device or a pipe is written to directly.
func Write(path string, content []byte, mode fs.FileMode) error {
	return write(path, content, mode, true)
}

// WritePrivate is Write for a file that only its owner may read, whatever its mode was.
func WritePrivate(path string, content []byte) error { return write(path, content, 0o600, false) }

func write(path string, content []byte, mode fs.FileMode, keepMode bool) error {
	var owner *syscall.Stat_t
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return os.WriteFile(path, content, mode)
		}
		if owner, _ = info.Sys().(*syscall.Stat_t); keepMode {
			mode = info.Mode().Perm()
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	return Replace(Anywhere{}, path, 0o600, func(f *os.File) error {
		if owner != nil {
			// Only root can give a file away. Anyone else keeps at least the group, where they belong to it.
			_ = f.Chown(-1, int(owner.Gid))
			_ = f.Chown(int(owner.Uid), -1)
		}
		_, err := f.Write(content)
		return errors.Join(err, f.Chmod(mode))
	})
}
