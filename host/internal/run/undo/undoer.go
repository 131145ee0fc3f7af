package undo

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// Undoer takes back what a history has.
type Undoer struct {
	*History
	// Selects says whether a host is to be restored, and Reach returns the target at the end of a way.
	Selects func(host string) bool
	Reach   func(conn.Way) (*conn.Target, error)
	// TryLogin logs in at the end of a way, on a connection of its own.
	TryLogin func(context.Context, conn.Way) error
	// Force restores what has changed since too. Diff has the preview show contents.
	Force, Diff bool
	// Forks is how many machines work at once.
	Forks int
	Warn  diag.Warn

	machines   []*machine
	unwritable sync.Once
}

// Result is what undoing does to one machine, or would do.
type Result struct {
	// Hosts has the machine's names in the inventory.
	Hosts []string
	// Restored has the paths that are changed. Left and Failed have the reason for each that is not.
	Restored     map[string]bool
	Left, Failed map[string]string
	// Unlinked has the files that come back as copies, since none of their other names was found.
	Unlinked []string
	// ReloadedSSHD says that the SSH server had to be reloaded.
	ReloadedSSHD bool
	// Err is what stopped the work on the machine.
	Err error

	// changes describes what a preview found.
	changes []string
}

// take adds one step. An older step that settles a path clears what a newer one said of it.
func (r *Result) take(d *decision, failed map[string]string) {
	for _, path := range d.settled {
		delete(r.Left, path)
		delete(r.Failed, path)
	}
	for _, restoration := range d.restore {
		if failed[restoration.path()] == "" {
			r.Restored[restoration.path()] = true
		}
	}
	maps.Copy(r.Failed, failed)
	for path, reason := range d.left {
		if r.Left[path] == "" && r.Failed[path] == "" {
			r.Left[path] = reason
		}
	}
}

// Preview looks at the hosts, and changes nothing. Call it once, before Restore.
func (u *Undoer) Preview(ctx context.Context) ([]Result, error) {
	if err := u.findMachines(ctx); err != nil {
		return nil, err
	}
	return u.onEach(func(m *machine) error {
		changes, err := m.preview(ctx)
		if err == nil {
			m.result.changes, err = m.describe(ctx, changes)
		}
		return err
	}), nil
}

// Restore works on the machines that Preview could reach. Once drain is closed, it starts no further step.
func (u *Undoer) Restore(ctx context.Context, drain <-chan struct{}) []Result {
	results := u.onEach(func(m *machine) error {
		stopped := m.restore(ctx, drain)
		return cmp.Or(stopped, m.keepLoginsWorking(ctx))
	})
	u.noteFailure(u.file.Sync())
	return results
}

func (u *Undoer) findMachines(ctx context.Context) error {
	var known conn.Machines
	byKey, targets := map[any]*machine{}, map[int]*conn.Target{}
	for _, s := range slices.Backward(u.steps) {
		host := s.way.Host
		if !u.Selects(host) {
			continue
		}
		if targets[s.Way] == nil {
			target, err := u.Reach(s.way.Way)
			if err != nil {
				return diag.Errorf(diag.Pos{}, "%s: %w", host, err)
			}
			targets[s.Way] = target
		}
		key := known.Key(ctx, targets[s.Way])
		if byKey[key] == nil {
			byKey[key] = &machine{Undoer: u, targets: targets}
			u.machines = append(u.machines, byKey[key])
		}
		m := byKey[key]
		m.steps = append(m.steps, s)
		if at, listed := slices.BinarySearch(m.hosts, host); !listed {
			m.hosts = slices.Insert(m.hosts, at, host)
		}
	}
	slices.SortFunc(u.machines, func(a, b *machine) int { return strings.Compare(a.hosts[0], b.hosts[0]) })
	for _, m := range u.machines {
		m.index()
	}
	return nil
}

func (u *Undoer) onEach(work func(*machine) error) (results []Result) {
	var group errgroup.Group
	group.SetLimit(u.Forks)
	for _, m := range u.machines {
		m.result = Result{Hosts: m.hosts, Restored: map[string]bool{}, Left: map[string]string{}, Failed: map[string]string{}, Err: m.result.Err}
		if m.result.Err == nil {
			group.Go(func() error {
				m.result.Err = work(m)
				return nil
			})
		}
	}
	_ = group.Wait() // Each error is in its result.
	for _, m := range u.machines {
		for _, path := range m.fleeting {
			delete(m.result.Restored, path)
		}
		results = append(results, m.result)
	}
	return results
}

// note records progress. A full disk must not stand in the way of restoring, so a failure is only a warning.
func (u *Undoer) note(r record) { u.noteFailure(u.file.Append(marshal(r))) }

func (u *Undoer) noteFailure(err error) {
	if err != nil {
		u.unwritable.Do(func() {
			u.Warn.At(diag.Pos{}, "the undo log cannot record what is restored, so another undo may take restored files for changed ones: %v", errors.Unwrap(err))
		})
	}
}
