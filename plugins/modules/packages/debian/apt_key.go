package debian

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/packages/pgpkey"
	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/download"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register(builtin+"apt_key", aptKey) }

type keyArgs struct {
	ID            string `json:"id"`
	Data          string `json:"data"`
	File          string `json:"file"`
	URL           string `json:"url"`
	Keyserver     string `json:"keyserver"`
	Keyring       string `json:"keyring"`
	State         string `json:"state"`
	ValidateCerts bool   `json:"validate_certs"`
}

func aptKey(c *module.Call, a keyArgs) (*module.Result, error) {
	var content []byte
	if a.ID == "" {
		var keys []pgpkey.Key
		var err error
		if content, keys, err = a.load(c, ""); err != nil {
			return nil, err
		}
		a.ID = keys[0].ID
	}
	id, ok := pgpkey.CleanID(a.ID)
	if !ok {
		return nil, fmt.Errorf("id must be a key's ID or fingerprint, of 8, 16 or 40 hexadecimal digits, not %q", a.ID)
	}
	long := id[max(0, len(id)-16):]
	before, err := a.list(c, len(long))
	if err != nil {
		return nil, err
	}
	r := &module.Result{Changed: slices.Contains(before, long) != (a.State == present)}
	r.Set("id", a.ID).Set("short_id", id[len(id)-8:]).Set("fp", long).Set("key_id", id).Set("before", before)
	if !r.Changed || c.Check {
		return r, nil
	}
	if err := a.change(c, id, content); err != nil {
		return nil, err
	}
	after, err := a.list(c, len(long))
	if err == nil && slices.Contains(after, long) != (a.State == present) {
		err = fmt.Errorf("apt-key succeeded, but the key %s is still not %s: it may have expired, or be a subkey", id, a.State)
	}
	return r.Set("after", after), err
}

// load returns the key file that the task names, which must hold the key id unless that is "".
func (a keyArgs) load(c *module.Call, id string) (content []byte, keys []pgpkey.Key, err error) {
	switch {
	case a.Data != "":
		content = []byte(a.Data)
	case a.File != "":
		content, err = c.ReadFile(a.File)
	case a.URL != "":
		content, err = download.Bytes(c, download.Request(a.URL, a.ValidateCerts))
	case id == "":
		err = errors.New("apt_key needs id, or a key in data, file or url")
	case a.Keyserver != "":
		content, err = receiveKey(c, a.Keyserver, id, a.ValidateCerts)
	default:
		err = errors.New("the key is missing: say where it is with data, file, keyserver or url")
	}
	if err == nil {
		keys, err = pgpkey.Parse(content)
	}
	if err == nil && id != "" && !pgpkey.Has(keys, id) {
		err = fmt.Errorf("the key is %s, not %s", keys[0].Fingerprint, id)
	}
	return content, keys, err
}

func (a keyArgs) change(c *module.Call, id string, content []byte) (err error) {
	if a.State == absent {
		_, err = a.run(c, nil, "del", id)
		return err
	}
	if content == nil {
		if content, _, err = a.load(c, id); err != nil {
			return err
		}
	}
	_, err = a.run(c, content, "add", "-")
	return err
}

// list returns the last digits of the keys and subkeys that have not expired.
func (a keyArgs) list(c *module.Call, digits int) (ids []string, err error) {
	if a.Keyring != "" { // apt-key would create it.
		if file, err := c.Stat(a.Keyring); err != nil || file.Type == abi.Absent {
			return nil, err
		}
	}
	output, err := a.run(c, nil, "adv", "--list-public-keys", "--with-colons")
	for line := range strings.Lines(output) {
		if f := strings.Split(line, ":"); len(f) > 4 && (f[0] == "pub" || f[0] == "sub") && f[1] != "e" && len(f[4]) >= digits {
			ids = append(ids, f[4][len(f[4])-digits:])
		}
	}
	return ids, err
}

func (a keyArgs) run(c *module.Call, input []byte, words ...string) (string, error) {
	exec := tool.Exec(append(tool.Flags{"apt-key"}.If(a.Keyring != "", "--keyring", a.Keyring), words...)...)
	exec.Stdin = input
	exit, err := program.Do(c, exec)
	if module.Is(err, abi.CodeNotFound) {
		return "", errors.New("the target has no apt-key: give the key to deb822_repository as signed_by")
	} else if err != nil {
		return "", err
	}
	return string(exit.Stdout), nil
}
