// Package modcall is the engine's side of a module's call. It validates the arguments, starts the plugin, serves its
// operations within its capabilities, and makes its result safe to use.
package modcall

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/target/conn"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// Options configures a Runner.
type Options struct {
	Registry *plugin.Registry
	Loader   *datafile.Loader
	// Secret is told the value of each secret option, before any result or error can hold it.
	Secret func(string)
	// Env looks up the controller's environment, for the options that name a variable.
	Env func(string) (string, bool)
	Log hclog.Logger
}

// Runner calls modules. It is safe for concurrent use.
type Runner struct {
	opts    Options
	digests digestCache
	jobs    jobSet
	gate    *gate
}

// New returns a runner.
func New(opts Options) *Runner {
	if opts.Log == nil {
		opts.Log = hclog.NewNullLogger()
	}
	if opts.Secret == nil {
		opts.Secret = func(string) {}
	}
	r := &Runner{opts: opts, gate: newGate()}
	r.jobs.stopped, r.jobs.stop = context.WithCancel(context.Background())
	return r
}

// Call is one use of a module on one target.
type Call struct {
	Plugin *plugin.Plugin
	// Args are final values. Free-form text is under _raw_params.
	Args *value.Map
	// Defaults holds the module_defaults of the modules that this one may hand over to, by their full names.
	Defaults map[string]Defaults
	Pos      diag.Pos
	// Host is the inventory's name for the host that the task is for. Fetched files are kept under it.
	Host   string
	Target *conn.Target
	// Delegated says that the task has delegate_to.
	Delegated bool
	// Origin is the task's own host, if the task is delegated and the module may use rsync.
	Origin *conn.Target
	Env    map[string]string
	// Located, if set, is told each file or folder on the controller that the module reads.
	Located func(path string)
	// Watch, if set, is given the live output of the module's own programs, but not of a module that it hands over to.
	Watch func(stream int, piece []byte)
	// Observers stand between the module and its operations, the first of them nearest to the module.
	Observers []Observer

	Check, Diff bool
	Verbosity   int
	// Invocation adds the arguments to the result, under invocation.module_args.
	Invocation bool
	// Fact returns one of the target's facts, by its name without the ansible_ prefix.
	Fact func(name string) (any, bool)

	SearchPath []string
	Templar    *templar.Templar
	// Dir is the playbook's folder.
	Dir string
}

// Defaults are one module's default arguments, or why they have no value, which matters only if it runs.
type Defaults struct {
	Args *value.Map
	Err  error
}

// Run calls a module and returns its result. A module's own failure is failed: true in the result. An error is a
// *conn.UnreachableError, the context's, an *ArgumentError, or a reason to fail the task whatever failed_when says.
// With an error, a result may come too, which holds what is known, such as changed.
func (r *Runner) Run(ctx context.Context, call *Call) (*value.Map, error) {
	s, err := r.open(ctx, call, nil)
	if err != nil {
		return nil, err
	}
	end, err := s.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	leave, err := r.gate.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	return s.run(ctx)
}

// callState is the state of one call.
type callState struct {
	*Call
	runner *Runner
	// name is what messages call the module.
	name string
	// depth counts the hand-overs that led here.
	depth  int
	bounds bounds
	valid  argspec.Result
	// observers are those of the Call, and then the engine's own.
	observers []Observer
	// progress is shared with the modules that this one hands over to.
	progress *progress
	// hasTurn says that this call, or one that handed over to it, has its turn at what it edits.
	hasTurn bool
	// leftCheckMode says that a Planner has taken this module, and not those that it hands over to, out of check mode.
	leftCheckMode bool
	// reached says that the target has answered a module that reboots it.
	reached bool

	// contents holds what each handle stands for. Handles count from 1.
	contents []content
	// spools are the temporary files that hold the content of archives.
	spools []*os.File
	// job is what the module may detach, and statusFile is set once it has.
	job        *abi.Job
	statusFile string
	// downloads are the temporary files that HTTP made, and that are still on the target.
	downloads []string
	// synchronized says that the call has had its one Rsync.
	synchronized bool
	// ended is why the engine ended the call.
	ended  error
	faults faults
	bulk   bulk
}

