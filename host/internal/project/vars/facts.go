package vars

import (
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// gatheredFact marks a host whose facts a play has gathered, for the setting gathering=smart.
const gatheredFact = "_ansible_facts_gathered"

var gatheredMark = value.MapOf(gatheredFact, true)

// AddFacts lays facts over those that the host has, and writes them to the fact cache.
func (h *Host) AddFacts(facts *value.Map, gathered bool) error {
	if h.current().lastAdded == facts && (!gathered || h.Gathered()) {
		return nil
	}
	h.change(func(s *hostState) {
		s.facts, s.lastAdded = combine(s.facts, facts, false), facts
		if gathered {
			s.facts.Update(gatheredMark)
		}
		s.namespace = namespaceOf(s.facts)
	})
	return h.store.Cache.Save(h.Name, h.current().facts)
}

// ClearFacts forgets the host's facts, in the fact cache too.
func (h *Host) ClearFacts() error {
	h.change(func(s *hostState) { s.facts, s.namespace, s.lastAdded = nil, noFacts, nil })
	return h.store.Cache.Delete(h.Name)
}

// Gathered reports whether a play has gathered the host's facts.
func (h *Host) Gathered() bool { return h.current().facts.Has(gatheredFact) }

// Fact returns a fact by its name without the ansible_ prefix.
func (h *Host) Fact(name string) (any, bool) {
	return h.current().namespace.Value("ansible_facts").(*value.Map).Get(name)
}

func namespaceOf(facts *value.Map) *value.Map {
	short := value.NewMap(facts.Len())
	for name, fact := range facts.Named() {
		if name != "ansible_local" {
			name = strings.TrimPrefix(name, "ansible_")
		}
		short.Set(name, fact)
	}
	namespace := value.MapOf("ansible_facts", short)
	if local, ok := facts.Get("ansible_local"); ok {
		namespace.Set("ansible_local", local)
	}
	return namespace
}

// Preview returns the variables that the host would have with more facts. A task's own conditions see them before
// they are stored.
func (h *Host) Preview(facts *value.Map) *value.Map {
	preview := namespaceOf(combine(h.current().facts, facts, false))
	if h.store.inject {
		preview.Update(facts)
	}
	return preview
}
