package vars

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// sources is what a scope was made of.
type sources struct {
	state *hostState
	task  *Task
	roles *playRoles
}

// Written returns the raw value that the user's files and flags give a variable, and its place. It looks past what a
// run finds out: facts, results, answers, and the roles that other hosts included. Under hash_behaviour=merge there
// may be several values, the strongest first.
func (s *Scope) Written(name string) (values []any, places []diag.Pos) {
	p, state := s.play, s.state
	learned := []*value.Map{state.set, state.facts, state.namespace, p.store.Magic, p.place, p.Magic}
	for _, layer := range s.layers {
		switch {
		case slices.Contains(learned, layer), s.task != nil && layer == s.task.magic:
			continue
		case layer == p.vars:
			layer = p.play.Vars
		case s.roles != nil && layer == s.roles.Vars:
			layer = p.play.Exposed.Vars
		case s.roles != nil && layer == s.roles.Defaults:
			layer = p.play.Exposed.Defaults
		}
		if v, ok := layer.Get(name); ok {
			values, places = append(values, v), append(places, layer.KeyPos(name))
			if _, isMap := v.(*value.Map); !isMap || !p.store.merge {
				break
			}
		}
	}
	return values, places
}
