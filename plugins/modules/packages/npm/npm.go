// Package npm holds the module npm, which manages Node.js packages.
package npm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.npm", run) }

type args struct {
	Name          string `json:"name"`
	Version       string `json:"version"`
	Path          string `json:"path"`
	State         string `json:"state"`
	Executable    string `json:"executable"`
	Registry      string `json:"registry"`
	Global        bool   `json:"global"`
	CI            bool   `json:"ci"`
	Production    bool   `json:"production"`
	IgnoreScripts bool   `json:"ignore_scripts"`
	UnsafePerm    bool   `json:"unsafe_perm"`
	NoOptional    bool   `json:"no_optional"`
	NoBinLinks    bool   `json:"no_bin_links"`
	Force         bool   `json:"force"`
}

type project struct {
	args
	call *module.Call
}

func run(c *module.Call, a args) (*module.Result, error) {
	if a.Path == "" && !a.Global {
		return nil, errors.New("path is required, unless global is true")
	}
	if _, err := tool.Operands("name", a.Name); err != nil {
		return nil, err
	}
	p := &project{a, c}
	if err := p.prepareFolder(); err != nil {
		return nil, err
	}
	r := module.NewResult()
	change := func(verb string) error {
		r.Changed = true
		if c.Check {
			return nil
		}
		_, err := program.Do(c, p.exec(verb, p.operand(verb)...))
		return err
	}
	if a.CI {
		return finish(r, change("ci"))
	}
	installed, lacking, err := p.list()
	switch {
	case err != nil:
	case a.State == "absent" && installed:
		err = change("uninstall")
	case a.State != "absent" && lacking:
		err = change("install")
	}
	if err != nil || a.State != "latest" || c.Check && r.Changed {
		return finish(r, err)
	}
	// npm outdated exits with 1 if it lists anything.
	outdated, err := c.Do(abi.Op{Exec: p.exec("outdated", p.operand("outdated")...)})
	switch {
	case err != nil:
	case len(bytes.TrimSpace(outdated.Exit.Stdout)) > 0:
		err = change("update")
	case outdated.Exit.Code != 0:
		err = program.Failure("npm outdated failed", outdated.Exit)
	}
	return finish(r, err)
}

func finish(r *module.Result, err error) (*module.Result, error) {
	if err != nil {
		return nil, err
	}
	return r, nil
}

// prepareFolder makes the project's folder, in which npm runs. Where it stays missing, Path is left empty.
func (p *project) prepareFolder() error {
	if p.Path == "" {
		return nil
	}
	folder, err := p.call.Stat(p.Path)
	switch {
	case err != nil || folder.Type == abi.Directory:
	case folder.Type != abi.Absent:
		err = errors.New(p.Path + " is not a folder")
	case p.call.Check || p.State == "absent" && !p.CI:
		p.Path = ""
	default:
		_, err = p.call.Do(abi.Op{Mkdir: &abi.Mkdir{Path: p.Path, Parents: true}})
	}
	return err
}

// spec is the package with the version that is asked for.
func (p *project) spec() string {
	if p.Version == "" || p.State == "absent" {
		return p.Name
	}
	return p.Name + "@" + p.Version
}

func (p *project) operand(verb string) []string {
	switch {
	case p.Name == "" || verb == "ci":
		return nil
	case verb == "install":
		return []string{p.spec()}
	}
	return []string{p.Name}
}

func (p *project) exec(verb string, words ...string) *abi.Exec {
	installs := slices.Contains([]string{"install", "update", "ci"}, verb)
	argv := tool.Flags(strings.Fields(cmp.Or(p.Executable, "npm"))).If(true, verb).If(p.Global, "--global").
		If(p.Production && (installs || verb == "list"), "--production").If(p.IgnoreScripts, "--ignore-scripts").
		If(p.UnsafePerm, "--unsafe-perm").Value("--registry=", p.Registry).If(p.NoOptional, "--no-optional").
		If(p.NoBinLinks, "--no-bin-links").If(p.Force, "--force")
	changes := installs || verb == "uninstall"
	// Packages' own scripts run under it, so it keeps the user's locale.
	return &abi.Exec{Argv: append(argv, words...), Dir: p.Path, NeverKill: changes, Looks: !changes}
}

// list reports whether the named package is installed, and whether it or any that the project needs is lacking.
func (p *project) list() (installed, lacking bool, err error) {
	if p.Path == "" && !p.Global {
		return false, true, nil
	}
	reply, err := p.call.Do(abi.Op{Exec: p.exec("list", "--json", "--long")})
	if err != nil {
		return false, false, err
	}
	var tree struct {
		Dependencies map[string]struct {
			Version string `json:"version"`
			// These are true, or in later versions of npm a reason.
			Missing json.RawMessage `json:"missing"`
			Invalid json.RawMessage `json:"invalid"`
		} `json:"dependencies"`
	}
	// npm list exits with 1 if a package is lacking, so only its output tells.
	if json.Unmarshal(reply.Exit.Stdout, &tree) != nil {
		return false, false, program.Failure("npm list gave no JSON", reply.Exit)
	}
	isSet := func(flag json.RawMessage) bool { return len(flag) > 0 && string(flag) != "false" }
	for name, found := range tree.Dependencies {
		if isSet(found.Missing) || isSet(found.Invalid) && p.State != "absent" {
			lacking = true
		} else if p.spec() == name || p.spec() == name+"@"+found.Version {
			installed = true
		}
	}
	return installed, lacking || len(tree.Dependencies) == 0 || p.Name != "" && !installed, nil
}
