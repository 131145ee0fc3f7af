package statements

import (
	"context"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
)

var addHost = &Statement{
	Spec: spec("add_host", "Add a host to the inventory for the rest of the run; every other argument is a variable of it",
		abi.Option{Name: "name", Aliases: []string{"host", "hostname"}, Required: true, Description: "Its name, with :PORT if needed."},
		abi.Option{Name: "groups", Aliases: []string{"group", "groupname"}, Type: abi.TypeList, Description: "The groups that it joins."}),
	traits: action.Traits{Local: true, Once: true, Stores: true},
	open:   true,
	run:    runAddHost,
}

func runAddHost(_ context.Context, c *call) (action.Outcome, error) {
	name, vars := c.text("name"), c.vars
	if name == "" {
		return action.Outcome{}, diag.Errorf(c.Pos, "add_host needs a name that is not empty")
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
	about := value.MapOf("host_name", name, "groups", value.ListOf(groups), "host_vars", vars)
	return c.changeInventory(&inventory.Change{NewHost: name, Groups: groups, Vars: c.keptVars()}, value.MapOf("add_host", about)), nil
}

// changeInventory returns the outcome that asks the scheduler for a change.
func (c *call) changeInventory(change *inventory.Change, about *value.Map) action.Outcome {
	values := value.MapOf("changed", c.Task.Draft().Add(change))
	values.Update(about)
	return action.Outcome{Values: values, Repeat: true, Effects: action.Effects{Inventory: change}}
}

var groupBy = &Statement{
	Spec: spec("group_by", "Put the host in a group for the rest of the run",
		abi.Option{Name: "key", Required: true, Description: "The group's name."},
		abi.Option{Name: "parents", Type: abi.TypeList, Default: []byte(`["all"]`), Description: "The group's parents."}),
	// Whether a host's task is a change depends on the groups that the hosts before it have made.
	traits:  action.Traits{Local: true, InOrder: true},
	failsOn: "key",
	run:     runGroupBy,
}

func runGroupBy(_ context.Context, c *call) (action.Outcome, error) {
	group, parents := strings.ReplaceAll(c.text("key"), " ", "-"), c.texts("parents")
	for i, parent := range parents {
		parents[i] = strings.ReplaceAll(parent, " ", "-")
	}
	if group == "" || slices.Contains(parents, "") {
		return action.Outcome{}, diag.Errorf(c.Pos, "a group's name cannot be empty")
	}
	change := &inventory.Change{Member: c.Env.Inventory.Host(c.Host), Group: group, Parents: parents}
	if change.Member == nil {
		return action.Outcome{}, diag.Errorf(c.Pos, "%s is no longer in the inventory", c.Host)
	}
	return c.changeInventory(change, value.MapOf("add_group", group, "parent_groups", value.ListOf(parents))), nil
}
