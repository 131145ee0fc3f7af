package pip

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
)

// findPip chooses the pip to run. It reports whether it made a virtual environment, or in check mode would have.
func (r *run) findPip() (created bool, err error) {
	interpreter := []string{"python3"}
	if named := ""; r.call.Fact("python_interpreter", &named) && named != "" && !strings.HasPrefix(named, "auto") {
		interpreter = strings.Fields(named)
	}
	if folder := text(r.Virtualenv); folder != "" {
		created, err = r.enter(folder, interpreter)
		r.bin = path.Join(text(r.Virtualenv), "bin")
		return created, err
	}
	if strings.Contains(r.Executable, "/") {
		r.pip = []string{r.Executable}
		return false, nil
	}
	b := r.call.Batch()
	name := cmp.Or(r.Executable, "pip3")
	which := program.Find(b, name, interpreter[0])
	hasPip := new(abi.Reply)
	if r.Executable == "" {
		hasPip = b.Try(abi.Op{Exec: r.exec(slices.Concat(interpreter, []string{"-c", "import pip"})...)})
	}
	switch err := b.Send(); {
	case err != nil:
		return false, err
	case hasPip.Exit != nil && hasPip.Exit.Code == 0:
		interpreter[0] = cmp.Or(which(interpreter[0]), interpreter[0])
		r.pip = slices.Concat(interpreter, []string{"-m", "pip"})
	case which(name) == "":
		return false, fmt.Errorf("the target has no %s: install it, or name another with executable", name)
	default:
		r.pip = []string{which(name)}
	}
	return false, nil
}

// enter uses the pip of a virtual environment, which it creates if that is missing.
func (r *run) enter(folder string, interpreter []string) (created bool, err error) {
	if !path.IsAbs(folder) && r.Chdir != "" {
		folder = path.Join(r.Chdir, folder)
	}
	if !path.IsAbs(folder) {
		reply, err := r.call.Do(abi.Op{System: &abi.System{}})
		if err != nil {
			return false, err
		}
		folder = path.Join(reply.System.Dir, folder)
	}
	r.Virtualenv, r.pip = &folder, []string{path.Join(folder, "bin/pip3")}
	b := r.call.Batch()
	mark := b.Add(abi.Op{Stat: &abi.Stat{Path: path.Join(folder, "bin/activate")}})
	pip3 := b.Add(abi.Op{Stat: &abi.Stat{Path: r.pip[0]}})
	if err := b.Send(); err != nil {
		return false, err
	}
	if mark.File.Type == abi.Absent {
		return true, r.create(folder, interpreter)
	}
	if pip3.File.Type == abi.Absent {
		r.pip[0] = path.Join(folder, "bin/pip")
	}
	return false, nil
}

func (r *run) create(folder string, interpreter []string) error {
	command, err := shellwords.Split(r.Command)
	if err != nil || len(command) == 0 {
		return fmt.Errorf("virtualenv_command is not a command line: %q", r.Command)
	}
	venv := slices.Contains(command, "venv") || path.Base(command[0]) == "pyvenv"
	if venv && r.Python != "" {
		return errors.New("virtualenv_python does not work with venv, which uses the Python that runs it")
	}
	if r.call.Check {
		return nil
	}
	python := cmp.Or(r.Python, interpreter[len(interpreter)-1])
	return r.do(append(tool.Flags(command).If(r.SitePackages, "--system-site-packages").If(!venv, "-p"+python), folder)...)
}
