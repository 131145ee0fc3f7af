package vars

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// liveNames lists the magic variables that change while a play runs.
var liveNames = []string{
	"groups", "hostvars", "ansible_play_hosts_all", "ansible_play_hosts", "ansible_play_batch", "play_hosts",
	"role_names", "ansible_play_role_names", "ansible_dependent_role_names", "ansible_role_names",
}

func (s *Scope) live(name string) (any, bool) {
	p := s.play
	if name == "groups" {
		return p.store.Inventory.Groups(), true
	}
	if s.outside {
		return nil, false
	}
	switch name {
	case "hostvars":
		if s.Watch == nil {
			return &p.hostvars, true
		}
		return &hostvars{p, s.Watch}, true
	case "role_names", "ansible_play_role_names", "ansible_dependent_role_names", "ansible_role_names":
		return p.roles.Load().names().Get(name)
	}
	if p.Roster == nil {
		return nil, false
	}
	switch name {
	case "ansible_play_hosts_all":
		return p.Roster.All(), true
	case "ansible_play_hosts":
		return p.Roster.Active(), true
	case "ansible_play_batch", "play_hosts":
		return p.Roster.Batch(), true
	}
	return nil, false
}

// playRoles is the roles that a play knows at one moment.
type playRoles struct {
	*playbook.Exposed
	once  sync.Once
	lists *value.Map
}

func (r *playRoles) names() *value.Map {
	r.once.Do(func() {
		var own, dependent []string
		for _, role := range r.Roles {
			own = append(own, role.FullName())
			for _, dependency := range role.AllDependencies() {
				dependent = append(dependent, dependency.FullName())
			}
		}
		r.lists = value.MapOf("role_names", value.ListOf(own), "ansible_play_role_names", value.ListOf(own),
			"ansible_dependent_role_names", distinct(dependent), "ansible_role_names", distinct(slices.Concat(own, dependent)))
	})
	return r.lists
}

func distinct(names []string) *value.List {
	list, seen := value.NewList(), map[string]bool{}
	for _, name := range names {
		if !seen[name] {
			seen[name] = true
			list.Append(name)
		}
	}
	return list
}

func roleMagic(role *playbook.Role) *value.Map {
	var owner any
	if role.Collection != "" {
		owner = role.Collection
	}
	magic := value.MapOf("role_name", role.Name, "role_path", role.Path, "ansible_role_name", role.FullName(),
		"ansible_collection_name", owner, "role_uuid", uuid.NewSHA1(uuid.NameSpaceURL, []byte(role.Key)).String())
	names, paths := value.NewList(), value.NewList()
	for r := role; r.Parent != nil; r = r.Parent {
		if r.Included {
			names.Append(r.Parent.FullName())
			paths.Append(r.Parent.Path)
		}
	}
	if len(names.Items) > 0 {
		magic.Set("ansible_parent_role_names", names)
		magic.Set("ansible_parent_role_paths", paths)
	}
	return magic
}

// Version returns the variable ansible_version for a version such as 2.20.3.
func Version(text string) *value.Map {
	version := value.MapOf("string", text, "full", text)
	parts := strings.Split(text, ".")
	for i, key := range []string{"major", "minor", "revision"} {
		number := 0
		if i < len(parts) {
			number, _ = strconv.Atoi(parts[i])
		}
		version.Set(key, number)
	}
	return version
}
