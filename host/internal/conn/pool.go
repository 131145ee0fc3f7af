// Package conn reaches targets: locally or over SSH, as the login user or as another.
//
//	Target      a task's view: resolved settings, made for each task and host, and cheap
//	  endpoint    the settings that decide a login; the Pool has one slot for each
//	    link        a slot's present connection, made on first use
//	      agent       one for each become user, started on first use
package conn

import (
	"context"
	"errors"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/playwarden/playwarden/host/internal/config"
	"github.com/playwarden/playwarden/host/internal/diag"
	"github.com/playwarden/playwarden/host/internal/terminal"
)

// Options configure a Pool. Each may be left out.
type Options struct {
	Config *config.Config
	// Agent returns the agent for a platform, if there is one.
	Agent    func(goos, goarch string) ([]byte, bool)
	Terminal *terminal.Terminal
	Log      hclog.Logger
	Warn     diag.Warn
	// Secret is told each password and private key before it is used.
	Secret   func(string)
	Defaults Defaults
}

// Defaults are the command line's flags. They beat settings, and lose to keywords and variables.
type Defaults struct {
	Password, BecomePassword    string
	PrivateKey                  string
	SSHCommonArgs, SSHExtraArgs string
	// Timeout is in seconds.
	Timeout int
}

// UnreachableError says that a host could not be reached, or was lost.
type UnreachableError struct {
	Err error
}

func (e *UnreachableError) Error() string { return e.Err.Error() }
func (e *UnreachableError) Unwrap() error { return e.Err }

var errPoolClosed = errors.New("the run has closed its connections")

// Pool holds a run's connections. It is safe for concurrent use.
type Pool struct {
	options  Options
	programs func() []*program
	secrets  sync.Map
	ctx      context.Context
	cancel   context.CancelFunc

	// mu guards slots, and the counts in every link and agent.
	mu    sync.Mutex
	slots map[endpoint]*slot
}

// slot is the place of an endpoint's connection.
type slot struct {
	endpoint
	link *link
}

// NewPool returns a pool that has no connections yet.
func NewPool(o Options) *Pool {
	if o.Log == nil {
		o.Log = hclog.NewNullLogger()
	}
	p := &Pool{options: o, slots: map[endpoint]*slot{}}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.programs = sync.OnceValue(func() []*program { return loadPrograms(o.Agent) })
	return p
}

// Close ends every connection. Each agent then kills what it started, async jobs aside, and exits.
func (p *Pool) Close() {
	p.cancel()
	p.mu.Lock()
	var links []*link
	for _, s := range p.slots {
		if s.link != nil {
			links = append(links, s.link)
		}
	}
	p.mu.Unlock()
	for _, l := range links {
		l.close()
	}
}

func (p *Pool) slotFor(e endpoint) *slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.slots[e]
	if s == nil {
		s = &slot{endpoint: e}
		p.slots[e] = s
	}
	return s
}

func (p *Pool) noteSecret(text string) {
	if text == "" || p.options.Secret == nil {
		return
	}
	if _, known := p.secrets.Load(text); !known {
		p.options.Secret(text)
		p.secrets.Store(text, true)
	}
}
