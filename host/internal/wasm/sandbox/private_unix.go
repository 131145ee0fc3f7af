//go:build unix

package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// makePrivate creates a folder that no other user can write to or replace, and returns its real path.
func makePrivate(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = makeGuarded(dir)
	}
	if err != nil {
		return "", err
	}
	info, err := os.Stat(dir)
	if err == nil && (!info.IsDir() || owner(info) != os.Geteuid() || info.Mode()&0o022 != 0) {
		err = fmt.Errorf("%s is not a private folder", dir)
	}
	return dir, err
}

// makeGuarded creates what is missing of a path, but nothing inside a folder that another user controls.
func makeGuarded(dir string) (string, error) {
	resolved, err := filepath.EvalSymlinks(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := makeGuarded(filepath.Dir(dir)); err != nil {
			return "", err
		}
		if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		resolved, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", err
	}
	for path := resolved; path != "/"; path = filepath.Dir(path) {
		info, err := os.Stat(path)
		if err != nil {
			return "", err
		}
		foreign := owner(info) != 0 && owner(info) != os.Geteuid()
		if foreign || info.Mode()&0o002 != 0 && info.Mode()&fs.ModeSticky == 0 {
			return "", fmt.Errorf("another user can change %s", path)
		}
	}
	return resolved, nil
}

func owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }
