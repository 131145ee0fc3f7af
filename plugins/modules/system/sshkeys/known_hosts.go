package sshkeys

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.known_hosts", knownHosts) }

type knownArgs struct {
	Name     string  `json:"name"`
	Key      *string `json:"key"`
	Path     string  `json:"path"`
	HashHost bool    `json:"hash_host"`
	State    string  `json:"state"`
}

func knownHosts(c *module.Call, a knownArgs) (*module.Result, error) {
	keys, err := a.keys()
	if err != nil {
		return nil, err
	}
	b := c.Batch()
	found := b.Add(abi.Op{Stat: &abi.Stat{Path: a.Path}})
	file, err := textfile.OpenBytes(c, b, textfile.Args{Path: a.Path})
	if err != nil {
		return nil, err
	}
	text := a.edit(file.Text, keys)
	r := &module.Result{Changed: text != file.Text}
	r.Diffs = []module.Diff{{Before: file.Text, After: text, BeforeHeader: a.Path, AfterHeader: a.Path}}
	if !file.Exists() {
		r.Diffs[0].BeforeHeader = "/dev/null"
	}
	if c.Check {
		return r, nil
	}
	r.Set("name", a.Name).Set("key", a.Key).Set("path", a.Path).Set("hash_host", a.HashHost).Set("state", a.State)
	if !r.Changed {
		attrs.Describe(r, found.File)
		return r, nil
	}
	if _, err := file.Save(text); err != nil {
		return nil, err
	}
	return r, attrs.DescribePath(c, r, a.Path)
}

// keys returns the lines of the parameter key. One at least must be for the host.
func (a *knownArgs) keys() (keys []hostKey, err error) {
	switch {
	case a.State == absent && (a.Key == nil || *a.Key == ""):
		return nil, nil
	case a.Key == nil:
		return nil, errors.New("adding a host needs its key")
	case strings.Contains(a.Name, ","):
		return nil, errors.New("name takes one host, not a list with commas")
	}
	for line := range strings.Lines(*a.Key) {
		if strings.TrimSpace(line) != "" {
			keys = append(keys, parseHostKey(line))
		}
	}
	if !slices.ContainsFunc(keys, func(key hostKey) bool { return key.covers(a.Name) }) {
		return nil, fmt.Errorf("key is not for %s: write it as a line of known_hosts, with the host, the type and the data", a.Name)
	}
	return keys, nil
}

// edit returns the file's text as the task wants it.
func (a *knownArgs) edit(text string, keys []hostKey) string {
	there := make([]bool, len(keys))
	var kept strings.Builder
	for line := range strings.Lines(text) {
		old, same := parseHostKey(line), false
		for i, key := range keys {
			if a.State != absent && a.satisfies(old, key) {
				there[i], same = true, true
			}
		}
		if same || !a.displaced(old, keys) {
			kept.WriteString(line)
		}
	}
	text = kept.String()
	for i, key := range keys {
		if a.State == absent || there[i] || key.data == "" && !missesKey(keys, there) {
			continue
		}
		if a.HashHost && key.covers(a.Name) {
			key.line = strings.TrimSpace(key.marker+" "+hashHost(a.Name, newSalt())) + key.rest
		}
		text = textfile.Append(text, key.line)
	}
	return text
}

// missesKey reports whether a key is to be added. Comments come only with one.
func missesKey(keys []hostKey, there []bool) bool {
	for i, key := range keys {
		if key.data != "" && !there[i] {
			return true
		}
	}
	return false
}

// satisfies reports whether a line of the file says what the key does. Their comments may differ.
func (a *knownArgs) satisfies(old, key hostKey) bool {
	if key.data == "" {
		return strings.TrimSpace(old.line) == strings.TrimSpace(key.line)
	}
	sameHost := old.hosts == key.hosts
	if (a.HashHost || key.hashed()) && key.covers(a.Name) {
		sameHost = old.hashed() && old.covers(a.Name)
	}
	return sameHost && old.marker == key.marker && old.kind == key.kind && old.data == key.data
}

// displaced reports whether a line of the file must go. A host has one plain key of each type, and any number of
// revoked ones and authorities. A line that covers the host only by a pattern serves others too, so no new key
// pushes it out.
func (a *knownArgs) displaced(old hostKey, keys []hostKey) bool {
	if !old.covers(a.Name) || a.State != absent && !old.names(a.Name) {
		return false
	}
	if len(keys) == 0 {
		return old.marker == ""
	}
	return slices.ContainsFunc(keys, func(key hostKey) bool {
		switch {
		case key.kind != old.kind || !key.covers(a.Name):
			return false
		case key.marker == old.marker:
			return key.marker == "" || key.data == old.data && old.names(a.Name)
		}
		return a.State != absent && key.marker == "@revoked" && old.marker == "" && key.data == old.data
	})
}
