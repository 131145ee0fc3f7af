// Package conn reaches targets: locally or over SSH, as the login user or as another.
//
//	Target      a task's view: resolved settings, made for each task and host, and cheap
//	  endpoint    the settings that decide a login; the Pool has one slot for each
//	    link        a slot's present connection, made on first use
//	      agent       one for each become user, started on first use
package conn

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/target/agent/agentfile"
	"github.com/playwarden/playwarden/host/internal/target/conn/sshconfig"
	"github.com/playwarden/playwarden/host/internal/target/conn/sshdial"
)

// Options configure a Pool. Each may be left out.
type Options struct {
	Config *config.Config
	// Agent returns an agent for Linux, or nil. Only the web agent must make HTTP requests.
	Agent    func(goarch string, web bool) *agentfile.File
	Terminal *terminal.Terminal
	Log      hclog.Logger
	Warn     diag.Warn
	// Secret is told each password and private key before it is used.
	Secret   func(string)
	Defaults Defaults
}

// Defaults are the command line's passwords. They beat settings, and lose to variables.
type Defaults struct {
	Password, BecomePassword string
}

var errPoolClosed = errors.New("the run has closed its connections")

// Pool holds a run's connections. It is safe for concurrent use.
type Pool struct {
	options Options
	// programs holds the plain and the web agents.
	programs map[bool]func() []*program
	secrets  sync.Map
	ctx      context.Context
	cancel   context.CancelFunc

	// scratches holds the private folder of each agent that was asked for it, by its client.
	scratches sync.Map
	// cancelled has a key for each agent on which a call was cancelled.
	cancelled sync.Map
	// run tells this run from others on a target, and ledgers holds the local connection's, by remote_tmp.
	run     string
	ledgers sync.Map

	dialer     *sshdial.Dialer
	fileBudget int

	// mu guards what follows, and the counts in every link and agent.
	mu    sync.Mutex
	slots map[endpoint]*slot
	files int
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
	p := &Pool{options: o, run: rand.Text()[:10], slots: map[endpoint]*slot{}, fileBudget: fileBudget(config.Forks.Get(o.Config))}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.programs = map[bool]func() []*program{}
	for _, web := range []bool{false, true} {
		p.programs[web] = sync.OnceValue(func() []*program { return loadPrograms(o.Agent, web) })
	}
	p.dialer = &sshdial.Dialer{Context: p.ctx, Terminal: o.Terminal, Log: o.Log, Warn: o.Warn, Secret: p.noteSecret}
	return p
}

// Close ends every connection. Each agent then kills what it started, async jobs aside, and exits.
func (p *Pool) Close() {
	defer p.closeLedgers()
	p.awaitKills()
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

// slotFor checks an endpoint's SSH arguments when it first sees it.
func (p *Pool) slotFor(e endpoint) (*slot, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.slots[e]; s != nil {
		return s, nil
	}
	s := &slot{endpoint: e}
	args, err := p.sshArgs(&s.endpoint)
	if err == nil {
		err = sshconfig.CheckArgs(args)
	}
	if err == nil {
		p.slots[e] = s
	}
	return s, err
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
