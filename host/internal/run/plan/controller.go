package plan

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/run/plan/overlay"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

// Templates, lookups and modules' sources see the controller's files as they are now, and not the overlay. This file
// notices when that makes a difference.

// Read implements task.Observer.
func (t *taskPlanner) Read(name string) {
	if !t.planner.controller.differs() {
		return
	}
	pattern := ""
	info, err := os.Stat(name)
	if err == nil && info.IsDir() {
		pattern = templar.WholeTree
	}
	t.Sought(name, pattern)
}

// Sought implements templar.Witness.
func (t *taskPlanner) Sought(name, pattern string) {
	m := t.planner.controller
	if !m.differs() {
		return
	}
	name, _ = filepath.Abs(name) // Without a working directory, no playbook would have loaded.
	// The second is the place of a link that the plan may have replaced.
	if m.concerns(resolve(name), pattern) || m.concerns(filepath.Join(resolve(filepath.Dir(name)), filepath.Base(name)), "") {
		t.note("reads " + name + " on the controller, which an earlier task would change")
	}
}

// resolve follows the links of an absolute path, as far as it exists.
func resolve(name string) string {
	resolved, err := filepath.EvalSymlinks(name)
	if err == nil || name == "/" {
		return resolved
	}
	return filepath.Join(resolve(filepath.Dir(name)), filepath.Base(name))
}

// concerns reports whether the plan has written what templar.Witness.Sought describes, or has it in doubt.
func (m *machine) concerns(name, pattern string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.files[name] != nil || m.doubtedAt(overlay.Use{Path: name}) != "" {
		return true
	}
	for dir := name; len(dir) > 1; dir = path.Dir(dir) {
		if file := m.files[dir]; file != nil && file.after.Type == abi.Symlink {
			return true
		}
	}
	return pattern != "" && (anyMatches(m.files, name, pattern) || anyMatches(m.doubted, name, pattern))
}

func anyMatches[T any](paths map[string]T, dir, pattern string) bool {
	for name := range paths {
		below, within := strings.CutPrefix(name, strings.TrimSuffix(dir, "/")+"/")
		first, _, _ := strings.Cut(below, "/")
		if within && (pattern == templar.WholeTree || pyre.Fnmatch(first, pattern)) {
			return true
		}
	}
	return false
}
