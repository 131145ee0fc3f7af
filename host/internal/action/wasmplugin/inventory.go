package wasmplugin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
)

// metaKey is where a script's output has the hosts' variables.
const metaKey = "_meta"

// addresses lists the variables of Ansible's that any inventory plugin may set. Others, such as ansible_ssh_common_args,
// or ansible_python_interpreter on a local connection, would let it run programs on the controller.
var addresses = []string{
	"ansible_host", "ansible_port", "ansible_user", "ansible_ssh_host", "ansible_ssh_port", "ansible_ssh_user", "ansible_group_priority",
}

// sourceOptions returns the final values of the keys of a source that are the plugin's.
func sourceOptions(document *value.Map, t *templar.Templar) (*value.Map, error) {
	own := document.Clone()
	for _, name := range kinds.SourceKeys {
		own.Delete(name)
	}
	resolved, err := t.Resolve(own)
	args, _ := resolved.(*value.Map)
	return args, err
}

// checkListing looks at all of a result before any of it is added, so that a bad one leaves no half of a fleet behind.
func (s *session) checkListing(result *value.Map) error {
	if !result.Has("hosts") {
		return fmt.Errorf("%s must return an object with the key hosts", s.title)
	}
	for _, part := range [][2]string{{"hosts", "groups"}, {"groups", "children"}} {
		entries, isList := value.Seq(result.Value(part[0]))
		if !isList && result.Value(part[0]) != nil {
			return fmt.Errorf("%s must return a list of %s", s.title, part[0])
		}
		for i, entry := range entries {
			fields, _ := entry.(*value.Map)
			if !isEntry(fields, part[1]) {
				return fmt.Errorf("%s must return each of its %s as {name, %s: [NAME], vars: {}}, and number %d is not", s.title, part[0], part[1], i+1)
			}
			if err := s.checkVars(fields); err != nil {
				return err
			}
		}
	}
	return nil
}

// isEntry reports whether a host or a group is well formed. Related is the key that lists groups.
func isEntry(fields *value.Map, related string) bool {
	isNoName := func(v any) bool {
		text, _ := value.AsString(v)
		return text == "" || text == metaKey
	}
	names, isList := value.Seq(fields.Value(related))
	_, isMap := fields.Value("vars").(*value.Map)
	return !isNoName(fields.Value("name")) && !slices.ContainsFunc(names, isNoName) &&
		(isList || fields.Value(related) == nil) && (isMap || fields.Value("vars") == nil)
}

func (s *session) checkVars(entry *value.Map) error {
	vars, _ := entry.Value("vars").(*value.Map)
	for name := range vars.Named() {
		if strings.HasPrefix(name, "ansible_") && !slices.Contains(addresses, name) && !s.plugin.Allowed(abi.CapConnection) {
			problem := diag.Errorf(diag.Pos{}, "%s set %s for %s, which takes the capability %s", s.title, name, value.Str(entry.Value("name")), abi.CapConnection)
			return refused(problem.WithHint("without it, set the variable under compose in the source, or in group_vars"))
		}
	}
	return nil
}

// asScriptOutput returns a result that has been checked in the form in which an inventory script prints it.
func asScriptOutput(result *value.Map) *value.Map {
	listing, hostvars := value.NewMap(0), value.NewMap(0)
	hosts, _ := value.Seq(result.Value("hosts"))
	for _, entry := range hosts {
		host := entry.(*value.Map)
		groups, _ := value.Seq(host.Value("groups"))
		if len(groups) == 0 {
			groups = []any{"ungrouped"}
		}
		for _, group := range groups {
			addNames(inner(listing, group), "hosts", host.Value("name"))
		}
		addVars(inner(hostvars, host.Value("name")), host)
	}
	groups, _ := value.Seq(result.Value("groups"))
	for _, entry := range groups {
		group := entry.(*value.Map)
		body := inner(listing, group.Value("name"))
		children, _ := value.Seq(group.Value("children"))
		addNames(body, "children", children...)
		addVars(inner(body, "vars"), group)
	}
	listing.Set(metaKey, value.MapOf("hostvars", hostvars))
	return listing
}

// inner returns the mapping under a name, which is added if it is missing.
func inner(m *value.Map, name any) *value.Map {
	found, ok := m.Value(value.Str(name)).(*value.Map)
	if !ok {
		found = value.NewMap(0)
		m.Set(value.Str(name), found)
	}
	return found
}

func addNames(body *value.Map, key string, names ...any) {
	list, ok := body.Value(key).(*value.List)
	if !ok {
		list = value.NewList()
		body.Set(key, list)
	}
	for _, name := range names {
		list.Append(value.Str(name))
	}
}

func addVars(to, entry *value.Map) {
	vars, _ := entry.Value("vars").(*value.Map)
	to.Update(vars)
}
