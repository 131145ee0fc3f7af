package main

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/sdk/module"
)

type scriptArgs struct {
	Cmd        string `json:"cmd"`
	Chdir      string `json:"chdir"`
	Creates    string `json:"creates"`
	Removes    string `json:"removes"`
	Executable string `json:"executable"`
	Decrypt    bool   `json:"decrypt"`
}

func init() { module.Register("ansible.builtin.script", script) }

func script(c *module.Call, a scriptArgs) (*module.Result, error) {
	r := module.NewResult()
	if reason, err := a.reasonToSkip(c); err != nil {
		return nil, err
	} else if reason != "" {
		return r.Skip(reason), nil
	}
	if a.Chdir != "" && !path.IsAbs(a.Chdir) {
		return nil, module.Fail("chdir must be an absolute path, and %s is not", a.Chdir).With(abi.KeyFinal, true)
	}
	source, err := c.Do(abi.Op{Source: &abi.Source{Option: "cmd", KeepVault: !a.Decrypt}})
	switch {
	case err != nil:
		return nil, err
	case source.File.Type != abi.Regular:
		return nil, fmt.Errorf("%s is a folder, not a script", source.File.Path)
	case c.Check && a.Creates == "" && a.Removes == "":
		return r.Skip("check mode can predict a script only by creates or removes"), nil
	case c.Check:
		r.Changed = true
		return r, nil
	}
	return a.run(c, source.File)
}

func (a scriptArgs) reasonToSkip(c *module.Call) (string, error) {
	batch := c.Batch()
	look := func(path string) *abi.Reply {
		if path == "" {
			return &abi.Reply{}
		}
		return batch.Try(abi.Op{Stat: &abi.Stat{Path: path, Follow: true}})
	}
	exists := func(reply *abi.Reply) bool { return reply.File != nil && reply.File.Type != abi.Absent }
	creates, removes := look(a.Creates), look(a.Removes)
	switch err := batch.Send(); {
	case err != nil:
		return "", err
	case exists(creates):
		return a.Creates + " exists, matching creates option", nil
	case a.Removes != "" && !exists(removes):
		return a.Removes + " does not exist, matching removes option", nil
	}
	return "", nil
}

// run sends the script to a private folder, runs it through the shell, and removes it.
func (a scriptArgs) run(c *module.Call, source *abi.File) (*module.Result, error) {
	dir, err := c.Do(abi.Op{Temp: &abi.Temp{Prefix: "script-", Directory: true, Scratch: true}})
	if err != nil {
		return nil, err
	}
	file := path.Join(dir.Path, path.Base(source.Path))
	line := strings.TrimSpace(a.Executable + " " + shellwords.Quote(file) + afterFirstWord(a.Cmd))
	if a.Chdir != "" {
		line = "cd " + shellwords.Quote(a.Chdir) + " || exit\n" + line
	}
	// Where Ansible runs a script on a terminal, playbooks look for its errors in stdout, and for lines that end in \r\n.
	// They get that without a real one, on which a pager or a prompt would wait for ever.
	if c.RawOnTerminal {
		line = "exec 2>&1\n" + line
	}
	batch := c.Batch()
	batch.Add(abi.Op{Write: &abi.Write{Path: file, Handle: source.Handle, Attrs: abi.Attrs{Mode: new(uint32(0o700))}}})
	ran := batch.Add(abi.Op{Exec: &abi.Exec{Argv: []string{"/bin/sh", "-c", line}, Live: true}})
	cleanUp := abi.Op{Remove: &abi.Remove{Path: dir.Path, Recursive: true}}
	removed := batch.Try(cleanUp)
	if err := batch.Send(); err != nil {
		_, leftBehind := c.Do(cleanUp)
		return nil, cmp.Or(err, leftBehind)
	}
	r := module.NewResult()
	if removed.Error != nil {
		r.Warn("the script was left in %s: %v", dir.Path, removed.Error)
	}
	if c.RawOnTerminal {
		ran.Exit.Stdout = bytes.ReplaceAll(ran.Exit.Stdout, []byte("\n"), []byte("\r\n"))
	}
	return reportExit(r, ran.Exit)
}

// afterFirstWord returns a command line without its first word, and otherwise as written, for the shell to read.
func afterFirstWord(line string) string {
	line = strings.TrimSpace(line)
	for i, r := range line {
		if !strings.ContainsRune(" \t\r\n", r) {
			continue
		}
		if _, err := shellwords.Split(line[:i]); err == nil {
			return " " + line[i+1:]
		}
	}
	return ""
}
