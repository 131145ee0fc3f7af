package inventory

import (
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Origin is one set of variables that went into a layer.
type Origin struct {
	// Level names its rank, and the group or the host that it is for.
	Level string
	Vars  *value.Map
	// Source is the inventory source that gave it, and empty for group_vars and host_vars.
	Source string
}

// noteOrigin remembers what a source adds to a host's or a group's variables.
func (g *graph) noteOrigin(target, vars *value.Map) {
	if g.KeepOrigins && g.reading != "" {
		if g.origins == nil {
			g.origins = map[*value.Map][]Origin{}
		}
		g.origins[target] = append(g.origins[target], Origin{Vars: vars, Source: g.reading})
	}
}

// Origins returns what one of a host's layers was made of, weakest first, or nil for a layer that is not the
// inventory's. Without KeepOrigins, a layer is all there is to it.
func (inv *Inventory) Origins(h *Host, layer *value.Map) []Origin {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	level := inv.graph.levelOf(inv.graph.nodeOf(h), layer)
	if level == "" {
		return nil
	}
	// What no source wrote, such as a port from the host's name, is only in the layer itself.
	rest, written := layer.Clone(), inv.graph.origins[layer]
	origins := []Origin{{Level: level, Vars: rest}}
	for _, origin := range written {
		for name := range origin.Vars.All() {
			rest.Delete(name)
		}
		origin.Level = level
		origins = append(origins, origin)
	}
	if len(written) == 0 {
		origins[0].Vars = layer
	}
	return origins
}

func (g *graph) levelOf(n *node, layer *value.Map) string {
	if layer == n.vars {
		return "inventory, host " + n.Name
	}
	for _, gr := range g.groups {
		if gr.vars == layer {
			return "inventory, group " + gr.name
		}
	}
	for folder, byName := range g.files.folders {
		for name, layers := range byName {
			for _, loaded := range layers {
				if loaded == layer {
					return folder[1] + " of " + name
				}
			}
		}
	}
	return ""
}
