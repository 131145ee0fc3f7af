package actions

import (
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// actionPlugin returns the action for a name that leads to a Python action plugin, or why that may not run.
func (s *search) actionPlugin(name string, plugin pyplugin.Plugin) playbook.Module {
	if err := s.Plugins.Refuse(plugin); err != nil {
		return Refused{name: name, Path: plugin.Path, Plugin: &plugin, Problem: diag.At(s.pos, err)}
	}
	resolver, pos := s.Resolver, s.pos
	return s.Plugins.NewAction(name, plugin, func() (action.Action, error) {
		module, err := (&search{Resolver: resolver, pos: pos, modulesOnly: true}).find(name)
		if module == nil && err == nil {
			err = diag.Errorf(pos, "the action plugin %s runs the module %s, and there is no such module", plugin.Name, name)
		}
		found, _ := module.(action.Action)
		return found, err
	})
}

// sharedActionPlugin is actionPlugin for a module whose collection gives it a plugin of another name.
func (s *search) sharedActionPlugin(name, other string) (playbook.Module, error) {
	plugin, err := s.Plugins.FindAction(other)
	if err != nil {
		return nil, err
	}
	if plugin.Path == "" {
		return Refused{name: name, Problem: diag.Errorf(s.pos, "%s needs the action plugin %s, and there is none", name, other).
			WithHint("install the collection that has it")}, nil
	}
	return s.actionPlugin(name, plugin), nil
}

// needsCoreAction refuses one of ansible-core's own action plugins, which are made of its internals.
func (s *search) needsCoreAction(name, file string) Refused {
	return Refused{name: name, Path: file, Problem: diag.Errorf(s.pos,
		"%s depends on a Python action plugin of ansible-core's own (%s), and those cannot be run", name, file).
		WithHint("use the built-in module, or run this playbook with Ansible; see docs/python.md")}
}
