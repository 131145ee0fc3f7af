package inventory

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// Change is what one add_host or group_by asks for.
type Change struct {
	// For add_host, NewHost joins Groups and gets Vars.
	NewHost string
	Groups  []string
	Vars    *value.Map
	// For group_by, Member joins Group, which is a child of Parents.
	Member  *Host
	Group   string
	Parents []string
}

// Apply makes a change.
func (inv *Inventory) Apply(c *Change) (err error) {
	if c.Member != nil {
		_, err = inv.AddToGroup(c.Member, c.Group, c.Parents)
	} else {
		_, err = inv.AddHost(c.NewHost, c.Groups, c.Vars)
	}
	return err
}

// Draft tells whether changes would alter the inventory, without making them. Each is judged as if those before it
// had been made, as the items of a loop must be.
type Draft struct {
	inventory *Inventory
	vars      map[string]*value.Map
	edges     map[edge]bool
}

// edge puts a host, or else a child group, in a group.
type edge struct{ group, host, child string }

// NewDraft returns an empty draft. It is not safe for concurrent use.
func (inv *Inventory) NewDraft() *Draft {
	return &Draft{inventory: inv, vars: map[string]*value.Map{}, edges: map[edge]bool{}}
}

// Add takes a change into the draft, and reports whether it alters anything.
func (d *Draft) Add(c *Change) bool {
	d.inventory.mu.Lock()
	defer d.inventory.mu.Unlock()
	if c.Member != nil {
		return d.addToGroup(d.inventory.graph, c)
	}
	return d.addHost(d.inventory.graph, c)
}

func (d *Draft) addHost(g *graph, c *Change) bool {
	var joined []*group
	old, known := d.vars[c.NewHost]
	if n := g.hostNamed[c.NewHost]; n != nil {
		joined = n.groups
		if !known {
			old, known = n.vars.Clone(), true
		}
	}
	updated := old.Clone()
	if config.HashBehaviour.Get(g.Config) == "merge" {
		updated.Update(value.Merge(updated, c.Vars))
	} else {
		updated.Update(c.Vars)
	}
	d.vars[c.NewHost] = updated
	changed := !known || !value.Equal(old, updated)
	for _, name := range c.Groups {
		name = g.groupName(name)
		exists := g.named[name] == g.ungrouped || slices.Contains(joined, g.named[name])
		changed = d.addEdge(edge{group: name, host: c.NewHost}, exists) || changed
	}
	return changed
}

func (d *Draft) addToGroup(g *graph, c *Change) bool {
	name, changed := g.groupName(c.Group), false
	existing := g.named[name]
	for _, parent := range c.Parents {
		parent = g.groupName(parent)
		exists := existing != nil && slices.Contains(existing.parents, g.named[parent])
		changed = d.addEdge(edge{group: parent, child: name}, exists) || changed
	}
	exists := existing == g.ungrouped || slices.Contains(ancestry(g.nodeOf(c.Member).groups...), existing)
	return d.addEdge(edge{group: name, host: c.Member.Name}, exists) || changed
}

// addEdge reports whether an edge is new both to the inventory and to the draft.
func (d *Draft) addEdge(e edge, inInventory bool) bool {
	isNew := !inInventory && !d.edges[e]
	d.edges[e] = true
	return isNew
}
