package main

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.tempfile", tempfile) }

type tempArgs struct {
	State  string `json:"state"`
	Path   string `json:"path"`
	Prefix string `json:"prefix"`
	Suffix string `json:"suffix"`
}

func tempfile(c *module.Call, a tempArgs) (*module.Result, error) {
	made, err := c.Do(abi.Op{Temp: &abi.Temp{Dir: a.Path, Prefix: a.Prefix, Suffix: a.Suffix, Directory: a.State == "directory"}})
	if err != nil {
		return nil, err
	}
	r := &module.Result{Changed: true}
	file, err := c.Stat(made.Path)
	attrs.Describe(r.Set("path", made.Path), file)
	return r, err
}
