package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/packages/apk"
	"github.com/playwarden/playwarden/plugins/modules/packages/debian"
	"github.com/playwarden/playwarden/plugins/modules/packages/pacman"
	"github.com/playwarden/playwarden/plugins/modules/packages/redhat"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.package_facts", packageFacts) }

type factsArgs struct {
	Manager  []string `json:"manager"`
	Strategy string   `json:"strategy"`
}

// A database can list what is installed, if the target has its program.
type database struct {
	program string
	list    func(c *module.Call, found func(name string, details *module.Object)) error
}

var databases = map[string]database{
	"apk": {"apk", apk.List}, "apt": {"dpkg-query", debian.List}, "pacman": {"pacman", pacman.List}, "rpm": {"rpm", redhat.List},
}

// sources returns the databases to try, in order.
func (a factsArgs) sources() (names []string, err error) {
	for _, name := range a.Manager {
		name = strings.ToLower(name)
		if slices.Contains([]string{"dnf", "dnf5", "yum", "zypper"}, name) {
			name = "rpm"
		}
		if _, known := databases[name]; !known && name != "auto" {
			return nil, fmt.Errorf("package_facts cannot list the packages of %q: it knows apk, apt, pacman and rpm", name)
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if auto := slices.Index(names, "auto"); auto >= 0 {
		rest := slices.DeleteFunc(slices.Sorted(maps.Keys(databases)), func(name string) bool { return slices.Contains(names, name) })
		names = append(slices.Delete(names, auto, auto+1), rest...)
	}
	return names, nil
}

func packageFacts(c *module.Call, a factsArgs) (*module.Result, error) {
	sources, err := a.sources()
	if err != nil {
		return nil, err
	}
	var programs []string
	for _, source := range sources {
		programs = append(programs, databases[source].program)
	}
	b := c.Batch()
	which := program.Find(b, programs...)
	if err := b.Send(); err != nil {
		return nil, err
	}
	r, packages := module.NewResult(), module.NewObject()
	for _, source := range sources {
		if a.Strategy == "first" && packages.Len() > 0 {
			break
		}
		if tool := databases[source].program; which(tool) == "" {
			if slices.Contains(a.Manager, source) {
				r.Warn("manager names %s, and the target has no %s", source, tool)
			}
			continue
		}
		err := databases[source].list(c, func(name string, details *module.Object) {
			others, _ := packages.Get(name)
			list, _ := others.([]*module.Object)
			packages.Set(name, append(list, details.Set("source", source)))
		})
		if err != nil {
			r.Warn("the packages of %s could not be listed: %v", source, err)
		}
	}
	if packages.Len() == 0 {
		return r, fmt.Errorf("found no packages of %s on the target", strings.Join(sources, ", "))
	}
	r.Facts.Set("packages", packages)
	return r, nil
}
