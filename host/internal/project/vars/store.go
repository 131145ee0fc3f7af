// Package vars gives each task the variables that it sees, in Ansible's order of precedence.
//
// A Scope is a short list of maps that never change and are shared between hosts. Nothing is copied or resolved
// until a template asks for it. From weakest to strongest, the layers are:
//
//	role defaults, inventory, facts, play vars, vars_files, role vars, block and task vars,
//	include_vars, set_fact and register, role and include parameters, extra vars, magic variables, loop variables
package vars

import (
	"sync"
	"sync/atomic"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/project/factcache"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// Options are a Store's surroundings.
type Options struct {
	Config    *config.Config
	Inventory *inventory.Inventory
	Files     *datafile.Loader
	Templar   *templar.Engine
	Cache     *factcache.Cache
	Warn      diag.Warn
	// Extra holds the variables from -e, and Magic those that describe the run, such as ansible_check_mode.
	Extra, Magic *value.Map
	// ExtraParts holds what Extra was made of.
	ExtraParts []*value.Map
}

// Store holds what a run has learned about each host. It is safe for concurrent use.
type Store struct {
	Options
	merge, inject bool
	hosts         sync.Map // a name → *Host
	// storedOrigins has a templar.Origin for the names of the variables that tasks have stored.
	storedOrigins sync.Map
}

// NewStore returns an empty store.
func NewStore(o Options) *Store {
	return &Store{Options: o, merge: config.HashBehaviour.Get(o.Config) == "merge", inject: config.InjectFactsAsVars.Get(o.Config)}
}

// Host returns the variables of a host, which need not be in the inventory.
func (s *Store) Host(name string) *Host {
	if known, ok := s.hosts.Load(name); ok {
		return known.(*Host)
	}
	if listed := s.Inventory.Host(name); listed != nil {
		name = listed.Name
	}
	known, _ := s.hosts.LoadOrStore(name, &Host{Name: name, store: s})
	return known.(*Host)
}

// Host holds one host's facts and the variables that tasks have set. Any goroutine may read them, and one at a time
// may change them.
type Host struct {
	Name   string
	store  *Store
	load   sync.Once
	state  atomic.Pointer[hostState]
	shared atomic.Pointer[sharedScope]
}

// hostState is replaced whole, so a reader sees one moment.
type hostState struct {
	// facts has the names that modules returned, and namespace holds the variable ansible_facts.
	facts, namespace *value.Map
	included, set    *value.Map
	// lastAdded is the facts that came last. Many hosts may bring the very same ones.
	lastAdded *value.Map
}

var noFacts = value.MapOf("ansible_facts", value.NewMap(0))

func (h *Host) current() *hostState {
	h.load.Do(func() {
		state := &hostState{namespace: noFacts}
		cached, err := h.store.Cache.Load(h.Name)
		if err != nil {
			h.store.Warn.At(diag.Pos{}, "%v", err)
		} else if cached != nil {
			state.facts, state.namespace = cached, namespaceOf(cached)
		}
		h.state.Store(state)
	})
	return h.state.Load()
}

func (h *Host) change(edit func(*hostState)) {
	state := *h.current()
	edit(&state)
	h.state.Store(&state)
	h.shared.Store(nil) // it would keep the old values in memory
}

// SetVars stores what set_fact or register gives. Each replaces an earlier value whole.
func (h *Host) SetVars(vars *value.Map) {
	h.change(func(s *hostState) { s.set = combine(s.set, vars, false) })
}

// IncludeVars stores what include_vars read.
func (h *Host) IncludeVars(vars *value.Map) {
	h.change(func(s *hostState) { s.included = combine(s.included, vars, h.store.merge) })
}

func combine(old, over *value.Map, merge bool) *value.Map {
	if merge && old != nil {
		return value.Merge(old, over)
	}
	all := old.Clone()
	all.Update(over)
	return all
}
