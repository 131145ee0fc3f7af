// Package kernel holds the modules that tune the running kernel and make that last: sysctl and modprobe.
package kernel

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.posix.sysctl", sysctl) }

type sysctlArgs struct {
	Name         string `json:"name"`
	Value        string `json:"value"`
	State        string `json:"state"`
	File         string `json:"sysctl_file"`
	Set          bool   `json:"sysctl_set"`
	Reload       bool   `json:"reload"`
	IgnoreErrors bool   `json:"ignoreerrors"`
}

func sysctl(c *module.Call, a sysctlArgs) (*module.Result, error) {
	if err := a.tidy(); err != nil {
		return nil, err
	}
	b := c.Batch()
	find := program.Find(b, "sysctl")
	live := b.Try(program.Look(append([]string{"sysctl", "-e", "-n"}, program.Operand(a.Name)...)...))
	file, err := textfile.OpenBytes(c, b, textfile.Args{Path: a.File})
	if err != nil {
		return nil, err
	}
	if find("sysctl") == "" && (a.Set || a.Reload) {
		return nil, errors.New("the target has no sysctl command: install procps, or turn off reload and sysctl_set")
	}
	known := live.Error == nil && live.Exit.Code == 0
	inForce := known && slices.Equal(strings.Fields(string(live.Exit.Stdout)), strings.Fields(a.Value))
	stale := a.State == present && !inForce
	text := a.edit(file.Text)
	r := &module.Result{Changed: text != file.Text || stale && (a.Set || a.Reload)}
	if c.Check || !r.Changed {
		return r, nil
	}
	if a.Set && stale {
		if err := a.run(c, "setting "+a.Name+" failed", "-w", a.Name+"="+a.Value); err != nil {
			return nil, err
		}
	}
	if text != file.Text {
		if _, err := file.Save(text); err != nil {
			return nil, err
		}
	}
	if a.Reload {
		err = a.run(c, "reloading "+a.File+" failed", "-p", a.File)
	}
	return r, err
}

const present = "present"

// tidy trims the name and the value, and turns the words for true and false into the kernel's 1 and 0.
func (a *sysctlArgs) tidy() error {
	a.Name, a.Value = strings.TrimSpace(a.Name), strings.TrimSpace(a.Value)
	switch strings.ToLower(a.Value) {
	case "y", "yes", "on", "t", "true":
		a.Value = "1"
	case "n", "no", "off", "f", "false":
		a.Value = "0"
	}
	switch {
	case a.Name == "" || strings.ContainsAny(a.Name, "=\n"):
		return fmt.Errorf("%q is not the name of a kernel setting", a.Name)
	case a.State == present && (a.Value == "" || strings.Contains(a.Value, "\n")):
		return errors.New("value must be one line, and not blank")
	}
	return nil
}

// edit returns the file's text as the task wants it. Of several lines for a name, the kernel ends up with the last.
func (a *sysctlArgs) edit(text string) string {
	lines := slices.Collect(strings.Lines(text))
	first, value := -1, ""
	var others []string
	for _, line := range lines {
		name, v, found := strings.Cut(line, "=")
		if !found || strings.TrimSpace(name) != a.Name {
			others = append(others, line)
			continue
		}
		if value = strings.TrimSpace(v); first < 0 {
			first = len(others)
		}
	}
	switch entry := a.Name + "=" + a.Value + "\n"; {
	case a.State != present:
	case first < 0:
		return textfile.Append(text, entry)
	case value == a.Value:
		return text
	default:
		others = slices.Insert(others, first, entry)
	}
	return strings.Join(others, "")
}

func (a *sysctlArgs) run(c *module.Call, failure, action, operand string) error {
	argv := []string{"sysctl"}
	if a.IgnoreErrors {
		argv = append(argv, "-e")
	}
	reply, err := c.Do(program.Op(slices.Concat(argv, []string{action}, program.Operand(operand))...))
	if module.Is(err, abi.CodeWithheld) { // A plan can still show the file.
		return nil
	}
	if err == nil && (reply.Exit.Code != 0 || refusedValue(string(reply.Exit.Stderr))) {
		return program.Failure(failure, reply.Exit)
	}
	return err
}

// refusedValue finds the complaints after which some versions of sysctl still exit with zero.
func refusedValue(stderr string) bool {
	for line := range strings.Lines(stderr) {
		if strings.Contains(line, "setting key") && (strings.Contains(line, `": Invalid argument`) || strings.Contains(line, `": Read-only file system`)) {
			return true
		}
	}
	return false
}
