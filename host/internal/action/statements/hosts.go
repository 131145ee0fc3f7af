package statements

import (
	"context"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
)

var addHost = &Statement{
	Spec: spec("add_host", "Add a host to the inventory for the rest of the run; every other argument is a variable of it",
		abi.Option{Name: "name", Aliases: []string{"host", "hostname"}, Required: true, Description: "Its name, with :PORT if needed."},
		abi.Option{Name: "groups", Aliases: []string{"group", "groupname"}, Type: abi.TypeList, Description: "The groups that it joins."}),
	Once: true,
	open: true,
	run:  runAddHost,
}

func runAddHost(_ context.Context, c *Call) (Result, error) {
	name, vars := c.text("name"), c.vars
	if name == "" {
		return Result{}, diag.Errorf(c.Pos, "add_host needs a name that is not empty")
	}
	if host, port, err := inventory.ParseAddress(name); err == nil && port != 0 {
		name = host
		vars.Set("ansible_ssh_port", port)
	}
	var groups []string
	for _, group := range c.texts("groups") {
		if group = strings.TrimSpace(group); group != "" && !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	result := Result{Added: name}
	changed, err := c.Inventory.AddHost(name, groups, vars)
	result.Values = value.MapOf("changed", changed, "add_host", value.MapOf("host_name", name, "groups", value.ListOf(groups), "host_vars", vars))
	return result, err
}

var groupBy = &Statement{
	Spec: spec("group_by", "Put the host in a group for the rest of the run",
		abi.Option{Name: "key", Required: true, Description: "The group's name."},
		abi.Option{Name: "parents", Type: abi.TypeList, Default: []byte(`["all"]`), Description: "The group's parents."}),
	InOrder: true,
	run: func(_ context.Context, c *Call) (Result, error) {
		group, parents := strings.ReplaceAll(c.text("key"), " ", "-"), c.texts("parents")
		for i, parent := range parents {
			parents[i] = strings.ReplaceAll(parent, " ", "-")
		}
		host := c.Inventory.Host(c.Host)
		if host == nil {
			return Result{}, diag.Errorf(c.Pos, "%s is no longer in the inventory", c.Host)
		}
		changed, err := c.Inventory.AddToGroup(host, group, parents)
		return Result{Values: value.MapOf("changed", changed, "add_group", group, "parent_groups", value.ListOf(parents))}, err
	},
}
