package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

// rcBadArguments is the rc of a task whose command could not even be put together.
const rcBadArguments = 256

type commandArgs struct {
	Cmd             string   `json:"cmd"`
	Argv            []string `json:"argv"`
	Chdir           string   `json:"chdir"`
	Creates         string   `json:"creates"`
	Removes         string   `json:"removes"`
	Executable      string   `json:"executable"`
	Stdin           string   `json:"stdin"`
	StdinAddNewline bool     `json:"stdin_add_newline"`
	StripEmptyEnds  bool     `json:"strip_empty_ends"`
	Expand          bool     `json:"expand_argument_vars"`
	UsesShell       bool     `json:"_uses_shell"`
}

func init() {
	module.Register("ansible.builtin.command", command)
	module.Register("ansible.builtin.shell", func(c *module.Call, a commandArgs) (*module.Result, error) {
		a.UsesShell = true
		return command(c, a)
	})
}

func command(c *module.Call, a commandArgs) (*module.Result, error) {
	r := module.NewResult()
	for _, key := range []string{"cmd", "rc", "start", "end", "delta"} {
		r.Set(key, nil)
	}
	r.Set("stdout", "").Set("stderr", "").Msg("")
	exec, err := a.exec(r)
	if err != nil {
		return r.Set("rc", rcBadArguments), err
	}
	if c.Check {
		return a.predict(c, r)
	}
	if c.Job != nil {
		exec.Job = c.Job
		exec.Job.KeepNewlines = !a.StripEmptyEnds
		started := *r
		started.Changed = true
		if exec.Job.Result, err = started.MarshalJSON(); err != nil {
			return nil, err
		}
	}
	return a.run(c, r, exec)
}

// exec returns the operation that runs the command, and records the command in r.
func (a commandArgs) exec(r *module.Result) (*abi.Exec, error) {
	exec := &abi.Exec{Argv: a.Argv, Dir: a.Chdir, Creates: a.Creates, Removes: a.Removes, Stdin: []byte(a.Stdin), Live: true}
	if a.Stdin != "" && a.StdinAddNewline {
		exec.Stdin = append(exec.Stdin, '\n')
	}
	if a.Executable != "" && !a.UsesShell {
		r.Warn("executable is no longer supported by command, and was not used; the module shell takes it")
	}
	switch {
	case a.Cmd != "" && len(a.Argv) > 0:
		return nil, errors.New("only command or argv can be given, not both")
	case strings.TrimSpace(a.Cmd) == "" && len(a.Argv) == 0:
		return nil, errors.New("no command given")
	case a.UsesShell && a.Cmd != "":
		r.Set("cmd", a.Cmd)
	case a.Cmd != "":
		words, err := shellwords.Split(a.Cmd)
		if err != nil {
			return nil, fmt.Errorf("the command cannot be split into words: %w", err)
		}
		exec.Argv = words
		fallthrough
	default:
		r.Set("cmd", exec.Argv)
	}
	if a.UsesShell {
		exec.Argv = []string{cmp.Or(a.Executable, "/bin/sh"), "-c", cmp.Or(a.Cmd, shellwords.Join(a.Argv))}
	} else {
		exec.Expand = a.Expand
	}
	return exec, nil
}

func (a commandArgs) run(c *module.Call, r *module.Result, exec *abi.Exec) (*module.Result, error) {
	batch := c.Batch()
	checkDir := a.lookAtDir(batch)
	ran := batch.Try(abi.Op{Exec: exec})
	held := batch.Hold(ran)
	if err := cmp.Or(batch.Send(), checkDir()); err != nil {
		return r, err
	}
	switch {
	case ran.Error != nil:
		r.Set("cmd", shellwords.Join(exec.Argv)).Set("rc", cmp.Or(ran.Error.Errno, 1))
		if ran.Error.Code == abi.CodeTooLarge || ran.Error.Code == abi.CodeTimeout {
			return r, ran.Error
		}
		return r, fmt.Errorf("the command could not be started: %w", ran.Error)
	case ran.Exit != nil && ran.Exit.Guard != "":
		return a.guarded(r, "Did", ran.Exit.Guard), nil
	case exec.Job != nil:
		return r, nil
	}
	form := abi.FormText
	if a.StripEmptyEnds {
		form = abi.FormTrimmed
		ran.Exit.Stdout, ran.Exit.Stderr = bytes.TrimRight(ran.Exit.Stdout, "\r\n"), bytes.TrimRight(ran.Exit.Stderr, "\r\n")
	}
	program.Times(r, ran.Exit)
	r.SetHeld("stdout", held.Stdout, form).SetHeld("stderr", held.Stderr, form)
	return reportExit(r, ran.Exit)
}

// lookAtDir queues a look at chdir. Once the batch is sent, the function tells whether the command can run there.
func (a commandArgs) lookAtDir(batch *module.Batch) func() error {
	if a.Chdir == "" {
		return func() error { return nil }
	}
	dir := batch.Try(abi.Op{Stat: &abi.Stat{Path: a.Chdir, Follow: true}})
	return func() error {
		if dir.File != nil && dir.File.Type == abi.Directory && strings.Contains(dir.File.Access, "x") {
			return nil
		}
		return module.Fail("Unable to change directory to %s: it is missing, not a folder, or not open to this user", a.Chdir)
	}
}

// predict answers in check mode. Only creates and removes tell whether the command would change anything.
func (a commandArgs) predict(c *module.Call, r *module.Result) (*module.Result, error) {
	batch := c.Batch()
	checkDir := a.lookAtDir(batch)
	creates, removes := a.glob(batch, a.Creates), a.glob(batch, a.Removes)
	if err := cmp.Or(batch.Send(), checkDir()); err != nil {
		return r, err
	}
	switch {
	case creates != nil && len(creates.Paths) > 0:
		return a.guarded(r, "Would", "creates"), nil
	case removes != nil && len(removes.Paths) == 0:
		return a.guarded(r, "Would", "removes"), nil
	case creates == nil && removes == nil:
		r.Set("skipped", true)
	default:
		r.Changed = true
	}
	return r.Set("rc", 0).Msg("Command would have run if not in check mode"), nil
}

var globEscapes = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

func (a commandArgs) glob(batch *module.Batch, pattern string) *abi.Reply {
	if pattern == "" {
		return nil
	}
	if a.Chdir != "" && !path.IsAbs(pattern) {
		pattern = globEscapes.Replace(a.Chdir) + "/" + pattern
	}
	return batch.Add(abi.Op{Glob: &abi.Glob{Pattern: pattern}})
}

// guarded reports that creates or removes kept the command from running.
func (a commandArgs) guarded(r *module.Result, verb, guard string) *module.Result {
	pattern, state := a.Creates, "exists"
	if guard == "removes" {
		pattern, state = a.Removes, "does not exist"
	}
	r.Set("rc", 0).Set("stdout", "skipped, since "+pattern+" "+state)
	return r.Msg(verb + " not run command since '" + pattern + "' " + state)
}
