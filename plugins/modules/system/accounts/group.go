package accounts

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/playwarden/playwarden/sdk/module"
)

const absent = "absent"

type groupArgs struct {
	Name      string `json:"name"`
	State     string `json:"state"`
	GID       *int   `json:"gid"`
	GIDMin    *int   `json:"gid_min"`
	GIDMax    *int   `json:"gid_max"`
	System    bool   `json:"system"`
	Local     bool   `json:"local"`
	NonUnique bool   `json:"non_unique"`
	Force     bool   `json:"force"`
}

type group struct {
	groupArgs
	worker
	entry record
}

func init() { module.Register("ansible.builtin.group", manageGroup) }

func manageGroup(c *module.Call, a groupArgs) (*module.Result, error) {
	if a.Local && (a.Force || a.GIDMin != nil || a.GIDMax != nil) {
		return nil, errors.New("local cannot be used with force, gid_min or gid_max")
	}
	if err := checkName("group", a.Name); err != nil {
		return nil, err
	}
	g := &group{groupArgs: a, worker: worker{call: c, result: module.NewResult().Set("name", a.Name).Set("state", a.State)}}
	err := inTurn(g.look, g.change)
	if err == nil && g.result.Changed && c.Check && (g.entry == nil || a.State == absent) {
		return &module.Result{Changed: true}, nil
	}
	if err == nil && g.result.Changed && !c.Check {
		err = g.look()
	}
	if g.reportOutput(); g.entry != nil && err == nil {
		g.result.Set("system", a.System).Set("gid", g.entry.number(fieldID))
	}
	return g.result, err
}

func (g *group) look() (err error) {
	b := g.call.Batch()
	family, entry := findFamily(b, g.Local), ask(g.call, b, "group", g.Name, g.Local)
	if err := b.Send(); err != nil {
		return err
	}
	g.family, g.findErr = family()
	g.entry, err = entry.named()
	return err
}

func (g *group) change() error {
	var cmd command
	switch {
	case g.State == absent && g.entry == nil:
		return nil
	case g.State == absent:
		cmd = command{g.family.pick("groupdel", "lgroupdel", "delgroup")}
		if g.Force && g.family == busyBox {
			return errors.New("BusyBox cannot remove a group by force")
		}
		cmd.flag(g.Force, "-f")
		return g.run(append(cmd, g.Name)...)
	case g.entry == nil:
		cmd = command{g.family.pick("groupadd", "lgroupadd", "addgroup")}
		cmd.flag(g.System, g.family.pick("-r", "-r", "-S"))
		cmd.setting("GID_MIN", g.GIDMin)
		cmd.setting("GID_MAX", g.GIDMax)
	case g.GID == nil || *g.GID == g.entry.number(fieldID):
		return nil
	default:
		cmd = command{g.family.pick("groupmod", "lgroupmod", "")}
	}
	if err := g.checkID(); err != nil {
		return err
	}
	if cmd[0] == "" {
		return g.editRecord("group", g.Name, map[int]string{fieldID: strconv.Itoa(*g.GID)})
	}
	cmd.number("-g", g.GID)
	cmd.flag(g.NonUnique, "-o")
	return g.run(append(cmd, g.Name)...)
}

// checkID does for the other families what the shadow tools do by themselves.
func (g *group) checkID() error {
	switch {
	case g.family == busyBox && (g.GIDMin != nil || g.GIDMax != nil || g.NonUnique):
		return errors.New("BusyBox has no way to apply gid_min, gid_max or non_unique")
	case g.family == shadowTools || g.GID == nil || g.NonUnique:
		return nil
	}
	b := g.call.Batch()
	query := ask(g.call, b, "group", strconv.Itoa(*g.GID), true)
	if err := b.Send(); err != nil {
		return err
	}
	holder, err := query.first()
	if holder != nil {
		return fmt.Errorf("GID '%d' already exists with group '%s'", *g.GID, holder.text(fieldName))
	}
	return err
}
