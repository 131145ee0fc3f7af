package ops

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
)

// linger is how long output is still read after a program has ended, if what it started holds the pipes open.
const linger = time.Second

// ErrTooMuchOutput ends a program that wrote more than MaxData bytes to one of its outputs.
var ErrTooMuchOutput = failure(abi.CodeTooLarge, "the command was stopped after %d MiB of output; send that to a file instead", MaxData>>20)

// program is a command that is ready to run.
type program struct {
	Argv    []string
	Dir     string
	Env     environment
	Stdin   []byte
	Timeout time.Duration
	// Sbin lets it be found in the sbin folders too.
	Sbin  bool
	wire  func(*exec.Cmd)
	watch Watcher
}

func (c *call) exec(op *abi.Exec, reply *abi.Reply) (err error) {
	if len(op.Argv) == 0 {
		return failure(abi.CodeFailed, "no command was given")
	}
	p := program{
		Argv: slices.Clone(op.Argv), Dir: cmp.Or(c.abs(op.Dir), c.Dir), Env: c.environment(op.Env), Stdin: op.Stdin,
		Timeout: milliseconds(op.TimeoutMS), Sbin: !op.Live && op.Terminal == nil, wire: c.wire,
	}
	if op.Live {
		p.watch = c.Watch
	}
	if op.Expand {
		for i, word := range p.Argv {
			p.Argv[i] = c.expand(word, p.Env)
		}
	}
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

// run waits for the program. One that timed out has both an Exit and an error.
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
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if p.Timeout > 0 {
		late := failure(abi.CodeTimeout, "%s was stopped after %s", p.Argv[0], p.Timeout)
		defer time.AfterFunc(p.Timeout, func() { stop(late) }).Stop()
	}
	relay := NewRelay(ctx, p.watch)
	defer relay.Close()
	stdout, err := capture(stop, relay, abi.Stdout)
	if err != nil {
		return nil, err
	}
	stderr, err := capture(stop, relay, abi.Stderr)
	if err != nil {
		stdout.collect(time.Now())
		return nil, err
	}

	exit := &abi.Exit{Start: time.Now().UnixNano()}
	exit.Code, err = p.wait(ctx, path, stdout.writer, stderr.writer)
	ended := time.Now()
	exit.End = ended.UnixNano()
	exit.Stdout, exit.Stderr = stdout.collect(ended.Add(linger)), stderr.collect(ended.Add(linger))
	switch {
	case len(exit.Stdout) > MaxData || len(exit.Stderr) > MaxData:
		return nil, ErrTooMuchOutput
	case err == nil, Describe(err).Code == abi.CodeTimeout:
		return exit, err
	}
	return nil, err
}

// wait runs the program to its end, and returns its exit code. When ctx ends first, it kills its session.
func (p *program) wait(ctx context.Context, path string, stdout, stderr *os.File) (int, error) {
	cmd := &exec.Cmd{
		Path: path, Args: p.Argv, Dir: p.Dir, Env: p.Env, Stdout: stdout, Stderr: stderr,
		SysProcAttr: childAttributes(), WaitDelay: linger,
	}
	if len(p.Stdin) > 0 {
		cmd.Stdin = bytes.NewReader(p.Stdin)
	}
	if p.wire != nil {
		p.wire(cmd)
	}
	if err := cmd.Start(); err != nil {
		return 0, pathError("run", p.Argv[0], err)
	}
	dead := make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		defer close(dead)
		killSession(cmd.Process.Pid)
	})
	err := cmd.Wait()
	if killed := !spare(); killed {
		<-dead
		return -int(syscall.SIGKILL), context.Cause(ctx)
	}
	if cmd.ProcessState == nil {
		return 0, err
	}
	return ExitCode(cmd.ProcessState), nil
}

// ExitCode returns a process's exit code, or minus the signal that killed it.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return -int(status.Signal())
	}
	return state.ExitCode()
}

// output gathers what a program writes to a pipe.
type output struct {
	reader, writer *os.File
	data           bytes.Buffer
	done           chan struct{}
}

func capture(stop context.CancelCauseFunc, relay *Relay, stream int) (*output, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o := &output{reader: reader, writer: writer, done: make(chan struct{})}
	go func() {
		defer close(o.done)
		limited := relay.Tee(stream, io.LimitReader(reader, MaxData+1))
		if _, err := o.data.ReadFrom(limited); errors.Is(err, os.ErrDeadlineExceeded) {
			// The deadline may have passed before this goroutine had its turn at what is in the pipe.
			_ = reader.SetReadDeadline(time.Now().Add(linger / 20))
			_, _ = o.data.ReadFrom(limited)
		}
		if o.data.Len() > MaxData {
			stop(ErrTooMuchOutput)
		}
	}()
	return o, nil
}

// collect returns the output when its last writer has gone, or at the deadline.
func (o *output) collect(deadline time.Time) []byte {
	o.writer.Close()
	_ = o.reader.SetReadDeadline(deadline)
	<-o.done
	o.reader.Close()
	return o.data.Bytes()
}
