package modcall

import (
	"cmp"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
)

// This file sorts a call's failures into those that a task's failed_when may overrule and those that it may not. In
// Ansible, it judges whatever a module returns, but not what goes wrong on the controller before the module is sent.

// ArgumentError is a module's complaint about its arguments. It is the only error of a call that failed_when may
// overrule.
type ArgumentError struct{ Err error }

func (e *ArgumentError) Error() string { return e.Err.Error() }
func (e *ArgumentError) Unwrap() error { return e.Err }

// argumentError marks the problems that validation found as the module's own, if they are. An unsupported option is
// not: Ansible would have done the work, so going on without it would be a wrong result.
func (s *callState) argumentError(problems error, args *value.Map) error {
	if problems == nil || s.lacksTransferPath() || s.faultsFinalArgument(args) || argspec.Refused(s.Plugin.Spec, args) != nil {
		return problems
	}
	return &ArgumentError{problems}
}

// faultsFinalArgument reports whether validation also fails for the manifest's final arguments alone.
func (s *callState) faultsFinalArgument(args *value.Map) bool {
	spec := s.Plugin.Spec
	names := spec.Module.FinalArguments
	if slices.Contains(names, "*") {
		return true
	}
	part := abi.Plugin{Rules: abi.Rules{MutuallyExclusive: spec.MutuallyExclusive}}
	for _, option := range spec.Options {
		if slices.Contains(names, option.Name) {
			part.Options = append(part.Options, option)
		}
	}
	given := value.NewMap(len(names))
	for name, v := range args.Named() {
		if slices.Contains(names, name) || argspec.Lookup(part.Options, name) != nil {
			given.Set(name, v)
		}
	}
	_, err := argspec.Validate(s.name, &part, given, s.Pos)
	return err != nil
}

// lacksTransferPath reports whether a module that always uses a file of the controller lacks a required option.
func (s *callState) lacksTransferPath() bool {
	spec := s.Plugin.Spec
	var transfers, lacks bool
	for _, option := range spec.Options {
		alone := func(names []string) bool { return slices.Equal(names, []string{option.Name}) }
		if option.Required || slices.ContainsFunc(spec.RequiredOneOf, alone) {
			transfers = transfers || option.Controller != nil
			lacks = lacks || s.valid.Args.Value(option.Name) == nil
		}
	}
	return transfers && lacks
}

// faults holds the failures of operations that are the controller's or the engine's, and not the target's. The module
// hears of them as of any other. If it then fails, the fault is the call's error.
type faults struct {
	first error
	// limit is a limit that the latest request ran into. A module that goes on has found another way.
	limit error
}

func (f *faults) note(err error) {
	if f.first == nil {
		f.first = err
	}
}

// noteLimits looks through the replies to a request for the engine's limits.
func (f *faults) noteLimits(ops []abi.Op, replies []abi.Reply) {
	f.limit = nil
	for i, reply := range replies {
		switch {
		case reply.Error == nil || reply.Error.Code != abi.CodeTooLarge:
		case ops[i].Exec != nil || ops[i].Raw != nil:
			f.note(reply.Error)
		default:
			f.limit = reply.Error
		}
	}
}

// finalError returns the error that a module's result stands for, if failed_when may not overrule it.
func (s *callState) finalError(result *value.Map) error {
	final := value.Truth(result.Value(abi.KeyFinal))
	result.Delete(abi.KeyFinal)
	fault := cmp.Or(s.faults.first, s.faults.limit)
	switch {
	case !value.Truth(result.Value("failed")):
		return nil
	case fault == nil && final:
		return &abi.Error{Code: abi.CodeFailed, Message: value.Str(result.Value("msg"))}
	case fault != nil && s.progress.changed: // The module was cut short, and may not know.
		result.Set("changed", true)
	}
	return fault
}
