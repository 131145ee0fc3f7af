package forkserver

import (
	"context"
	_ "embed"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/playwarden/playwarden/internal/filestamp"
)

//go:embed server.py
var serverSource string

// server is one interpreter that runs server.py, which also describes what the two say to each other.
type server struct {
	key     key
	process *os.Process
	control *os.File
	started time.Time
	exited  chan struct{}
	// served says that it has forked at least once.
	served atomic.Bool
	// users and idle belong to the pool's lock.
	users int
	idle  *time.Timer

	mu     sync.Mutex
	stamps map[string]filestamp.Stamp
}

// socketPair returns the end that this process keeps, on which deadlines work, and the end for the server.
func socketPair(kind int) (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, kind, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	_ = syscall.SetNonblock(pair[0], true) // It cannot fail on a new socket.
	return os.NewFile(uintptr(pair[0]), "socket"), os.NewFile(uintptr(pair[1]), "socket"), nil
}

func startServer(k key, command Command, program string) (*server, error) {
	control, theirs, err := socketPair(syscall.SOCK_SEQPACKET)
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	// Its outputs are pipes, as a call's are, since Python sets up its streams by what they are at the start.
	cmd := &exec.Cmd{
		Path: command.Path, Args: command.Argv, Env: command.Env, Dir: command.Dir,
		Stdin: strings.NewReader(program + "\n" + serverSource + "\nserve(warm_up, main)\n"), Stdout: io.Discard, Stderr: io.Discard,
		ExtraFiles: []*os.File{theirs}, SysProcAttr: &syscall.SysProcAttr{Setsid: true}, WaitDelay: time.Millisecond,
	}
	s := &server{key: k, control: control, started: time.Now(), exited: make(chan struct{}), stamps: map[string]filestamp.Stamp{}}
	if err := cmd.Start(); err != nil {
		control.Close()
		return nil, err
	}
	s.process = cmd.Process
	go func() {
		defer close(s.exited)
		_ = cmd.Wait() // Its calls notice how it ended.
	}()
	return s, nil
}

// stop ends a server that has no calls, and waits: userdel refuses a user who still has a process.
func (s *server) stop() {
	s.idle.Stop()
	s.control.Close()
	_ = s.process.Kill() // It may have ended already.
	select {
	case <-s.exited:
	case <-time.After(2 * time.Second): // It hangs on a file system.
	}
}

// outdated reports whether the server has ended, or a new one would differ.
func (s *server) outdated() bool {
	select {
	case <-s.exited:
		return true
	default:
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for path, stamp := range s.stamps {
		if !stamp.Unchanged(filestamp.Of(path)) {
			return true
		}
	}
	return false
}

// watch notes files that the server has read. They can only be stamped afterwards, so one that has changed since the
// server started may have been read before that, and gets the stamp that matches nothing.
func (s *server) watch(encoded []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range encoded {
		path, _ := hex.DecodeString(text) // The server wrote it.
		stamp := filestamp.Of(string(path))
		if stamp.Changed().After(s.started) {
			stamp = filestamp.Stamp{}
		}
		s.stamps[string(path)] = stamp
	}
}

// message is a line on a call's socket.
type message struct {
	Watch []string
	PID   int
	Exit  *int
}

// Process is a call that has been forked. It leads a session of its own.
type Process struct {
	PID      int
	channel  *os.File
	messages *json.Decoder
	release  func(broken bool)
}

// fork starts a call. After an error, nothing of it has run.
func (s *server) fork(ctx context.Context, call *Call, stdout, stderr *os.File) (*Process, error) {
	channel, theirs, err := socketPair(syscall.SOCK_STREAM)
	if err != nil {
		return nil, err
	}
	err = s.send(theirs, stdout, stderr)
	theirs.Close()
	p := &Process{channel: channel, messages: json.NewDecoder(channel)}
	if err == nil {
		err = s.greet(ctx, p, call.Setup)
	}
	if err == nil {
		s.served.Store(true)
		err = sendText(channel, call.Input)
	}
	if err != nil {
		channel.Close()
		return nil, err
	}
	return p, nil
}

// send passes files to the server. A server so far behind that its queue is full is an error.
func (s *server) send(files ...*os.File) error {
	var descriptors []int
	for _, file := range files {
		descriptors = append(descriptors, int(file.Fd())) // This also makes them block, as programs expect.
	}
	control, err := s.control.SyscallConn()
	if err != nil {
		return err
	}
	closed := control.Control(func(fd uintptr) {
		err = syscall.Sendmsg(int(fd), []byte{0}, syscall.UnixRights(descriptors...), nil, 0)
	})
	return errors.Join(closed, err)
}

// greet sends the setup, and waits until there is a process.
func (s *server) greet(ctx context.Context, p *Process, setup string) error {
	stop := context.AfterFunc(ctx, func() { p.channel.Close() })
	err := sendText(p.channel, setup)
	for err == nil && p.PID == 0 {
		var m message
		if err = p.messages.Decode(&m); m.Exit != nil {
			err = errLost
		}
		s.watch(m.Watch)
		p.PID = m.PID
	}
	if !stop() {
		return ctx.Err()
	}
	return err
}

func sendText(channel io.Writer, text string) error {
	_, err := channel.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(text))), text...))
	return err
}

var errLost = errors.New("the Python that had started the module was killed, so the module was stopped")

// Wait returns the exit code, or minus the signal that killed the process. After an error, it may still be running.
func (p *Process) Wait() (int, error) {
	var m message
	err := p.messages.Decode(&m)
	p.channel.Close()
	lost := err != nil || m.Exit == nil
	p.release(lost)
	if lost {
		return 0, errLost
	}
	return *m.Exit, nil
}
