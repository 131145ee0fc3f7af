package sshdial

import (
	"encoding/binary"
	"errors"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"
)

// ErrBusy says that the server allows no more sessions on this connection for now.
var ErrBusy = errors.New("the server allows no more sessions (see MaxSessions)")

// Session is a running command. Its channel is the command's input and output.
type Session struct {
	ssh.Channel
	ended chan struct{}
	code  *int
}

// Start runs a command line in two round trips, on a terminal with these modes unless they are nil.
func (c *Client) Start(line string, modes ssh.TerminalModes) (*Session, error) {
	channel, requests, err := c.ssh.OpenChannel("session", nil)
	if _, refused := errors.AsType[*ssh.OpenChannelError](err); refused {
		return nil, ErrBusy
	} else if err != nil {
		c.Close()
		return nil, err
	}
	s := &Session{Channel: channel, ended: make(chan struct{})}
	go s.awaitExit(requests)

	// Only the last request waits for an answer. A server may decline the others, as it may for ssh.
	if c.forwardAgent {
		_, _ = s.SendRequest("auth-agent-req@openssh.com", false, nil)
	}
	if modes != nil {
		var encoded []byte
		for mode, value := range modes {
			encoded = binary.BigEndian.AppendUint32(append(encoded, mode), value)
		}
		s.tell("pty-req", struct {
			Term                         string
			Columns, Rows, Width, Height uint32
			Modes                        []byte
		}{Term: "dumb", Modes: append(encoded, 0)})
	}
	for _, entry := range c.env {
		name, value, _ := strings.Cut(entry, "=")
		s.tell("env", struct{ Name, Value string }{name, value})
	}
	ok, err := s.SendRequest("exec", true, ssh.Marshal(struct{ Line string }{line}))
	c.wire.hurry.Store(nil)
	if err == nil && !ok {
		err = errors.New("the server refuses to run commands")
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// tell sends a request that has no answer. If the connection is lost, the next read says so.
func (s *Session) tell(name string, payload any) {
	_, _ = s.SendRequest(name, false, ssh.Marshal(payload))
}

func (s *Session) awaitExit(requests <-chan *ssh.Request) {
	defer close(s.ended)
	for request := range requests {
		var signal struct {
			Name string
			Rest []byte `ssh:"rest"`
		}
		switch {
		case request.Type == "exit-status" && len(request.Payload) == 4:
			s.code = new(int(binary.BigEndian.Uint32(request.Payload)))
		case request.Type == "exit-signal" && ssh.Unmarshal(request.Payload, &signal) == nil:
			s.code = new(-max(int(unix.SignalNum("SIG"+signal.Name)), 1))
		}
		_ = request.Reply(false, nil)
	}
}

// Wait returns the exit code, or minus the signal.
func (s *Session) Wait() (int, error) {
	if <-s.ended; s.code == nil {
		return 0, errors.New("the command's session ended without an exit code")
	}
	return *s.code, nil
}

// Terminate sends SIGTERM to the command's process group, and waits at most so long for the session to end.
func (s *Session) Terminate(patience time.Duration) {
	go s.tell("signal", struct{ Name string }{"TERM"}) // It blocks on a connection that has stalled.
	select {
	case <-s.ended:
	case <-time.After(patience):
	}
}

// Kill signals the command's process group, and closes the session. SIGTERM comes first, since sudo passes that on.
func (s *Session) Kill() {
	s.tell("signal", struct{ Name string }{"TERM"})
	time.Sleep(100 * time.Millisecond)
	s.tell("signal", struct{ Name string }{"KILL"})
	s.Close()
}
