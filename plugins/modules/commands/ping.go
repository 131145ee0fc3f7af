package main

import (
	"errors"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

type pingArgs struct {
	Data string `json:"data"`
}

func init() { module.Register("ansible.builtin.ping", ping) }

func ping(c *module.Call, a pingArgs) (*module.Result, error) {
	if _, err := c.Do(abi.Op{Ping: &abi.Ping{}}); err != nil {
		return nil, err
	}
	if a.Data == "crash" {
		return nil, errors.New("boom")
	}
	return module.NewResult().Set("ping", a.Data), nil
}
