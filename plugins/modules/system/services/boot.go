package services

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
)

// bootLinks decide whether an init script runs at boot.
type bootLinks interface {
	// commands returns what enables or disables the script: nothing, if it is so already.
	commands(enable bool) ([][]string, error)
}

// rcLinks are System V's links in /etc/rcN.d.
type rcLinks struct{ *script }

func (l *rcLinks) commands(enable bool) ([][]string, error) {
	for _, level := range l.Runlevels {
		if len(level) != 1 || !strings.ContainsAny(level, "0123456S") {
			return nil, fmt.Errorf("%q is no runlevel: use 0 to 6, or S", level)
		}
	}
	b := l.call.Batch()
	tool := program.Find(b, "update-rc.d", "chkconfig")
	usual := b.Add(abi.Op{Glob: &abi.Glob{Pattern: "/etc/rc?.d/[SK]??" + l.Name}})
	suse := b.Add(abi.Op{Glob: &abi.Glob{Pattern: scriptDir + "rc?.d/[SK]??" + l.Name}})
	if err := b.Send(); err != nil {
		return nil, err
	}
	links := slices.Concat(usual.Paths, suse.Paths)
	differs := func(level string) bool {
		return enable != slices.ContainsFunc(links, func(link string) bool { return strings.Contains(link, level+".d/S") })
	}
	if len(l.Runlevels) == 0 && !differs("") || len(l.Runlevels) > 0 && !slices.ContainsFunc(l.Runlevels, differs) {
		return nil, nil
	}
	var install, set []string
	switch {
	case tool("update-rc.d") != "":
		install = []string{tool("update-rc.d"), l.Name, "defaults"}
		set = append([]string{tool("update-rc.d"), l.Name, choose(enable, "enable", "disable")}, l.Runlevels...)
		if len(links) == 0 && len(l.Runlevels) == 0 {
			return [][]string{install}, nil
		}
	case tool("chkconfig") != "":
		install, set = []string{tool("chkconfig"), "--add", l.Name}, []string{tool("chkconfig")}
		if len(l.Runlevels) > 0 {
			set = append(set, "--level", strings.Join(l.Runlevels, ""))
		}
		set = append(set, l.Name, choose(enable, "on", "off"))
	default:
		return nil, errors.New("enabled needs update-rc.d or chkconfig, and the target has neither")
	}
	if len(links) == 0 {
		return [][]string{install, set}, nil
	}
	return [][]string{set}, nil
}

// openRC keeps a folder of links for each runlevel.
type openRC struct {
	*script
	runlevel string
}

func (o *openRC) commands(enable bool) ([][]string, error) {
	if strings.HasPrefix(o.runlevel, "-") {
		return nil, fmt.Errorf("%q is no runlevel", o.runlevel)
	}
	link, err := o.call.Stat("/etc/runlevels/" + o.runlevel + "/" + o.Name)
	if err != nil || enable == (link.Type != abi.Absent) {
		return nil, err
	}
	return [][]string{{"rc-update", choose(enable, "add", "delete"), o.Name, o.runlevel}}, nil
}
