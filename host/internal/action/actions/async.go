package actions

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/action/pymodule"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

const (
	// statusModule is what the engine polls a job with.
	statusModule = "ansible.builtin.async_status"
	// firstPoll is the first wait for a job. Waits double up to the task's poll, so a short job ends its task early.
	firstPoll = 25 * time.Millisecond
	// asyncGrace is how long after its limit a job may take to record that it was stopped.
	asyncGrace = 2 * time.Second
)

// jobDir returns the directory on the target that holds the status files of async jobs.
func jobDir(call *action.Call, env map[string]string) (string, error) {
	dir, found, err := call.Task.TargetVar("ansible_async_dir")
	if found || err != nil {
		return value.StrOrEmpty(dir), err
	}
	if dir, ok := env["ANSIBLE_ASYNC_DIR"]; ok {
		return dir, nil
	}
	return config.AsyncDir.Get(call.Env.Config), nil
}

// runAsync starts a job, and unless poll is 0 waits for it.
func runAsync(ctx context.Context, call *action.Call, moduleCall *modcall.Call, start func(dir string) (*value.Map, error)) (*value.Map, error) {
	dir, err := jobDir(call, moduleCall.Env)
	if err != nil {
		return nil, err
	}
	started, err := start(dir)
	if err != nil || call.Poll <= 0 || !started.Has("ansible_job_id") || value.Truth(started.Value("failed")) {
		return started, err
	}
	found, _ := call.Task.Find(statusModule)
	module, ok := found.(Wasm)
	if !ok {
		return nil, diag.Errorf(call.Pos, "async needs the built-in async_status").WithHint("take it out of the setting prefer_python")
	}
	status := *moduleCall
	// The status file is the engine's own, so an undo log must neither keep it nor bring it back.
	status.Plugin, status.Check, status.Observers = module.Plugin, false, nil
	status.Args = value.MapOf("jid", started.Value("ansible_job_id"), module.Plugin.Spec.Module.JobDir, dir)
	result, err := poll(ctx, call, &status)
	if err != nil {
		return nil, err
	}
	if value.Truth(result.Value("finished")) {
		status.Args.Set("mode", "cleanup")
		if _, err := call.Env.Modules.Run(ctx, &status); err != nil {
			call.Env.Log.Debug("an async job's status file stays", "error", err)
		}
	}
	call.Task.Report(abi.EventAsyncEnd, result)
	return result, nil
}

// poll asks after a job until it has finished. The target may drop the connection meanwhile, as when it restarts sshd.
func poll(ctx context.Context, call *action.Call, status *modcall.Call) (*value.Map, error) {
	limit, interval := time.Duration(call.Async)*time.Second, time.Duration(call.Poll)*time.Second
	deadline, nextReport := time.Now().Add(limit+asyncGrace), time.Now().Add(interval)
	for wait := firstPoll; ; wait = min(2*wait, interval) {
		select {
		case <-time.After(min(wait, time.Until(deadline))):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		result, err := pymodule.FinishJob(call.Env.Modules.Run(ctx, status))
		_, lost := errors.AsType[*conn.UnreachableError](err)
		late := !time.Now().Before(deadline)
		switch {
		case lost && !late:
			status.Target.Reset()
		case err != nil || value.Truth(result.Value("finished")) || value.Truth(result.Value("failed")):
			return result, err
		case late:
			message := fmt.Sprintf("the async task did not finish within %d seconds", call.Async)
			return value.MapOf("failed", true, "msg", message, "async_result", result), nil
		case time.Now().After(nextReport):
			nextReport = nextReport.Add(interval)
			call.Task.Report(abi.EventAsyncPoll, result)
		}
	}
}
