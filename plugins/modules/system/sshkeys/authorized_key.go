// Package sshkeys holds the modules that edit OpenSSH's lists of keys: authorized_key and known_hosts.
package sshkeys

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/download"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.posix.authorized_key", authorizedKey) }

type authorizedArgs struct {
	User          string  `json:"user"`
	Key           string  `json:"key"`
	Path          *string `json:"path"`
	ManageDir     bool    `json:"manage_dir"`
	State         string  `json:"state"`
	KeyOptions    *string `json:"key_options"`
	Comment       *string `json:"comment"`
	Exclusive     bool    `json:"exclusive"`
	ValidateCerts bool    `json:"validate_certs"`
	Follow        bool    `json:"follow"`
}

const absent = "absent"

func authorizedKey(c *module.Call, a authorizedArgs) (*module.Result, error) {
	keys, err := a.keys(c)
	if err != nil {
		return nil, err
	}
	file, err := a.open(c)
	if err != nil {
		return nil, err
	}
	text := a.edit(file.Text, keys)
	r := &module.Result{Changed: text != file.Text}
	r.Set("user", a.User).Set("key", a.Key).Set("path", a.Path).Set("keyfile", file.path).Set("manage_dir", a.ManageDir).
		Set("state", a.State).Set("key_options", a.KeyOptions).Set("comment", a.Comment).Set("exclusive", a.Exclusive).
		Set("validate_certs", a.ValidateCerts).Set("follow", a.Follow)
	if r.Changed && c.Diff {
		r.Diffs = []module.Diff{{Before: file.Text, After: text, BeforeHeader: file.path, AfterHeader: file.path}}
	}
	if r.Changed && !c.Check {
		if err := a.write(c, file, text); err != nil {
			return nil, err
		}
	}
	if a.Path != nil {
		err = attrs.DescribePath(c, r, *a.Path)
	}
	return r, err
}

// keys returns the task's keys, with its options and comment.
func (a *authorizedArgs) keys(c *module.Call) (keys []userKey, err error) {
	text := a.Key
	if scheme, _, _ := strings.Cut(text, "://"); scheme == "http" || scheme == "https" || scheme == "file" {
		data, err := download.Bytes(c, download.Request(strings.TrimSpace(text), a.ValidateCerts))
		if err != nil {
			return nil, fmt.Errorf("the keys cannot be fetched: %w", err)
		}
		text = string(data)
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		key, ok := parseUserKey(line)
		if !ok {
			return nil, fmt.Errorf("invalid key specified: %s", line)
		}
		if a.KeyOptions != nil {
			key.options = strings.TrimSpace(*a.KeyOptions)
		}
		if a.Comment != nil {
			key.comment = strings.TrimSpace(*a.Comment)
		}
		if again, _ := parseUserKey(key.String()); again.data != key.data || strings.ContainsAny(key.options+key.comment, "\r\n") {
			return nil, errors.New("key_options and comment must fit on the key's line, with their quotes closed")
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// A keyFile is a user's authorized_keys.
type keyFile struct {
	*textfile.File
	path   string
	folder *abi.File
	owner  abi.Attrs
}

// open reads the file. In check mode the user need not exist yet, if the task says where the file is.
func (a *authorizedArgs) open(c *module.Call) (f *keyFile, err error) {
	f = new(keyFile)
	home := ""
	if a.Path == nil || !c.Check {
		if home, err = f.lookUp(c, a.User); err != nil {
			return nil, err
		}
	}
	if f.path = filewrite.Join(home, ".ssh/authorized_keys"); a.Path != nil {
		f.path = *a.Path
	}
	b := c.Batch()
	folder := b.Add(abi.Op{Stat: &abi.Stat{Path: filewrite.Folder(f.path)}})
	if f.File, err = textfile.OpenBytes(c, b, textfile.Args{Path: f.path}); err != nil {
		return nil, err
	}
	if f.folder = folder.File; a.Follow {
		f.path = cmp.Or(f.Found().Real, f.path)
	}
	return f, nil
}

// lookUp notes the user's ids, and returns the home folder.
func (f *keyFile) lookUp(c *module.Call, user string) (home string, err error) {
	b := c.Batch()
	ids := b.Add(abi.Op{IDs: &abi.IDs{User: user}})
	entry := b.Add(program.Look(append([]string{"getent", "passwd"}, program.Operand(user)...)...))
	if err := b.Send(); err != nil {
		return "", err
	}
	const gidField, homeField = 3, 5
	fields := strings.Split(string(entry.Exit.Stdout), ":")
	if user == "" || ids.Owner.UID < 0 || len(fields) <= homeField {
		return "", fmt.Errorf("the target has no user %q; check mode can do without one if path is given", user)
	}
	gid, err := strconv.Atoi(fields[gidField])
	f.owner = abi.Attrs{UID: &ids.Owner.UID, GID: &gid}
	return fields[homeField], err
}

// write gives the user the file, and with manage_dir its folder. The user may have put links there, so nothing is
// handed over through one unless the task says to follow them.
func (a *authorizedArgs) write(c *module.Call, f *keyFile, text string) error {
	const readableByAll = 0o004
	if old := f.Found(); !a.Follow && f.Exists() && old.Real != "" && old.UID != *f.owner.UID && old.Mode&readableByAll == 0 {
		return fmt.Errorf("%s leads to %s, which %s may not read: remove the link, or set follow", f.path, old.Real, a.User)
	}
	b, private := c.Batch(), f.owner
	private.Mode = new(uint32(0o700))
	switch {
	case f.folder.Type == abi.Absent && a.ManageDir:
		b.Add(abi.Op{Mkdir: &abi.Mkdir{Path: f.folder.Path, Attrs: private}})
	case f.folder.Type == abi.Absent:
		b.Add(abi.Op{Mkdir: &abi.Mkdir{Path: f.folder.Path, Parents: true}})
	case a.ManageDir && (f.folder.Type == abi.Directory || a.Follow):
		b.Add(abi.Op{Change: &abi.Change{Path: f.folder.Path, Follow: a.Follow, Attrs: private}})
	}
	private.Mode = new(uint32(0o600))
	b.Add(abi.Op{Write: &abi.Write{Path: f.path, Data: []byte(text), Attrs: private}})
	return b.Send()
}
