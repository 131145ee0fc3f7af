package conn

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// localTransport starts commands on the controller.
type localTransport struct{}

func (localTransport) user() string  { return fmt.Sprint(os.Geteuid()) }
func (localTransport) suspect() bool { return false }
func (localTransport) err() error    { return nil }
func (localTransport) close()        {}

func (localTransport) start(c command) (*process, error) {
	cmd := exec.Command("/bin/sh", "-c", c.line)
	cmd.Dir = c.dir
	// A process group of its own keeps the operator's first Ctrl-C from reaching it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: c.tty != noTTY}
	if c.keepTerminal && c.tty == noTTY {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	}
	ours, theirs, err := plumb(c.tty)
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
	proc := &process{stdin: ours[0], stdout: ours[1], stderr: ours[2]}
	if c.tty != noTTY {
		proc.stderr = strings.NewReader("")
	}
	var killing sync.Mutex // held until the last signal is sent, which the command's children may need
	proc.wait = func() (int, error) {
		<-exited
		killing.Lock()
		defer killing.Unlock()
		return ops.ExitCode(cmd.ProcessState), nil
	}
	proc.hangUp = sync.OnceFunc(func() { closeAll(ours) })
	proc.kill = sync.OnceFunc(func() {
		killing.Lock()
		proc.hangUp()
		// sudo passes SIGTERM on to a command that we may not signal ourselves.
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		time.AfterFunc(100*time.Millisecond, func() {
			defer killing.Unlock()
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		})
	})
	return proc, nil
}

// plumb returns both ends of a command's input, output and error output.
func plumb(mode ttyMode) (ours, theirs [3]*os.File, err error) {
	if mode == noTTY {
		theirs[0], ours[0], err = os.Pipe()
		for i := 1; i < 3 && err == nil; i++ {
			ours[i], theirs[i], err = os.Pipe()
		}
		return ours, theirs, err
	}
	master, tty, err := ops.OpenTerminal()
	if err != nil {
		return ours, theirs, err
	}
	if mode == binaryTTY {
		_, err = term.MakeRaw(int(tty.Fd()))
	}
	return [3]*os.File{master, master, master}, [3]*os.File{tty, tty, tty}, err
}

func closeAll(files [3]*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// allowsPrograms fails for a folder on a file system that is mounted noexec.
func allowsPrograms(dir string) error {
	probe, err := os.CreateTemp(dir, "upload-")
	if err != nil {
		return err
	}
	defer os.Remove(probe.Name())
	defer probe.Close()
	if probe.Chmod(0o700) != nil || unix.Access(probe.Name(), unix.X_OK) != nil {
		return fmt.Errorf("programs cannot be run in %s", dir)
	}
	return nil
}
