package check

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

type variablesKey struct{ vars *value.Map }

// variables surveys variables, whether or not anything reads them.
func (at *site) variables(vars *value.Map) {
	if vars.Len() == 0 || !at.first(variablesKey{vars}) {
		return
	}
	at.value(vars)
	if raw := vars.Value("ansible_connection"); raw != nil {
		at.connection(playbook.Setting{Raw: raw, Pos: vars.ValuePos("ansible_connection").Or(at.near)})
	}
	if raw := vars.Value("ansible_become_method"); raw != nil {
		at.becomeMethod(playbook.Setting{Raw: raw, Pos: vars.ValuePos("ansible_become_method").Or(at.near)})
	}
}

// varsFiles surveys the files that vars_files or include_vars may name.
func (at *site) varsFiles(name any, pos diag.Pos) {
	for _, path := range at.follow(target{"file of variables", name, pos, at.searchPath("vars"), isFile}) {
		at.varsFile(path)
	}
}

func (at *site) varsFile(path string) {
	vars, err := at.Loading.Files.LoadVars(path)
	if err != nil {
		problem := diag.At(diag.In(path), err)
		at.gap(problem.Pos, problem.Msg, problem.Hint)
	}
	at.variables(vars)
}

// varsFolders surveys the group_vars and host_vars in a folder, also those of groups and hosts that the inventory lacks.
func (at *site) varsFolders(dir string) {
	at.varsFolder(filepath.Join(dir, "group_vars"))
	at.varsFolder(filepath.Join(dir, "host_vars"))
}

func (at *site) varsFolder(dir string) {
	// The slash makes the walk follow a link to the folder. What cannot be listed holds no variables for a run either.
	_ = filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && !strings.HasPrefix(entry.Name(), ".") && !strings.HasSuffix(path, "~") &&
			(isYAML(path) || filepath.Ext(path) == "") && isFile(path) {
			at.varsFile(path)
		}
		return nil
	})
}

// Source records an inventory source that was left out. It suits inventory.Options.Passed.
func (s *Survey) Source(problem *diag.Error, fatal bool) {
	refusal, refused := errors.AsType[pyplugin.Refusal](problem)
	switch {
	case refused:
		s.needsPlugins = true
		s.python(refusal.Plugin, problem.Pos)
		if refusal.Kind == pyplugin.Vars {
			s.gap(diag.In(refusal.Path), "this plugin may give more variables, and a check runs no Python", "")
		} else if refusal.Kind != pyplugin.Cache {
			s.gap(problem.Pos, "this inventory source needs Python, and a check runs none", "")
		}
	case fatal:
		s.add(Finding{Status: Unsupported, Kind: "inventory", StopsRun: true, Reason: problem.Msg, Advice: problem.Hint}, problem.Pos)
	default:
		s.gap(problem.Pos, problem.Msg, problem.Hint)
	}
}

// Inventory surveys the hosts' variables. It comes after the playbooks, which have variables for hosts beside them.
func (s *Survey) Inventory(inv *inventory.Inventory) {
	at := &site{Survey: s}
	for _, source := range inv.Sources() {
		if isFile(source) {
			source = filepath.Dir(source)
		}
		at.varsFolders(source)
	}
	for _, host := range inv.Hosts() {
		layers, _ := inv.Vars(host, nil) // Each file's own problem has been recorded.
		for _, vars := range layers {
			if file, ok := vars.Value("inventory_file").(string); ok {
				at.near = diag.In(file)
			}
		}
		for _, vars := range layers {
			at.variables(vars)
		}
	}
	// This brings up what stands in the way of every host's variables.
	_, err := inv.Vars(inv.Stranger("localhost"), s.playDirs)
	s.problems(err, diag.Pos{})
}
