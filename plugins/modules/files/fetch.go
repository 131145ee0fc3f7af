package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.fetch", fetch) }

type fetchArgs struct {
	Src              string `json:"src"`
	Flat             bool   `json:"flat"`
	FailOnMissing    bool   `json:"fail_on_missing"`
	ValidateChecksum bool   `json:"validate_checksum"`

	// Ansible's fetch takes these and does nothing with them.
	Mode        any `json:"mode"`
	Owner       any `json:"owner"`
	Group       any `json:"group"`
	ValidateMD5 any `json:"validate_md5"`
}

func fetch(c *module.Call, a fetchArgs) (*module.Result, error) {
	r, err := a.fetch(c)
	if r == nil {
		return nil, err
	}
	if a.Mode != nil || a.Owner != nil || a.Group != nil {
		r.Warn("mode, owner and group have no effect on fetch, as in Ansible; set them with a file task that is delegated to localhost")
	}
	if a.ValidateMD5 != nil {
		r.Warn("validate_md5 has no effect on fetch, as in Ansible; use validate_checksum")
	}
	return r, err
}

func (a fetchArgs) fetch(c *module.Call) (*module.Result, error) {
	if c.Check {
		return module.NewResult().Skip("check mode is not (yet) supported by fetch"), nil
	}
	op := &abi.Fetch{Path: a.Src, Option: "dest", Flat: a.Flat, Peek: true}
	local, localErr := c.Do(abi.Op{Fetch: op})
	// With nothing to compare it to, the source's checksum is taken during the copy, and not before it.
	stat := &abi.Stat{Path: a.Src, Follow: true}
	if op.Verify = localErr != nil || local.File.Type == abi.Absent; !op.Verify {
		stat.Checksum = "sha1"
	}
	found, err := c.Do(abi.Op{Stat: stat})
	if err == nil {
		err = unfetchable(found.File)
	}
	if err != nil {
		if a.FailOnMissing {
			return nil, err
		}
		return module.NewResult().Set("file", a.Src).Msg(err.Error() + ", ignored"), nil
	}
	if localErr != nil {
		return nil, localErr
	}
	r := &module.Result{Changed: op.Verify || local.File.Checksum != found.File.Checksum}
	if r.Changed {
		op.Peek = false
		if local, err = c.Do(abi.Op{Fetch: op}); err != nil {
			return nil, err
		}
		if op.Verify {
			found.File = &local.Files[0]
		}
		r.Set("remote_md5sum", nil).Set("remote_checksum", found.File.Checksum)
	}
	if len(local.Data) > 0 {
		r.Set("md5sum", string(local.Data))
	}
	r.Set("file", a.Src).Set("dest", local.File.Path).Set("checksum", local.File.Checksum)
	if a.ValidateChecksum && local.File.Checksum != found.File.Checksum {
		return r, errors.New("checksum mismatch: the file changed while it was fetched; set validate_checksum to false to accept that")
	}
	return r, nil
}

// unfetchable returns the reason why a file cannot be fetched, if there is one.
func unfetchable(file *abi.File) error {
	switch {
	case file.Type == abi.Absent:
		return fmt.Errorf("the remote file does not exist: %s", file.Path)
	case file.Type == abi.Directory:
		return fmt.Errorf("%s is a directory, and fetch takes only files", file.Path)
	case file.Type != abi.Regular:
		return fmt.Errorf("%s is not a regular file", file.Path)
	case !strings.Contains(file.Access, "r"):
		return fmt.Errorf("the file is not readable: %s: Permission denied", file.Path)
	}
	return nil
}
