package modcall

import (
	"errors"
	"fmt"
	"os"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/internal/python/charset"
)

func (s *callState) render(op *abi.Render) (abi.Reply, error) {
	path, err := s.locate(op.Option, "")
	if err != nil {
		return abi.Reply{}, err
	}
	if s.Templar == nil {
		return abi.Reply{}, errors.New("a template cannot be rendered in an async task")
	}
	encoding, err := charset.Find(op.Encoding)
	if err != nil {
		return abi.Reply{}, diag.At(s.Pos, err)
	}
	info, err := os.Stat(path)
	if err != nil {
		return abi.Reply{}, err
	}
	if !info.Mode().IsRegular() {
		return abi.Reply{}, diag.Errorf(s.argPos(op.Option), "the template %s is not a regular file", path)
	}
	s.distrustWritable()
	name, _ := s.valid.Args.Value(op.Option).(string)
	text, err := s.Templar.RenderFile(templar.File{Path: path, Name: name, Dest: op.Dest, SearchPath: s.SearchPath, Syntax: syntax(op)})
	if err != nil {
		return abi.Reply{}, diag.At(s.argPos(op.Option), err)
	}
	data, err := encoding.Encode(text)
	if err != nil {
		return abi.Reply{}, fmt.Errorf("the output of %s cannot be written as %s: %w", path, encoding, err)
	}
	file := describe(path, info)
	s.hold(&file, data)
	return abi.Reply{File: &file}, nil
}

func syntax(op *abi.Render) jinja.Syntax {
	return jinja.Syntax{
		BlockStart: op.BlockStart, BlockEnd: op.BlockEnd,
		VariableStart: op.VariableStart, VariableEnd: op.VariableEnd,
		CommentStart: op.CommentStart, CommentEnd: op.CommentEnd,
		Newline:          op.Newline,
		KeepBlockNewline: op.TrimBlocks != nil && !*op.TrimBlocks,
		LstripBlocks:     op.LstripBlocks,
	}
}
