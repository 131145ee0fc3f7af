package accounts

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

// A family is a set of commands that manage accounts.
type family int

const (
	shadowTools family = iota
	libuser
	busyBox
)

// findFamily looks for the commands in a batch. Once that is sent, the function says which the target has.
func findFamily(b *module.Batch, local bool) func() (family, error) {
	tool := program.Find(b, "useradd", "luseradd", "adduser", "lgroupadd", "groupadd")
	return func() (family, error) {
		hasShadow := tool("useradd") != "" || tool("groupadd") != ""
		switch {
		case local && (tool("luseradd") != "" || tool("lgroupadd") != ""):
			return libuser, nil
		case !hasShadow && tool("adduser") != "":
			return busyBox, nil
		case local:
			return 0, errors.New("local needs libuser's commands, such as luseradd, and the target lacks them")
		case !hasShadow:
			return 0, errors.New("the target has neither useradd nor BusyBox's adduser")
		}
		return shadowTools, nil
	}
}

// pick returns the family's own name for a command or an option.
func (f family) pick(inShadow, inLibuser, inBusyBox string) string {
	return [...]string{inShadow, inLibuser, inBusyBox}[f]
}

// A command is a program and its arguments so far.
type command []string

func (c *command) flag(wanted bool, words ...string) {
	if wanted {
		*c = append(*c, words...)
	}
}

func (c *command) text(option string, value *string) {
	if value != nil {
		*c = append(*c, option, *value)
	}
}

func (c *command) number(option string, value *int) {
	if value != nil {
		*c = append(*c, option, strconv.Itoa(*value))
	}
}

// setting overrides a line of login.defs.
func (c *command) setting(name string, value *int) {
	if value != nil {
		*c = append(*c, "-K", fmt.Sprint(name, "=", *value))
	}
}

// A worker runs the commands that change an account, and keeps what they print.
type worker struct {
	call           *module.Call
	result         *module.Result
	family         family
	findErr        error // why there is no family, which matters only if something must change
	stdout, stderr string
}

// run notes a change, and makes it unless in check mode.
func (w *worker) run(argv ...string) error { return w.feed("", argv...) }

func (w *worker) feed(input string, argv ...string) error {
	if w.findErr != nil || w.call.Check {
		w.result.Changed = w.findErr == nil
		return w.findErr
	}
	exec := program.Exec(argv...)
	exec.Stdin = []byte(input)
	exit, err := program.Do(w.call, exec)
	if err == nil {
		w.result.Changed = true
		w.stdout, w.stderr = w.stdout+string(exit.Stdout), w.stderr+string(exit.Stderr)
	}
	return err
}

func (w *worker) reportOutput() {
	if w.stdout != "" {
		w.result.Set("stdout", w.stdout)
	}
	if w.stderr != "" {
		w.result.Set("stderr", w.stderr)
	}
}

// inTurn runs steps until one fails.
func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
