package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// modeRule says what becomes of the mode of a file that is replaced. A new file is always private.
type modeRule bool

const (
	makePrivate modeRule = false
	keepMode    modeRule = true
)

// write replaces a file, or the one that it links to, in one step. Devices and pipes are written as they are.
func (v *vaultTool) write(path string, data []byte, mode modeRule) error {
	if path == standardStream || path == "/dev/stdout" {
		_, err := v.stdout.Write(data)
		return err
	}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = replaceFile(path, data, nil, makePrivate)
	case err != nil:
	case !old.Mode().IsRegular():
		err = os.WriteFile(path, data, 0o600)
	default:
		var target string
		if target, err = filepath.EvalSymlinks(path); err == nil {
			err = replaceFile(target, data, old, mode)
		}
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, failure.Err)
	}
	return err
}

func replaceFile(path string, data []byte, old fs.FileInfo, mode modeRule) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".vault-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := file.Write(data); err != nil {
		return err
	}
	if old != nil {
		if owner, ok := old.Sys().(*syscall.Stat_t); ok {
			// Only root can give a file away. Anyone else keeps at least the group, where they belong to it.
			_ = file.Chown(-1, int(owner.Gid))
			_ = file.Chown(int(owner.Uid), -1)
		}
	}
	if mode == keepMode {
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
