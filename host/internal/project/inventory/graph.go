package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

const priorityVariable = "ansible_group_priority"

// graph is the hosts and groups of one reading of the sources. It is not safe for concurrent use.
type graph struct {
	Options
	// hosts and groups are in the order of their first mention. names holds the names of hosts.
	hosts     []*node
	names     []string
	groups    []*group
	hostNamed map[string]*node
	named     map[string]*group

	all, ungrouped *group
	// local is the first listed host that has a name of the loopback address. implicit stands in if there is none.
	local, implicit *node
	strangers       map[string]*node
	// previous holds the hosts from before a refresh, which keep their identity.
	previous map[string]*Host

	// version grows with each change of membership, and shape with each change of a group's parents or variables.
	version, shape int
	variable       *value.Map
	files          varsFiles

	// reading is the source that is being read, and origins has what the sources gave to each host and group.
	reading string
	origins map[*value.Map][]Origin
}

type group struct {
	name string
	// hosts lists the direct members. For ungrouped it also lists those that have left: see direct.
	hosts             []*node
	parents, children []*group
	vars              *value.Map
	depth, priority   int

	// members and memberNames cache the hosts of the group and of its descendants. A change makes them nil.
	members     []*Host
	memberNames *value.List
}

// node is a host's place in the graph.
type node struct {
	*Host
	groups []*group
	vars   *value.Map
	cache  hostCache
}

func newGraph(o Options, sources []string, previous map[string]*Host) *graph {
	g := &graph{
		Options: o, previous: previous, files: newVarsFiles(sources, o),
		hostNamed: map[string]*node{}, named: map[string]*group{}, strangers: map[string]*node{},
	}
	g.all, g.ungrouped = g.ensureGroup("all"), g.ensureGroup("ungrouped")
	g.link(g.all, g.ungrouped)
	return g
}

func (g *graph) handles() map[string]*Host {
	handles := make(map[string]*Host, len(g.hosts))
	for _, n := range g.hosts {
		handles[n.Name] = n.Host
	}
	return handles
}

func isLocalName(name string) bool {
	return name == "localhost" || name == "127.0.0.1" || name == "::1"
}

func (g *graph) find(name string) *node {
	if n := g.hostNamed[name]; n != nil || !isLocalName(name) {
		return n
	}
	if g.local != nil {
		return g.local
	}
	if g.implicit == nil {
		python := "/usr/bin/python3"
		if g.Python != nil {
			python = g.Python()
		}
		g.implicit = &node{
			Host: &Host{Name: name, Implicit: true},
			vars: value.MapOf("ansible_python_interpreter", python, "ansible_connection", "local"),
		}
	}
	return g.implicit
}

// emptied returns a copy of n that is in no group, or nil for nil.
func (n *node) emptied() *node {
	if n == nil {
		return nil
	}
	return &node{Host: n.Host, vars: n.vars}
}

// nodeOf also serves a host that is not listed, or no longer.
func (g *graph) nodeOf(h *Host) *node {
	if h.Implicit && g.implicit != nil {
		return g.implicit
	}
	if n := cmp.Or(g.hostNamed[h.Name], g.strangers[h.Name]); n != nil {
		return n
	}
	g.strangers[h.Name] = &node{Host: h}
	return g.strangers[h.Name]
}

// origin is the source that first mentions a host. Both fields are nil for a host that the run adds.
type origin struct{ file, dir any }

// ensureHost returns the host of that name. The port and the origin count only if it is new.
func (g *graph) ensureHost(name string, port int, from origin) *node {
	if n := g.hostNamed[name]; n != nil {
		return n
	}
	n := &node{Host: g.previous[name], vars: value.NewMap(6)}
	if n.Host == nil {
		n.Host = &Host{Name: name}
	}
	if port != 0 {
		n.vars.Set("ansible_port", port)
	}
	n.vars.Set("inventory_file", from.file)
	n.vars.Set("inventory_dir", from.dir)
	g.hosts, g.names, g.hostNamed[name] = append(g.hosts, n), append(g.names, name), n
	if isLocalName(name) {
		if g.local != nil {
			g.Warn.At(diag.Pos{}, "%s and %s both name the local machine; %[1]s answers to its other names", g.local.Name, name)
		}
		g.local = cmp.Or(g.local, n)
	}
	return n
}

func (g *graph) ensureGroup(name string) *group {
	if g.named[name] == nil {
		g.named[name] = &group{name: name, priority: 1}
		g.groups = append(g.groups, g.named[name])
		g.variable = nil
	}
	return g.named[name]
}

var invalidInGroupName = regexp.MustCompile(`^\p{Nd}|[^\pL\pN_]`)

func validGroupName(name string) string { return invalidInGroupName.ReplaceAllString(name, "_") }

// groupName applies the setting force_valid_group_names.
func (g *graph) groupName(name string) string {
	if g.named[name] != nil || !invalidInGroupName.MatchString(name) {
		return name
	}
	switch config.TransformInvalidGroupChars.Get(g.Config) {
	case "never":
		g.Warn.At(diag.Pos{}, "some group names have characters that a variable's name cannot have, and are kept as they are; "+
			"force_valid_group_names=ignore silences this")
	case "always":
		g.Warn.At(diag.Pos{}, "in some group names, characters that a variable's name cannot have were replaced by _")
		return validGroupName(name)
	case "silently":
		return validGroupName(name)
	}
	return name
}

// addGroup returns the group that the user means by name, which may be new.
func (g *graph) addGroup(name string) (*group, error) {
	if name == "" {
		return nil, errors.New("a group's name cannot be empty")
	}
	return g.ensureGroup(g.groupName(name)), nil
}

