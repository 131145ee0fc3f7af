package inventory

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// hostCache holds what has been worked out for a host, while the graph keeps its shape.
type hostCache struct {
	shape   int
	magic   *value.Map
	dirs    []string
	plugins []VarsPlugin
	layers  []*value.Map
}

// stage is one step of the setting precedence.
type stage struct {
	// all selects the group all rather than the host's other groups.
	all bool
	// The variables are those beside the inventory, those beside the playbook, or else those in the sources.
	besideInventory, besidePlaybook bool
}

var stages = map[string]stage{
	"all_inventory":            {all: true},
	"groups_inventory":         {},
	"all_plugins_inventory":    {all: true, besideInventory: true},
	"all_plugins_play":         {all: true, besidePlaybook: true},
	"groups_plugins_inventory": {besideInventory: true},
	"groups_plugins_play":      {besidePlaybook: true},
}

func checkSettings(c *config.Config) error {
	for _, name := range config.VariablePrecedence.Get(c) {
		if _, ok := stages[name]; !ok {
			return diag.Errorf(diag.Pos{}, "the setting precedence has an unknown entry %q", name).
				WithHint("its entries are %s", strings.Join(config.VariablePrecedence.Get(nil), ", "))
		}
	}
	return checkStages(c)
}

// Vars returns a host's raw variables as layers, the lowest first: from the group all to the playbook's host_vars.
func (inv *Inventory) Vars(h *Host, playbookDirs []string) ([]*value.Map, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	n := inv.graph.nodeOf(h)
	cache := inv.graph.cacheOf(n)
	// A role that is loaded later may bring another plugin.
	plugins, err := inv.options.varsPlugins()
	if err != nil {
		return nil, err
	}
	if cache.layers == nil || !slices.Equal(cache.dirs, playbookDirs) || !slices.Equal(cache.plugins, plugins) {
		layers, err := inv.graph.layers(n, inv.graph.files.inventoryDirs, playbookDirs)
		if err != nil {
			return nil, err
		}
		cache.dirs, cache.plugins, cache.layers = slices.Clone(playbookDirs), plugins, slices.Clip(layers)
	}
	return cache.layers, nil
}

// Magic returns inventory_hostname, inventory_hostname_short and group_names.
func (inv *Inventory) Magic(h *Host) *value.Map {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.graph.magic(inv.graph.nodeOf(h))
}

func (g *graph) cacheOf(n *node) *hostCache {
	if n.cache.shape != g.shape {
		n.cache = hostCache{shape: g.shape}
	}
	return &n.cache
}

func (g *graph) magic(n *node) *value.Map {
	cache := g.cacheOf(n)
	if cache.magic == nil {
		short, _, dotted := strings.Cut(n.Name, ".")
		if dotted && isIP(n.Name) {
			short = n.Name
		}
		names := namesOfGroups(g.groupsOf(n))
		slices.Sort(names)
		cache.magic = value.MapOf("inventory_hostname", n.Name, "inventory_hostname_short", short, "group_names", value.ListOf(names))
	}
	return cache.magic
}

func namesOfGroups(groups []*group) []string {
	names := make([]string, len(groups))
	for i, gr := range groups {
		names[i] = gr.name
	}
	return names
}

func (g *graph) layers(n *node, inventoryDirs, playbookDirs []string) ([]*value.Map, error) {
	s := g.newStack(TaskStage)
	own := g.groupsOf(n)
	for _, name := range config.VariablePrecedence.Get(g.Config) {
		groups, step := own, stages[name]
		if step.all {
			groups = []*group{g.all}
		}
		switch {
		case step.besideInventory:
			s.pushPlugins(inventoryDirs, groupVarsFolder, namesOfGroups(groups)...)
		case step.besidePlaybook:
			s.pushPlugins(playbookDirs, groupVarsFolder, namesOfGroups(groups)...)
		default:
			for _, gr := range groups {
				s.push(gr.vars)
			}
		}
	}
	s.push(n.vars)
	s.pushPlugins(inventoryDirs, hostVarsFolder, n.Name)
	s.pushPlugins(playbookDirs, hostVarsFolder, n.Name)
	return s.layers, s.err
}

// stack collects layers of variables, and keeps the first error.
type stack struct {
	graph   *graph
	plugins []VarsPlugin
	stage   string
	layers  []*value.Map
	err     error
}

func (s *stack) push(layer *value.Map) {
	if layer.Len() > 0 {
		s.layers = append(s.layers, layer)
	}
}

func (s *stack) pushFiles(dir, folder string, names []string) {
	for _, name := range names {
		if s.err != nil {
			return
		}
		var layers []*value.Map
		layers, s.err = s.graph.files.load(dir, folder, name)
		s.layers = append(s.layers, layers...)
	}
}

// flatten returns layers as one new map.
func (g *graph) flatten(layers ...*value.Map) *value.Map {
	flat := value.NewMap(0)
	for _, layer := range layers {
		if layer != nil {
			g.setVars(flat, layer)
		}
	}
	return flat
}
