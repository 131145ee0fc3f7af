package conn

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/playwarden/playwarden/host/internal/target/conn/sshdial"
)

// transport starts shell commands on a target.
type transport interface {
	// start returns sshdial.ErrBusy if the target allows no more commands at once.
	start(c command) (*process, error)
	// user is who has logged in.
	user() string
	// suspect reports whether the target must be sent no password.
	suspect() bool
	// err returns why the connection ended, or nil while it lasts.
	err() error
	close()
}

// command is a line for the login shell.
type command struct {
	line string
	tty  ttyMode
	// dir and keepTerminal are for a local connection. The second keeps the operator's terminal as the controlling
	// one, since sudo remembers a password by it.
	dir          string
	keepTerminal bool
}

type ttyMode int

const (
	noTTY     ttyMode = iota
	textTTY           // as a person would have it: lines end in \r\n
	binaryTTY         // passes every byte unchanged
)

// process is a started command. With a terminal, stderr is empty.
type process struct {
	stdin          io.WriteCloser
	stdout, stderr io.Reader
	// wait returns the exit code, or minus the signal. It is called once the outputs have ended.
	wait func() (int, error)
	// hangUp ends the command's input and output, and kill also signals it. Both return at once, and may be repeated.
	hangUp, kill func()
}

// attempt is work that several tasks wait for, and that none of them can cancel for the others.
type attempt struct {
	done chan struct{}
	err  error
}

func (a *attempt) begin(work func() error) {
	a.done = make(chan struct{})
	go func() {
		defer close(a.done)
		a.err = work()
	}()
}

func (a *attempt) wait(ctx context.Context) error {
	select {
	case <-a.done:
		return a.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (a *attempt) finished() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

// link is one connection, with the agents that run over it.
type link struct {
	*slot
	pool *Pool
	// ctx ends when the link is closed, and takes its agents with it.
	ctx    context.Context
	cancel context.CancelFunc
	once   sync.Once

	login     attempt
	transport transport // set if login succeeded

	// Guarded by the pool's mutex.
	users  int
	files  int // descriptors that count against the budget
	agents map[launch]*agent
}

func (l *link) name() string {
	if l.local {
		return "the local connection"
	}
	return "the connection to " + l.host
}

func (l *link) broken() bool {
	return l.login.finished() && (l.login.err != nil || l.transport.err() != nil)
}

// acquire returns the slot's link, after logging in if there is no live one. The caller must release it.
func (p *Pool) acquire(ctx context.Context, s *slot, retries int) (*link, error) {
	p.mu.Lock()
	if p.ctx.Err() != nil {
		p.mu.Unlock()
		return nil, errPoolClosed
	}
	if s.link != nil && s.link.broken() {
		p.retireLocked(s)
	}
	l := s.link
	if l == nil {
		l = &link{slot: s, pool: p, agents: map[launch]*agent{}}
		l.ctx, l.cancel = context.WithCancel(p.ctx)
		l.login.begin(func() error { return l.connect(retries) })
		s.link = l
	}
	l.users++
	p.mu.Unlock()
	if err := l.login.wait(ctx); err != nil {
		l.release()
		return nil, err
	}
	return l, nil
}

func (l *link) connect(retries int) (err error) {
	if l.local {
		l.transport = localTransport{}
		return nil
	}
	l.transport, err = l.dialSSH(retries)
	return err
}

func (l *link) release() {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	if l.users--; l.users == 0 && l.link != l {
		go l.close()
	}
}

func (p *Pool) retire(s *slot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retireLocked(s)
}

// retireLocked takes a link out of its slot. Its last user closes it.
func (p *Pool) retireLocked(s *slot) {
	if l := s.link; l != nil && l.users == 0 {
		go l.close()
	}
	s.link = nil
}

func (l *link) close() {
	l.once.Do(func() {
		l.cancel()
		if l.login.wait(context.Background()) == nil {
			l.transport.close()
		}
		l.setFiles(0)
	})
}

// start starts a command. If the server allows no more, it stops an idle agent, or waits for other tasks.
func (l *link) start(ctx context.Context, c command) (*process, error) {
	deadline := time.Now().Add(l.timeout)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		proc, err := l.transport.start(c)
		switch {
		case err == nil:
			return proc, nil
		case errors.Is(err, sshdial.ErrBusy) && l.makeRoom():
			deadline = time.Now().Add(l.timeout)
		case !errors.Is(err, sshdial.ErrBusy) || time.Now().After(deadline):
			return nil, l.lost(err)
		}
		if err := sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// makeRoom stops an idle agent, and reports whether there is hope of a free session.
func (l *link) makeRoom() bool {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	busy := false
	for key, a := range l.agents {
		if !a.running() {
			continue
		}
		if a.users == 0 {
			delete(l.agents, key)
			a.session.hangUp()
			return true
		}
		busy = true
	}
	return busy
}

// agent returns a running agent, after starting one if need be. The caller must release it.
func (l *link) agent(ctx context.Context, how launch) (*agent, error) {
	l.pool.mu.Lock()
	a := l.agents[how]
	if a == nil || a.start.finished() && (a.start.err != nil || a.client.Err() != nil) {
		a = &agent{launch: how}
		a.start.begin(func() error { return a.boot(l, how) })
		l.agents[how] = a
	}
	a.users++
	l.pool.mu.Unlock()
	if err := a.start.wait(ctx); err != nil {
		l.releaseAgent(a)
		return nil, err
	}
	return a, nil
}

func (l *link) releaseAgent(a *agent) {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	a.users--
	if a.running() && (a.client.Err() != nil || a.users == 0 && l.agents[a.launch] != a) {
		a.session.hangUp()
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
