package action

import (
	"context"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// Action is what a task names: a statement, a Wasm module or a Python module. Loops, conditions, retries, delegation
// and no_log are not its concern. It must be safe for concurrent use.
type Action interface {
	playbook.Module
	Traits() Traits
	// Run does the work once. An error fails the task whatever failed_when says, unless it is a *Failure. With an
	// error, the outcome's Values may still tell what had been done.
	Run(ctx context.Context, call *Call) (Outcome, error)
}

// Warmer is an Action that has slow work to do before its first call, such as compiling.
type Warmer interface {
	// Warm starts that work in the background.
	Warm(finder Finder)
}

// Warm warms a task's module, if it is a Warmer.
func Warm(module playbook.Module, finder Finder) {
	if warmer, ok := module.(Warmer); ok {
		warmer.Warm(finder)
	}
}

// Finder tells what an action's name means. It implements the search of playbook.Modules.
type Finder interface {
	Find(name string, collections []string, pos diag.Pos) (playbook.Module, error)
}

// Traits is all that the engine knows about an action. The zero value makes the most careful assumptions.
type Traits struct {
	// Options tells which arguments are secret. Lazy names those that the action gets raw; all others are final.
	Options []abi.Option
	Lazy    []string

	// Local says that the action works on the engine's own state, and reaches no target. Waits says that it may take
	// long all the same.
	Local, Waits bool
	// Once says that one host runs it for all, and InOrder that hosts run it one at a time.
	Once, InOrder bool
	// Stores says that the action makes variables of its arguments, and so needs Call.Kept.
	Stores bool
	// Terse says that the output shows only what the user asked to see, without keys such as changed.
	Terse bool
	// These mean what they do in abi.ModuleSpec.
	OnlyLooks, KeepsService, GathersFacts, RunsCommand bool
}

// Disrupts reports whether the action may take its target out of service.
func (t Traits) Disrupts() bool { return !t.Local && !t.OnlyLooks && !t.KeepsService }

// TraitsOf returns the traits of a task's module. Where that is not known yet, they are the careful ones.
func TraitsOf(module playbook.Module) Traits {
	if known, ok := module.(Action); ok {
		return known.Traits()
	}
	return Traits{}
}

// Outcome is what one run of an action gives.
type Outcome struct {
	// Values is what is shown and registered. Its keys changed, failed and skipped say how it went.
	Values *value.Map
	// Kept, if set, holds those keys of Values that have text from a vault, in the form for variables: see Call.Kept.
	Kept *value.Map
	// Show says that showing the values is the action's purpose, and Secret hides them as no_log does.
	Show, Secret bool
	// Repeat says that a resumed run gets the effects back by running the action again. The journal then leaves out
	// the key of Values that Unstored names.
	Repeat   bool
	Unstored string

	Effects Effects
}

// Effects is what an action changes in the run. The scheduler applies it, if the task succeeds. No key of a result has
// an effect by itself, so a target cannot forge one.
type Effects struct {
	// Facts go to the host, or under delegate_facts to its delegate. Gathered says that they stand for a play's gathering.
	Facts    *value.Map
	Gathered bool
	// Set and Included hold the variables from set_fact and include_vars. Cacheable makes the first facts too.
	Set, Included *value.Map
	Cacheable     bool
	Stats         *Stats
	Inventory     *inventory.Change
	// Include holds the arguments of include_tasks or include_role.
	Include *value.Map
}

// Stats is what set_stats adds to the recap.
type Stats struct {
	Data               *value.Map
	PerHost, Aggregate bool
}

// Failure is an action's own verdict that it has failed, which failed_when and until may overrule. A fault in the
// playbook, a plugin, the engine or the connection is never one.
type Failure struct{ Err error }

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }
