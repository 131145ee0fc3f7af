package kernel

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.modprobe", modprobe) }

type modprobeArgs struct {
	Name       string `json:"name"`
	Params     string `json:"params"`
	State      string `json:"state"`
	Persistent string `json:"persistent"`
}

const loadedList = "/proc/modules"

func modprobe(c *module.Call, a modprobeArgs) (*module.Result, error) {
	r := module.NewResult().Set("name", a.Name).Set("params", a.Params).Set("state", a.State)
	params, err := shellwords.Split(a.Params)
	if err != nil {
		return r, fmt.Errorf("params cannot be split into words: %w", err)
	}
	if a.Name == "" || a.Name[0] == '-' || strings.ContainsAny(a.Name, "/ \t\n") {
		return r, fmt.Errorf("%q is not the name of a kernel module", a.Name)
	}
	if slices.ContainsFunc(params, func(word string) bool { return strings.HasPrefix(word, "-") }) {
		return r, fmt.Errorf("params are for the kernel module, and cannot be options of modprobe: %s", a.Params)
	}
	loaded, err := a.loaded(c)
	switch {
	case err != nil || loaded == (a.State == present):
	case c.Check && loaded:
		r.Changed = true
	case c.Check:
		_, err = program.Run(c, "modprobe", "-n", a.Name)
		r.Changed = err == nil
	case loaded:
		_, err = program.Run(c, "modprobe", "-r", a.Name)
		r.Changed = err == nil
	default:
		r.Changed, err = a.load(c, params)
	}
	if err != nil || a.Persistent == "disabled" {
		return r, err
	}
	edited, err := a.persist(c)
	r.Changed = r.Changed || edited
	return r, err
}

// is reports whether a name means the task's module. The kernel takes a dash for an underscore.
func (a *modprobeArgs) is(name string) bool {
	return strings.ReplaceAll(name, "-", "_") == strings.ReplaceAll(a.Name, "-", "_")
}

// loaded reports whether the module is loaded or built in. A kernel that cannot load any has no list of them, and
// a container may lack the list of those built in.
func (a *modprobeArgs) loaded(c *module.Call) (bool, error) {
	b := c.Batch()
	system := b.Add(abi.Op{System: &abi.System{}})
	list := b.Add(abi.Op{Read: &abi.Read{Path: loadedList}})
	if err := b.Send(); err != nil && !module.Is(err, abi.CodeNotFound) {
		return false, err
	}
	for line := range strings.Lines(string(list.Data)) {
		if name, _, _ := strings.Cut(line, " "); a.is(name) {
			return true, nil
		}
	}
	builtin, err := c.ReadFile("/lib/modules/" + system.System.Release + "/modules.builtin")
	if err != nil && !module.Is(err, abi.CodeNotFound) {
		return false, err
	}
	return slices.ContainsFunc(strings.Fields(string(builtin)), func(file string) bool {
		return a.is(strings.TrimSuffix(path.Base(file), ".ko"))
	}), nil
}

// load judges the change by the kernel's list, since the name may be an alias of a module that is there already.
func (a *modprobeArgs) load(c *module.Call, params []string) (changed bool, err error) {
	b := c.Batch()
	before := b.Try(abi.Op{Read: &abi.Read{Path: loadedList}})
	run := b.Add(program.Op(append([]string{"modprobe", a.Name}, params...)...))
	after := b.Try(abi.Op{Read: &abi.Read{Path: loadedList}})
	if err := b.Send(); err != nil {
		return false, err
	}
	if run.Exit.Code != 0 {
		return false, program.Failure("modprobe failed", run.Exit)
	}
	return strings.Count(string(after.Data), "\n") != strings.Count(string(before.Data), "\n"), nil
}
