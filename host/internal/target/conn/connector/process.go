package connector

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// terminalInput gives a program a terminal as its input, and pipes for its outputs.
const terminalInput Terminal = -1

// startProcess starts a program on the controller.
func startProcess(cmd *exec.Cmd, terminal Terminal, keepOperatorsTerminal bool) (*Process, error) {
	// A process group of its own keeps the operator's first Ctrl-C from reaching it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: terminal != NoTerminal && terminal != terminalInput}
	if keepOperatorsTerminal && terminal == NoTerminal {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	}
	ours, theirs, err := openStreams(terminal)
	if err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]
		err = cmd.Start()
	}
	closeAll(theirs)
	if err != nil {
		closeAll(ours)
		return nil, err
	}

	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait() // The outcome is in ProcessState.
		for _, file := range ours[1:] {
			_ = file.SetReadDeadline(time.Now().Add(time.Second)) // A daemon may hold the other end.
		}
	}()
	proc := &Process{Stdin: ours[0], Stdout: ours[1], Stderr: ours[2]}
	if ours[2] == ours[1] {
		proc.Stderr = strings.NewReader("")
	}
	var killing sync.Mutex // held until the last signal is sent, which the command's children may need
	proc.Wait = func() (int, error) {
		<-exited
		killing.Lock()
		defer killing.Unlock()
		return ops.ExitCode(cmd.ProcessState), nil
	}
	hangUp := sync.OnceFunc(func() { closeAll(ours) })
	proc.HangUp = hangUp
	proc.Terminate = func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		// The group exists for as long as it has a process, even one that we may not signal.
		gone := func() bool { return errors.Is(syscall.Kill(-cmd.Process.Pid, 0), syscall.ESRCH) }
		for deadline := time.Now().Add(ops.Grace); !gone() && time.Now().Before(deadline); {
			time.Sleep(20 * time.Millisecond)
		}
	}
	proc.Kill = sync.OnceFunc(func() {
		killing.Lock()
		hangUp()
		// sudo passes SIGTERM on to a command that we may not signal ourselves.
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		time.AfterFunc(100*time.Millisecond, func() {
			defer killing.Unlock()
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		})
	})
	return proc, nil
}

// openStreams returns both ends of a command's input, output and error output.
func openStreams(mode Terminal) (ours, theirs [3]*os.File, err error) {
	if mode == NoTerminal || mode == terminalInput {
		if mode == NoTerminal {
			theirs[0], ours[0], err = os.Pipe()
		} else {
			ours[0], theirs[0], err = ops.OpenTerminal()
		}
		for i := 1; i < 3 && err == nil; i++ {
			ours[i], theirs[i], err = os.Pipe()
		}
		return ours, theirs, err
	}
	master, tty, err := ops.OpenTerminal()
	if err != nil {
		return ours, theirs, err
	}
	if mode == BinaryTerminal {
		_, err = term.MakeRaw(int(tty.Fd()))
	}
	return [3]*os.File{master, master, master}, [3]*os.File{tty, tty, tty}, err
}

func closeAll(files [3]*os.File) {
	for _, file := range files {
		file.Close()
	}
}
