package ops

import (
	"context"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
)

// Wiring says where a program meets the stream that it is attached to.
type Wiring string

// The wirings. What the stream does not take of the program's outputs is in its Exit.
const (
	// Standard is the program's standard input and output.
	Standard Wiring = "standard"
	// Extra is two more descriptors: the program writes to 3, and reads from 4.
	Extra Wiring = "extra"
	// Terminal is the program's terminal.
	Terminal Wiring = "terminal"
)

// Attach runs a batch of one Exec, whose program reads from in and writes to out while it runs. A Read of in may
// still be under way when it returns.
func (m Machine) Attach(ctx context.Context, batch Batch, wiring Wiring, in io.Reader, out io.Writer) (reply abi.Reply) {
	if len(batch.Ops) != 1 || batch.Ops[0].Exec == nil || batch.Ops[0].Exec.Job != nil {
		return abi.Reply{Error: failure(abi.CodeFailed, "only one program at a time can be attached, and no job")}
	}
	op := batch.Ops[0].Exec
	ours, theirs, err := plumb(wiring, op.Terminal != nil && op.Terminal.Echo)
	defer ours.close()
	defer theirs.close()
	if err != nil {
		return abi.Reply{Error: Describe(err)}
	}
	go func() {
		_, _ = io.Copy(ours.in, in) // The program is free to stop reading.
		if wiring != Terminal {
			ours.in.Close()
		}
		_, _ = io.Copy(io.Discard, in) // Its writer must not wait for that.
	}()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	output := &lingering{file: ours.out}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		if _, err := io.Copy(out, output); err != nil {
			stop(err)
		}
	}()
	c := &batchRun{Machine: m, Batch: batch, ctx: ctx, wire: func(cmd *exec.Cmd) { theirs.wire(cmd, wiring) }}
	if err := c.runWithin(0, batch.Ops[0], &reply); err != nil {
		reply.Error = Describe(err)
	}
	theirs.close()
	output.end()
	<-drained
	return reply
}

// ends is one side of a program's input and output.
type ends struct{ in, out *os.File }

func (e ends) close() {
	e.in.Close()
	e.out.Close()
}

func (e ends) wire(cmd *exec.Cmd, wiring Wiring) {
	switch wiring {
	case Extra:
		cmd.ExtraFiles = []*os.File{e.out, e.in}
	case Terminal:
		cmd.Stdin, cmd.Stdout, cmd.Stderr = e.in, e.out, e.out
		cmd.SysProcAttr.Setctty = true
	default:
		cmd.Stdin, cmd.Stdout = e.in, e.out
	}
}

func plumb(wiring Wiring, echo bool) (ours, theirs ends, err error) {
	if wiring != Terminal {
		if theirs.in, ours.in, err = os.Pipe(); err == nil {
			ours.out, theirs.out, err = os.Pipe()
		}
		return ours, theirs, err
	}
	master, tty, err := OpenTerminal()
	if err != nil {
		return ours, theirs, err
	}
	ours, theirs = ends{master, master}, ends{tty, tty}
	err = pty.Setsize(tty, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil || echo {
		return ours, theirs, err
	}
	state, err := unix.IoctlGetTermios(int(tty.Fd()), getTermios)
	if err == nil {
		state.Lflag &^= unix.ECHO
		err = unix.IoctlSetTermios(int(tty.Fd()), setTermios, state)
	}
	return ours, theirs, err
}

// OpenTerminal returns both sides of a new terminal. The master's Close and deadlines interrupt a Read.
func OpenTerminal() (master, tty *os.File, err error) {
	blocking, tty, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		tty.Close()
		return nil, nil, err
	}
	_ = unix.SetNonblock(fd, true) // It cannot fail for a descriptor that was just made.
	return os.NewFile(uintptr(fd), blocking.Name()), tty, nil
}

// lingering reads a program's output. Once the program has ended, it takes what is left, but neither waits long for
// a daemon that holds the other end nor listens to it for ever.
type lingering struct {
	file  *os.File
	ended atomic.Bool
	late  int
}

func (l *lingering) end() {
	l.ended.Store(true)
	_ = l.file.SetReadDeadline(time.Now().Add(linger))
}

func (l *lingering) Read(p []byte) (int, error) {
	const maxLateReads = 64
	if l.ended.Load() {
		l.late++
		_ = l.file.SetReadDeadline(time.Now().Add(linger))
	}
	n, err := l.file.Read(p)
	if err != nil || l.late > maxLateReads { // A terminal ends with EIO.
		return n, io.EOF
	}
	return n, nil
}
