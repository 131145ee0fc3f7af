// Package handlers finds the handlers that a notification means.
//
// Each handler is indexed once, by its names and topics, and a notification is a look-up. Notifying never changes a
// handler, so neither time nor memory grows with the number of notifications.
package handlers

import (
	"maps"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// Registry holds a play's handlers in the order in which they run. A handler is known by its place in that order.
type Registry struct {
	// resolve works out a handler's name that is a template, without a host.
	resolve func(handler *playbook.Task, raw any) (any, error)
	warn    diag.Warn

	list []*playbook.Task
	// indexed counts the handlers that are in names and topics.
	indexed int
	names   map[string]int
	topics  map[string]map[identity]int
	found   map[string][]int
}

// identity is equal for listeners of which only one runs: those with one name. Each nameless one has its own place.
type identity struct {
	name  string
	place int
}

// New returns a registry of a play's handlers.
func New(list []*playbook.Task, resolve func(*playbook.Task, any) (any, error), warn diag.Warn) *Registry {
	return &Registry{
		resolve: resolve, warn: warn, list: slices.Clip(list),
		names: map[string]int{}, topics: map[string]map[identity]int{}, found: map[string][]int{},
	}
}

// Add appends the handlers of an included role.
func (r *Registry) Add(more []*playbook.Task) { r.list = append(r.list, more...) }

// Len returns the number of handlers.
func (r *Registry) Len() int { return len(r.list) }

// At returns a handler.
func (r *Registry) At(place int) *playbook.Task { return r.list[place] }

// Find returns the places of the handler with a name and of the listeners to that topic, in order.
func (r *Registry) Find(notification string) []int {
	for ; r.indexed < len(r.list); r.indexed++ {
		r.index(r.indexed)
	}
	places, ok := r.found[notification]
	if !ok {
		places = slices.Collect(maps.Values(r.topics[notification]))
		if place, ok := r.names[notification]; ok {
			places = append(places, place)
		}
		slices.Sort(places)
		places = slices.Compact(places)
		r.found[notification] = places
	}
	return places
}

// Names returns what can be notified, for hints.
func (r *Registry) Names() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(r.names)), maps.Keys(r.topics))
}

func (r *Registry) index(place int) {
	handler := r.list[place]
	id := identity{place: place}
	if name := r.name(handler); name != "" {
		id = identity{name: name}
		for _, spelling := range spellings(handler, name) {
			claim(r, r.names, spelling, place)
			delete(r.found, spelling)
		}
	}
	for _, topic := range handler.Listen {
		for _, spelling := range spellings(handler, topic) {
			if r.topics[spelling] == nil {
				r.topics[spelling] = map[identity]int{}
			}
			claim(r, r.topics[spelling], id, place)
			delete(r.found, spelling)
		}
	}
}

// claim gives a key to a handler, unless an earlier one of the same group has it.
func claim[K comparable](r *Registry, owners map[K]int, key K, place int) {
	if earlier, taken := owners[key]; !taken || r.list[earlier].Group != r.list[place].Group {
		owners[key] = place
	}
}

// name returns a handler's name, or "" if it has none or that cannot be worked out.
func (r *Registry) name(handler *playbook.Task) string {
	name := handler.Name
	if value.IsRaw(name) {
		var err error
		if name, err = r.resolve(handler, name); err != nil {
			r.warn.At(handler.Pos, "this handler cannot be notified by its name, which must not depend on a host: %s",
				diag.At(handler.Pos, err).Msg)
		}
	}
	if name == nil {
		return ""
	}
	return value.Str(name)
}

func spellings(handler *playbook.Task, name string) []string {
	role := handler.Role
	if role == nil {
		return []string{name}
	}
	return []string{name, role.Name + " : " + name, role.FullName() + " : " + name}
}

// Pending is what one host has been notified of. The zero value is ready to use.
type Pending struct {
	// notifications wait for a flush, which decides the handlers that they mean. due is sorted.
	notifications map[string]struct{}
	due           []int
}

// Notify records a notification.
func (p *Pending) Notify(notification string) {
	if p.notifications == nil {
		p.notifications = map[string]struct{}{}
	}
	p.notifications[notification] = struct{}{}
}

// Next returns the first handler that is due after the one at a place. A flush starts after -1.
func (p *Pending) Next(r *Registry, after int) (place int, ok bool) {
	for notification := range p.notifications {
		for _, place := range r.Find(notification) {
			if i, there := slices.BinarySearch(p.due, place); !there {
				p.due = slices.Insert(p.due, i, place)
			}
		}
	}
	p.notifications = nil
	if i, _ := slices.BinarySearch(p.due, after+1); i < len(p.due) {
		return p.due[i], true
	}
	return 0, false
}

// Done records that a handler has started, and so is no longer due.
func (p *Pending) Done(place int) {
	if i, there := slices.BinarySearch(p.due, place); there {
		p.due = slices.Delete(p.due, i, i+1)
	}
}
