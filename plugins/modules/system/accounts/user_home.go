package accounts

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
)

// makeHomeParent makes the folders above a new user's home, which not every useradd does.
func (u *user) makeHomeParent() error {
	if u.Home == nil || !u.CreateHome || u.findErr != nil || !path.IsAbs(*u.Home) {
		return nil
	}
	_, err := u.call.Do(abi.Op{Mkdir: &abi.Mkdir{Path: path.Dir(path.Clean(*u.Home)), Parents: true}})
	return err
}

// homePath returns the user's home, or in check mode the one that it would have.
func (u *user) homePath() string { return *cmp.Or(u.Home, new(u.entry.text(fieldHome))) }

// makeHome gives a user a home folder, if that is missing.
func (u *user) makeHome() error {
	if !u.CreateHome {
		return nil
	}
	home, skeleton := path.Clean(u.homePath()), *cmp.Or(u.Skeleton, new("/etc/skel"))
	folder, err := u.call.Stat(home)
	if err != nil || folder.Type != abi.Absent {
		return err
	}
	if !path.IsAbs(home) {
		return fmt.Errorf("the home folder %q is not an absolute path", home)
	}
	if u.result.Changed = true; u.call.Check {
		return nil
	}
	b := u.call.Batch()
	settings := b.Try(abi.Op{Read: &abi.Read{Path: "/etc/login.defs"}})
	model := b.Add(abi.Op{Stat: &abi.Stat{Path: skeleton, Follow: true}})
	b.Add(abi.Op{Mkdir: &abi.Mkdir{Path: path.Dir(home), Parents: true}})
	draft := b.Add(abi.Op{Temp: &abi.Temp{Dir: path.Dir(home), Prefix: ".home", Directory: true}})
	if err := b.Send(); err != nil {
		return err
	}
	err = u.fillHome(draft.Path+"/home", model.File, homeMode(string(settings.Data)))
	if err == nil {
		_, err = u.call.Do(abi.Op{Rename: &abi.Rename{From: draft.Path + "/home", To: home}})
	}
	_, tidyErr := u.call.Do(abi.Op{Remove: &abi.Remove{Path: draft.Path, Recursive: true}})
	if err == nil {
		// A label that SELinux gave the draft is not a home's. Most targets have no such command.
		_, _ = u.call.Run("restorecon", "-R", home)
	}
	return cmp.Or(err, tidyErr)
}

// fillHome works inside a private folder, so that the user cannot swap a file while its owner is being set.
func (u *user) fillHome(home string, skeleton *abi.File, mode uint32) (err error) {
	if skeleton.Type == abi.Directory {
		_, err = program.Run(u.call, "cp", "-RPp", "--", skeleton.Path+"/.", home)
	} else {
		_, err = u.call.Do(abi.Op{Mkdir: &abi.Mkdir{Path: home}})
	}
	if err == nil {
		_, err = program.Run(u.call, "chown", "-Rh", u.entry.text(fieldID)+":"+u.entry.text(fieldGroup), home)
	}
	if err == nil {
		_, err = u.call.Do(abi.Op{Change: &abi.Change{Path: home, Attrs: abi.Attrs{Mode: &mode}}})
	}
	return err
}

// homeMode reads a new home's mode from the text of login.defs.
func homeMode(settings string) uint32 {
	mode := uint64(0o755)
	for line := range strings.Lines(settings) {
		words := strings.Fields(line)
		if len(words) != 2 {
			continue
		}
		switch bits, err := strconv.ParseUint(words[1], 8, 12); {
		case err == nil && words[0] == "HOME_MODE":
			return uint32(bits)
		case err == nil && words[0] == "UMASK":
			mode = 0o777 &^ bits
		}
	}
	return uint32(mode)
}
