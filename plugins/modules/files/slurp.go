package main

import (
	"encoding/base64"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.slurp", slurp) }

type slurpArgs struct {
	Src string `json:"src"`
}

func slurp(c *module.Call, a slurpArgs) (*module.Result, error) {
	b := c.Batch()
	read := b.Add(abi.Op{Read: &abi.Read{Path: a.Src}})
	held := b.Hold(read)
	err := b.Send()
	if module.Is(err, abi.CodeTooLarge) {
		read.Data, err = c.ReadFile(a.Src)
	}
	switch {
	case err == nil:
		r := module.NewResult().Set("content", base64.StdEncoding.EncodeToString(read.Data)).SetHeld("content", held.Data, abi.FormBase64)
		return r.Set("source", a.Src).Set("encoding", "base64"), nil
	case module.Is(err, abi.CodeNotFound):
		return nil, module.Fail("File not found: %s", a.Src)
	case module.Is(err, abi.CodePermission):
		return nil, module.Fail("File is not readable: %s", a.Src)
	}
	if file, statErr := c.Stat(a.Src); statErr == nil && file.Type == abi.Directory {
		return nil, module.Fail("Source is a directory and must be a file: %s", a.Src)
	}
	return nil, err
}
