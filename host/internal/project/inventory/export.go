package inventory

import (
	"maps"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// View writes an inventory out. Its documents hold raw values. Read back, each gives every group the same order.
type View struct {
	Inventory *Inventory
	// Allowed, if set, selects the hosts of List and Tree.
	Allowed      func(*Host) bool
	PlaybookDirs []string
	// AsWritten leaves variables with the groups that define them. Otherwise each host has all of its own.
	AsWritten bool
}

// exporter is a View at work. It holds the inventory's lock, and keeps the first error.
type exporter struct {
	View
	*graph
	excluded map[*Host]bool
	err      error
}

func (v View) begin() *exporter {
	e := &exporter{View: v, excluded: map[*Host]bool{}}
	for _, h := range v.Inventory.Hosts() {
		if v.Allowed != nil && !v.Allowed(h) {
			e.excluded[h] = true
		}
	}
	v.Inventory.mu.Lock()
	e.graph = v.Inventory.graph
	return e
}

func (e *exporter) end() { e.Inventory.mu.Unlock() }

// List returns the document that an inventory script prints.
func (v View) List() (*value.Map, error) {
	e := v.begin()
	defer e.end()
	hostvars := value.NewMap(len(e.hosts))
	for _, h := range e.members(e.all) {
		if !e.excluded[h] {
			setUnlessEmpty(hostvars, h.Name, e.hostVars(e.nodeOf(h)))
		}
	}
	document := e.flatGroups(func(nodes []*node) any {
		names := value.NewList()
		for _, n := range nodes {
			names.Append(n.Name)
		}
		return names
	})
	document.Set(metaKey, value.MapOf("hostvars", hostvars, "profile", "inventory_legacy"))
	return document, e.err
}

// flatGroups returns the groups side by side, each with the names of its children.
func (e *exporter) flatGroups(hosts func([]*node) any) *value.Map {
	document := value.NewMap(len(e.groups) + 1)
	for _, gr := range e.groups {
		setUnlessEmpty(document, gr.name, e.body(gr, value.ListOf(namesOfGroups(gr.children)), hosts(e.ownHosts(gr))))
	}
	return document
}

func (e *exporter) body(gr *group, children, hosts any) *value.Map {
	body := value.NewMap(3)
	setUnlessEmpty(body, "children", children)
	setUnlessEmpty(body, "hosts", hosts)
	if e.AsWritten {
		setUnlessEmpty(body, "vars", e.groupVars(gr))
	}
	return body
}

// Tree returns a YAML inventory. A group or a host is given in full only where it first appears.
func (v View) Tree() (*value.Map, error) {
	e := v.begin()
	defer e.end()
	document := value.NewMap(1)
	setUnlessEmpty(document, e.all.name, e.subtree(e.all, map[*group]bool{}, map[*node]bool{}))
	return document, e.err
}

// subtree records in shown whether each group that it meets is worth showing.
func (e *exporter) subtree(gr *group, shown map[*group]bool, described map[*node]bool) *value.Map {
	children := value.NewMap(len(gr.children))
	for _, child := range gr.children {
		content := value.NewMap(0)
		if _, met := shown[child]; !met {
			content = e.subtree(child, shown, described)
			shown[child] = content.Len() > 0 || len(e.excluded) == 0 && child != e.ungrouped
		}
		if shown[child] {
			children.Set(child.name, content)
		}
	}
	return e.body(gr, children, e.describe(e.ownHosts(gr), described))
}

func (e *exporter) describe(nodes []*node, described map[*node]bool) *value.Map {
	hosts := value.NewMap(len(nodes))
	for _, n := range nodes {
		if hosts.Set(n.Name, value.NewMap(0)); !described[n] {
			described[n] = true
			hosts.Set(n.Name, e.hostVars(n))
		}
	}
	return hosts
}

// Tables returns a TOML inventory.
func (v View) Tables() (*value.Map, error) {
	e := v.begin()
	defer e.end()
	described := map[*node]bool{}
	document := e.flatGroups(func(nodes []*node) any { return e.describe(nodes, described) })
	return document, e.err
}

// HostVars returns one host's variables.
func (v View) HostVars(h *Host) (*value.Map, error) {
	e := v.begin()
	defer e.end()
	vars := e.hostVars(e.nodeOf(h))
	return vars, e.err
}

func (e *exporter) note(err error) {
	if e.err == nil {
		e.err = err
	}
}

func setUnlessEmpty(m *value.Map, key string, v any) {
	if value.Truth(v) {
		m.Set(key, v)
	}
}

// ownHosts returns a group's direct members. For all, Ansible lists none: here they are listed if the order needs that.
func (e *exporter) ownHosts(gr *group) []*node {
	hosts := slices.DeleteFunc(slices.Clone(e.direct(gr)), func(n *node) bool { return e.excluded[n.Host] })
	if gr == e.all {
		if next := e.ownHosts(e.ungrouped); slices.Equal(hosts, next[:min(len(hosts), len(next))]) {
			return nil
		}
	}
	return hosts
}

func (e *exporter) hostVars(n *node) *value.Map {
	s := e.newStack(TaskStage)
	if e.AsWritten {
		s.push(n.vars)
		s.pushPlugins(slices.Concat(e.files.inventoryDirs, e.PlaybookDirs), hostVarsFolder, n.Name)
	} else {
		s.layers, s.err = e.layers(n, e.files.inventoryDirs, e.PlaybookDirs)
		if e.CachedFacts != nil {
			s.push(e.CachedFacts(n.Name))
		}
		s.push(e.ExtraVars)
	}
	return e.sorted(s)
}

func (e *exporter) groupVars(gr *group) *value.Map {
	s := e.newStack(TaskStage)
	s.push(gr.vars)
	s.pushPlugins(slices.Concat(e.files.inventoryDirs, e.PlaybookDirs), groupVarsFolder, gr.name)
	if gr.priority != 1 {
		s.push(value.MapOf(priorityVariable, gr.priority))
	}
	return e.sorted(s)
}

// sorted flattens a stack in order of name, without the variables that say where a host was read from.
func (e *exporter) sorted(s *stack) *value.Map {
	e.note(s.err)
	byName := maps.Collect(e.flatten(s.layers...).Named())
	delete(byName, "inventory_file")
	delete(byName, "inventory_dir")
	vars := value.NewMap(len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		vars.Set(name, byName[name])
	}
	return vars
}
