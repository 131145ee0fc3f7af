package layout

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
)

// StagingName is the folder in which new content waits. It lies beside what it will replace, so that renaming works.
const StagingName = ".playwarden-staging"

// Change replaces several folders, all or none. Until Commit, nothing that was there is touched. It is safe for
// concurrent use, and must be closed.
type Change struct {
	mu sync.Mutex
	// roots holds each folder that has a staging folder, locked against other processes.
	roots map[string]*os.File
	count int
	moves []move
	// stranded says that old content could not be put back, so the staging folders must stay.
	stranded bool
}

type move struct{ root, from, to string }

// Stage returns a path under root that does not exist yet.
func (c *Change) Stage(root string) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.roots[root] == nil {
		if err := c.open(root); err != nil {
			return "", err
		}
	}
	c.count++
	return filepath.Join(root, StagingName, strconv.Itoa(c.count)), nil
}

func (c *Change) open(root string) error {
	if err := os.MkdirAll(root, 0o755); err != nil {
		return err
	}
	dir, err := os.Open(root)
	if err != nil {
		return err
	}
	_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX) // Some network file systems have no locks.
	if c.roots == nil {
		c.roots = map[string]*os.File{}
	}
	c.roots[root] = dir
	// Whatever is there was left by a process that was killed.
	staging := filepath.Join(root, StagingName)
	return errors.Join(os.RemoveAll(staging), os.Mkdir(staging, 0o700))
}

// Replace plans to put what was staged in the place of a path under root. With nothing staged, it plans to remove that.
func (c *Change) Replace(root, path, staged string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.moves = append(c.moves, move{root, staged, path})
}

// Commit makes the planned changes, and then calls finish. If anything fails, it puts everything back.
func (c *Change) Commit(finish func() error) error {
	var done []move
	rename := func(from, to string) error {
		err := os.Rename(from, to)
		if err == nil {
			done = append(done, move{from: from, to: to})
		}
		return err
	}
	err := c.apply(rename)
	if err == nil {
		err = finish()
	}
	if err == nil {
		return nil
	}
	for _, m := range slices.Backward(done) {
		if failure := os.Rename(m.to, m.from); failure != nil {
			c.stranded, err = true, errors.Join(err, fmt.Errorf("the old content could not be put back: %w", failure))
		}
	}
	return err
}

func (c *Change) apply(rename func(from, to string) error) error {
	for _, m := range c.moves {
		if Exists(m.to) {
			aside, err := c.Stage(m.root)
			if err != nil {
				return err
			}
			if err := rename(m.to, aside); err != nil {
				return err
			}
		}
		if m.from == "" {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(m.to), 0o755); err != nil {
			return err
		}
		if err := rename(m.from, m.to); err != nil {
			return err
		}
	}
	return nil
}

// Close removes what was staged, and what was replaced.
func (c *Change) Close() {
	for root, dir := range c.roots {
		if !c.stranded {
			_ = os.RemoveAll(filepath.Join(root, StagingName)) // The next change tries again.
		}
		dir.Close()
	}
}
