package modcall

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// admit checks one operation against the table. An error ends the call.
func (s *callState) admit(op *abi.Op) error {
	if names := ops.Names(*op); len(names) > 1 {
		return s.overstep("sent %s as one operation", strings.Join(names, " and "))
	}
	info := ops.Inspect(*op)
	for _, capability := range info.Needs {
		if !s.Plugin.Allowed(capability) || !s.bounds.passOn(capability) {
			return s.overstep("asked for the operation %s without the capability %q", info.Name, capability)
		}
	}
	if s.Check && (info.Effect == ops.Writes || slices.Contains(info.Needs, abi.CapWrite)) {
		return s.overstep("asked for the operation %s in check mode, where nothing may be written", info.Name)
	}
	if err := s.admitUnscoped(op); err != nil {
		return err
	}
	if op.Exec != nil && op.Exec.Job != nil {
		if s.job == nil || s.statusFile != "" {
			return s.overstep("asked to detach a job that it was not given")
		}
		op.Exec.Job.ID, op.Exec.Job.Dir, op.Exec.Job.Seconds = s.job.ID, s.job.Dir, s.job.Seconds
	}
	return nil
}

// controllerPath returns an option's value, if that is a path on the controller that the user gave for this use.
func (s *callState) controllerPath(name string, write bool) (string, *abi.ControllerPath, error) {
	return s.controllerEntry(name, "", write)
}

// controllerEntry is controllerPath for an option that may hold many paths.
func (s *callState) controllerEntry(name, entry string, write bool) (string, *abi.ControllerPath, error) {
	option := argspec.Lookup(s.Plugin.Spec.Options, name)
	switch {
	case option == nil || !s.onController(option):
		return "", nil, s.overstep("reached for the controller through %q, which is not a path on the controller", name)
	case option.Controller.Write != write:
		return "", nil, s.overstep("used the controller path %q in a way that its manifest does not declare", name)
	}
	given := s.valid.Args.Value(option.Name)
	if option.Controller.Key != "" {
		entries, _ := given.(*value.Map)
		fields, _ := entries.Value(entry).(*value.Map)
		given = fields.Value(option.Controller.Key)
	}
	path, isText := given.(string)
	if !isText || s.depth > 0 || !slices.Contains(s.valid.Given, option.Name) {
		return "", nil, s.overstep("reached for the controller through %q, which the task does not set", name)
	}
	return path, option.Controller, nil
}

// overstepError is a module's attempt at what it may not do. It ends the call.
type overstepError struct{ module, attempt string }

func (e *overstepError) Error() string {
	return "the module " + e.module + " was stopped: it " + e.attempt
}

func (s *callState) overstep(format string, args ...any) error {
	return &overstepError{s.name, fmt.Sprintf(format, args...)}
}
