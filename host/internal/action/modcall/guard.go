package modcall

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
)

// needs lists the capabilities of every operation that a module has, by its field in abi.Op.
var needs = map[string][]abi.Capability{
	"Stat": {abi.CapRead}, "Read": {abi.CapRead}, "Walk": {abi.CapRead}, "Glob": {abi.CapRead},
	"Expand": {abi.CapRead}, "Which": {abi.CapRead}, "IDs": {abi.CapRead}, "System": {abi.CapRead},
	"Space": {abi.CapRead},

	"Write": {abi.CapWrite}, "Mkdir": {abi.CapWrite}, "Temp": {abi.CapWrite}, "Link": {abi.CapWrite},
	"Change": {abi.CapWrite}, "Rename": {abi.CapWrite}, "Remove": {abi.CapWrite},

	"Exec": {abi.CapExecute}, "Raw": {abi.CapExecute},

	"HTTP": {abi.CapNetwork}, "Connect": {abi.CapNetwork},

	"Rsync": {abi.CapRsync, abi.CapController, abi.CapExecute},

	"Source": {abi.CapController}, "Render": {abi.CapController}, "Fetch": {abi.CapController, abi.CapRead},

	"Ping": nil, "Sleep": nil, "Reconnect": nil, "HandOver": nil,
}

// kinds returns the fields that are set in op. Reflection finds them, so that none that the ABI gains can ride
// along unchecked.
func kinds(op *abi.Op) []string {
	var names []string
	fields := reflect.ValueOf(op).Elem()
	for i := range fields.NumField() {
		if field := fields.Field(i); field.Kind() == reflect.Pointer && !field.IsNil() {
			names = append(names, fields.Type().Field(i).Name)
		}
	}
	return names
}

// admit checks one operation. It reports whether modules have it at all; an error ends the call.
func (s *session) admit(op *abi.Op) (known bool, err error) {
	names := kinds(op)
	if len(names) > 1 {
		return false, s.overstep("sent %s as one operation", strings.ToLower(strings.Join(names, " and ")))
	}
	if len(names) == 0 {
		return false, nil
	}
	capabilities, known := needs[names[0]]
	capabilities, verb := refine(op, capabilities), strings.ToLower(names[0])
	for _, capability := range capabilities {
		if !s.Plugin.Allowed(capability) {
			return false, s.overstep("asked for the operation %s without the capability %q", verb, capability)
		}
	}
	if s.Check && (slices.Contains(capabilities, abi.CapWrite) || op.Fetch != nil && !op.Fetch.Peek) {
		return false, s.overstep("asked for the operation %s in check mode, where nothing may be written", verb)
	}
	if err := s.admitUnscoped(op); err != nil {
		return false, err
	}
	if op.Exec != nil && op.Exec.Job != nil {
		if s.job == nil || s.statusFile != "" {
			return false, s.overstep("asked to detach a job that it was not given")
		}
		op.Exec.Job.ID, op.Exec.Job.Dir, op.Exec.Job.Seconds = s.job.ID, s.job.Dir, s.job.Seconds
	}
	return known, nil
}

// refine adjusts an operation's capabilities for the fields that widen or narrow what it does.
func refine(op *abi.Op, capabilities []abi.Capability) []abi.Capability {
	capabilities = slices.Clip(capabilities)
	switch {
	case readsHandle(op):
		return []abi.Capability{abi.CapController}
	case op.Write != nil:
		if len(op.Write.Validate) > 0 {
			capabilities = append(capabilities, abi.CapExecute)
		}
		if op.Write.From != "" {
			capabilities = append(capabilities, abi.CapRead)
		}
	case op.HTTP != nil:
		if h := op.HTTP; h.From != "" || h.CA != "" || h.Cert != "" || h.Key != "" || h.Netrc {
			capabilities = append(capabilities, abi.CapRead)
		}
		if op.HTTP.Beside != "" || op.HTTP.Socket != "" {
			capabilities = append(capabilities, abi.CapWrite)
		}
	case op.Exec != nil && op.Exec.Job != nil && op.Exec.Job.Remove != "":
		capabilities = append(capabilities, abi.CapWrite)
	}
	return capabilities
}

func readsHandle(op *abi.Op) bool { return op.Read != nil && op.Read.Handle != 0 }

// controllerPath returns an option's value, if that is a path on the controller that the user gave for this use.
func (s *session) controllerPath(name string, write bool) (string, *abi.ControllerPath, error) {
	return s.controllerEntry(name, "", write)
}

// controllerEntry is controllerPath for an option that may hold many paths.
func (s *session) controllerEntry(name, entry string, write bool) (string, *abi.ControllerPath, error) {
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

func (s *session) overstep(format string, args ...any) error {
	return &overstepError{s.name, fmt.Sprintf(format, args...)}
}
