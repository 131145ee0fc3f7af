package vars

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// Scope is the variables of one host, task or play at one moment. It implements templar.Scope.
type Scope struct {
	play *Play
	// layers runs from the strongest to the weakest.
	layers []*value.Map
	// outside is set for a host as hostvars shows it, without its play.
	outside bool
	sources
	// Watch, if set, is told each variable that is asked for. The host is empty unless it is one of hostvars.
	Watch func(host, name string)
	// Fallback, if set, gives the variables that only count where no layer has them.
	Fallback func(name string) (any, bool)
	// NoLog says that the task may be no_log.
	NoLog bool
	// Guard, if set, is that of the scope's templars.
	Guard *templar.Guard
}

// Hides tells a templar to keep values out of its warnings.
func (s *Scope) Hides() bool { return s.NoLog }

func (s *Scope) add(layers ...*value.Map) {
	for _, layer := range slices.Backward(layers) {
		if layer.Len() > 0 {
			s.layers = append(s.layers, layer)
		}
	}
}

// With returns a scope that has more variables on top. The map may still grow.
func (s *Scope) With(top *value.Map) *Scope {
	more := *s
	more.layers = append(append(make([]*value.Map, 0, len(s.layers)+1), top), s.layers...)
	return &more
}

// Templar returns a templar for the scope.
func (s *Scope) Templar() *templar.Templar {
	t := s.play.store.Templar.For(s)
	if s.Guard != nil {
		t = t.GuardedBy(s.Guard)
	}
	return t
}

// Lookup returns a variable's raw value.
func (s *Scope) Lookup(name string) (any, bool) {
	if s.Watch != nil {
		s.Watch("", name)
	}
	if v, ok := s.live(name); ok {
		return v, true
	}
	for i, layer := range s.layers {
		if v, ok := layer.Get(name); ok {
			if s.play.store.merge {
				v = merged(v, name, s.layers[i+1:])
			}
			return v, true
		}
	}
	if s.Fallback != nil {
		return s.Fallback(name)
	}
	return nil, false
}

// merged lays a mapping over the mappings of the same name in weaker layers.
func merged(v any, name string, weaker []*value.Map) any {
	over, ok := v.(*value.Map)
	if !ok {
		return v
	}
	for i, layer := range weaker {
		if below, ok := layer.Get(name); ok {
			if base, ok := merged(below, name, weaker[i+1:]).(*value.Map); ok {
				return value.Merge(base, over)
			}
			break
		}
	}
	return v
}

// Names returns the name of every variable.
func (s *Scope) Names() []string {
	var names []string
	seen := map[string]bool{gatheredFact: true}
	for _, layer := range slices.Backward(s.layers) {
		for name := range layer.Named() {
			if !seen[name] {
				seen[name], names = true, append(names, name)
			}
		}
	}
	for _, name := range liveNames {
		if _, ok := s.live(name); ok && !seen[name] {
			names = append(names, name)
		}
	}
	return names
}
