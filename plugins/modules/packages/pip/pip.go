// Package pip holds the module that installs Python's packages.
package pip

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.pip", pip) }

type args struct {
	Name         []string `json:"name"`
	Version      *string  `json:"version"`
	Requirements *string  `json:"requirements"`
	Virtualenv   *string  `json:"virtualenv"`
	State        string   `json:"state"`
	Command      string   `json:"virtualenv_command"`
	Python       string   `json:"virtualenv_python"`
	Executable   string   `json:"executable"`
	ExtraArgs    string   `json:"extra_args"`
	Chdir        string   `json:"chdir"`
	Umask        string   `json:"umask"`
	SitePackages bool     `json:"virtualenv_site_packages"`
	Editable     bool     `json:"editable"`
	BreakSystem  bool     `json:"break_system_packages"`
}

// A run is one call of pip.
type run struct {
	args
	call *module.Call
	// pip is the start of each command line.
	pip []string
	// bin is the folder of the virtual environment's programs, which packages' builds look for on PATH.
	bin string
	// stdout and stderr gather the output of the commands that change something.
	stdout, stderr string
}

var verbs = map[string][]string{
	"present": {"install"}, "latest": {"install", "-U"}, "forcereinstall": {"install", "-U", "--force-reinstall"}, "absent": {"uninstall", "-y"},
}

func text(option *string) string { return *cmp.Or(option, new("")) }

func pip(c *module.Call, a args) (*module.Result, error) {
	r := &run{args: a, call: c}
	wanted, words, err := r.operands()
	if err != nil {
		return nil, err
	}
	if len(wanted) == 0 && text(a.Requirements) == "" {
		result := module.NewResult()
		result.Warn("pip was given no package and no requirements file")
		return result, nil
	}
	created, err := r.findPip()
	switch {
	case err != nil:
		return nil, err
	case c.Check && (created || a.ExtraArgs != "" || text(a.Requirements) != "" || len(verbs[a.State]) > 1 && a.State != "absent"):
		return &module.Result{Changed: true}, nil
	case c.Check:
		return r.predict(wanted)
	}
	argv := slices.Concat(r.pip, verbs[a.State], words)
	changed, err := r.change(argv, text(a.Requirements) != "" || a.Editable || slices.ContainsFunc(wanted, requirement.isSource))
	result := &module.Result{Changed: changed || created}
	result.Set("cmd", argv).Set("name", nil).Set("version", a.Version).Set("state", a.State).Set("requirements", a.Requirements)
	if a.Name != nil {
		result.Set("name", a.Name)
	}
	return result.Set("virtualenv", a.Virtualenv).Set("stdout", r.stdout).Set("stderr", r.stderr), err
}

// operands returns the packages that the task names, and all that follows pip's verb.
func (r *run) operands() (wanted []requirement, words []string, err error) {
	if _, err := strconv.ParseUint(cmp.Or(r.Umask, "0"), 8, 9); err != nil {
		return nil, nil, fmt.Errorf("umask must be octal digits in quotes, such as \"0022\", not %s", r.Umask)
	}
	if words, err = shellwords.Split(r.ExtraArgs); err != nil {
		return nil, nil, fmt.Errorf("extra_args cannot be split into words: %w", err)
	}
	names, err := tool.Operands("name", rejoin(r.Name)...)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range names {
		wanted = append(wanted, parseRequirement(name))
	}
	if version := text(r.Version); version != "" {
		if len(wanted) != 1 || wanted[0].versions != "" || r.State == "latest" {
			return nil, nil, errors.New("version needs one name that has no version of its own, and a state other than latest")
		}
		if strings.ContainsAny(version[:1], tool.Digits) {
			version = "==" + version
		}
		wanted[0] = parseRequirement(names[0] + version)
	}
	for _, w := range wanted {
		words = append(tool.Flags(words).If(r.Editable && r.State != "absent", "-e"), w.text)
	}
	return wanted, tool.Flags(words).If(text(r.Requirements) != "", "-r", text(r.Requirements)), nil
}

// exec describes a run in the task's folder. Its locale is left alone, since packages' builds depend on it.
func (r *run) exec(argv ...string) *abi.Exec {
	if r.bin != "" {
		argv = append([]string{"/bin/sh", "-c", `PATH="$0:$PATH" exec "$@"`, r.bin}, argv...)
	}
	if r.Umask != "" {
		argv = append([]string{"/bin/sh", "-c", `umask "$0" && exec "$@"`, r.Umask}, argv...)
	}
	exec := program.Exec(argv...)
	exec.Dir = cmp.Or(r.Chdir, "/")
	exec.NeverKill = true
	if r.BreakSystem {
		exec.Env["PIP_BREAK_SYSTEM_PACKAGES"] = "1"
	}
	return exec
}

func (r *run) do(argv ...string) error {
	exit, err := program.Do(r.call, r.exec(argv...))
	if exit != nil {
		r.stdout, r.stderr = r.stdout+string(exit.Stdout), r.stderr+string(exit.Stderr)
	}
	return err
}

// change runs pip. Where its output does not tell whether anything changed, the lists before and after do.
func (r *run) change(argv []string, byList bool) (changed bool, err error) {
	quiet := slices.ContainsFunc(argv, func(word string) bool { return strings.HasPrefix(word, "-q") || word == "--quiet" })
	byList = quiet || byList && r.State != "absent" && r.State != "forcereinstall"
	var before *abi.Exit
	if byList {
		if before, err = r.list(); err != nil {
			return false, err
		}
	}
	if err := r.do(argv...); err != nil {
		return false, err
	}
	if !byList {
		return strings.Contains(r.stdout, "Successfully installed") || strings.Contains(r.stdout, "Successfully uninstalled"), nil
	}
	after, err := r.list()
	return err == nil && string(before.Stdout) != string(after.Stdout), err
}

func (r *run) listCommand() []string {
	return slices.Concat(r.pip, []string{"list", "--format=freeze"})
}

func (r *run) list() (*abi.Exit, error) {
	exec := r.exec(r.listCommand()...)
	exec.Env["PIP_DISABLE_PIP_VERSION_CHECK"] = "1"
	return program.Do(r.call, exec)
}

func (r *run) predict(wanted []requirement) (*module.Result, error) {
	exit, err := r.list()
	if err != nil {
		return nil, err
	}
	installed := map[string]string{}
	for line := range strings.Lines(string(exit.Stdout)) {
		if name, version, found := strings.Cut(strings.TrimSpace(line), "=="); found {
			installed[canonical(name)] = version
		}
	}
	changed := slices.ContainsFunc(wanted, func(w requirement) bool {
		version, have := installed[w.name]
		if r.State == "absent" {
			return have
		}
		return !have || !w.accepts(version)
	})
	return tool.Report((&module.Result{Changed: changed}).Set("cmd", strings.Join(r.listCommand(), " ")), exit), nil
}
