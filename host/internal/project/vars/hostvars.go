package vars

import (
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// hostvars is the variable of that name.
type hostvars struct {
	play  *Play
	watch func(host, name string)
}

// sharedScope is a host as hostvars shows it. When each host's template loops over all hosts, they all use this one,
// for as long as the play, the host's state and the inventory's revision are the same.
type sharedScope struct {
	*Scope
	revision int64
}

func (h *hostvars) Scope(name string) (templar.Scope, bool) {
	scope, err := h.play.shared(name)
	switch {
	case err != nil:
		return brokenScope{err}, true
	case scope == nil:
		return nil, false
	case h.watch == nil:
		return scope, true
	}
	watched := *scope
	watched.Watch = func(_, variable string) { h.watch(name, variable) }
	return &watched, true
}

// shared returns Outside's scope, which the caller must not change, or nil if the inventory has no such host.
func (p *Play) shared(name string) (*Scope, error) {
	revision := p.store.Inventory.Revision()
	if known, ok := p.store.hosts.Load(name); ok {
		host := known.(*Host)
		last := host.shared.Load()
		if last != nil && last.play == p && last.revision == revision && last.state == host.current() {
			return last.Scope, nil
		}
	}
	if p.store.Inventory.Host(name) == nil {
		return nil, nil
	}
	host := p.store.Host(name)
	scope, err := p.Outside(host)
	if err == nil {
		host.shared.Store(&sharedScope{scope, revision})
	}
	return scope, err
}

func (h *hostvars) Names() []string { return h.play.store.Inventory.Names() }

// brokenScope stands for a host whose variables cannot be read. Using any of them gives the reason.
type brokenScope struct{ err error }

func (b brokenScope) Lookup(string) (any, bool) { return &value.Undefined{Broken: b.err}, true }
func (brokenScope) Names() []string             { return []string{"inventory_hostname"} }