// join makes n a direct member of a group, and reports whether that is new.
func (g *graph) join(in *group, n *node) bool {
	if slices.Contains(n.groups, in) {
		return false
	}
	in.hosts, n.groups, n.cache = append(in.hosts, n), append(n.groups, in), hostCache{}
	g.membersChanged(in)
	return true
}

func (g *graph) membersChanged(in *group) {
	g.version++
	g.variable = nil
	for _, above := range ancestry(in) {
		above.members, above.memberNames = nil, nil
	}
}

// addChild puts child under parent, and reports whether that is new.
func (g *graph) addChild(parent, child *group) (bool, error) {
	if slices.Contains(child.parents, parent) {
		return false, nil
	}
	if child == g.all || slices.Contains(ancestry(parent), child) {
		return false, fmt.Errorf("the group %s cannot be a child of %s: it would contain itself", child.name, parent.name)
	}
	g.link(parent, child)
	return true, nil
}

func (g *graph) link(parent, child *group) {
	parent.children, child.parents = append(parent.children, child), append(child.parents, parent)
	child.deepen(parent.depth + 1)
	g.shape++
	g.membersChanged(parent)
}

func (gr *group) deepen(depth int) {
	if depth > gr.depth {
		gr.depth = depth
		for _, child := range gr.children {
			child.deepen(depth + 1)
		}
	}
}

// ancestry returns the groups and all that are above them, each once.
func ancestry(groups ...*group) []*group {
	found := append(make([]*group, 0, 8), groups...)
	for i := 0; i < len(found); i++ {
		for _, parent := range found[i].parents {
			if !slices.Contains(found, parent) {
				found = append(found, parent)
			}
		}
	}
	return found
}

// groupsOf returns the groups that n is in, without all, in the order in which their variables apply.
func (g *graph) groupsOf(n *node) []*group {
	groups := slices.DeleteFunc(ancestry(n.groups...), func(gr *group) bool { return gr == g.all })
	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.priority, b.priority), cmp.Compare(a.name, b.name))
	})
	return groups
}

// direct returns a group's own hosts. Hosts leave ungrouped one by one, and are swept from its list only here.
func (g *graph) direct(gr *group) []*node {
	if gr == g.ungrouped {
		gr.hosts = slices.DeleteFunc(gr.hosts, func(n *node) bool { return !slices.Contains(n.groups, gr) })
	}
	return gr.hosts
}

// members returns a group's own hosts, then its children's, then its grandchildren's, each once.
func (g *graph) members(top *group) []*Host {
	if top.members != nil {
		return top.members
	}
	top.members = make([]*Host, 0, len(top.hosts))
	seen, queued := map[*node]bool{}, map[*group]bool{}
	for queue := []*group{top}; len(queue) > 0; queue = queue[1:] {
		for _, n := range g.direct(queue[0]) {
			if !seen[n] && (!n.Implicit || top != g.all) {
				seen[n], top.members = true, append(top.members, n.Host)
			}
		}
		for _, child := range queue[0].children {
			if !queued[child] {
				queued[child], queue = true, append(queue, child)
			}
		}
	}
	return top.members
}

func (g *graph) groupsVariable() *value.Map {
	if g.variable != nil {
		return g.variable
	}
	g.variable = value.NewMap(len(g.groups))
	for _, gr := range g.groups {
		if gr.memberNames == nil {
			gr.memberNames = value.ListOf(namesOf(g.members(gr)))
		}
		g.variable.Set(gr.name, gr.memberNames)
	}
	return g.variable
}

func namesOf(hosts []*Host) []string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names
}

// settle puts each of the groups that has no parent under all, and each of the hosts in or out of ungrouped.
func (g *graph) settle(groups []*group, hosts ...*node) {
	for _, gr := range groups {
		if gr != g.all && len(gr.parents) == 0 {
			g.link(g.all, gr)
		}
		if g.hostNamed[gr.name] != nil {
			g.Warn.At(diag.Pos{}, "%s is the name of both a group and a host; as a pattern it means the host", gr.name)
		}
	}
	for _, n := range hosts {
		grouped := slices.ContainsFunc(n.groups, func(gr *group) bool { return gr != g.all && gr != g.ungrouped })
		if i := slices.Index(n.groups, g.ungrouped); grouped && i >= 0 {
			n.groups, n.cache = slices.Delete(n.groups, i, i+1), hostCache{}
			g.membersChanged(g.ungrouped)
		} else if !grouped && !n.Implicit {
			g.join(g.ungrouped, n)
		}
	}
}

// setVars stores each of vars in target. Under hash_behaviour=merge, a mapping is merged into one that is there.
func (g *graph) setVars(target, vars *value.Map) {
	g.noteOrigin(target, vars)
	if config.HashBehaviour.Get(g.Config) == "merge" {
		vars = value.Merge(target, vars)
	}
	target.Update(vars)
}

func (g *graph) setGroupVars(gr *group, vars *value.Map) error {
	if given, ok := vars.Get(priorityVariable); ok {
		if gr.priority, ok = value.Int(given); !ok {
			return diag.Errorf(vars.ValuePos(priorityVariable), "%s must be a whole number, not %s", priorityVariable, value.Repr(given))
		}
		vars = vars.Clone()
		vars.Delete(priorityVariable)
	}
	if gr.vars == nil {
		gr.vars = value.NewMap(vars.Len())
	}
	g.setVars(gr.vars, vars)
	g.shape++
	return nil
}
