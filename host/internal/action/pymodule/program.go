package pymodule

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

// tidyTimeout bounds the removal of the arguments of a module that was stopped.
const tidyTimeout = 5 * time.Second

var private = abi.Attrs{Mode: new(uint32(0o700))}

// runProgram runs a script or a binary. These take their arguments from a file, which lasts as long as they run. It
// takes one round trip if the target has the module, and two if not.
func (s *moduleRun) runProgram(ctx context.Context) (abi.Reply, error) {
	input, err := s.programInput()
	if err != nil {
		return abi.Reply{}, err
	}
	// The engine removes what a killed run has left under such a name.
	own := path.Join(s.scratch, "upload-"+rand.Text())
	inputFile := path.Join(own, "args")
	file := path.Join(s.scratch, "module-"+s.Module.source.hash(), path.Base(s.Module.Path))
	exec := &abi.Exec{Argv: slices.Concat(s.argv, []string{file, inputFile}), Expand: true, Job: s.job, NeverKill: s.Module.managesPackages()}
	// This fails if the target lacks the module, and then nothing after it is done.
	ops := []abi.Op{{Change: &abi.Change{Path: file, Attrs: private}}}
	if s.Module.Style == JSONArgs {
		inputFile = path.Join(own, path.Base(file))
		exec.Argv, ops = slices.Concat(s.argv, []string{inputFile}), nil
	}
	steps := []abi.Op{
		{Mkdir: &abi.Mkdir{Path: own, Parents: true, Attrs: private}},
		{Write: &abi.Write{Path: inputFile, Data: input, Attrs: abi.Attrs{Mode: new(uint32(0o600))}}},
		{Exec: exec, Try: s.job == nil},
	}
	tidy := abi.Op{Remove: &abi.Remove{Path: own, Recursive: true}}
	if s.job != nil {
		s.job.Remove = own
	} else {
		steps = append(steps, tidy)
	}

	reply, err := s.execAmong(ctx, append(ops, steps...))
	if problem, ok := errors.AsType[*abi.Error](err); ok && problem.Code == abi.CodeNotFound {
		reply, err = s.execAmong(ctx, append([]abi.Op{
			{Mkdir: &abi.Mkdir{Path: path.Dir(file), Parents: true, Attrs: private}},
			{Write: &abi.Write{Path: file, Handle: moduleHandle, Attrs: private}},
		}, steps...))
	}
	// A module that runs on may yet need its files. The next run removes them.
	if ctx.Err() != nil && !exec.NeverKill || s.job != nil && reply.Error != nil {
		tidying, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
		defer cancel()
		_, _ = s.do(tidying, tidy) // The task has failed already.
	}
	return reply, err
}

// execAmong runs operations, and returns the reply to the Exec among them. An earlier one that fails is the error.
func (s *moduleRun) execAmong(ctx context.Context, ops []abi.Op) (abi.Reply, error) {
	replies, err := s.do(ctx, ops...)
	for i, reply := range replies {
		if ops[i].Exec != nil {
			return reply, nil
		}
		if reply.Error != nil {
			return abi.Reply{}, fmt.Errorf("cannot put %s on the target: %w", s.Module.name, reply.Error)
		}
	}
	return abi.Reply{}, err
}

// programInput returns the content of the file that is made for one call.
func (s *moduleRun) programInput() ([]byte, error) {
	version := config.AnsibleVersion.Get(s.config)
	if s.Module.Style == OldStyle {
		var words []byte
		for name, v := range s.allArgs(version).Named() {
			// Such a module runs the file as shell code, and a name may come from a template.
			words = fmt.Appendf(words, "%s=%s ", shellwords.Quote(name), shellwords.Quote(value.Str(v)))
		}
		return words, nil
	}
	args, err := s.jsonArgs(version)
	if s.Module.Style == JSONArgs {
		args = bytes.ReplaceAll(s.Module.source.data, []byte(jsonArgsMark), args)
	}
	return args, err
}
