package conn

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/playwarden/playwarden/host/internal/target/conn/become"
	"github.com/playwarden/playwarden/host/internal/target/conn/connector"
)

// link is one connection, with the agents that run over it.
type link struct {
	*slot
	pool *Pool
	// ctx ends when the link is closed, and takes its agents with it.
	ctx    context.Context
	cancel context.CancelFunc
	once   sync.Once

	login      sharedWork
	connection *connector.Connection // set if login succeeded
	// lastHeard is when the target last answered, in Unix nanoseconds.
	lastHeard atomic.Int64

	// Guarded by the pool's mutex.
	users  int
	files  int // descriptors that count against the budget
	agents map[launch]*agent
	// lastTask has acquired the link last, after it had been idle for idleBefore.
	lastTask   *task
	idleBefore time.Duration
	// accountChanged says that a new login would have other groups, limits or variables.
	accountChanged bool
	// timeLimited says, where it is known, whether a become method ends its command after a time.
	timeLimited map[become.Become]bool
}

func (l *link) name() string {
	if l.Local {
		return "the local connection"
	}
	return "the connection to " + l.Host
}

func (l *link) broken() bool {
	return l.login.finished() && (l.login.err != nil || l.connection.Err() != nil)
}

// acquire returns the target's link, after logging in if there is no live one. The caller must release it.
// With once, a login gets a single attempt.
func (t *Target) acquire(ctx context.Context, once bool) (*link, error) {
	p, s := t.pool, t.slot
	p.mu.Lock()
	if p.ctx.Err() != nil {
		p.mu.Unlock()
		return nil, errPoolClosed
	}
	if l := s.link; l != nil {
		l.noteTaskLocked(t.task)
		if l.broken() || l.outdatedLocked() {
			p.retireLocked(s)
		}
	}
	l := s.link
	if l == nil {
		l = &link{slot: s, pool: p, agents: map[launch]*agent{}, timeLimited: map[become.Become]bool{}, lastTask: t.task}
		l.ctx, l.cancel = context.WithCancel(p.ctx)
		retries, until := s.Retries, s.retryUntil
		if once {
			retries, until = 0, time.Time{}
		}
		l.login.begin(func() error { return l.dial(retries, until) })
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

func (l *link) release() {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	l.users--
	if l.users == 0 && l.link != l {
		l.closeLater()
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
		l.closeLater()
	}
	s.link = nil
}

// closeLater is called with the pool's mutex held. The pool waits for it, since closing may stop a process.
func (l *link) closeLater() {
	if l.pool.ctx.Err() != nil {
		go l.close()
		return
	}
	l.pool.closing.Go(l.close)
}

func (l *link) close() {
	l.once.Do(func() {
		l.cancel()
		if l.login.wait(context.Background()) == nil {
			l.connection.Close()
		}
		l.setFiles(0)
	})
}

// start starts a command. If the server allows no more, it stops an idle agent, or waits for other tasks.
func (l *link) start(ctx context.Context, c connector.Command) (*connector.Process, error) {
	deadline := time.Now().Add(l.Timeout)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		proc, err := l.connection.Start(c)
		busy := errors.Is(err, connector.ErrBusy)
		switch {
		case err == nil:
			return proc, nil
		case busy && l.makeRoom():
			deadline = time.Now().Add(l.Timeout)
		case !busy || time.Now().After(deadline):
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
			a.session.HangUp()
			return true
		}
		busy = true
	}
	return busy
}

// agent returns a running agent, after starting one if need be. The caller must release it.
func (l *link) agent(ctx context.Context, how launch, user *task) (*agent, error) {
	l.pool.mu.Lock()
	a := l.agents[how]
	if a != nil && a.startedFor != user && a.timeLimited.Load() {
		l.retireAgentLocked(a)
		a = nil
	}
	if a == nil || a.start.finished() && (a.start.err != nil || a.client.Err() != nil) {
		a = &agent{link: l, launch: how, startedFor: user, startedAt: time.Now()}
		a.timeLimited.Store(l.timeLimited[how.become])
		a.start.begin(a.boot)
		l.agents[how] = a
		l.pool.noteAgentLocked(a)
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
		a.session.HangUp()
	}
}

// retireAgentLocked has the next task start a new agent. The old one stops when its last user releases it.
func (l *link) retireAgentLocked(a *agent) {
	if l.agents[a.launch] == a {
		delete(l.agents, a.launch)
	}
	if a.users == 0 && a.running() {
		a.session.HangUp()
	}
}
