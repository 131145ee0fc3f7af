// Package inventory holds the hosts and groups of a run: it reads their sources, selects among them by pattern, and
// gives their variables. Every order that it gives is ansible-core's.
package inventory

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// Options holds what reading an inventory needs.
type Options struct {
	Config *config.Config
	Loader *datafile.Loader
	// Templar evaluates the expressions of constructed and generator sources.
	Templar   *templar.Engine
	ExtraVars *value.Map
	// CachedFacts, if set, gives what the fact cache holds for a host, or nil. Constructed sources see it.
	CachedFacts func(host string) *value.Map
	Warn        diag.Warn
	// Python returns the interpreter of the implicit localhost.
	Python func() string
	// Foreign, if set, returns the inventory plugin of a name that is not built in, or that replaces a built-in one.
	// It returns nil if there is none, and an error if that cannot run.
	Foreign func(name string, builtin bool) (Foreign, error)
	// Wasm, if set, is Foreign for the sandboxed plugins, which come first.
	Wasm func(name string) (Wasm, error)
	// VarsPlugins, if set, returns the vars plugins in the order in which they run. It is asked often.
	VarsPlugins func() ([]VarsPlugin, error)
	// KeepOrigins remembers what Origins needs.
	KeepOrigins bool
	// Passed, if set, makes loading a survey: no script is run, and nothing is an error. It gets the reason for each
	// source that is left out, and whether that would stop a run.
	Passed func(problem *diag.Error, fatal bool)
}

// Host names a host. The same host is the same pointer for as long as its Inventory lives.
type Host struct {
	Name string
	// Implicit marks the localhost that exists without being listed.
	Implicit bool
}

// Inventory is safe for concurrent use. Do not change the slices and maps that it returns.
type Inventory struct {
	options Options
	sources []string

	// mu guards the graph, which caches what it works out even while it is only read.
	mu    sync.Mutex
	graph *graph
	// edits is what the run has added, so that a refresh can repeat it.
	edits []func(*graph) (bool, error)
	// revision grows with each edit and each refresh.
	revision atomic.Int64
}

// Revision returns a number that is another after each change, so that what was worked out before can be kept until then.
func (inv *Inventory) Revision() int64 { return inv.revision.Load() }

// Load reads the sources in order. Each is a file, a folder, or a list of hosts with a comma in it. A source that
// cannot be parsed gives a warning, unless a setting makes that an error.
func Load(sources []string, o Options) (*Inventory, error) {
	if o.Loader == nil {
		o.Loader = datafile.NewLoader(nil, o.Warn)
	}
	if err := checkSettings(o.Config); err != nil {
		return nil, err
	}
	inv := &Inventory{options: o}
	for _, source := range sources {
		if source != "" {
			inv.sources = append(inv.sources, locate(source, o.Config))
		}
	}
	var err error
	if inv.graph, err = read(inv.sources, o, nil); err != nil {
		return nil, err
	}
	return inv, nil
}

// Refresh reads the sources again, and keeps what AddHost and AddToGroup did. If it fails, nothing changes.
func (inv *Inventory) Refresh() error {
	inv.mu.Lock()
	previous := inv.graph.handles()
	inv.mu.Unlock()
	// A constructed source may call a lookup that reads the inventory, so the lock is not held here.
	fresh, err := read(inv.sources, inv.options, previous)
	if err != nil {
		return err
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	fresh.implicit = inv.graph.implicit.emptied()
	for _, edit := range inv.edits {
		if _, err := edit(fresh); err != nil {
			return err
		}
	}
	inv.graph = fresh
	inv.revision.Add(1)
	return nil
}

// Sources returns the sources, with paths made absolute.
func (inv *Inventory) Sources() []string { return inv.sources }

// Empty reports whether no host is listed.
func (inv *Inventory) Empty() bool {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return len(inv.graph.hosts) == 0
}

// Host returns the host of that name, or nil. The names of the loopback address always give a host.
func (inv *Inventory) Host(name string) *Host {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if n := inv.graph.find(name); n != nil {
		return n.Host
	}
	return nil
}

// Stranger returns a host that is listed nowhere, as delegate_to may name. It has the variables of the group all, and
// its own host_vars.
func (inv *Inventory) Stranger(name string) *Host {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.graph.nodeOf(&Host{Name: name}).Host
}

// Hosts returns the hosts as the pattern all orders them.
func (inv *Inventory) Hosts() []*Host {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return slices.Clip(inv.graph.members(inv.graph.all))
}

// Names returns the names of the hosts in the order of their first mention, which is that of hostvars.
func (inv *Inventory) Names() []string {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return slices.Clip(inv.graph.names)
}

// Groups returns the variable groups.
func (inv *Inventory) Groups() *value.Map {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.graph.groupsVariable()
}
