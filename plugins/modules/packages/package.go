package main

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/pluginname"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.package", anyPackage) }

const dnfModule = "ansible.builtin.dnf"

// backends are the modules that package hands over to, by the package manager's name.
var backends = map[string]string{
	"apt": "ansible.builtin.apt", "dnf": dnfModule, "dnf4": dnfModule, "yum": dnfModule, "dnf5": "ansible.builtin.dnf5",
	"apk": "community.general.apk", "pacman": "community.general.pacman",
}

// anyPackage passes on just the arguments that were given, so that the other module's defaults hold.
func anyPackage(c *module.Call, args module.Object) (r *module.Result, err error) {
	manager := text(&args, "use")
	args.Delete("use")
	if manager == "" || manager == "auto" {
		if manager, err = findManager(c); err != nil {
			return nil, err
		}
	}
	backend, known := backends[pluginname.Last(manager)]
	if !known {
		return nil, module.Fail("package has no module for the package manager %q: call that manager's module itself, "+
			"or set use to apt, dnf, dnf5, apk or pacman; for zypper, gather facts or set use", manager).With(abi.KeyFinal, true)
	}
	return c.HandOver(backend, &args)
}

// findManager asks setup only if the target has the tools of several managers, or of none.
func findManager(c *module.Call) (manager string, err error) {
	if c.Fact("package_use", &manager) && manager != "" && manager != "auto" || c.Fact("pkg_mgr", &manager) {
		return manager, nil
	}
	reply, err := c.Do(abi.Op{Which: &abi.Which{Names: []string{"apt-get", "dnf", "apk", "pacman", "zypper"}}})
	if err != nil {
		return "", err
	}
	if found := slices.DeleteFunc(reply.Paths, func(path string) bool { return path == "" }); len(found) == 1 {
		return strings.TrimSuffix(found[0][strings.LastIndexByte(found[0], '/')+1:], "-get"), nil
	}
	r, err := c.HandOver("ansible.builtin.setup", map[string]any{"gather_subset": "!all,!min,pkg_mgr", "filter": "ansible_pkg_mgr"})
	if err != nil {
		return "", err
	}
	return text(&r.Facts, "ansible_pkg_mgr"), nil
}

// text returns a key of a decoded object, or "" if that is no string.
func text(o *module.Object, key string) (s string) {
	v, _ := o.Get(key)
	if raw, ok := v.(json.RawMessage); ok {
		_ = json.Unmarshal(raw, &s)
	}
	return s
}
