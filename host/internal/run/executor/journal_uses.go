package executor

import (
	"maps"
	"slices"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/vars"
	"github.com/playwarden/playwarden/host/internal/run/journal"
)

// uses collects the variables that a step asks for. A resumed run refuses a change to those, and allows any other.
type uses struct {
	mu    sync.Mutex
	asked map[use]bool
	// sources has the digests of the files that it sent or rendered.
	sources map[string]string
}

// use is a variable of the task's own host, or through hostvars of the named one.
type use struct{ host, name string }

// untracked lists the variables that say nothing about what a task did, or that move with the project.
var untracked = []string{"inventory_hostname", "inventory_hostname_short", "inventory_file", "inventory_dir", "hostvars", "ansible_facts"}

func (u *uses) add(host, name string) {
	if secrets.IsVariable(name) || slices.Contains(untracked, name) || host != "" && (name == "group_names" || name == "groups") {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.asked == nil {
		u.asked = map[use]bool{}
	}
	u.asked[use{host, name}] = true
}

// noteSources returns what a module's call tells of the files that it reads, or nil without a journal.
func (j *job) noteSources() func(path string) {
	if j.notes == nil {
		return nil
	}
	return func(path string) {
		name, digest := j.wave.batch.Journal.Source(path)
		u := &j.notes.uses
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.sources == nil {
			u.sources = map[string]string{}
		}
		u.sources[name] = digest
	}
}

// digestOf returns the digest of what the user wrote for a variable, which is empty if nothing. Of a password there is
// none, so it may change.
func (b *batch) digestOf(scope *vars.Scope, name string) (digest string, pos diag.Pos, ok bool) {
	if name == "groups" {
		return b.groupsDigest, pos, true
	}
	written, places := scope.Written(name)
	if len(places) > 0 {
		pos = places[0]
	}
	for _, v := range written {
		switch v.(type) {
		case *value.Map, *value.List, *value.Template:
			if b.digests[v] == "" {
				b.digests[v] = b.Journal.Digest(v)
			}
			digest += b.digests[v]
		default:
			if b.Journal.IsPassword(v) {
				return "", pos, false
			}
			digest += b.Journal.Digest(v)
		}
	}
	return digest, pos, true
}

func (b *batch) digestUses(step *journal.Step, u *uses, scope *vars.Scope) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if step.Sources = maps.Clone(u.sources); step.Stopped {
		return
	}
	step.Uses, step.Others = map[string]string{}, map[string]map[string]string{}
	for asked := range u.asked {
		from, into := scope, step.Uses
		if asked.host != "" {
			// Each host may ask for a variable of each other, so only the first to do so records it.
			if b.othersUsed[asked] {
				continue
			} else if step.Others[asked.host] == nil {
				step.Others[asked.host] = map[string]string{}
			}
			from, _ = b.vars.Outside(b.Vars.Host(asked.host))
			into, b.othersUsed[asked] = step.Others[asked.host], true
		}
		if digest, _, ok := b.digestOf(from, asked.name); ok {
			into[asked.name] = digest
		}
	}
}

// checkUses refuses to go on if a variable that a settled step asked for is written otherwise now.
func (b *batch) checkUses(c *cursor, task *playbook.Task, scope *vars.Scope) {
	step := c.past.step
	if !step.Settled {
		return
	}
	check := func(host string, scope *vars.Scope, digests map[string]string) {
		for _, name := range slices.Sorted(maps.Keys(digests)) {
			now, pos, ok := b.digestOf(scope, name)
			if !ok || now == digests[name] {
				continue
			}
			problem := diag.Errorf(pos.Or(task.Pos), "the variable %s of %s has changed, and the finished task at %s used it", name, host, fileAndLine(task.Pos))
			if b.ranAnything && c.past.track.Done {
				b.Warn.At(problem.Pos, "%s; the task is not run again", problem.Msg)
				continue
			}
			problem.Msg = "cannot resume: " + problem.Msg
			b.abort(problem.WithHint("undo the change, or start anew without --resume"))
		}
	}
	check(c.Name, scope, step.Uses)
	for _, host := range slices.Sorted(maps.Keys(step.Others)) {
		theirs, _ := b.vars.Outside(b.Vars.Host(host))
		check(host, theirs, step.Others[host])
	}
}
