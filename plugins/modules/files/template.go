package main

import (
	"path"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.template", template) }

type templateArgs struct {
	placeArgs
	Src           string `json:"src"`
	Newline       string `json:"newline_sequence"`
	Encoding      string `json:"output_encoding"`
	BlockStart    string `json:"block_start_string"`
	BlockEnd      string `json:"block_end_string"`
	VariableStart string `json:"variable_start_string"`
	VariableEnd   string `json:"variable_end_string"`
	CommentStart  string `json:"comment_start_string"`
	CommentEnd    string `json:"comment_end_string"`
	TrimBlocks    bool   `json:"trim_blocks"`
	LstripBlocks  bool   `json:"lstrip_blocks"`
}

// newlineEscapes serves playbooks that write the line end in single quotes, where YAML leaves the backslashes.
var newlineEscapes = strings.NewReplacer(`\r`, "\r", `\n`, "\n")

func template(c *module.Call, a templateArgs) (*module.Result, error) {
	p := newPlacer(c, a.placeArgs)
	rendered := p.batch.Add(abi.Op{Render: &abi.Render{
		Option: "src", Dest: a.Dest, Newline: newlineEscapes.Replace(a.Newline), Encoding: a.Encoding,
		BlockStart: a.BlockStart, BlockEnd: a.BlockEnd, VariableStart: a.VariableStart, VariableEnd: a.VariableEnd,
		CommentStart: a.CommentStart, CommentEnd: a.CommentEnd, TrimBlocks: &a.TrimBlocks, LstripBlocks: a.LstripBlocks,
	}})
	old, err := p.locate(path.Base(a.Src))
	if err != nil {
		return nil, err
	}
	return p.one(&content{File: *rendered.File}, old)
}
