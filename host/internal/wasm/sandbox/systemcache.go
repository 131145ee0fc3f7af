package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// SystemCacheDir holds the machine code that root has compiled for all users.
const SystemCacheDir = "/var/cache/playwarden"

// systemCache is a cache that runs only read. Whoever can write to it can run code as any user, so an entry is used
// only if its owner alone can change it, or any folder above it.
type systemCache struct {
	dir string
	// owner is root, and top is the highest folder that is checked, "/". Only tests have others.
	owner int
	top   string
}

// entry returns a program's entry, if there is one that can be trusted.
func (s systemCache) entry(fileSum string) (*cacheEntry, error) {
	dir, err := filepath.EvalSymlinks(s.dir)
	if err != nil {
		return nil, err
	}
	e := (&cache{dir: dir, shared: true}).entry(fileSum)
	if err := s.checkAbove(dir); err != nil {
		return nil, err
	}
	err = filepath.WalkDir(e.dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return s.check(path)
	})
	return e, err
}

// checkAbove checks a folder and those above it. Its path must have no links.
func (s systemCache) checkAbove(dir string) error {
	if dir != s.top && dir != filepath.Dir(dir) {
		if err := s.checkAbove(filepath.Dir(dir)); err != nil {
			return err
		}
	}
	return s.check(dir)
}

func (s systemCache) check(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() && !info.Mode().IsRegular() || owner(info) != s.owner || info.Mode()&0o022 != 0 {
		return fmt.Errorf("others than root can change %s", path)
	}
	return nil
}

// create makes the folder, and returns it as a cache that can be filled.
func (s systemCache) create() (*cache, error) {
	if os.Geteuid() != s.owner {
		return nil, errors.New("only root can fill the system cache")
	}
	if !wazeroIsTested() {
		return nil, errors.New("this program was built with a version of wazero that the system cache does not work with")
	}
	if err := makePublic(s.dir); err != nil {
		return nil, err
	}
	dir, err := filepath.EvalSymlinks(s.dir)
	if err != nil {
		return nil, err
	}
	return &cache{dir: dir, shared: true}, s.checkAbove(dir)
}

// makePublic is os.MkdirAll, except that the umask cannot hide a new folder from other users.
func makePublic(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makePublic(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return os.Chmod(dir, 0o755)
}

// publish lets all users read a draft of an entry.
func publish(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.Chmod(path, 0o755)
		}
		return os.Chmod(path, 0o644)
	})
}

// keepOnly removes the entries of other builds. Users cannot mark what they read, so age says nothing of use.
func (c *cache) keepOnly(sources []Source) error {
	wanted := map[string]bool{}
	for _, source := range sources {
		wanted[c.entry(source.Sum).dir] = true
	}
	found, err := os.ReadDir(c.dir)
	for _, entry := range found {
		dir := filepath.Join(c.dir, entry.Name())
		if isEntryName(entry.Name()) && !wanted[dir] {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}
	return err
}
