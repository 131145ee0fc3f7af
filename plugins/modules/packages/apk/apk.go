// Package apk holds the module for Alpine's package manager.
package apk

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.apk", apk) }

type args struct {
	Name        []string `json:"name"`
	State       string   `json:"state"`
	Repository  []string `json:"repository"`
	World       string   `json:"world"`
	Available   bool     `json:"available"`
	NoCache     bool     `json:"no_cache"`
	UpdateCache bool     `json:"update_cache"`
	Upgrade     bool     `json:"upgrade"`
}

func apk(c *module.Call, a args) (*module.Result, error) {
	names, err := tool.Operands("name", tool.Items(a.Name)...)
	if err != nil {
		return nil, err
	}
	if a.UpdateCache {
		exit := new(abi.Exit)
		if !c.Check {
			if exit, err = program.Do(c, a.exec("update")); err != nil {
				return nil, err
			}
		}
		if len(names) == 0 && !a.Upgrade {
			return tool.Report((&module.Result{Changed: true}).Msg("updated repository indexes"), exit), nil
		}
	}
	switch {
	case a.Upgrade:
		return a.change(c, tool.Flags{"upgrade"}.If(a.Available, "--available"), "upgraded packages", "packages already upgraded")
	case a.State == "absent" || a.State == "removed":
		return a.remove(c, names)
	}
	return a.add(c, names)
}

func (a args) exec(words ...string) *abi.Exec {
	argv := tool.Flags{"apk"}.If(a.NoCache, "--no-cache").If(len(a.Repository) > 0, "--repositories-file", "/dev/null")
	for _, repository := range a.Repository {
		argv = append(argv, "--repository="+repository)
	}
	return tool.Exec(append(argv, words...)...)
}

// installed returns those of the names that apk has.
func (a args) installed(c *module.Call, names []string) (have []string, err error) {
	b := c.Batch()
	var replies []*abi.Reply
	for _, name := range names {
		replies = append(replies, b.Add(abi.Op{Exec: a.exec("info", "--installed", name)}))
	}
	if err := b.Send(); err != nil {
		return nil, err
	}
	for i, reply := range replies {
		if reply.Exit.Code == 0 {
			have = append(have, names[i])
		}
	}
	return have, nil
}

func (a args) add(c *module.Call, names []string) (*module.Result, error) {
	const already = "package(s) already installed"
	world, err := c.ReadFile(a.World)
	if err != nil {
		return nil, err
	}
	have, err := a.installed(c, names)
	if err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.Contains(have, name) && inWorld(string(world), name)
	})
	if a.State != "latest" {
		names = missing
	}
	if len(names) == 0 {
		return module.NewResult().Msg(already), nil
	}
	done := "installed " + strings.Join(names, " ") + " package(s)"
	r, err := a.change(c, append(tool.Flags{"add"}.If(a.State == "latest", "--upgrade"), names...), done, already)
	if err == nil && len(missing) > 0 { // A dependency that joins the world file is a change too.
		r.Msg(done).Changed = true
	}
	return r, err
}

// inWorld reports whether the world file asks for a package, with or without a version or a repository's tag.
func inWorld(world, name string) bool {
	return slices.ContainsFunc(strings.Fields(world), func(entry string) bool {
		rest, found := strings.CutPrefix(entry, name)
		return found && (rest == "" || strings.ContainsAny(rest[:1], "@=<>~"))
	})
}

func (a args) remove(c *module.Call, names []string) (*module.Result, error) {
	const already = "package(s) already removed"
	have, err := a.installed(c, names)
	if err != nil || len(have) == 0 {
		return module.NewResult().Msg(already), err
	}
	r, err := a.change(c, append([]string{"del", "--purge"}, have...), "removed "+strings.Join(have, " ")+" package(s)", already)
	if err != nil || c.Check {
		return r, err
	}
	if have, err = a.installed(c, have); len(have) > 0 {
		err = module.Fail("failed to remove %s package(s): others depend on them", strings.Join(have, " "))
	}
	return r, err
}

// change runs a command that changes packages, and reports with one of two messages.
func (a args) change(c *module.Call, words []string, changed, unchanged string) (*module.Result, error) {
	exit, err := program.Do(c, a.exec(slices.Concat(tool.Flags(words[:1]).If(c.Check, "--simulate"), words[1:])...))
	if err != nil {
		return nil, err
	}
	packages := touched(string(exit.Stdout))
	r := (&module.Result{Changed: len(packages) > 0}).Msg(unchanged)
	if r.Changed {
		r.Msg(changed)
	}
	return tool.Report(r, exit).Set("packages", packages), nil
}

// touched lists the packages in lines such as "(1/2) Installing NAME (1.0-r0)".
func touched(output string) (names []string) {
	for line := range strings.Lines(output) {
		count, rest, _ := strings.Cut(line, ") ")
		if words := strings.Fields(strings.Replace(rest, "Updating pinning", "Pinning", 1)); strings.HasPrefix(count, "(") && len(words) > 1 {
			names = append(names, words[1])
		}
	}
	return names
}

// List describes each installed package for package_facts.
func List(c *module.Call, found func(name string, details *module.Object)) error {
	output, err := tool.Output(c, "apk", "info", "-v")
	for _, entry := range strings.Fields(output) {
		_, rest, release := tool.SplitVersion(entry)
		_, name, version := tool.SplitVersion(rest)
		found(name, module.NewObject().Set("name", name).Set("version", version).Set("release", release))
	}
	return err
}
