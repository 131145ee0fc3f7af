package conn

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/playwarden/playwarden/host/internal/target/conn/sshdial"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

// sshArgs returns the arguments that Ansible would give ssh, in its order: of two values for an option, the first wins.
func (p *Pool) sshArgs(e *endpoint) ([]string, error) {
	var given [3][]string
	for i, text := range []string{e.args, e.commonArgs, e.extraArgs} {
		var err error
		if given[i], err = shellwords.Split(text); err != nil {
			return nil, fmt.Errorf("the SSH arguments %q: %w", text, err)
		}
	}
	var own []string
	if !e.checkHostKey {
		own = append(own, "-o", "StrictHostKeyChecking=no")
	}
	if e.port != 0 {
		own = append(own, "-p", strconv.Itoa(e.port))
	}
	if e.keyFile != "" {
		own = append(own, "-o", "IdentityFile="+strconv.Quote(p.options.Config.ExpandUser(e.keyFile)))
	}
	if e.user != "" {
		own = append(own, "-l", e.user)
	}
	own = append(own, "-o", fmt.Sprintf("ConnectTimeout=%d", e.timeout/time.Second))
	return slices.Concat(given[0], own, given[1], given[2]), nil
}

func (l *link) dialSSH(retries int) (transport, error) {
	args, err := l.pool.sshArgs(&l.endpoint)
	if err != nil {
		return nil, err
	}
	login := sshdial.Login{
		Executable: l.executable, Args: args, Destination: l.host, Timeout: l.timeout,
		Password: l.password, Key: l.key, Passphrase: l.passphrase,
	}
	var starved time.Duration
	for pause := time.Duration(0); ; {
		if err := l.reserveFile(); err != nil {
			return nil, err
		}
		client, err := l.pool.dialer.Dial(l.ctx, login)
		if err == nil {
			l.setFiles(client.Files())
			return sshTransport{client}, nil
		}
		l.setFiles(0)
		_, refused := errors.AsType[sshdial.RefusedError](err)
		wait := pause
		switch {
		case sshdial.OutOfFiles(err) && starved < 30*l.timeout:
			if wait = 0; !l.pool.closeIdle() {
				wait = 50 * time.Millisecond
			}
			starved += wait
		case refused || retries <= 0:
			return nil, &UnreachableError{Err: err}
		default:
			retries, pause = retries-1, min(2*pause+time.Second, 30*time.Second)
		}
		if err := sleep(l.ctx, wait); err != nil {
			return nil, err
		}
	}
}

// reserveFile waits until the budget allows one more connection, and closes idle ones to that end.
func (l *link) reserveFile() error {
	p := l.pool
	for {
		p.mu.Lock()
		free := p.files < p.fileBudget
		if free {
			p.files, l.files = p.files+1, 1
		}
		p.mu.Unlock()
		if free {
			return nil
		}
		if !p.closeIdle() {
			if err := sleep(l.ctx, 10*time.Millisecond); err != nil {
				return err
			}
		}
	}
}

func (l *link) setFiles(n int) {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	l.pool.files += n - l.files
	l.files = n
}

// closeIdle closes a connection that no task is using, if there is one. Its host logs in again when it is next needed.
func (p *Pool) closeIdle() bool {
	var idle *link
	p.mu.Lock()
	for _, s := range p.slots {
		if l := s.link; l != nil && l.users == 0 && l.files > 0 {
			idle, s.link = l, nil
			break
		}
	}
	p.mu.Unlock()
	if idle != nil {
		idle.close()
	}
	return idle != nil
}

// sshTransport starts commands over SSH.
type sshTransport struct{ client *sshdial.Client }

func (t sshTransport) user() string  { return t.client.User }
func (t sshTransport) suspect() bool { return t.client.Suspect }
func (t sshTransport) err() error    { return t.client.Err() }
func (t sshTransport) close()        { t.client.Close() }

var terminalModes = map[ttyMode]ssh.TerminalModes{textTTY: {}, binaryTTY: {ssh.ECHO: 0, ssh.OPOST: 0}}

func (t sshTransport) start(c command) (*process, error) {
	s, err := t.client.Start(c.line, terminalModes[c.tty])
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
	return &process{
		stdin: sessionInput{s}, stdout: stdout, stderr: stderr, wait: s.Wait, hangUp: end(func() { s.Close() }), kill: end(s.Kill),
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
