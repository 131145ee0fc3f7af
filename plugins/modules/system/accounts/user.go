package accounts

import (
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

type userArgs struct {
	Name      string    `json:"name"`
	State     string    `json:"state"`
	UID       *int      `json:"uid"`
	UIDMin    *int      `json:"uid_min"`
	UIDMax    *int      `json:"uid_max"`
	NonUnique bool      `json:"non_unique"`
	System    bool      `json:"system"`
	Local     bool      `json:"local"`
	Group     *string   `json:"group"`
	Groups    *[]string `json:"groups"`
	Append    bool      `json:"append"`
	Comment   *string   `json:"comment"`
	Shell     *string   `json:"shell"`
	SEUser    *string   `json:"seuser"`
	Force     bool      `json:"force"`
	Remove    bool      `json:"remove"`

	Home       *string `json:"home"`
	CreateHome bool    `json:"create_home"`
	MoveHome   bool    `json:"move_home"`
	Skeleton   *string `json:"skeleton"`
	Umask      *string `json:"umask"`

	passwordArgs
	keyArgs
}

type user struct {
	userArgs
	worker
	// entry and shadow are the user's records.
	entry, shadow record
	// primary and wanted are the groups that the task names, and joined those that list the user now.
	primary        record
	wanted, joined []record
	// namesake is a group with the user's name, which useradd would otherwise try to make.
	namesake record
	created  bool
}

func init() { module.Register("ansible.builtin.user", manageUser) }

func manageUser(c *module.Call, a userArgs) (*module.Result, error) {
	u := &user{userArgs: a, worker: worker{call: c, result: module.NewResult().Set("name", a.Name).Set("state", a.State)}}
	if err := inTurn(u.checkArgs, u.look, u.checkBusyBox); err != nil {
		return nil, err
	}
	var err error
	switch {
	case c.Check && (a.State == absent) == (u.entry != nil):
		return &module.Result{Changed: true, Warnings: u.result.Warnings}, u.findErr
	case a.State == absent:
		err = u.remove()
	default:
		err = inTurn(u.findGroups, u.createOrModify, u.setPassword, u.setAging, u.describe, u.makeHome, u.makeKey)
	}
	if u.reportOutput(); a.Password != nil {
		u.result.Set("password", "NOT_LOGGING_PASSWORD")
	}
	return u.result, err
}

func (u *user) checkArgs() error {
	if u.Local && (u.Umask != nil || u.UIDMin != nil || u.UIDMax != nil) {
		return errors.New("local cannot be used with umask, uid_min or uid_max")
	}
	if u.Append && u.Groups == nil {
		u.result.Warn("append has no effect without groups")
	}
	return errors.Join(checkName("user", u.Name), u.checkPassword(), u.checkPassphrase())
}

func (u *user) look() (err error) {
	b := u.call.Batch()
	family := findFamily(b, u.Local)
	entry, shadow := ask(u.call, b, "passwd", u.Name, u.Local), ask(u.call, b, "shadow", u.Name, u.Local)
	if err := b.Send(); err != nil {
		return err
	}
	u.family, u.findErr = family()
	if u.entry, err = entry.named(); err != nil {
		return err
	}
	u.shadow, err = shadow.first()
	return err
}

func (u *user) remove() error {
	if u.entry == nil {
		return nil
	}
	u.result.Set("force", u.Force).Set("remove", u.Remove)
	cmd := command{u.family.pick("userdel", "luserdel", "deluser")}
	cmd.flag(u.Force && u.family == shadowTools, "-f")
	cmd.flag(u.Remove, u.family.pick("-r", "-r", "--remove-home"))
	return u.run(append(cmd, u.Name)...)
}

func (u *user) createOrModify() error {
	if u.entry != nil {
		u.result.Set("append", u.Append).Set("move_home", u.MoveHome)
		return inTurn(u.modify, u.joinGroups)
	}
	u.created = true
	u.result.Set("system", u.System).Set("create_home", u.CreateHome)
	return inTurn(u.makeHomeParent, u.create, u.joinGroups, u.look)
}

func (u *user) create() error {
	f := u.family
	cmd := command{f.pick("useradd", "luseradd", "adduser")}
	cmd.flag(f == busyBox, "-D")
	cmd.number("-u", u.UID)
	cmd.flag(u.UID != nil && u.NonUnique, "-o")
	cmd.text("-Z", u.SEUser)
	switch {
	case u.primary != nil && f == libuser:
		cmd.flag(true, "-g", u.primary.text(fieldID))
	case u.primary != nil:
		cmd.flag(true, f.pick("-g", "", "-G"), u.primary.text(fieldName))
	case u.namesake != nil && f == busyBox:
		cmd.flag(true, "-G", u.Name)
	case u.namesake != nil:
		cmd.flag(true, f.pick("-N", "-n", ""))
	}
	cmd.flag(f == shadowTools && len(u.wanted) > 0, "-G", names(u.wanted))
	cmd.text(f.pick("-c", "-c", "-g"), u.Comment)
	cmd.text(f.pick("-d", "-d", "-h"), u.Home)
	cmd.text("-s", u.Shell)
	if u.CreateHome {
		cmd.flag(f == shadowTools, "-m")
		cmd.text("-k", u.Skeleton)
		if u.Umask != nil {
			cmd.flag(true, "-K", "UMASK="+*u.Umask)
		}
	}
	cmd.flag(!u.CreateHome, f.pick("-M", "-M", "-H"))
	cmd.flag(u.System, f.pick("-r", "-r", "-S"))
	cmd.setting("UID_MIN", u.UIDMin)
	cmd.setting("UID_MAX", u.UIDMax)
	return u.run(append(cmd, u.Name)...)
}

// differs returns a wanted value if the user's record has another.
func (u *user) differs(wanted *string, field int) *string {
	if wanted == nil || *wanted == u.entry.text(field) {
		return nil
	}
	return wanted
}

func (u *user) modify() error {
	var gid *string
	if u.primary != nil {
		gid = new(u.primary.text(fieldID))
	}
	cmd, fields := command{u.family.pick("usermod", "lusermod", "")}, map[int]string{}
	for _, each := range []struct {
		option string
		field  int
		wanted *string
	}{{"-g", fieldGroup, gid}, {"-c", fieldComment, u.Comment}, {"-d", fieldHome, u.Home}, {"-s", fieldShell, u.Shell}} {
		if text := u.differs(each.wanted, each.field); text != nil {
			cmd.text(each.option, text)
			fields[each.field] = *text
		}
	}
	if u.family == busyBox {
		return u.editRecord("passwd", u.Name, fields)
	}
	if u.UID != nil && *u.UID != u.entry.number(fieldID) {
		cmd.number("-u", u.UID)
		cmd.flag(u.NonUnique, "-o")
	}
	cmd.flag(u.MoveHome && u.differs(u.Home, fieldHome) != nil, "-m")
	if join, leave := u.groupChanges(); u.family == shadowTools && len(join)+len(leave) > 0 {
		cmd.flag(u.Append, "-a", "-G", names(join))
		cmd.flag(!u.Append, "-G", names(u.wanted))
	}
	if len(cmd) == 1 {
		return nil
	}
	return u.run(append(cmd, u.Name)...)
}

// describe reports the account as it is now.
func (u *user) describe() error {
	if u.result.Changed && !u.call.Check {
		if err := u.look(); err != nil {
			return err
		}
	}
	if u.entry == nil {
		return fmt.Errorf("the user %s was made, but cannot be looked up", u.Name)
	}
	u.result.Set("uid", u.entry.number(fieldID)).Set("group", u.entry.number(fieldGroup))
	u.result.Set("comment", u.entry.text(fieldComment)).Set("home", u.entry.text(fieldHome)).Set("shell", u.entry.text(fieldShell))
	if u.Groups != nil {
		u.result.Set("groups", strings.Join(*u.Groups, ","))
	}
	return nil
}

// owned returns the attributes of a file of the user's.
func (u *user) owned(mode uint32) abi.Attrs {
	return abi.Attrs{Mode: &mode, UID: new(u.entry.number(fieldID)), GID: new(u.entry.number(fieldGroup))}
}
