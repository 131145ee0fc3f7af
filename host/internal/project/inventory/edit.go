package inventory

import (
	"errors"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// AddHost does what add_host does. The name is taken as it is: split a port off it with ParseAddress first.
func (inv *Inventory) AddHost(name string, groups []string, vars *value.Map) (changed bool, err error) {
	if name == "" {
		return false, errors.New("a host's name cannot be empty")
	}
	groups = slices.Clone(groups)
	return inv.edit(func(g *graph) (bool, error) {
		in, err := g.addGroups(groups)
		if err != nil {
			return false, err
		}
		changed := g.hostNamed[name] == nil
		n := g.ensureHost(name, 0, origin{})
		if changed {
			g.join(g.all, n)
		}
		// The old map may be in use by a running task.
		updated := n.vars.Clone()
		g.setVars(updated, vars)
		if !value.Equal(n.vars, updated) {
			n.vars, n.cache, changed = updated, hostCache{}, true
		}
		for _, gr := range in {
			changed = g.joinOnce(gr, n) || changed
		}
		g.settle(in, n)
		return changed, nil
	})
}

// AddToGroup does what group_by does. Without parents, the group is a child of all.
func (inv *Inventory) AddToGroup(h *Host, name string, parents []string) (changed bool, err error) {
	if len(parents) == 0 {
		parents = []string{"all"}
	}
	names := append([]string{name}, parents...)
	return inv.edit(func(g *graph) (changed bool, err error) {
		groups, err := g.addGroups(names)
		if err != nil {
			return false, err
		}
		defer g.settle(groups)
		for _, parent := range groups[1:] {
			linked, err := g.addChild(parent, groups[0])
			if err != nil {
				return changed, err
			}
			changed = changed || linked
		}
		// A refresh may have removed the host.
		if n := g.nodeOf(h); g.strangers[h.Name] != n && !slices.Contains(ancestry(n.groups...), groups[0]) {
			changed = g.joinOnce(groups[0], n) || changed
			g.settle(nil, n)
		}
		return changed, nil
	})
}

func (inv *Inventory) edit(change func(*graph) (bool, error)) (bool, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	changed, err := change(inv.graph)
	inv.revision.Add(1)
	if err == nil {
		inv.edits = append(inv.edits, change)
	}
	return changed, err
}

func (g *graph) addGroups(names []string) ([]*group, error) {
	groups := make([]*group, len(names))
	for i, name := range names {
		var err error
		if groups[i], err = g.addGroup(name); err != nil {
			g.settle(groups[:i])
			return nil, err
		}
	}
	return groups, nil
}

// joinOnce is join for a settled graph, in which only settle puts a host in ungrouped.
func (g *graph) joinOnce(gr *group, n *node) bool { return gr != g.ungrouped && g.join(gr, n) }
