package modcall

import (
	"errors"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// takesAnything reports whether the module is a WASI command that declares no options, so that there is nothing to
// check its arguments against.
func (s *callState) takesAnything() bool { return s.Plugin.Command && len(s.Plugin.Spec.Options) == 0 }

// commandInput returns a WASI command's standard input: its arguments, and the modes that are on.
func (s *callState) commandInput() ([]byte, error) {
	args := s.valid.Args.Clone()
	if s.Check {
		args.Set("_ansible_check_mode", true)
	}
	if s.Diff {
		args.Set("_ansible_diff", true)
	}
	input, err := encode(args)
	return append(input, '\n'), err
}

// resultOfExit returns the result that a WASI command printed before it exited with an error, as a failure. Without
// one, it returns cause.
func (s *callState) resultOfExit(cause error) (*value.Map, error) {
	exit, ok := errors.AsType[*sandbox.ExitError](cause)
	if !ok {
		return nil, cause
	}
	result, err := s.resultOf(exit.Output)
	if err != nil {
		return nil, cause
	}
	if result.Set("failed", true); !result.Has("msg") {
		result.Set("msg", cause.Error())
	}
	return result, s.finalError(result)
}
