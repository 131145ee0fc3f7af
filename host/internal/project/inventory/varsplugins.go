package inventory

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// The stages at which vars plugins run. What they give once the sources are read ranks with the sources' own variables.
const (
	InventoryStage = "inventory"
	TaskStage      = "task"
)

// VarsPlugin gives variables for hosts and groups. Its type must allow ==. Among a list of them, nil stands for the
// built-in one, which reads group_vars and host_vars.
type VarsPlugin interface {
	// Vars returns raw variables, or nil if the plugin does not run at this stage. It must not use the inventory.
	Vars(dir string, entities []Entity, stage string) (*value.Map, error)
}

// Entity is a host or a group, as a vars plugin sees it.
type Entity struct {
	Name    string
	IsGroup bool
	// Vars holds what the sources gave it, and Related the names of a host's groups or of a group's hosts.
	Vars    *value.Map
	Related []string
}

func checkStages(c *config.Config) error {
	if when := config.RunVarsPlugins.Get(c); when != "demand" && when != "start" {
		return diag.Errorf(diag.Pos{}, "the setting run_vars_plugins must be demand or start, not %q", when)
	}
	switch when := config.VarsStage.Get(c); when {
	case "", "all", InventoryStage, TaskStage:
		return nil
	default:
		return diag.Errorf(diag.Pos{}, "the stage of vars plugins must be all, inventory or task, not %q", when)
	}
}

// filesAt reports whether group_vars and host_vars are read at a stage.
func filesAt(c *config.Config, stage string) bool {
	if own := config.VarsStage.Get(c); own != "" {
		return own == "all" || own == stage
	}
	return (config.RunVarsPlugins.Get(c) == "start") == (stage == InventoryStage)
}

// varsPlugins returns the plugins in the order in which they run.
func (o Options) varsPlugins() ([]VarsPlugin, error) {
	if o.VarsPlugins != nil {
		return o.VarsPlugins()
	}
	if !slices.ContainsFunc(config.VariablePluginsEnabled.Get(o.Config), func(name string) bool { return name != "" }) {
		return nil, nil
	}
	return onlyFiles, nil
}

var onlyFiles = []VarsPlugin{nil}

// newStack returns an empty stack for a stage.
func (g *graph) newStack(stage string) *stack {
	s := &stack{graph: g, stage: stage}
	s.plugins, s.err = g.varsPlugins()
	return s
}

// pushPlugins adds what the vars plugins give for some groups or for one host, in each folder.
func (s *stack) pushPlugins(dirs []string, folder string, names ...string) {
	for _, dir := range dirs {
		for _, plugin := range s.plugins {
			switch {
			case s.err != nil:
				return
			case plugin != nil:
				var vars *value.Map
				vars, s.err = s.graph.askPlugin(pluginQuery{plugin, dir, folder, strings.Join(names, "\x00"), s.stage}, names)
				s.push(vars)
			case filesAt(s.graph.Config, s.stage):
				s.pushFiles(dir, folder, names)
			}
		}
	}
}

// pluginQuery is equal for questions that get the same answer.
type pluginQuery struct {
	plugin                    VarsPlugin
	dir, folder, names, stage string
}

func (g *graph) askPlugin(q pluginQuery, names []string) (*value.Map, error) {
	if vars, known := g.files.answers[q]; known || len(names) == 0 {
		return vars, nil
	}
	entities := make([]Entity, len(names))
	for i, name := range names {
		e := Entity{Name: name, IsGroup: q.folder == groupVarsFolder}
		if gr := g.named[name]; e.IsGroup && gr != nil {
			e.Vars = gr.vars
			for _, h := range g.members(gr) {
				e.Related = append(e.Related, h.Name)
			}
		} else if n := g.hostNamed[name]; !e.IsGroup && n != nil {
			e.Vars, e.Related = n.vars, append([]string{"all"}, namesOfGroups(g.groupsOf(n))...)
		}
		entities[i] = e
	}
	vars, err := q.plugin.Vars(q.dir, entities, q.stage)
	if err == nil {
		g.files.answers[q] = vars
	}
	return vars, err
}

// runInventoryStage lays what the plugins give at that stage over the variables from the sources.
func (g *graph) runInventoryStage() error {
	s := g.newStack(InventoryStage)
	if s.err != nil || slices.Equal(s.plugins, onlyFiles) && !filesAt(g.Config, InventoryStage) {
		return s.err
	}
	for _, gr := range g.groups {
		s.layers = []*value.Map{gr.vars}
		s.pushPlugins(g.files.inventoryDirs, groupVarsFolder, gr.name)
		if len(s.layers) > 1 {
			gr.vars = g.flatten(s.layers...)
		}
	}
	for _, n := range g.hosts {
		s.layers = []*value.Map{n.vars}
		s.pushPlugins(g.files.inventoryDirs, hostVarsFolder, n.Name)
		if len(s.layers) > 1 {
			n.vars = g.flatten(s.layers...)
		}
	}
	g.shape++
	return s.err
}

// SetHostVars adds raw variables to those that the sources gave a listed host.
func (inv *Inventory) SetHostVars(name string, vars *value.Map) error {
	_, err := inv.edit(func(g *graph) (bool, error) {
		n := g.hostNamed[name]
		if n == nil {
			n = g.find(name)
		}
		if n != nil {
			// The old map may be in use by a running task.
			n.vars, n.cache = n.vars.Clone(), hostCache{}
			n.vars.Update(vars)
		}
		return n != nil, nil
	})
	return err
}

// SetPriority sets a group's ansible_group_priority.
func (inv *Inventory) SetPriority(name string, priority int) error {
	_, err := inv.edit(func(g *graph) (bool, error) {
		gr := g.named[name]
		if gr != nil {
			gr.priority = priority
			g.shape++
		}
		return gr != nil, nil
	})
	return err
}
