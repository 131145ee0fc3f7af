package plan

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/run/plan/overlay"
)

// machine is what a plan knows of one target, whichever hosts work on it.
type machine struct {
	overlay *overlay.Overlay

	mu sync.Mutex
	// targets has the keys under which it was reached.
	targets map[string]bool
	// files has the paths that predicted tasks write, and seen those that they found something at.
	files map[string]*plannedFile
	seen  map[string]bool
	// doubted has the paths that steps which are not predicted may change, with true if that goes for all under them.
	doubted map[string]bool
	// hidden has the paths whose content must not be shown.
	hidden map[string]bool
	// opaque says that a step would have changed something that the overlay does not have.
	opaque bool
	// clock orders the changes, which tasks hand in only when they end.
	clock int
}

// plannedFile is a path with what predicted tasks do to it.
type plannedFile struct {
	before, after overlay.State
	// states has each that it passes through.
	states []overlay.State
	// changed is the machine's clock at after.
	changed                 int
	touched, backup, likely bool
	// targets names the hosts that it was written on, and writers those whose tasks did that.
	targets, writers map[string]bool
}

// timedChange is a change with its machine's clock.
type timedChange struct {
	overlay.Change
	at int
}

func newMachine(store *overlay.Store) *machine {
	return &machine{
		overlay: overlay.New(store), targets: map[string]bool{}, files: map[string]*plannedFile{}, seen: map[string]bool{},
		doubted: map[string]bool{}, hidden: map[string]bool{},
	}
}

func (m *machine) reachedAs(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.targets[key] = true
}

func (m *machine) isOpaque() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.opaque
}

// differs reports whether a real run would find the machine otherwise by now than programs find it in the plan.
func (m *machine) differs() bool { return m.isOpaque() || !m.overlay.Empty() }

// doubt notes a change that is not predicted, which may concern these trees among others.
func (m *machine) doubt(trees ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.opaque = true
	for _, root := range trees {
		m.doubted[root] = true
	}
}

// doubtPath puts in doubt a path that the overlay has, and with isTree all under it.
func (m *machine) doubtPath(name string, isTree bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.doubted[name] = m.doubted[name] || isTree
}

// doubtedAt returns the path in doubt that a use meets, or "". The caller holds mu.
func (m *machine) doubtedAt(use overlay.Use) string {
	if _, found := m.doubted[use.Path]; found {
		return use.Path
	}
	for dir := use.Path; len(m.doubted) > 0 && len(dir) > 1; dir = path.Dir(dir) {
		if m.doubted[dir] {
			return use.Path
		}
	}
	var first string
	if use.Tree {
		for name := range m.doubted {
			if use.Reaches(name) && (first == "" || name < first) {
				first = name
			}
		}
	}
	return first
}

// take notes what an item's request has used and changed.
func (m *machine) take(result *overlay.Result, it *item) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, use := range result.Uses {
		if it.doubtedPath == "" {
			it.doubtedPath = m.doubtedAt(use)
		}
		it.missed = it.missed || !use.Exists
		it.hidden = it.hidden || m.hidden[use.Path]
		if use.Exists && it.onOverlay {
			m.seen[use.Path] = true
			m.hidden[use.Path] = m.hidden[use.Path] || it.secret
		}
	}
	for _, change := range result.Changes {
		m.clock++
		it.changes = append(it.changes, timedChange{change, m.clock})
		m.hidden[change.Path] = m.hidden[change.Path] || it.secret || it.hidden
	}
}

// commit makes the changes of an item that is predicted or likely part of the plan.
func (m *machine) commit(changes []timedChange, host, target string, isLikely bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, change := range changes {
		if change.Temporary {
			continue
		}
		file := m.files[change.Path]
		if file == nil {
			file = &plannedFile{before: change.Original, targets: map[string]bool{}, writers: map[string]bool{}}
			m.files[change.Path] = file
		}
		if change.at > file.changed {
			file.after, file.changed = change.After, change.at
		}
		if file.before.Digest == "" && change.Original.Digest != "" {
			file.before = change.Original
		}
		if !slices.Contains(file.states, change.After) {
			file.states = append(file.states, change.After)
		}
		file.touched, file.backup = file.touched || change.Touched, file.backup || change.Backup
		file.likely = file.likely || isLikely
		file.targets[target], file.writers[host] = true, true
	}
}

// mentionedIn reports whether a text has the last name of a path that the plan has written.
func (m *machine) mentionedIn(text string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for name := range m.files {
		if strings.Contains(text, path.Base(name)) {
			return true
		}
	}
	return false
}
