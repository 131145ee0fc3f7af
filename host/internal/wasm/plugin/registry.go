package plugin

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/lockfile"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// Options configure a Registry.
type Options struct {
	// CacheDir is where compiled plugins are kept between runs. Empty means the user's cache folder.
	CacheDir string
	Limits   sandbox.Limits
	Log      hclog.Logger
	Warn     diag.Warn
	// LockedOnly refuses each plugin that is neither built in nor in a lock file.
	LockedOnly bool
}

// Registry holds the plugins of a run. It is safe for concurrent use.
//
// A plugin in a folder wins over a built-in one, and the folder added first wins over later ones. Names under
// ansible.builtin always mean the built-in plugin, and no plugin gets the name of one of the language's statements.
type Registry struct {
	sandbox  *sandbox.Sandbox
	warn     diag.Warn
	builtins map[key]*builtinPlugin

	mu      sync.RWMutex
	found   map[key]*Plugin
	foreign map[key]string
	// folders holds the outcome of each AddDir, and files each Wasm file that has been read, by its real path.
	folders map[folder]error
	files   map[string]*file
	roles   map[string]bool
	// outside lists the plugins that are not built in, in the order in which they were found.
	outside []*Plugin

	locks   []*lockfile.Lock
	trusted []fs.FileInfo
	// lockedOnly is Options.LockedOnly.
	lockedOnly bool
	// trustByPath holds what those say about each file that has been asked about.
	trustByPath map[string]trust
}

type key struct {
	kind abi.Kind
	name string
}

// NewRegistry returns a registry of the built-in plugins. It reads and compiles a file only when that is needed.
func NewRegistry(o Options) *Registry {
	r := &Registry{
		sandbox: sandbox.New(sandbox.Options{CacheDir: o.CacheDir, Limits: o.Limits, Log: o.Log}),
		warn:    o.Warn,
		found:   map[key]*Plugin{},
		foreign: map[key]string{},
		folders: map[folder]error{},
		files:   map[string]*file{},
		roles:   map[string]bool{},

		lockedOnly:  o.LockedOnly,
		trustByPath: map[string]trust{},
	}
	r.builtins = r.indexBuiltins()
	return r
}

// Close frees what the plugins hold.
func (r *Registry) Close() { r.sandbox.Close() }

// Find returns the plugin that a short name, a full name or an alias means.
func (r *Registry) Find(kind abi.Kind, name string) (*Plugin, bool) {
	if short, ok := strings.CutPrefix(name, builtinPrefix); ok && short == fqcn.Last(short) {
		return r.builtins[key{kind, short}].load()
	}
	k := key{kind, withoutLegacy(name)}
	r.mu.RLock()
	p, ok := r.found[k]
	r.mu.RUnlock()
	if ok {
		return r.As(p, k.name), true
	}
	return r.builtins[k].load()
}

// Builtin is Find among the built-in plugins alone.
func (r *Registry) Builtin(kind abi.Kind, name string) (*Plugin, bool) {
	return r.builtins[key{kind, withoutLegacy(name)}].load()
}

// Outside returns the plugins that have been found and are not built in, whether or not a name leads to them.
func (r *Registry) Outside() []*Plugin {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Clone(r.outside)
}

func withoutLegacy(name string) string { return strings.TrimPrefix(name, legacyPrefix) }

// Foreign returns the file that Ansible would use for a name, if that is in an added folder and is not Wasm. A Wasm
// plugin of that name in any added folder counts as its replacement.
func (r *Registry) Foreign(kind abi.Kind, name string) (path string, ok bool) {
	k := key{kind, withoutLegacy(name)}
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.found[k] != nil {
		return "", false
	}
	path, ok = r.foreign[k]
	return path, ok
}

// Names returns the sorted names that Find knows for a kind, without their ansible.legacy forms.
func (r *Registry) Names(kind abi.Kind) []string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var names []string
	for _, k := range slices.AppendSeq(slices.Collect(maps.Keys(r.builtins)), maps.Keys(r.found)) {
		if k.kind == kind {
			names = append(names, k.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// All returns each plugin of a kind that some name leads to, sorted by full name.
func (r *Registry) All(kind abi.Kind) []*Plugin {
	var all []*Plugin
	for _, name := range r.Names(kind) {
		p, ok := r.Find(kind, name)
		if !ok {
			continue
		}
		known := slices.IndexFunc(all, func(other *Plugin) bool { return other.Spec == p.Spec && other.Path == p.Path })
		if known < 0 {
			all = append(all, p)
		} else if p.unlistedName == "" {
			all[known] = p
		}
	}
	slices.SortStableFunc(all, func(a, b *Plugin) int { return cmp.Compare(a.FullName(), b.FullName()) })
	return all
}
