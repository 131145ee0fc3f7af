package redhat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/packages/pgpkey"
	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/download"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register(builtin+"rpm_key", rpmKey) }

type keyArgs struct {
	Key           string   `json:"key"`
	State         string   `json:"state"`
	Fingerprint   []string `json:"fingerprint"`
	ValidateCerts bool     `json:"validate_certs"`
}

func rpmKey(c *module.Call, a keyArgs) (*module.Result, error) {
	var content []byte
	id, isID := pgpkey.CleanID(a.Key)
	ids := []string{id}
	if !isID {
		var err error
		if content, ids, err = a.load(c); err != nil {
			return nil, err
		}
	}
	imported, missing, err := findKeys(c, ids)
	if err != nil {
		return nil, err
	}
	r := &module.Result{Changed: a.State == present && missing || a.State == absent && len(imported) > 0}
	switch {
	case r.Changed && a.State == present && isID:
		return nil, fmt.Errorf("the key %s is missing, and to import it key must be its file or URL", id)
	case !r.Changed || c.Check:
	case a.State == absent:
		_, err = tool.Output(c, append([]string{"rpm", "--erase", "--allmatches"}, imported...)...)
	default:
		err = importKey(c, content)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// load returns the key file and the fingerprints of its primary keys, if one of its keys has an expected fingerprint.
func (a keyArgs) load(c *module.Call) (content []byte, fingerprints []string, err error) {
	if tool.IsURL(a.Key) {
		content, err = download.Bytes(c, download.Request(a.Key, a.ValidateCerts))
	} else {
		content, err = c.ReadFile(a.Key)
	}
	if err != nil {
		return nil, nil, err
	}
	keys, err := pgpkey.Parse(content)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", download.Public(a.Key), err)
	}
	expected := tool.Items(a.Fingerprint)
	genuine := len(expected) == 0
	for _, key := range keys {
		if key.Primary {
			fingerprints = append(fingerprints, key.Fingerprint)
		}
		genuine = genuine || slices.ContainsFunc(expected, func(text string) bool {
			id, _ := pgpkey.CleanID(text)
			return id == key.Fingerprint
		})
	}
	if !genuine {
		return nil, nil, fmt.Errorf("the key's fingerprint is %s, not %s", strings.Join(fingerprints, ", "), strings.Join(expected, " or "))
	}
	return content, fingerprints, nil
}

// findKeys returns rpm's names for the keys that it has among ids, and whether it lacks any.
func findKeys(c *module.Call, ids []string) (names []string, missing bool, err error) {
	const mark = "\n@key "
	output, err := tool.Output(c, "rpm", "-qa", "--qf", mark+`%{NAME}-%{VERSION}-%{RELEASE}\n%{DESCRIPTION}`, "gpg-pubkey")
	var all []pgpkey.Key
	for _, entry := range strings.Split(output, mark)[1:] {
		name, armor, _ := strings.Cut(entry, "\n")
		keys, _ := pgpkey.Parse([]byte(armor)) // One that cannot be read is not one that was asked for.
		if all = append(all, keys...); slices.ContainsFunc(ids, func(id string) bool { return pgpkey.Has(keys, id) }) {
			names = append(names, name)
		}
	}
	return names, slices.ContainsFunc(ids, func(id string) bool { return !pgpkey.Has(all, id) }), err
}

// importKey imports the very bytes that were checked.
func importKey(c *module.Call, content []byte) error {
	temp, err := c.Do(abi.Op{Temp: &abi.Temp{Scratch: true}})
	if err != nil {
		return err
	}
	defer func() { _ = c.Remove(temp.Path) }() // One that is left is harmless.
	if err := c.WriteFile(temp.Path, content, abi.Attrs{}); err != nil {
		return err
	}
	_, err = tool.Output(c, "rpm", "--import", temp.Path)
	return err
}
