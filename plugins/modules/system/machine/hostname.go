// Package machine holds the modules that rename and reboot a target.
package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

// longestName is the kernel's limit.
const longestName = 64

type hostnameArgs struct {
	Name string `json:"name"`
	Use  string `json:"use"`
}

// A nameKeeper is where a system keeps its name.
type nameKeeper interface {
	// get returns the name in use, and the one for the next boot.
	get(c *module.Call) (current, lasting string, err error)
	set(c *module.Call, name string) error
}

func init() { module.Register("ansible.builtin.hostname", hostname) }

func hostname(c *module.Call, a hostnameArgs) (*module.Result, error) {
	if a.Name == "" || len(a.Name) > longestName || strings.HasPrefix(a.Name, "-") || strings.ContainsAny(a.Name, " \t\r\n\"'`$\\;&|<>()#") {
		return nil, fmt.Errorf("%q cannot be a host's name: use up to %d letters, digits, hyphens and dots", a.Name, longestName)
	}
	keeper, err := findKeeper(c, a.Use)
	if err != nil {
		return nil, err
	}
	before, lasting, err := keeper.get(c)
	if err != nil {
		return nil, err
	}
	if before == a.Name {
		before = lasting
	}
	r := module.NewResult().Set("name", a.Name)
	if r.Changed = before != a.Name; r.Changed {
		r.Diffs = []module.Diff{{Before: "hostname = " + before + "\n", After: "hostname = " + a.Name + "\n"}}
	}
	if r.Changed && !c.Check {
		if err := keeper.set(c, a.Name); err != nil {
			return nil, err
		}
	}
	reply, err := c.Do(abi.Op{System: &abi.System{FQDN: true}})
	if err != nil {
		return r, err
	}
	short, _, _ := strings.Cut(a.Name, ".")
	_, domain, _ := strings.Cut(reply.System.FQDN, ".")
	r.Facts.Set("ansible_hostname", short).Set("ansible_nodename", a.Name).Set("ansible_fqdn", reply.System.FQDN).Set("ansible_domain", domain)
	return r, nil
}

func findKeeper(c *module.Call, use string) (nameKeeper, error) {
	if use == "" {
		b := c.Batch()
		systemd := b.Add(abi.Op{Stat: &abi.Stat{Path: "/run/systemd/system"}})
		gentoo := b.Add(abi.Op{Stat: &abi.Stat{Path: "/etc/gentoo-release"}})
		system := b.Add(abi.Op{System: &abi.System{}})
		switch err := b.Send(); {
		case err != nil:
			return nil, err
		case system.System.Name != "Linux":
			use = system.System.Name
		case systemd.File.Type != abi.Absent:
			use = "systemd"
		case gentoo.File.Type != abi.Absent:
			use = "openrc"
		default:
			use = "alpine"
		}
	}
	switch use {
	case "systemd", "debian":
		return hostnamed{}, nil
	case "alpine":
		return &nameFile{path: "/etc/hostname", live: true}, nil
	case "sles":
		return &nameFile{path: "/etc/HOSTNAME"}, nil
	case "redhat":
		return &nameFile{path: "/etc/sysconfig/network", key: "HOSTNAME="}, nil
	case "openrc":
		return &nameFile{path: "/etc/conf.d/hostname", key: "hostname=", quote: `"`}, nil
	}
	return nil, fmt.Errorf("hostname does not support %s: it knows systemd, debian, alpine, redhat, sles and openrc", use)
}

// hostnamed is systemd's service.
type hostnamed struct{}

func (hostnamed) get(c *module.Call) (current, lasting string, err error) {
	b := c.Batch()
	system, static := b.Add(abi.Op{System: &abi.System{}}), b.Add(program.Op("hostnamectl", "--static", "status"))
	if err := b.Send(); err != nil {
		return "", "", err
	}
	if static.Exit.Code != 0 {
		return "", "", program.Failure("hostnamectl failed", static.Exit)
	}
	return system.System.Nodename, strings.TrimSpace(string(static.Exit.Stdout)), nil
}

func (hostnamed) set(c *module.Call, name string) error {
	_, err := program.Run(c, "hostnamectl", "--pretty", "--static", "set-hostname", name)
	if err == nil {
		_, err = program.Run(c, "hostnamectl", "--transient", "set-hostname", name)
	}
	return err
}

// A nameFile holds the name alone, or as a shell variable after key.
type nameFile struct {
	path, key, quote string
	// live says that the running system gets the name too.
	live bool

	target string
	lines  []string
}

func (f *nameFile) holdsName(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && !strings.HasPrefix(line, "#") && strings.HasPrefix(line, f.key)
}

func (f *nameFile) get(c *module.Call) (current, lasting string, err error) {
	b := c.Batch()
	system, file := b.Add(abi.Op{System: &abi.System{}}), b.Add(abi.Op{Stat: &abi.Stat{Path: f.path, Follow: true}})
	content := b.Add(abi.Op{Read: &abi.Read{Path: f.path}})
	if err := b.Send(); err != nil && (file.File == nil || !module.Is(err, abi.CodeNotFound)) {
		return "", "", err
	}
	f.target = cmp.Or(file.File.Real, f.path)
	for line := range strings.Lines(string(content.Data)) {
		if f.lines = append(f.lines, strings.TrimSuffix(line, "\n")); f.holdsName(line) {
			lasting = strings.Trim(strings.TrimPrefix(strings.TrimSpace(line), f.key), `"'`)
		}
	}
	if f.live {
		return system.System.Nodename, lasting, nil
	}
	return lasting, lasting, nil
}

func (f *nameFile) set(c *module.Call, name string) error {
	place := slices.IndexFunc(f.lines, f.holdsName)
	if place < 0 {
		place = len(f.lines)
	}
	lines := slices.Insert(slices.DeleteFunc(f.lines, f.holdsName), place, f.key+f.quote+name+f.quote)
	// In a container the file is a bind mount, which can only be written in place.
	_, err := c.Do(abi.Op{Write: &abi.Write{Path: f.target, Data: []byte(strings.Join(lines, "\n") + "\n"), Unsafe: new(true)}})
	if err == nil && f.live {
		_, err = program.Run(c, "hostname", name)
	}
	return err
}
