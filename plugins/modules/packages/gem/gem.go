// Package gem holds the module gem, which manages Ruby's packages.
package gem

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.gem", run) }

type args struct {
	Name         string `json:"name"`
	Version      string `json:"version"`
	State        string `json:"state"`
	GemSource    string `json:"gem_source"`
	Repository   string `json:"repository"`
	Executable   string `json:"executable"`
	InstallDir   string `json:"install_dir"`
	BinDir       string `json:"bindir"`
	BuildFlags   string `json:"build_flags"`
	Dependencies bool   `json:"include_dependencies"`
	UserInstall  bool   `json:"user_install"`
	NoRC         bool   `json:"norc"`
	PreRelease   bool   `json:"pre_release"`
	EnvShebang   bool   `json:"env_shebang"`
	IncludeDoc   bool   `json:"include_doc"`
	Force        bool   `json:"force"`
}

func run(c *module.Call, a args) (*module.Result, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	if a.State == "latest" {
		offered, err := a.versions(c, tool.Flags{"--remote"}.Value("--source=", a.Repository)...)
		if err != nil {
			return nil, err
		}
		if len(offered) > 0 {
			a.Version = offered[0]
		}
	}
	installed, err := a.isInstalled(c)
	if err != nil {
		return nil, err
	}
	r := &module.Result{Changed: installed == (a.State == "absent")}
	switch {
	case !r.Changed || c.Check:
	case installed:
		err = a.uninstall(c)
	default:
		err = a.install(c)
	}
	if err != nil {
		return nil, err
	}
	if a.Version != "" {
		r.Set("version", a.Version)
	}
	return r.Set("name", a.Name).Set("state", a.State), nil
}

func (a args) check() error {
	switch {
	case a.State == "latest" && (a.Version != "" || a.GemSource != ""):
		return errors.New("state=latest cannot be used with version or gem_source")
	case a.UserInstall && a.InstallDir != "":
		return errors.New("install_dir needs user_install to be false")
	}
	_, err := tool.Operands("a gem's name", a.Name, a.GemSource)
	return err
}

func (a args) exec(verb string, words ...string) *abi.Exec {
	argv := tool.Flags(strings.Fields(cmp.Or(a.Executable, "gem"))).If(true, verb).If(a.NoRC, "--norc")
	// Extensions are built under it, so it keeps the user's locale.
	exec := &abi.Exec{Argv: append(argv, words...), NeverKill: verb != "list", Looks: verb == "list"}
	if a.InstallDir != "" && verb != "install" {
		exec.Env = map[string]string{"GEM_HOME": a.InstallDir}
	}
	return exec
}

// versions returns those that gem list shows, newest first. A line is such as "json (2.7.1 ruby java, default: 2.6.1)".
func (a args) versions(c *module.Call, flags ...string) (versions []string, err error) {
	exit, err := program.Do(c, a.exec("list", append(flags, "^"+a.Name+"$")...))
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(exit.Stdout)) {
		name, list, _ := strings.Cut(strings.TrimSpace(line), " (")
		if !strings.EqualFold(name, a.Name) {
			continue
		}
		for item := range strings.SplitSeq(strings.TrimSuffix(list, ")"), ", ") {
			version, _, _ := strings.Cut(strings.TrimPrefix(item, "default: "), " ")
			versions = append(versions, version)
		}
	}
	return versions, nil
}

func (a args) isInstalled(c *module.Call) (bool, error) {
	versions, err := a.versions(c)
	return a.Version == "" && len(versions) > 0 || slices.Contains(versions, a.Version), err
}

func (a args) places() tool.Flags {
	return tool.Flags{}.Value("--install-dir=", a.InstallDir).Value("--bindir=", a.BinDir).Value("--version=", a.Version).If(a.Force, "--force")
}

func (a args) install(c *module.Call) error {
	flags := a.places().Value("--source=", a.Repository).If(!a.Dependencies, "--ignore-dependencies").
		If(a.UserInstall, "--user-install").If(!a.UserInstall, "--no-user-install").If(a.PreRelease, "--pre").
		If(!a.IncludeDoc, "--no-document").If(a.EnvShebang, "--env-shebang").
		If(true, cmp.Or(a.GemSource, a.Name)).If(a.BuildFlags != "", "--", a.BuildFlags)
	_, err := program.Do(c, a.exec("install", flags...))
	return err
}

func (a args) uninstall(c *module.Call) error {
	exit, err := program.Do(c, a.exec("uninstall", a.places().If(a.Version == "", "--all").If(true, "--executables", a.Name)...))
	if err != nil {
		return err
	}
	// gem exits with 0 for one that it may not remove, such as one of Ruby's own.
	remains, err := a.isInstalled(c)
	if remains {
		return program.Failure(fmt.Sprintf("%s is still installed", a.Name), exit)
	}
	return err
}
