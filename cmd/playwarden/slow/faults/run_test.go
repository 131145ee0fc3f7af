//go:build slow && linux

package faults

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
)

// run is one use of the command.
type run struct {
	lab  *lab
	cmd  *exec.Cmd
	done chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

// prepare returns a run of a list of tasks on all hosts. They find the project's folder in dir.
func (l *lab) prepare(tasks string, flags ...string) *run {
	book := must(os.CreateTemp(l.dir, "*.yml"))
	must(book.WriteString("- hosts: all\n  gather_facts: false\n  tasks: " + tasks))
	l.check(book.Close())
	r := &run{lab: l, done: make(chan struct{})}
	r.cmd = &exec.Cmd{
		Path: must(os.Executable()), Dir: l.dir, Stdout: r, Stderr: r, WaitDelay: time.Second,
		Args: append([]string{command, "playbook", "-i", "hosts", "-f", "20", "-e", "dir=" + l.dir, book.Name()}, flags...),
		Env:  slices.Concat(os.Environ(), []string{"HOME=" + l.dir, "NO_COLOR=1"}, l.env),
	}
	return r
}

func (r *run) start() *run {
	r.lab.check(r.cmd.Start())
	go func() {
		defer close(r.done)
		_ = r.cmd.Wait()
	}()
	return r
}

// startOnTerminal makes the run a terminal's foreground job, and returns the keyboard.
func (r *run) startOnTerminal() *os.File {
	keyboard, tty, err := pty.Open()
	r.lab.check(err)
	defer tty.Close()
	r.lab.Cleanup(func() { keyboard.Close() })
	r.cmd.Stdin, r.cmd.Stdout, r.cmd.Stderr = tty, tty, tty
	r.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	r.start()
	go func() { _, _ = io.Copy(r, keyboard) }()
	return keyboard
}

func (l *lab) play(tasks string, flags ...string) *run { return l.prepare(tasks, flags...).start() }

func (r *run) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.Write(p)
}

func (r *run) text() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.String()
}

func (r *run) ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// wait returns the exit code, or -1 after a signal.
func (r *run) wait() int {
	r.lab.Helper()
	for printed := -1; !r.ended(); {
		before := printed
		if printed = len(r.text()); printed == before { // A run that still prints is only slow.
			_ = r.cmd.Process.Signal(syscall.SIGQUIT)
			<-r.done
			r.lab.Fatalf("the run hangs:\n%s", r.text())
		}
		select {
		case <-r.done:
		case <-time.After(patience):
		}
	}
	return r.cmd.ProcessState.ExitCode()
}

func (r *run) wantExit(want ...int) *run {
	r.lab.Helper()
	if code := r.wait(); !slices.Contains(want, code) {
		r.lab.Fatalf("the exit code is %d, want %v:\n%s", code, want, r.text())
	}
	return r
}

func (r *run) count(pattern string) int {
	return len(regexp.MustCompile(pattern).FindAllString(r.text(), -1))
}

func (r *run) want(pattern string, want int) *run {
	r.lab.Helper()
	if got := r.count(pattern); got != want {
		r.lab.Errorf("the output has %q %d times, want %d:\n%s", pattern, got, want, r.text())
	}
	return r
}

// await waits for something that the run brings about. The run may have just ended.
func (r *run) await(what string, holds func() bool) {
	r.lab.Helper()
	alive := time.Now()
	r.lab.eventually(what, func() bool {
		if !r.ended() {
			alive = time.Now()
		} else if time.Since(alive) > 20*time.Second && !holds() {
			r.lab.Fatalf("the run ended before %s:\n%s", what, r.text())
		}
		return holds()
	})
}

func (r *run) awaitOutput(pattern string) {
	r.lab.Helper()
	r.await("the output has "+pattern, func() bool { return r.count(pattern) > 0 })
}

func (r *run) awaitFiles(pattern string, count int) {
	r.lab.Helper()
	r.await("there is "+pattern, func() bool { return len(r.lab.glob(pattern)) >= count })
}
