package main

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

type rawArgs struct {
	Cmd        string `json:"cmd"`
	Executable string `json:"executable"`
}

func init() { module.Register("ansible.builtin.raw", raw) }

func raw(c *module.Call, a rawArgs) (*module.Result, error) {
	reply, err := c.Do(abi.Op{Raw: &abi.Raw{Command: a.Cmd, Executable: a.Executable}})
	if err != nil {
		return nil, err
	}
	return reportExit(module.NewResult(), reply.Exit)
}
