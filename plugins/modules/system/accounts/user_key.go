package accounts

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
)

type keyArgs struct {
	GenerateKey   bool    `json:"generate_ssh_key"`
	KeyType       string  `json:"ssh_key_type"`
	KeyBits       int     `json:"ssh_key_bits"`
	KeyFile       string  `json:"ssh_key_file"`
	KeyComment    *string `json:"ssh_key_comment"`
	KeyPassphrase string  `json:"ssh_key_passphrase"`
}

// askPass answers ssh-keygen from the environment, which other users cannot see as they can arguments.
const askPass = "#!/bin/sh\nprintf '%s\\n' \"$PASSPHRASE\"\n"

func (u *user) checkPassphrase() error {
	if u.GenerateKey && strings.ContainsAny(u.KeyPassphrase, "\r\n") {
		return errors.New("ssh_key_passphrase cannot hold a line break")
	}
	return nil
}

func (u *user) makeKey() error {
	if !u.GenerateKey {
		return nil
	}
	key := cmp.Or(u.KeyFile, ".ssh/id_"+u.KeyType)
	base := path.Dir(key)
	if !path.IsAbs(key) {
		key, base = path.Join(u.homePath(), key), u.homePath()
	}
	b := u.call.Batch()
	home := b.Add(abi.Op{Stat: &abi.Stat{Path: base, Follow: true}})
	private, public := b.Add(abi.Op{Stat: &abi.Stat{Path: key}}), b.Add(abi.Op{Stat: &abi.Stat{Path: key + ".pub"}})
	if err := b.Send(); err != nil {
		return err
	}
	if base == u.homePath() && home.File.Type == abi.Absent && !u.call.Check {
		return fmt.Errorf("%s has no home folder to keep a key in", u.Name)
	}
	switch {
	case u.Force || private.File.Type == abi.Absent && public.File.Type == abi.Absent:
		if !u.call.Check {
			if err := u.generateKey(key); err != nil {
				return err
			}
		}
		u.result.Changed = true
	case private.File.Type == abi.Absent:
		u.result.Warn("no key was made, because %s.pub is in the way: force replaces it", key)
	}
	return u.describeKey(key)
}

// generateKey makes the pair out of the user's reach, and then puts each half in place whole.
func (u *user) generateKey(key string) error {
	b := u.call.Batch()
	system, scratch := b.Add(abi.Op{System: &abi.System{}}), b.Add(abi.Op{Temp: &abi.Temp{Directory: true, Scratch: true}})
	if err := b.Send(); err != nil {
		return err
	}
	defer u.call.Do(abi.Op{Remove: &abi.Remove{Path: scratch.Path, Recursive: true}}) //nolint:errcheck // The engine clears its scratch folder too.
	draft := scratch.Path + "/key"
	cmd := command{"ssh-keygen", "-q", "-t", u.KeyType, "-f", draft}
	cmd.text("-C", cmp.Or(u.KeyComment, new("ansible-generated on "+system.System.Nodename)))
	cmd.flag(u.KeyBits > 0, "-b", strconv.Itoa(u.KeyBits))
	cmd.flag(u.KeyPassphrase == "", "-N", "")
	exec := program.Exec(cmd...)
	if u.KeyPassphrase != "" {
		exec.Env = map[string]string{"PASSPHRASE": u.KeyPassphrase, "SSH_ASKPASS": scratch.Path + "/ask", "SSH_ASKPASS_REQUIRE": "force", "DISPLAY": "none"}
		if err := u.call.WriteFile(scratch.Path+"/ask", []byte(askPass), abi.Attrs{Mode: new(uint32(0o700))}); err != nil {
			return err
		}
	}
	if _, err := program.Do(u.call, exec); err != nil {
		return err
	}
	// ssh-keygen takes a failure to ask for an empty passphrase.
	if exit, err := u.call.Run("ssh-keygen", "-y", "-P", "", "-f", draft); err != nil || (exit.Code == 0) != (u.KeyPassphrase == "") {
		return cmp.Or(err, errors.New("ssh-keygen did not take the passphrase"))
	}
	b.Add(abi.Op{Mkdir: &abi.Mkdir{Path: path.Dir(key), Parents: true, Attrs: u.owned(0o700)}})
	b.Add(abi.Op{Write: &abi.Write{Path: key, From: draft, Attrs: u.owned(0o600)}})
	b.Add(abi.Op{Write: &abi.Write{Path: key + ".pub", From: draft + ".pub", Attrs: u.owned(0o644)}})
	return b.Send()
}

func (u *user) describeKey(key string) error {
	b := u.call.Batch()
	fingerprint := b.Try(program.Op("ssh-keygen", "-l", "-f", key))
	public := b.Try(abi.Op{Read: &abi.Read{Path: key + ".pub"}})
	if err := b.Send(); err != nil {
		return err
	}
	if fingerprint.Error != nil {
		return fingerprint.Error
	}
	u.result.Set("ssh_fingerprint", strings.TrimSpace(string(fingerprint.Exit.Stdout)+string(fingerprint.Exit.Stderr)))
	if u.result.Set("ssh_key_file", key).Set("ssh_public_key", nil); public.Error == nil {
		u.result.Set("ssh_public_key", strings.TrimSpace(string(public.Data)))
	}
	return nil
}