// open checks a call's arguments, and returns its state. From is the call that handed over, or nil.
func (r *Runner) open(ctx context.Context, call *Call, from *callState) (*callState, error) {
	s := &callState{Call: call, runner: r, name: displayName(call.Plugin), progress: &progress{}}
	if from != nil {
		s.depth, s.bounds, s.progress, s.hasTurn = from.depth+1, from.bounds, from.progress, from.hasTurn
	}
	s.bounds = s.bounds.with(call.Plugin)
	s.observers = slices.Clip(call.Observers)
	if s.confined() {
		s.observers = append(s.observers, targetWrites{r.opts.Loader, s.bounds.plugins[0].Spec.Name})
	}
	s.observers = append(s.observers, s.progress)
	if err := call.Plugin.Refusal(call.Pos); err != nil {
		return nil, err
	}
	if err := s.validate(); err != nil {
		return nil, err
	}
	if err := s.enter(ctx); err != nil {
		return nil, err
	}
	if s.skips() {
		return s, nil
	}
	if s.Plugin.Spec.Module.Reboots && s.Target.Local() {
		return nil, diag.Errorf(s.Pos, "%s on a local connection would take down the controller", s.name).
			WithHint("run it on a host that is reached over SSH")
	}
	return s, s.expandPaths(ctx)
}

func displayName(p *plugin.Plugin) string {
	return fqcn.Short(p.Spec.Name)
}

func (s *callState) skips() bool { return s.Check && !s.Plugin.Spec.Module.CheckMode }

// run calls the module. If that is stopped, the result tells what it had done.
func (s *callState) run(ctx context.Context) (*value.Map, error) {
	result, err := s.callPlugin(ctx)
	if result == nil && s.depth == 0 {
		return s.progress.stopped(err)
	}
	return result, err
}

// runInTurn is run for a call that has yet to wait for its turn.
func (s *callState) runInTurn(ctx context.Context) (*value.Map, error) {
	end, err := s.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	return s.run(ctx)
}

func (s *callState) callPlugin(ctx context.Context) (*value.Map, error) {
	if s.skips() {
		return value.MapOf("changed", false, "skipped", true, "msg", s.name+" does not support check mode"), nil
	}
	input, err := s.input()
	if err != nil {
		return nil, err
	}
	instance, err := s.Plugin.Start(ctx, sandbox.Imports{Call: s.serve})
	if err != nil {
		return nil, err
	}
	defer s.bulk.work.end()
	defer instance.Close()
	defer s.closeSpools()
	defer func() {
		if s.progress.leftRunning == "" { // A package manager may still need them.
			s.removeDownloads(ctx)
		}
	}()
	output, err := instance.Call(ctx, input)
	if s.bulk.heldBytes >= leastHeavy { // The result needs the room, and a new instance costs little beside it.
		instance.Discard()
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case s.ended != nil:
		return nil, s.ended
	case err != nil:
		return s.resultOfExit(err)
	}
	result, err := s.resultOf(output)
	if err != nil {
		return nil, err
	}
	if s.Invocation && s.depth == 0 {
		result.Set("invocation", value.MapOf("module_args", s.shownArgs()))
	}
	return result, s.finalError(result)
}

// input returns the encoded abi.ModuleCall.
func (s *callState) input() ([]byte, error) {
	if s.Plugin.Command {
		return s.commandInput()
	}
	args, err := encodeForPlugin(s.valid.Args)
	if err != nil {
		return nil, diag.Errorf(s.Pos, "the arguments of %s cannot be passed on: %w", s.name, err).
			WithHint("pass the value as a string, for example through the filter string or to_json")
	}
	call := abi.ModuleCall{
		Plugin: s.Plugin.Spec.Name, Args: args,
		Check: s.Check, Diff: s.Diff, Verbosity: s.Verbosity, Job: s.job, Attachments: true,
		RawOnTerminal: s.Target != nil && s.Target.RawOnTerminal(),
		Facts:         map[string]json.RawMessage{},
	}
	for name, fact := range s.factsFor(s.Plugin) {
		if call.Facts[name], err = encodeForPlugin(fact); err != nil {
			return nil, fmt.Errorf("the fact %s cannot be passed to %s: %w", name, s.name, err)
		}
	}
	return json.Marshal(call)
}

// factsFor returns the known facts that a module's manifest names.
func (s *callState) factsFor(p *plugin.Plugin) map[string]any {
	if s.Fact == nil {
		return nil
	}
	facts := map[string]any{}
	for _, name := range p.Spec.Module.Facts {
		if fact, known := s.Fact(name); known && (name != "env" || s.bounds.showEnvironment()) {
			facts[name] = fact
		}
	}
	return facts
}

func encode(v any) ([]byte, error) { return value.AppendJSON(nil, v, value.JSONOptions{}) }

// encodeForPlugin refuses NaN and the infinities, which Python's JSON has and the ABI's lacks.
func encodeForPlugin(v any) ([]byte, error) {
	return value.AppendJSON(nil, v, value.JSONOptions{Finite: true})
}
