package playbook

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Role is one use of a role: an entry of roles or dependencies, an import or an include.
type Role struct {
	*roleFiles
	// Params holds the entry's keys that are not keywords, and Vars its vars keyword.
	Params, Vars *value.Map
	// Parent is the role that depends on this one, imports it or includes it.
	Parent *Role
	// Included is set if an import or an include named the role.
	Included     bool
	Dependencies []*Role
	// Key is equal for uses that count as the same, and so run once on a host unless AllowDuplicates is set.
	Key             string
	AllowDuplicates bool
}

// roleFiles is what all uses of a role with the same entry points share.
type roleFiles struct {
	Name, Collection, Path string
	// Defaults and FileVars hold the folders defaults and vars.
	Defaults, FileVars *value.Map
	// DefaultsFiles and VarsFiles hold the files that those were made of.
	DefaultsFiles, VarsFiles []*value.Map

	meta, specs  *value.Map
	dependencies []Setting
	// tasks and handlers are paths, or empty.
	tasks, handlers string
}

// FullName returns the name with its collection in front.
func (r *roleFiles) FullName() string {
	if r.Collection == "" {
		return r.Name
	}
	return r.Collection + "." + r.Name
}

// Chain returns the role's ancestors, outermost first, and then the role. It is empty for nil.
func (r *Role) Chain() []*Role {
	if r == nil {
		return nil
	}
	return append(r.Parent.Chain(), r)
}

// AllDependencies returns what the role depends on at any depth, each after its own dependencies.
func (r *Role) AllDependencies() []*Role {
	var all []*Role
	for _, dependency := range r.Dependencies {
		all = append(append(all, dependency.AllDependencies()...), dependency)
	}
	return all
}

// Exposed is what roles show to a whole play. It does not change once the play is loaded.
type Exposed struct {
	Defaults, Vars *value.Map
	// Roles lists the play's own roles, and those imported or included so far.
	Roles []*Role
	// Public lists the roles that Defaults and Vars were made of.
	Public []*Role
	merge  bool
	// grown says that With made it.
	grown bool
}

// With returns a copy that has one more role. Only the latest such copy may be given another, since they share a list.
func (e *Exposed) With(included IncludedRole) *Exposed {
	more := *e
	if !e.grown {
		more.Roles, more.grown = slices.Clip(e.Roles), true
	}
	// A role that is included in a loop has nothing new to show.
	last := len(e.Public) - 1
	shows := included.Public && (last < 0 || e.Public[last].roleFiles != included.Role.roleFiles)
	if shows {
		more.Defaults, more.Vars, more.Public = e.Defaults.Clone(), e.Vars.Clone(), slices.Clip(e.Public)
	}
	more.add(included.Role, shows)
	return &more
}

func (e *Exposed) add(role *Role, public bool) {
	e.Roles = append(e.Roles, role)
	if !public {
		return
	}
	for _, r := range append(role.AllDependencies(), role) {
		e.Public = append(e.Public, r)
		e.Defaults = Combine(e.Defaults, r.Defaults, e.merge)
		e.Vars = Combine(e.Vars, r.FileVars, e.merge)
	}
}

// Combine lays variables over a map that the caller owns, and returns the result. With merge, mappings are merged
// at every depth, as the setting hash_behaviour asks.
func Combine(owned, over *value.Map, merge bool) *value.Map {
	if owned == nil {
		owned = value.NewMap(over.Len())
	}
	if merge && over.Len() > 0 {
		return value.Merge(owned, over)
	}
	owned.Update(over)
	return owned
}
