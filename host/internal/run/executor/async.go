package executor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/action/pymodule"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

const (
	asyncStatusModule = "ansible.builtin.async_status"
	asyncDirArg       = "_async_dir"
	// firstPoll is the first wait for a job. Waits double up to the task's poll, so a short job ends its task early.
	firstPoll = 25 * time.Millisecond
	// asyncGrace is how long after its limit a job may take to record that it was stopped.
	asyncGrace = 2 * time.Second
)

func (a *attempt) asyncDir(call *modcall.Call) string {
	dir, found, err := a.targetVars().Var("ansible_async_dir")
	a.fail(err)
	if found {
		return textOf(dir)
	} else if dir, ok := call.Env["ANSIBLE_ASYNC_DIR"]; ok {
		return dir
	}
	return config.AsyncDir.Get(a.batch().Config)
}

// runAsync starts a job, and unless poll is 0 waits for it.
func (a *attempt) runAsync(ctx context.Context, call *modcall.Call, limit int, start func(dir string) (*value.Map, error)) (*value.Map, error) {
	b := a.batch()
	dir, poll := a.asyncDir(call), numberOr(a.own(a.task(), "poll"), config.PollInterval.Get(b.Config))
	if a.err != nil {
		return nil, a.err
	}
	started, err := start(dir)
	if err != nil || poll <= 0 || !started.Has("ansible_job_id") || value.Truth(started.Value("failed")) {
		return started, err
	}
	status := *call
	status.Plugin, _ = b.Actions.Registry.Find(abi.KindModule, asyncStatusModule)
	status.Args, status.Check = value.MapOf("jid", started.Value("ansible_job_id"), asyncDirArg, dir), false
	result, err := a.poll(ctx, &status, time.Duration(limit)*time.Second, time.Duration(poll)*time.Second)
	if err != nil {
		return nil, err
	}
	if value.Truth(result.Value("finished")) {
		status.Args.Set("mode", "cleanup")
		if _, err := b.Modules.Run(ctx, &status); err != nil {
			b.Log.Debug("an async job's status file stays", "error", err)
		}
	}
	a.emitAsync(abi.EventAsyncEnd, result)
	return result, nil
}

// poll asks after a job until it has finished. The target may drop the connection meanwhile, as when it restarts sshd.
func (a *attempt) poll(ctx context.Context, status *modcall.Call, limit, interval time.Duration) (*value.Map, error) {
	deadline, report := time.Now().Add(limit+asyncGrace), time.Now().Add(interval)
	for wait := firstPoll; ; wait = min(2*wait, interval) {
		if err := sleep(ctx, min(wait, time.Until(deadline))); err != nil {
			return nil, err
		}
		result, err := pymodule.FinishJob(a.batch().Modules.Run(ctx, status))
		_, lost := errors.AsType[*conn.UnreachableError](err)
		late := !time.Now().Before(deadline)
		switch {
		case lost && !late:
			status.Target.Reset()
		case err != nil || value.Truth(result.Value("finished")) || value.Truth(result.Value("failed")):
			return result, err
		case late:
			message := fmt.Sprintf("the async task did not finish within %.0f seconds", limit.Seconds())
			return value.MapOf("failed", true, "msg", message, "async_result", result), nil
		case time.Now().After(report):
			report = report.Add(interval)
			a.emitAsync(abi.EventAsyncPoll, result)
		}
	}
}

func (a *attempt) emitAsync(kind abi.EventType, result *value.Map) {
	a.values = result.Clone()
	a.job.emit(a.event(kind))
}
