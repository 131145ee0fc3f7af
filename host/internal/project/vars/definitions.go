package vars

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// Definition is one place that gives a variable a value.
type Definition struct {
	// Level names its rank in the order of precedence.
	Level string
	Raw   any
	Pos   diag.Pos
	// Merged says that it is part of the value, under hash_behaviour=merge. Final says that no task can override it.
	Merged, Final bool
}

// part is a map of variables as the user wrote it. A layer may be made of several.
type part struct {
	level  string
	vars   *value.Map
	source string
	final  bool
}

const magicLevel = "magic variable"

// Definitions returns all that defines a variable for the scope's host, the strongest first.
func (s *Scope) Definitions(host *Host, name string) (found []Definition) {
	if v, ok := s.live(name); ok {
		found = append(found, Definition{Level: magicLevel, Raw: v, Final: true})
	}
	seen := map[*value.Map]bool{}
	for _, layer := range s.layers {
		if !layer.Has(name) {
			continue
		}
		for _, p := range slices.Backward(s.partsOf(host, layer)) {
			v, ok := p.vars.Get(name)
			if !ok || seen[p.vars] {
				continue
			}
			seen[p.vars] = true
			d := Definition{Level: p.level, Raw: v, Pos: p.vars.KeyPos(name), Final: p.final}
			if !d.Pos.Known() && p.source != "" {
				d.Pos = diag.In(p.source)
			}
			found = append(found, d)
		}
	}
	for i := 1; s.play.store.merge && i < len(found) && isMap(found[i-1].Raw) && isMap(found[i].Raw); i++ {
		found[i].Merged = true
	}
	if len(found) == 0 && s.Fallback != nil {
		if v, ok := s.Fallback(name); ok {
			found = append(found, Definition{Level: "the connection's default", Raw: v})
		}
	}
	return found
}

func isMap(v any) bool {
	_, ok := v.(*value.Map)
	return ok
}

func parts(level string, final bool, maps ...*value.Map) []part {
	all := make([]part, len(maps))
	for i, m := range maps {
		all[i] = part{level: level, vars: m, final: final}
	}
	return all
}

// partsOf returns what a layer was made of, weakest first.
func (s *Scope) partsOf(host *Host, layer *value.Map) []part {
	p, store := s.play, s.play.store
	switch layer {
	case store.Extra:
		return parts("extra vars", true, store.ExtraParts...)
	case store.Magic, p.place, p.Magic, s.task.magic:
		return parts(magicLevel, true, layer)
	case s.state.facts, s.state.namespace:
		return parts("cached facts", false, layer)
	case p.vars:
		return slices.Concat(parts("play vars", false, p.play.OwnVars), parts("vars of import_playbook", false, p.play.ImportVars...))
	case s.roles.Vars, s.roles.Defaults:
		var all []part
		for _, role := range s.roles.Public {
			all = append(all, roleParts(role, layer == s.roles.Defaults)...)
		}
		return all
	}
	if all := s.task.partsOf(layer); all != nil {
		return all
	}
	listed := store.Inventory.Host(host.Name)
	if layer == store.Inventory.Magic(listed) {
		return parts(magicLevel, true, layer)
	}
	var all []part
	for _, origin := range store.Inventory.Origins(listed, layer) {
		all = append(all, part{level: origin.Level, vars: origin.Vars, source: origin.Source})
	}
	// One file may be among both the host's and the play's.
	if files, _ := p.files(s, s.task, s.state); all == nil || slices.Contains(files, layer) {
		return parts("vars_files", false, layer)
	}
	return all
}

func roleParts(role *playbook.Role, defaults bool) []part {
	if defaults {
		return parts("defaults of the role "+role.FullName(), false, role.DefaultsFiles...)
	}
	return parts("vars of the role "+role.FullName(), false, role.VarsFiles...)
}

func (t *Task) partsOf(layer *value.Map) []part {
	if t.context == nil {
		return nil
	}
	if slices.Contains(t.context.Params, layer) {
		return parts("vars of an include", true, layer)
	}
	if role := t.context.Role; role != nil {
		for _, r := range slices.Concat(role.Chain(), role.AllDependencies()) {
			switch layer {
			case r.Defaults, r.FileVars:
				return roleParts(r, layer == r.Defaults)
			case r.Params:
				return parts("parameters of the role "+r.FullName(), true, layer)
			case r.Vars:
				return parts("vars given to the role "+r.FullName(), false, layer)
			}
		}
	}
	if slices.Contains(t.context.Vars, layer) {
		return parts("block or task vars", false, layer)
	}
	return nil
}
