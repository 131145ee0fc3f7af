package modcall

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"sync"
	"sync/atomic"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

// reportTimeout bounds the writing of an ended job's status.
const reportTimeout = 30 * time.Second

// jobSet holds the async jobs that go on in the controller.
type jobSet struct {
	running sync.WaitGroup
	count   atomic.Int64
	stopped context.Context
	stop    context.CancelFunc
}

// Pending returns the number of async jobs that are still running in the controller.
func (r *Runner) Pending() int { return int(r.jobs.count.Load()) }

// Wait returns when none is. Close the connections only after it.
func (r *Runner) Wait() { r.jobs.running.Wait() }

// Stop cuts those jobs short. Jobs that detached on their targets run on.
func (r *Runner) Stop() { r.jobs.stop() }

// Start begins a call as an async job that may take so many seconds, and returns a result that names the job. A
// module that can detach does so on the target, and any other goes on in the controller. Either way the status is a
// file in asyncDir on the target.
func (r *Runner) Start(ctx context.Context, call *Call, seconds int, asyncDir string) (*value.Map, error) {
	spec := call.Plugin.Spec.Module
	if spec.NoAsync {
		msg := fmt.Sprintf("This action (%s) does not support async.", displayName(call.Plugin))
		return value.MapOf("changed", false, "failed", true, "msg", msg), nil
	}
	s, err := r.open(ctx, call, nil)
	if err != nil {
		return nil, err
	}
	job := NewJob(asyncDir, seconds)
	if spec.Detaches {
		err = s.detach(ctx, job)
	} else {
		err = s.background(ctx, job)
	}
	if err != nil {
		return nil, err
	}
	return Started(job, s.statusFile), nil
}

// NewJob returns a job with a fresh id.
func NewJob(asyncDir string, seconds int) *abi.Job {
	return &abi.Job{ID: fmt.Sprintf("j%d.%d", rand.Int64N(1e12), os.Getpid()), Dir: asyncDir, Seconds: seconds}
}

// Started returns the result of the task that began a job.
func Started(job *abi.Job, statusFile string) *value.Map {
	return value.MapOf("changed", true, "started", true, "finished", false, "ansible_job_id", job.ID, "results_file", statusFile)
}

// detach lets the module start the job. If it ends without doing so, its result is the job's.
func (s *callState) detach(ctx context.Context, job *abi.Job) error {
	s.job = job
	result, err := s.run(ctx)
	if err != nil || s.statusFile != "" {
		return err
	}
	return s.createStatus(ctx, job, result)
}

func (s *callState) background(ctx context.Context, job *abi.Job) error {
	if err := s.createStatus(ctx, job, value.MapOf("started", true, "finished", false)); err != nil {
		return err
	}
	// The task goes on using its variables, so the job must not.
	facts, call := map[string]any{}, *s.Call
	s.gatherFacts(s.Plugin, facts, 0)
	call.Templar = nil
	call.Fact = func(name string) (any, bool) {
		fact, known := facts[name]
		return fact, known
	}
	s.Call = &call

	jobs := &s.runner.jobs
	jobs.count.Add(1)
	jobs.running.Go(func() {
		defer jobs.count.Add(-1)
		s.finish(jobs.stopped, job)
	})
	return nil
}

// gatherFacts collects the facts of a module and of those that it may hand over to.
func (s *callState) gatherFacts(p *plugin.Plugin, facts map[string]any, depth int) {
	maps.Copy(facts, s.factsFor(p))
	for _, name := range p.Spec.Module.Uses {
		if other, found := s.runner.opts.Registry.Find(abi.KindModule, name); found && depth < maxHandOvers {
			s.gatherFacts(other, facts, depth+1)
		}
	}
}

// finish runs a job in the controller, and reports how it ended.
func (s *callState) finish(ctx context.Context, job *abi.Job) {
	limited, cancel := context.WithTimeout(ctx, time.Duration(job.Seconds)*time.Second)
	defer cancel()
	result, err := s.runInTurn(limited)
	if err != nil {
		result = value.Merge(result, value.MapOf("failed", true, "msg", whyStopped(job, err)))
	}
	reporting, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	if err := s.writeStatus(reporting, result); err != nil {
		s.runner.opts.Log.Warn("an async job's result was lost", "host", s.Host, "job", job.ID, "error", err)
	}
}

func whyStopped(job *abi.Job, err error) (message string) {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		message = fmt.Sprintf("the job was stopped after its %d seconds", job.Seconds)
	case errors.Is(err, context.Canceled):
		message = "the job was stopped because the run was interrupted"
	default:
		return diag.Format(err)
	}
	if left, ok := errors.AsType[*LeftRunningError](err); ok {
		message += "; " + left.Note()
	}
	return message
}

func (s *callState) createStatus(ctx context.Context, job *abi.Job, status *value.Map) error {
	expanded, err := s.mustDo(ctx, abi.Op{Expand: &abi.Expand{Text: job.Dir}})
	if err != nil {
		return err
	}
	s.statusFile = path.Join(expanded[0].Path, job.ID)
	return s.writeStatus(ctx, status)
}

func (s *callState) writeStatus(ctx context.Context, status *value.Map) error {
	data, err := encode(status)
	if err != nil {
		return err
	}
	_, err = s.mustDo(ctx,
		abi.Op{Mkdir: &abi.Mkdir{Path: path.Dir(s.statusFile), Parents: true, Attrs: abi.Attrs{Mode: new(uint32(0o700))}}},
		abi.Op{Write: &abi.Write{Path: s.statusFile, Data: data, Attrs: abi.Attrs{Mode: new(uint32(0o600))}}},
	)
	if err != nil {
		return fmt.Errorf("cannot write the job's status to %s: %w", s.statusFile, err)
	}
	return nil
}
