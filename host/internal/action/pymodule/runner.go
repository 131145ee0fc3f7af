package pymodule

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/action/turns"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

const (
	discoveredFact = "discovered_interpreter_python"
	// moduleHandle stands for the module's own file in a Write.
	moduleHandle = 1
	// notStarted is the code with which a shell reports a program that it cannot find.
	notStarted = 127
)

// Runner runs modules. It is safe for concurrent use.
type Runner struct {
	library     *Library
	config      *config.Config
	discoveries sync.Map
}

// NewRunner returns a runner for a library's modules.
func NewRunner(library *Library) *Runner { return &Runner{library: library, config: library.Config} }

// Call is one use of a module on one target.
type Call struct {
	// Call gives the arguments, the target and the modes. Its Plugin is not used.
	*modcall.Call
	Module *Module
	// Action is the module's name as the task spells it.
	Action string
	NoLog  bool
	// Var returns one of the target's variables.
	Var func(name string) (any, bool, error)
	// KeepsFacts says that the result's facts go to the target, so that it may be told which Python was discovered.
	KeepsFacts bool
}

// moduleRun is the state of one call.
type moduleRun struct {
	*Runner
	*Call
	job *abi.Job
	// scratch is the acting user's private folder on the target.
	scratch string
	// argv is the interpreter with its flags, and discovered its path if it was searched for.
	argv                            []string
	interpreterVariable, discovered string
	// err is the first error in a variable.
	err error
}

// Run calls a module and returns its result, as modcall.Runner.Run does.
func (r *Runner) Run(ctx context.Context, call *Call) (*value.Map, error) {
	return (&moduleRun{Runner: r, Call: call}).run(ctx)
}

// Start detaches a module on its target, as a job that may take so many seconds. See FinishJob.
func (r *Runner) Start(ctx context.Context, call *Call, seconds int, asyncDir string) (result *value.Map, err error) {
	s := &moduleRun{Runner: r, Call: call, job: modcall.NewJob(asyncDir, seconds)}
	if s.job.Result, err = json.Marshal(map[string]string{jobMark: call.Module.name}); err != nil {
		return nil, err
	}
	return s.run(ctx)
}

func (s *moduleRun) run(ctx context.Context) (*value.Map, error) {
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	end, err := turns.Take(ctx, turns.Edit{Target: s.Target, Delegated: s.Delegated, Env: s.Env, Paths: s.editedPaths()})
	if err != nil {
		return nil, err
	}
	defer end()
	send := s.runProgram
	if s.Module.Style == Python {
		send = s.runPython
	}
	reply, err := send(ctx)
	var result *value.Map
	switch {
	case err != nil && s.Module.managesPackages():
		return nil, modcall.LeftRunning(err, s.Module.name)
	case err != nil:
		return nil, err
	case reply.Error != nil && reply.Error.Code == abi.CodeTooLarge:
		return nil, reply.Error
	case reply.Error != nil:
		return failure(s.cannotStart(reply.Error), &abi.Exit{Code: notStarted}), nil
	case reply.Exit == nil:
		result = modcall.Started(s.job, reply.Path)
	default:
		if result, err = resultOf(s.Module.name, reply.Exit, value.NewMap(0)); err != nil {
			return nil, err
		}
	}
	s.reportDiscovery(result)
	return result, nil
}

// editedPaths returns the files that the module may edit. It has no manifest, so the usual names must do.
func (s *moduleRun) editedPaths() (paths []string) {
	for _, option := range []string{"path", "dest"} {
		if path, _ := s.Args.Value(option).(string); path != "" && !s.Check {
			paths = append(paths, path)
		}
	}
	return paths
}

func (s *moduleRun) prepare(ctx context.Context) (err error) {
	s.Call = new(*s.Call)
	if s.Module, err = s.Module.current(); err != nil {
		return err
	}
	if s.Module.Style == PowerShell {
		return diag.Errorf(s.Pos, "%s is a PowerShell module (%s), and Windows targets are not supported", s.Module.name, s.Module.Path)
	}
	if s.Args.Has("_raw_params") && !s.Module.FreeForm() {
		return diag.Errorf(s.Pos, "%s takes no free-form text", s.Module.name).WithHint("write each parameter as name=value")
	}
	if err = s.findInterpreter(ctx); s.err != nil || err != nil {
		return cmp.Or(s.err, err)
	}
	s.scratch, err = s.Target.Scratch(ctx)
	return err
}

// reportDiscovery adds the fact that no module may set, if the host does not have it yet.
func (s *moduleRun) reportDiscovery(result *value.Map) {
	if known, _ := s.Fact(discoveredFact); s.discovered == "" || !s.KeepsFacts || known == s.discovered {
		return
	}
	facts, _ := result.Value("ansible_facts").(*value.Map)
	result.Set("ansible_facts", value.Merge(facts, value.MapOf(discoveredFact, s.discovered)))
}

func (s *moduleRun) do(ctx context.Context, ops ...abi.Op) ([]abi.Reply, error) {
	return s.Target.Do(ctx, conn.Batch{Ops: ops, Env: s.Env, Content: func(int) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(s.Module.source.data)), nil
	}})
}

// variable returns one of the target's variables, or nil.
func (s *moduleRun) variable(name string) any {
	v, found, err := s.Var(name)
	if s.err = cmp.Or(s.err, err); !found || v == value.Omit {
		return nil
	}
	return v
}

func (s *moduleRun) text(name, fallback string) string {
	if v := s.variable(name); value.Truth(v) {
		return value.Str(v)
	}
	return fallback
}

// allArgs returns the task's arguments with the internal ones that every module gets.
func (s *moduleRun) allArgs(version string) *value.Map {
	c, args := s.config, s.Args.Clone()
	var logInfo any
	if info := s.text("ansible_target_log_info", config.TargetLogInfo.Get(c)); info != "" {
		logInfo = info
	}
	noSyslog, given := value.Boolean(s.variable("ansible_no_target_syslog"))
	if !given {
		noSyslog = config.NoTargetSyslog.Get(c)
	}
	for name, v := range value.MapOf(
		"check_mode", s.Check, "no_log", s.NoLog || noSyslog, "debug", false, "diff", s.Diff, "verbosity", s.Verbosity,
		"version", version, "module_name", s.Action,
		"syslog_facility", s.text("ansible_syslog_facility", config.SyslogFacility.Get(c)),
		"selinux_special_fs", value.ListOf(config.SELinuxSpecialFS.Get(c)), "socket", nil,
		"shell_executable", s.text("ansible_shell_executable", config.Executable.Get(c)),
		"keep_remote_files", false, "tmpdir", nil, "remote_tmp", s.text("ansible_remote_tmp", config.RemoteTmp.Get(c)),
		"ignore_unknown_opts", false, "target_log_info", logInfo, "tracebacks_for", value.NewList(),
	).Named() {
		args.Set("_ansible_"+name, v)
	}
	return args
}

func (s *moduleRun) jsonArgs(version string) ([]byte, error) {
	for name, v := range s.Args.Named() {
		if modcall.HoldsBinary(v) {
			return nil, diag.Errorf(s.Args.KeyPos(name).Or(s.Pos), "%s holds bytes that are not UTF-8 text", name).
				WithHint("keep binary data in a file, and pass its path")
		}
	}
	encoded, err := value.AppendJSON(nil, s.allArgs(version), value.JSONOptions{ItemSep: ", ", KeySep: ": ", ASCII: true})
	if err = cmp.Or(s.err, err); err != nil {
		return nil, diag.Errorf(s.Pos, "the arguments of %s cannot be passed on: %w", s.Module.name, err)
	}
	return encoded, nil
}
