package action

import (
	"context"

	"github.com/hashicorp/go-hclog"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/action/pymodule"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// Call is one run of an action for one host.
type Call struct {
	Env  *Env
	Task Task

	// Name is the action's name as the task spells it, and Title how the task is shown.
	Name, Title string
	Args        *value.Map
	Pos         diag.Pos
	// Kept is Args in the form for variables, as templar.Keep gives it. It is nil unless the action Stores.
	Kept *value.Map
	// Host is the inventory's name for the task's own host, even under delegation.
	Host    string
	Templar *templar.Templar
	// SearchPath is where files are looked for. Dir is the playbook's directory, and RolePath that of the task's role, if any.
	SearchPath    []string
	Dir, RolePath string

	Check, Diff, NoLog bool
	// Planning says that the call is part of a plan, and must change nothing even if the action ignores Check.
	Planning bool
	// InLoop says that the call is for an item, and Repeated that a resumed run makes it again: see Outcome.Repeat.
	InLoop, Repeated bool
	// Delegated says that the task has delegate_to.
	Delegated bool
	// KeepsFacts says that the outcome's facts go to the target, and not to a host that delegates to it.
	KeepsFacts bool
	// Async and Poll are the task's keywords, in seconds. An action that cannot run as a job must refuse an Async above 0.
	Async, Poll int
}

// Task is what a call may ask of the task that makes it. Each answer is worked out when it is first asked for.
type Task interface {
	// Target returns the way to the host that the task works on. Origin returns the way to a delegated task's own
	// host, and nil for any other task.
	Target() (*conn.Target, error)
	Origin() (*conn.Target, error)
	// Environment returns the variables that the keyword environment adds on the target.
	Environment() (map[string]string, error)
	// TargetVar and TargetFact answer for the target, which under delegation is not the host of Call.Templar.
	TargetVar(name string) (v any, found bool, err error)
	TargetFact(name string) (any, bool)
	// RawVar returns a variable of the task's own host without resolving it.
	RawVar(name string) (any, bool)
	// Written reports whether a key stands in the task itself, and so may be a template.
	Written(key string) bool

	// Source returns the task as it was loaded, and the number by which events name it.
	Source() (task *playbook.Task, id int)

	// Defaults returns a module's module_defaults, or nil.
	Defaults(module string) (*value.Map, error)
	// Find returns another action, and CallOf a call of it, with args over its module_defaults. Calls may run at the same time.
	Find(name string) (Action, error)
	CallOf(other Action, args *value.Map) (*Call, error)

	// Share runs work once for all equal keys of one wave and one target. A retry always runs it again.
	Share(ctx context.Context, key any, work func() (*value.Map, error)) (*value.Map, error)
	// Draft holds the changes that the task's earlier loop items have asked of the inventory.
	Draft() *inventory.Draft

	// Report shows how an async job stands. Watch returns what shows a program's output as it comes, or nil.
	Report(kind abi.EventType, values *value.Map)
	Watch() func(stream int, piece []byte)
	// NoteRead tells the run's observers of a file or a directory on the controller that the outcome rests on.
	NoteRead(path string)
	// OperationObservers returns those of the run's observers that follow a module's operations.
	OperationObservers() []modcall.Observer
}

// Env is what all calls of a run share. Actions only read the inventory.
type Env struct {
	Config    *config.Config
	Files     *datafile.Loader
	Inventory *inventory.Inventory
	Modules   *modcall.Runner
	Python    *pymodule.Runner
	Secrets   *secrets.Set
	Terminal  *terminal.Terminal
	// Say prints a line at once.
	Say       func(text string)
	Warn      diag.Warn
	Log       hclog.Logger
	Verbosity int
	// Drain, once closed, lets running tasks end and starts no more.
	Drain <-chan struct{}
}

// Draining reports whether the operator has asked the run to start nothing more.
func (e *Env) Draining() bool {
	select {
	case <-e.Drain:
		return true
	default:
		return false
	}
}
