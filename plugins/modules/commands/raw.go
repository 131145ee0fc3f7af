package main

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

type rawArgs struct {
	Cmd        string `json:"cmd"`
	Executable string `json:"executable"`
	Chdir      string `json:"chdir"`
	Creates    string `json:"creates"`
	Removes    string `json:"removes"`
}

func init() { module.Register("ansible.builtin.raw", raw) }

func raw(c *module.Call, a rawArgs) (*module.Result, error) {
	reply, err := c.Do(abi.Op{Raw: &abi.Raw{Command: a.Cmd, Executable: a.Executable, Live: true}})
	if err != nil {
		return nil, err
	}
	r := module.NewResult()
	if a.Chdir+a.Creates+a.Removes != "" {
		r.Warn("chdir, creates and removes have no effect on raw, as in Ansible: the command has run")
	}
	return reportExit(r, reply.Exit)
}
