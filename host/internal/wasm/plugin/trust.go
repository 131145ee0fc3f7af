package plugin

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/grant"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/lockfile"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

// trust is what the operator has said about a file.
type trust struct {
	// whole says that it has all that it asks for.
	whole bool
	// provides is the list of names in its entry of the lock file.
	provides []string
	granted  grant.Set
	// changed says that a lock file pins other content at the file's place. Granted is then what that content had.
	changed bool
	// barred says that no lock file knows it, and that only locked plugins may run.
	barred bool
}

// Trust gives the plugins in a file all that their manifests ask for, whatever a lock file says. It is for a plugin
// that its author is testing.
func (r *Registry) Trust(path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if info, err := os.Stat(path); err == nil {
		r.trusted = append(r.trusted, info)
	}
	clear(r.trustByPath)
}

// AddLock reads a lock file, which need not exist. Of several, the first that knows a file decides about it.
// The files that it names outside any folder of plugins are added too.
func (r *Registry) AddLock(path string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.ContainsFunc(r.locks, func(l *lockfile.Lock) bool { return l.Path() == path }) {
		return nil
	}
	lock, err := lockfile.Read(path)
	if err != nil {
		return err
	}
	r.locks = append(r.locks, lock)
	clear(r.trustByPath)
	var problems diag.List
	for i := range lock.Entries {
		if entry := &lock.Entries[i]; !inPluginFolder(entry.File) {
			problems.Add(r.addLocked(lock.Locate(entry)))
		}
	}
	return problems.Err()
}

// inPluginFolder reports whether a file lies where only the playbooks or roles beside it, or a collection's name, lead.
func inPluginFolder(path string) bool {
	folders := strings.Split(filepath.Dir(path), string(filepath.Separator))
	return slices.Contains(folders, collectionsFolder) || slices.ContainsFunc(folders[max(len(folders)-2, 0):], func(name string) bool {
		return slices.ContainsFunc(kinds.All, func(k *kinds.Kind) bool { return k.Folder == name })
	})
}

func (r *Registry) addLocked(path string) error {
	wasm, err := r.openFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		r.warn.At(diag.In(path), "this plugin is in the lock file, but is missing; `playwarden plugin list` shows its source")
		return nil
	} else if err != nil {
		return diag.At(diag.In(path), err)
	}
	for i := range wasm.manifest.Plugins {
		r.addPlugin(r.pluginOf(wasm, i, path))
	}
	return nil
}

func wholeTrust() trust { return trust{whole: true} }

func (r *Registry) trustOf(path, sum string) trust {
	r.mu.Lock()
	defer r.mu.Unlock()
	s, known := r.trustByPath[path]
	if !known {
		s = r.lookUpTrust(path, sum)
		r.trustByPath[path] = s
	}
	return s
}

func (r *Registry) lookUpTrust(path, sum string) trust {
	if info, err := os.Stat(path); err == nil && slices.ContainsFunc(r.trusted, func(t fs.FileInfo) bool { return os.SameFile(t, info) }) {
		return trust{whole: true}
	}
	for _, lock := range r.locks {
		if e := lock.For(path, sum); e != nil {
			return trust{provides: e.Provides, granted: e.Grants, changed: e.SHA256 != sum}
		}
	}
	return trust{barred: r.lockedOnly}
}

// Allowed reports whether the plugin has a capability, whole or narrowed: its manifest asks for it, and it was granted.
func (p *Plugin) Allowed(c abi.Capability) bool {
	return slices.Contains(p.Spec.Capabilities, c) && p.Has(grant.Grant{Kind: c})
}

// Has reports whether the plugin was granted something that its manifest asks for.
func (p *Plugin) Has(asked grant.Grant) bool {
	s := p.trust()
	return s.whole || !s.changed && s.granted.Answers(asked)
}

// Narrowed returns what a capability is narrowed to, or nil if it is not.
func (p *Plugin) Narrowed(c abi.Capability) []string { return p.trust().granted.Narrowed(c) }

// Named returns the files or hosts that a plugin on the controller has a capability for. All is for one under test.
func (p *Plugin) Named(c abi.Capability) (named []string, all bool) {
	if !p.Allowed(c) {
		return nil, false
	}
	return p.trust().granted.Named(c), p.trust().whole
}

// Refusal says why the plugin may not run, if so: its file is too new or has changed, it must be in the lock file and
// is not, or it lacks a grant. A plugin of an optional kind runs with the grants that it has.
func (p *Plugin) Refusal(pos diag.Pos) error {
	t := p.trust()
	switch {
	case p.tooNew != nil:
		return diag.Errorf(pos, "the %s %s in %s cannot run: %w", p.Spec.Kind, p.FullName(), nearby(p.Path), p.tooNew).
			WithHint("upgrade Playwarden, or use an older build of the plugin")
	case t.whole:
		return nil
	case t.changed:
		return diag.Errorf(pos, "the %s %s is refused: %s has changed, and no longer has the SHA-256 in the lock file", p.Spec.Kind, p.FullName(), nearby(p.Path)).
			WithHint("if you trust the new file, run: %s", p.GrantCommand())
	case p.Unlisted() != "":
		return diag.Errorf(pos, "the %s %s is refused: %s %s, and the lock file does not list it", p.Spec.Kind, p.FullName(), nearby(p.Path), p.Unlisted()).
			WithHint("if you trust it, run: %s", p.GrantCommand())
	}
	if lacking := t.granted.Lacks(grant.Asked(*p.Spec)); !p.kind().Optional && len(lacking) > 0 {
		return diag.Errorf(pos, "the %s %s asks for capabilities that it has not been granted: %s", p.Spec.Kind, p.FullName(), lacking).
			WithHint("if you trust it, run: %s", p.GrantCommand())
	}
	if unnamed := t.granted.Unnamed(*p.Spec); !p.kind().Optional && len(unnamed) > 0 {
		return diag.Errorf(pos, "the %s %s works on the controller, so its grants must name what it may reach: %s", p.Spec.Kind, p.FullName(), unnamed).
			WithHint("if you trust it, run: %s", p.GrantCommand())
	}
	return nil
}

// GrantCommand returns the command that gives the plugin what it asks for. It keeps what its file already has.
func (p *Plugin) GrantCommand() string {
	kept, _ := p.trust().granted.Split(grant.Asked(p.siblings...))
	grants := kept.Completed(*p.Spec)
	return "playwarden plugin add " + shellwords.Quote(nearby(p.Path)) + " --grant " + shellwords.Quote(grants.String())
}

// nearby shortens a path under the working folder.
func nearby(path string) string {
	dir, _ := os.Getwd()
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) && rel[0] != '-' {
		return rel
	}
	return path
}
