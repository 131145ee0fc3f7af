package modcall

import (
	"context"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Planner is an Observer that makes a plan, or holds a run to one.
type Planner interface {
	Observer
	// Enter is told of each module that is about to run. It may take a Wasm module out of check mode, and must then
	// keep all its operations from changing anything. An error fails the task.
	Enter(ctx context.Context, entry Entry) (leavesCheckMode bool, err error)
}

// Entry is a module that is about to run.
type Entry struct {
	// Call has no Plugin for a Python module.
	Call *Call
	// Args has a Wasm module's options under their own names, with their defaults.
	Args *value.Map
	// Edits has the paths that the module is known to edit.
	Edits []string
	// Narrowed says that the target keeps the module within a narrowed grant.
	Narrowed bool
}

// Enter tells the planners among the call's observers of it.
func Enter(ctx context.Context, entry Entry) (leavesCheckMode bool, err error) {
	for _, observer := range entry.Call.Observers {
		if planner, ok := observer.(Planner); ok {
			return planner.Enter(ctx, entry)
		}
	}
	return false, nil
}

func (s *callState) enter(ctx context.Context) error {
	if len(s.Observers) == 0 {
		return nil
	}
	leaves, err := Enter(ctx, Entry{Call: s.Call, Args: s.valid.Args, Edits: s.editedPaths(), Narrowed: len(s.bounds.scopes) > 0})
	if leaves && s.Check {
		s.Call = new(*s.Call)
		s.Check, s.leftCheckMode = false, true
	}
	return err
}
