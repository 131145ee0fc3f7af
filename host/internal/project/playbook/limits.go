package playbook

import "github.com/playwarden/playwarden/host/internal/base/diag"

const (
	// maxDepth bounds how deeply imports, includes and roles nest. Recursive includes are a common way to retry.
	maxDepth = 1000
	// maxParts bounds the tasks, roles and imports of one load, and so its memory.
	maxParts = 500_000
	// maxUses bounds how often one load expands the same file or role. Files that each import the next twice soon
	// make millions of tasks, and this stops them long before maxParts does.
	maxUses = 20_000
)

// admit counts a task, a role or an imported playbook, and reports whether there is room for it.
func (l *loading) admit(pos diag.Pos) bool {
	l.parts++
	if l.parts > maxParts && !l.full {
		l.full = true
		l.failf(pos, "with its imports and roles, the playbook has more than %d tasks", maxParts).
			hint("an include is loaded only when it is reached, and a role's dependencies once for each use")
	}
	return !l.full
}

// admitUse counts one use of a file or a role, and reports whether there is room for it.
func (l *loading) admitUse(path string, pos diag.Pos) bool {
	if l.uses == nil {
		l.uses = map[string]int{}
	}
	l.uses[path]++
	if l.uses[path] > maxUses && !l.full {
		l.full = true
		l.failf(pos, "more than %d tasks and roles of the playbook import %s, or depend on it", maxUses, path).
			hint("imports within imports multiply; an include is loaded only when it is reached")
	}
	return !l.full
}
