package sshdial

import (
	"bytes"
	"cmp"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// proxyConn talks to a ProxyCommand.
type proxyConn struct {
	net.Conn
	stop func()
}

func (p proxyConn) Close() error {
	defer p.stop()
	return p.Conn.Close()
}

func startProxy(command string) (*wire, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	// The command keeps the terminal, on which it may ask questions, but must survive the operator's first Ctrl-C.
	// As for ssh, it is a line for the operator's own shell.
	cmd := exec.Command("/bin/sh", "-c", `trap '' INT; exec "$0" -c "exec $1"`, cmp.Or(os.Getenv("SHELL"), "/bin/sh"), command)
	said := &firstBytes{new(bytes.Buffer), 1 << 10}
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = theirs, theirs, said, time.Second
	if err := cmd.Start(); err != nil {
		ours.Close()
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait() // What it said is the better explanation.
	}()
	stop := sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGHUP)
		time.AfterFunc(time.Second, func() { _ = cmd.Process.Kill() })
	})
	return &wire{Conn: proxyConn{ours, stop}, files: 3, complaint: func() string {
		<-exited
		return strings.Join(strings.Fields(said.kept.String()), " ")
	}}, nil
}

func socketPair() (net.Conn, *os.File, error) {
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	ours, theirs := os.NewFile(uintptr(fds[0]), "proxy"), os.NewFile(uintptr(fds[1]), "proxy")
	defer ours.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		theirs.Close()
	}
	return conn, theirs, err
}

// firstBytes keeps the start of what it is given.
type firstBytes struct {
	kept  *bytes.Buffer
	limit int
}

func (b *firstBytes) Write(p []byte) (int, error) {
	b.kept.Write(p[:min(len(p), b.limit-b.kept.Len())])
	return len(p), nil
}
