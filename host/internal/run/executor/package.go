package executor

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/action/actions"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

const (
	packageModule = "ansible.builtin.package"
	managersOwner = "community.general"
)

// pythonManagers are the package managers whose modules are Python. The list keeps a target's facts from naming any other module.
var pythonManagers = []string{"opkg", "portage", "swupd", "urpmi", "xbps", "zypper"}

// choosePythonManager puts such a manager's module in the place of package, which can hand over only to Wasm.
func (a *attempt) choosePythonManager() {
	module, isWasm := a.module.(actions.Wasm)
	if !isWasm || module.Name() != packageModule {
		return
	}
	chosen, fact := a.args.Value("use"), a.moduleFacts(module.Plugin.Spec.Module.Facts)
	for _, name := range []string{"package_use", "pkg_mgr"} {
		if chosen == nil || chosen == "" || chosen == "auto" {
			chosen, _ = fact(name)
		}
	}
	manager := value.Str(chosen)
	i := slices.IndexFunc(pythonManagers, func(name string) bool { return manager == name || manager == managersOwner+"."+name })
	if i < 0 || a.err != nil {
		return
	}
	task := a.task()
	other, err := a.batch().Actions.Find(managersOwner+"."+pythonManagers[i], nil, task.Pos)
	if err != nil {
		cause := diag.At(task.Pos, err)
		a.fail(diag.Errorf(task.Pos, "package hands over to %s here, but %s", pythonManagers[i], cause.Msg).WithHint("%s", cause.Hint))
		return
	}
	a.args.Delete("use")
	a.module = other
	a.mergeArgs(append(slices.Clip(task.Defaults.For(other.Name())), a.args), nil)
}
