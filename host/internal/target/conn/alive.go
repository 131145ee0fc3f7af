package conn

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// A host that is reset does not close its connections, so a link may be dead without our knowing. A request that only
// looks can be repeated over a new login. One that changes the host cannot, so the link is tested first. That costs a
// round trip, and so is done only when a reset is plausible: the run has waited, or has done what resets hosts.

const (
	// lull is how long no request on any host must begin or end for the run to count as having waited.
	lull = 2 * time.Second
	// longQuiet is how long a link may go unheard while the run is busy with other hosts.
	longQuiet = 30 * time.Second
	// outageTimeouts is for how many timeouts a host that has fallen silent between requests gets new logins.
	outageTimeouts = 12
)

var errSilent = errors.New("the host has been silent since the last task")

// noteActivity is called when a request begins or ends. With mayReset, it casts doubt on every link.
func (p *Pool) noteActivity(mayReset bool) {
	now := time.Now().UnixNano()
	if last := p.lastActivity.Swap(now); mayReset || now-last > int64(lull) {
		p.lastDoubt.Store(now)
	}
}

// mayResetHosts reports whether a batch is how playbooks reset a host or wait for one: a program or an HTTP request
// on the controller, or a wait for a port.
func (t *Target) mayResetHosts(list []abi.Op) bool {
	return slices.ContainsFunc(list, func(op abi.Op) bool {
		return op.Connect != nil || op.HTTP != nil || t.Local() && (op.Exec != nil || op.Raw != nil)
	})
}

func (l *link) noteHeard() { l.lastHeard.Store(time.Now().UnixNano()) }

func (l *link) inDoubt() bool {
	heard := l.lastHeard.Load()
	return !l.Local && (heard < l.pool.lastDoubt.Load() || time.Now().UnixNano()-heard > int64(longQuiet))
}

// acquireTested is acquire for a request that cannot be repeated.
func (t *Target) acquireTested(ctx context.Context) (*link, error) {
	l, err := t.acquire(ctx, false)
	if err != nil || !l.inDoubt() || l.answers(ctx) {
		return l, err
	}
	l.release()
	return t.acquire(ctx, false)
}

// answers asks the target for a sign of life. If none comes, the link is retired.
func (l *link) answers(ctx context.Context) bool {
	limited, cancel := context.WithTimeout(ctx, max(l.Timeout, 5*time.Second))
	defer cancel()
	ping := l.connection.Ping
	if ping == nil {
		ping = l.pingAgents
	}
	err := ping(limited)
	if err == nil {
		l.noteHeard()
	}
	if err == nil || ctx.Err() != nil {
		return true
	}
	l.pool.options.Log.Debug("the connection is dead", "host", l.Host, "error", err)
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	if l.link == l {
		l.pool.retireLocked(l.slot)
	}
	if limited.Err() != nil { // It may be an outage, which ssh would ride out.
		l.retryUntil = time.Now().Add(outageTimeouts * min(l.Timeout, time.Minute))
	}
	return false
}

// pingAgents is for a connection that has no ping of its own.
func (l *link) pingAgents(ctx context.Context) error {
	var running []*agent
	l.pool.mu.Lock()
	for _, a := range l.agents {
		if a.running() && a.client.Err() == nil {
			running = append(running, a)
		}
	}
	l.pool.mu.Unlock()
	problems := make([]error, len(running))
	var pings sync.WaitGroup
	for i, a := range running {
		pings.Go(func() { _, problems[i] = a.client.Do(ctx, ops.Batch{Ops: []abi.Op{{Ping: &abi.Ping{}}}}) })
	}
	pings.Wait()
	return errors.Join(problems...)
}

// watch returns a context that ends with errSilent if the link stops answering. It is for a request that can be
// repeated, and costs nothing if that is answered soon.
func (l *link) watch(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	timer := time.AfterFunc(lull, func() {
		for l.answers(ctx) {
			if sleep(ctx, l.Timeout) != nil {
				return
			}
		}
		cancel(errSilent)
	})
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}
