// Package conn reaches targets, as the login user or as another. The kinds of connection are in the package
// connector, and the ways to become a user in become.
//
//	Target      a task's view: resolved settings, made for each task and host, and cheap
//	  Endpoint    the settings that decide a login; the Pool has one slot for each
//	    link        a slot's present connection, made on first use
//	      agent       one for each become user, started on first use
package conn

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/sync/errgroup"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/target/agent/agentfile"
	"github.com/playwarden/playwarden/host/internal/target/agent/forkserver"
	"github.com/playwarden/playwarden/host/internal/target/conn/connector"
	"github.com/playwarden/playwarden/host/internal/target/conn/option"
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
	// KeepWays has each Target remember its Way.
	KeepWays bool
	// Own, if set, has the project's own connection and become plugins.
	Own *option.OwnPlugins
}

// Defaults are the command line's passwords. They beat settings, and lose to variables.
type Defaults = option.Passwords

var errPoolClosed = errors.New("the run has closed its connections")

// Pool holds a run's connections. It is safe for concurrent use.
type Pool struct {
	options Options
	// programs holds the plain and the web agents.
	programs map[bool]func() []*program
	secrets  sync.Map
	ctx      context.Context
	cancel   context.CancelFunc

	// cancelled has a key for each agent on which a call was cancelled.
	cancelled sync.Map
	// run tells this run from others on a target, and ledgers holds the local connection's, by remote_tmp.
	run     string
	ledgers sync.Map
	// pythons serves local connections, as an agent's own pool does the others.
	pythons forkserver.Pool

	shared     *connector.Shared
	fileBudget int
	// closing counts the links that are being closed.
	closing sync.WaitGroup
	// lastActivity is when a request last began or ended. A link that has not been heard since lastDoubt may be dead.
	lastActivity, lastDoubt atomic.Int64

	// mu guards what follows, and the counts in every link and agent.
	mu    sync.Mutex
	slots map[connector.Endpoint]*slot
	files int
	// userAgents holds the agents of become users other than root.
	userAgents map[machine][]*agent
}

// slot is the place of an endpoint's connection.
type slot struct {
	connector.Endpoint
	link *link
	// retryUntil is how long logins are tried again, after the host has fallen silent.
	retryUntil time.Time
	// rulesHidden says that listing what the user may run needs a password that we do not have.
	rulesHidden atomic.Bool
	// distance is Target.Distance.
	distance atomic.Int64
}

// NewPool returns a pool that has no connections yet.
func NewPool(o Options) *Pool {
	if o.Log == nil {
		o.Log = hclog.NewNullLogger()
	}
	p := &Pool{
		options: o, run: rand.Text()[:10], fileBudget: fileBudget(config.Forks.Get(o.Config)),
		slots: map[connector.Endpoint]*slot{}, userAgents: map[machine][]*agent{},
	}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.programs = map[bool]func() []*program{}
	for _, web := range []bool{false, true} {
		p.programs[web] = sync.OnceValue(func() []*program { return loadPrograms(o.Agent, web) })
	}
	dialer := &sshdial.Dialer{Context: p.ctx, Terminal: o.Terminal, Log: o.Log, Warn: o.Warn, Secret: p.noteSecret}
	p.shared = &connector.Shared{Config: o.Config, SSH: dialer}
	for _, secret := range option.ConfiguredSecrets(o.Config) {
		p.noteSecret(secret)
	}
	return p
}

// Close ends every connection. Each agent then kills what it started, async jobs aside, and exits.
func (p *Pool) Close() {
	defer p.closeLedgers()
	defer p.pythons.Dismiss()
	p.awaitKills()
	p.mu.Lock()
	p.cancel()
	var links []*link
	for _, s := range p.slots {
		if s.link != nil {
			links = append(links, s.link)
		}
	}
	p.mu.Unlock()
	// Closing may run a program, so several links are closed at once, but not all.
	var group errgroup.Group
	group.SetLimit(8)
	for _, l := range links {
		group.Go(func() error {
			l.close()
			return nil
		})
	}
	_ = group.Wait() // Nothing fails.
	p.closing.Wait()
}

func (p *Pool) slotFor(e connector.Endpoint) *slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.slots[e]
	if s == nil {
		s = &slot{Endpoint: e}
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
