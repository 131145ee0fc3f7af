package connector

import (
	"io"
	"sync"

	"golang.org/x/crypto/ssh"

	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn/sshdial"
)

// builtinSSH starts commands with Playwarden's own SSH client.
type builtinSSH struct{ *sshdial.Client }

func builtinConnection(client *sshdial.Client) *Connection {
	return &Connection{
		Transport: builtinSSH{client}, User: client.Host.User, Suspect: client.Suspect, HasTerminals: true, Files: client.Files(),
		Persist: client.Host.Persist(), Outdated: client.Host.Outdated, Ping: client.Ping,
	}
}

var terminalModes = map[Terminal]ssh.TerminalModes{TextTerminal: {}, BinaryTerminal: {ssh.ECHO: 0, ssh.OPOST: 0}}

func (t builtinSSH) Start(c Command) (*Process, error) {
	s, err := t.Client.Start(c.Line, terminalModes[c.Terminal])
	if err != nil {
		return nil, err
	}
	// The outputs pass through pipes, so that hanging up ends a read at once, whatever the server does.
	stdout, stderr := interruptible(s, 32<<10), interruptible(s.Stderr(), 1<<10)
	var ending sync.Once
	end := func(remote func()) func() {
		return func() {
			ending.Do(func() {
				stdout.Close()
				stderr.Close()
				go remote()
			})
		}
	}
	return &Process{
		Stdin: sessionInput{s}, Stdout: stdout, Stderr: stderr, Wait: s.Wait, HangUp: end(func() { s.Close() }), Kill: end(s.Kill),
		Terminate: func() { s.Terminate(ops.Grace) },
	}, nil
}

func interruptible(from io.Reader, size int) io.ReadCloser {
	r, w := io.Pipe()
	go func() {
		_, err := io.CopyBuffer(w, struct{ io.Reader }{from}, make([]byte, size))
		w.CloseWithError(err)
	}()
	return r
}

// sessionInput closes only the command's input.
type sessionInput struct{ *sshdial.Session }

func (in sessionInput) Close() error { return in.CloseWrite() }
