package ops

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/forkserver"
)

// program is a command that is ready to run.
type program struct {
	Argv    []string
	Dir     string
	Env     environment
	Stdin   []byte
	Timeout time.Duration
	// Sbin lets it be found in the sbin folders too.
	Sbin      bool
	NeverKill bool
	wire      func(*exec.Cmd)
	watch     Watcher
	// fork, if set, may start the program without a new interpreter.
	fork func(ctx context.Context, path string, stdout, stderr *os.File) *forkserver.Process
}

func (c *batchRun) exec(op *abi.Exec, reply *abi.Reply) (err error) {
	if len(op.Argv) == 0 {
		return failure(abi.CodeFailed, "no command was given")
	}
	if op.NeverKill && c.wire != nil {
		return failure(abi.CodeFailed, "a program on a terminal cannot be kept from being killed")
	}
	p := program{
		Argv: slices.Clone(op.Argv), Dir: cmp.Or(c.abs(op.Dir), c.Dir), Env: c.environment(op.Env), Stdin: op.Stdin,
		Timeout: milliseconds(op.TimeoutMS), Sbin: !op.Live && op.Terminal == nil, NeverKill: op.NeverKill, wire: c.wire,
	}
	if op.Live {
		p.watch = c.Watch
	}
	if op.Expand {
		for i, word := range p.Argv {
			p.Argv[i] = c.expand(word, p.Env)
		}
	}
	c.useWarmPython(&p)
	if op.Dir != "" {
		if err := unix.Access(p.Dir+"/.", unix.X_OK); err != nil {
			return pathError("chdir", op.Dir, err)
		}
	}
	guard, err := guardOf(op, p.Dir)
	switch {
	case err != nil:
		return err
	case guard != "":
		reply.Exit = &abi.Exit{Guard: guard}
		return nil
	case op.Job != nil:
		reply.Path, err = c.detach(p, *op.Job)
		return err
	}
	if reply.Exit, err = p.run(c.ctx); reply.Exit != nil {
		_, reply.Exit.Zone = c.now().Zone()
	}
	return err
}

// guardOf names the guard that keeps a program from running, if one does.
func guardOf(op *abi.Exec, dir string) (string, error) {
	if op.Creates != "" {
		if paths, err := glob(dir, op.Creates); err != nil || len(paths) > 0 {
			return "creates", err
		}
	}
	if op.Removes != "" {
		if paths, err := glob(dir, op.Removes); err != nil || len(paths) == 0 {
			return "removes", err
		}
	}
	return "", nil
}

func (p *program) find() (string, error) {
	folders := p.Env.path()
	if p.Sbin {
		folders = append(folders, sbinFolders...)
	}
	return findProgram(p.Dir, folders, p.Argv[0])
}

// run waits for the program. One that was stopped for its timeout has both an Exit and an error.
func (p *program) run(ctx context.Context) (*abi.Exit, error) {
	path, err := p.find()
	if err != nil {
		return nil, err
	}
	if path[0] != '/' {
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	if p.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, p.Timeout, p.timeoutError())
		defer cancel()
	}
	relay := NewRelay(ctx, p.watch)
	defer relay.Close()
	stdout, err := capture(relay, abi.Stdout, p.NeverKill)
	if err != nil {
		return nil, err
	}
	stderr, err := capture(relay, abi.Stderr, p.NeverKill)
	if err != nil {
		stdout.finish()
		return nil, err
	}

	exit := &abi.Exit{Start: time.Now().UnixNano()}
	exit.Code, err = p.wait(ctx, path, stdout, stderr)
	exit.End = time.Now().UnixNano()
	exit.Stdout, exit.Stderr = stdout.finish(), stderr.finish()
	tooMuch := len(exit.Stdout) > MaxData || len(exit.Stderr) > MaxData
	switch {
	case err == nil && tooMuch:
		return nil, ErrTooMuchOutput
	case err == nil:
		return exit, nil
	case Describe(err).Code == abi.CodeTimeout && !p.NeverKill:
		exit.Stdout, exit.Stderr = exit.Stdout[:min(len(exit.Stdout), MaxData)], exit.Stderr[:min(len(exit.Stderr), MaxData)]
		return exit, err
	}
	return nil, err
}

func (p *program) timeoutError() error {
	if p.NeverKill {
		return failure(abi.CodeTimeout, "%s did not end within %s, and was left running", p.Argv[0], p.Timeout)
	}
	return failure(abi.CodeTimeout, "%s was stopped after %s", p.Argv[0], p.Timeout)
}

// start returns the program's process id, and a function that waits for its exit code.
func (p *program) start(ctx context.Context, path string, stdout, stderr *os.File) (pid int, wait func() (int, error), err error) {
	if p.fork != nil {
		if forked := p.fork(ctx, path, stdout, stderr); forked != nil {
			return forked.PID, forked.Wait, nil
		}
		if ctx.Err() != nil {
			return 0, nil, context.Cause(ctx)
		}
	}
	cmd := &exec.Cmd{
		Path: path, Args: p.Argv, Dir: p.Dir, Env: p.Env, Stdout: stdout, Stderr: stderr,
		SysProcAttr: childAttributes(p.NeverKill), WaitDelay: linger,
	}
	if len(p.Stdin) > 0 || unix.Access(os.DevNull, unix.R_OK) != nil { // A chroot may have no /dev/null.
		cmd.Stdin = bytes.NewReader(p.Stdin)
	}
	if p.wire != nil {
		p.wire(cmd)
	}
	if err := cmd.Start(); err != nil {
		return 0, nil, pathError("run", p.Argv[0], err)
	}
	return cmd.Process.Pid, func() (int, error) {
		if err := cmd.Wait(); cmd.ProcessState == nil {
			return 0, err
		}
		return ExitCode(cmd.ProcessState), nil
	}, nil
}

// wait runs the program until it has ended and its outputs are quiet, and returns its exit code. If ctx ends first,
// it stops the program's session, or else leaves a program that is never killed to run on.
func (p *program) wait(ctx context.Context, path string, stdout, stderr *output) (int, error) {
	pid, wait, err := p.start(ctx, path, stdout.writer, stderr.writer)
	if err != nil {
		return 0, err
	}
	stdout.writer.Close()
	stderr.writer.Close()
	var code int
	var waitErr error
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		code, waitErr = wait()
	}()
	select {
	case <-exited:
		if waitErr == nil && awaitSilence(ctx, stdout, stderr) {
			return code, nil
		}
		err = cmp.Or(waitErr, context.Cause(ctx))
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if p.NeverKill {
		return 0, err
	}
	StopSession(pid)
	<-exited
	// Even one that caught the signal and exited with zero has not done its work.
	return cmp.Or(code, -int(syscall.SIGTERM)), err
}

// ExitCode returns a process's exit code, or minus the signal that killed it.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return -int(status.Signal())
	}
	return state.ExitCode()
}
