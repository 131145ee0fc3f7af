package recorder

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
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
)

// uses collects the variables that a step asks for. A resumed run refuses a change to those, and allows any other.
type uses struct {
	mu    sync.Mutex
	asked map[use]bool
	// sources has the digests of the files on the controller that it read.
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

func (u *uses) addSource(name, digest string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.sources == nil {
		u.sources = map[string]string{}
	}
	u.sources[name] = digest
}

// digestOf returns the digest of what the user wrote for a variable, which is empty if nothing. Of a password there is
// none, so it may change.
func (r *Recorder) digestOf(scope *vars.Scope, name string) (digest string, pos diag.Pos, ok bool) {
	if name == "groups" {
		return r.groupsDigest, pos, true
	}
	written, places := scope.Written(name)
	if len(places) > 0 {
		pos = places[0]
	}
	for _, v := range written {
		switch v.(type) {
		case *value.Map, *value.List, *value.Template:
			if r.digests[v] == "" {
				r.digests[v] = r.journal.Digest(v)
			}
			digest += r.digests[v]
		default:
			if r.journal.IsPassword(v) {
				return "", pos, false
			}
			digest += r.journal.Digest(v)
		}
	}
	return digest, pos, true
}

// otherScope returns a host's variables as hostvars shows them. A file that cannot be read makes them differ.
func (b *batchRecorder) otherScope(host string) *vars.Scope {
	scope, _ := b.batch.Vars().Outside(b.run.tasks.Vars.Host(host))
	return scope
}

func (b *batchRecorder) digestUses(step *journal.Step, u *uses, scope *vars.Scope) {
	u.mu.Lock()
	defer u.mu.Unlock()
	step.Sources = maps.Clone(u.sources)
	if step.Stopped {
		return
	}
	step.Uses, step.Others = map[string]string{}, map[string]map[string]string{}
	for asked := range u.asked {
		from, into := scope, step.Uses
		if asked.host != "" {
			// Each host may ask for a variable of each other, so only the first to do so records it.
			if b.run.othersUsed[asked] {
				continue
			}
			b.run.othersUsed[asked] = true
			if step.Others[asked.host] == nil {
				step.Others[asked.host] = map[string]string{}
			}
			from, into = b.otherScope(asked.host), step.Others[asked.host]
		}
		if digest, _, ok := b.run.digestOf(from, asked.name); ok {
			into[asked.name] = digest
		}
	}
}

// checkUses refuses to go on if a variable that a settled step asked for is written otherwise now.
func (b *batchRecorder) checkUses(c *scheduler.Cursor, source *playbook.Task, scope *vars.Scope) {
	h := b.of(c)
	if !h.step.Settled {
		return
	}
	compare := func(host string, scope *vars.Scope, digests map[string]string) {
		for _, name := range slices.Sorted(maps.Keys(digests)) {
			now, pos, ok := b.run.digestOf(scope, name)
			if !ok || now == digests[name] {
				continue
			}
			problem := diag.Errorf(pos.Or(source.Pos), "the variable %s of %s has changed, and the finished task at %s used it", name, host, source.Pos.FileAndLine())
			if b.run.ranAnything && h.track.Done {
				b.warn(problem.Pos, "%s; the task is not run again", problem.Msg)
				continue
			}
			problem.Msg = "cannot resume: " + problem.Msg
			b.batch.Abort(problem.WithHint(startAnew))
		}
	}
	compare(c.Host().Name, scope, h.step.Uses)
	for _, host := range slices.Sorted(maps.Keys(h.step.Others)) {
		compare(host, b.otherScope(host), h.step.Others[host])
	}
}
