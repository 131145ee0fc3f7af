// Package galaxy installs roles and collections as ansible-galaxy does, and keeps a lock file of what it chose.
//
//	requirements + lock --> choose --> fetch, side by side --> check and stage --> swap all in, write the lock
//
// What the lock file pins and a folder already holds costs no request.
package galaxy

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/lock"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/server"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// sideBySide is how many sources are fetched at once.
const sideBySide = 8

// Request is what to install, and how.
type Request struct {
	requirements.Set
	// RolesDir and CollectionsDir say where they go. If one is empty, that kind and its pins are left alone.
	RolesDir, CollectionsDir string
	// Elsewhere has the other folders whose collections count as installed.
	Elsewhere []string
	// LockPath is empty for no lock file. With Locked, it must not need a change.
	LockPath string
	Locked   bool
	// Upgrade resolves afresh: everything, or what Only names.
	Upgrade bool
	Only    []string

	Force, ForceWithDeps, NoDeps, Prereleases, Offline, IgnoreErrors, KeepRepository, Insecure bool

	Servers *server.List
	Say     func(format string, args ...any)
	Warn    diag.Warn
}

// job is a request that is being carried out.
type job struct {
	Request
	ctx context.Context
	old lock.File
	// locking says that the outcome is going to be written to a lock file, or compared with one.
	locking bool
	change  layout.Change
	scratch string
	count   atomic.Int64

	mu sync.Mutex
	// changed is what to say once the change has been made, and skipped says that a failure was ignored.
	changed []string
	skipped bool
}

func newJob(ctx context.Context, r Request) (j *job, err error) {
	j = &job{Request: r, ctx: ctx}
	if r.LockPath != "" {
		if j.old, err = lock.Read(r.LockPath); err != nil {
			return nil, err
		}
		j.locking = r.Locked || isWritable(r.LockPath)
	}
	if j.scratch, err = os.MkdirTemp("", "playwarden-galaxy-"); err != nil {
		return nil, err
	}
	j.scratch, err = filepath.Abs(j.scratch)
	return j, err
}

func (j *job) close() {
	j.change.Close()
	_ = os.RemoveAll(j.scratch) // It is only temporary files.
}

// Install changes all that the request needs, or nothing.
func Install(ctx context.Context, r Request) error {
	j, err := newJob(ctx, r)
	if err != nil {
		return err
	}
	defer j.close()
	if err := j.checkLocked(); err != nil {
		return err
	}
	next := j.old
	if j.RolesDir != "" {
		if next.Roles, err = j.installRoles(); err != nil {
			return err
		}
	}
	if j.CollectionsDir != "" {
		if next.Collections, err = j.installCollections(); err != nil {
			return err
		}
	}
	if j.NoDeps || j.skipped {
		next.Roles, next.Collections = withUnvisited(next.Roles, j.old.Roles), withUnvisited(next.Collections, j.old.Collections)
	}
	for _, name := range j.Only {
		if lock.Find(slices.Concat(next.Roles, next.Collections), name) == nil {
			return diag.Errorf(diag.Pos{}, "%s is not among the roles and collections that are required", name)
		}
	}
	return j.commit(next)
}

// withUnvisited keeps the pins that a partial install has not looked at.
func withUnvisited(pins, old []lock.Pin) []lock.Pin {
	for _, pin := range old {
		if lock.Find(pins, pin.Name) == nil {
			pins = append(pins, pin)
		}
	}
	return pins
}

// checkLocked finds what is plainly not locked, before any request is made.
func (j *job) checkLocked() error {
	if !j.Locked {
		return nil
	}
	var missing []string
	has := func(pins []lock.Pin, key string) bool {
		return slices.ContainsFunc(pins, func(p lock.Pin) bool { return slices.Contains(strings.Split(p.Requirement, keySeparator), key) })
	}
	for i, role := range j.Roles {
		isFirst := slices.IndexFunc(j.Roles, func(r requirements.Role) bool { return r.Name == role.Name }) == i
		if j.RolesDir != "" && isFirst && !has(j.old.Roles, role.Key()) {
			missing = append(missing, role.Key())
		}
	}
	for _, c := range j.Collections {
		if j.CollectionsDir != "" && !has(j.old.Collections, c.Key()) {
			missing = append(missing, c.Key())
		}
	}
	return j.refuseChange(missing)
}

func (j *job) refuseChange(names []string) error {
	if len(names) == 0 {
		return nil
	}
	return diag.Errorf(diag.In(j.LockPath), "--locked forbids changing the lock file, which is out of date for %s", strings.Join(names, ", ")).
		WithHint("install without --locked, and commit the lock file")
}

func (j *job) commit(next lock.File) error {
	differences := lock.Differences(j.old, next)
	if j.Locked && len(differences) > 0 {
		return j.refuseChange(differences)
	}
	if err := j.ctx.Err(); err != nil {
		return err
	}
	writing := j.locking && len(differences) > 0
	err := j.change.Commit(func() error {
		if !writing {
			return nil
		}
		return next.Write(j.LockPath)
	})
	if err != nil {
		return err
	}
	slices.Sort(j.changed)
	for _, line := range j.changed {
		j.Say("%s", line)
	}
	if len(j.changed) == 0 && !j.skipped {
		j.Say("Nothing to do: all that is required is already installed.")
	}
	if writing {
		j.Say("Wrote %s", j.LockPath)
	} else if j.old.Version != 0 && len(differences) > 0 {
		j.Warn.At(diag.In(j.LockPath), "the lock file is read-only, and out of date for %s", strings.Join(differences, ", "))
	}
	return nil
}

func isWritable(path string) bool {
	const writable = 2 // W_OK
	return syscall.Access(filepath.Dir(path), writable) == nil && (!layout.Exists(path) || syscall.Access(path, writable) == nil)
}

// moves reports whether a role or a collection is to leave its pin behind.
func (j *job) moves(name string) bool {
	return j.Upgrade && (len(j.Only) == 0 || slices.Contains(j.Only, name))
}

// temporary returns a path that does not exist yet, and is removed with the job.
func (j *job) temporary() string {
	return filepath.Join(j.scratch, strconv.FormatInt(j.count.Add(1), 10))
}

func (j *job) noteInstalled(what, dir string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.changed = append(j.changed, fmt.Sprintf("%s was installed successfully in %s", what, dir))
}

// reportEdit leaves the user's edits in place, but not in silence.
func (j *job) reportEdit(path string) error {
	if j.Locked {
		return diag.Errorf(diag.Pos{}, "%s has been edited since it was installed", path).WithHint("--force restores it")
	}
	j.Warn.At(diag.Pos{}, "%s has been edited since it was installed; --force restores it", path)
	return nil
}

// each runs do for 0 to n-1, side by side, and returns all the problems that are not to be ignored.
func (j *job) each(n int, do func(i int) error) error {
	failures := make([]error, n)
	var group errgroup.Group
	group.SetLimit(sideBySide)
	for i := range n {
		group.Go(func() error {
			failures[i] = do(i)
			return nil
		})
	}
	_ = group.Wait() // They are in failures.
	if err := j.ctx.Err(); err != nil {
		return err
	}
	var problems diag.List
	for _, err := range failures {
		if err != nil && j.IgnoreErrors {
			j.skipped = true
			j.Warn.At(diag.Pos{}, "skipped: %s", err)
		} else {
			problems.Add(err)
		}
	}
	return problems.Err()
}

// about says what a problem concerns, and where that was asked for.
func about(what string, pos diag.Pos, err error) error {
	if err == nil {
		return nil
	}
	return diag.At(pos, fmt.Errorf("%s: %w", what, err))
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
