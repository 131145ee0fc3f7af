// Package sshdial logs in to SSH servers as OpenSSH's client would: directly or through a proxy, with the host's key
// checked, and with keys, certificates, an agent or a password. Dial uses the built-in client. Where that fails with an
// sshconfig.NeedsOpenSSH, DialOpenSSH can use the system's.
package sshdial

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/sync/singleflight"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/target/conn/hostkeys"
	"github.com/playwarden/playwarden/host/internal/target/conn/sshconfig"
)

// Dialer holds what a run's logins share. It is safe for concurrent use.
type Dialer struct {
	// Context ends the connections to jump hosts.
	Context  context.Context
	Terminal *terminal.Terminal
	Log      hclog.Logger
	Warn     diag.Warn
	// Secret is told each password that the operator types.
	Secret func(string)

	known hostkeys.Store
	// asking is held during a question, so that hosts that need the same answer ask once.
	asking sync.Mutex
	keys   sync.Map // by the text of a key and its passphrase, *privateKey
	// unlockSecrets holds an *unlockSecret for each question that OpenSSH's client has asked.
	unlockSecrets sync.Map

	jumpHosts sync.Map // by their arguments, *Client
	jumping   singleflight.Group
	bastions  bastions
	progress  atomic.Int64 // when a login last succeeded
}

// Login describes one login.
type Login struct {
	// Executable is OpenSSH's client, or a wrapper. Args are as for that.
	Executable  string
	Args        []string
	Destination string
	// Timeout holds unless the option ConnectTimeout is set.
	Timeout time.Duration

	Password string
	// Key is a private key's text. Passphrase opens it, and key files.
	Key, Passphrase string

	// jumps counts the logins that wait for this one.
	jumps int
}

// RefusedError is a failure that trying again would not mend: a bad setting, host key or credential.
type RefusedError struct{ error }

func (e RefusedError) Unwrap() error { return e.error }

// errTurnedAway marks a connection that was closed before the server spoke, as sshd does past MaxStartups.
var errTurnedAway = errors.New("the connection was closed before the server's greeting")

// OutOfFiles reports whether err is for lack of file descriptors. The resolver keeps only the text of such an error.
func OutOfFiles(err error) bool {
	return err != nil && strings.Contains(err.Error(), syscall.EMFILE.Error())
}

// Dial logs in. ctx bounds the login, not the connection.
func (d *Dialer) Dial(ctx context.Context, login Login) (*Client, error) {
	host, err := sshconfig.Resolve(ctx, login.Executable, login.Args, login.Destination)
	if err == nil {
		err = host.CheckBuiltin()
	}
	if err != nil {
		return nil, RefusedError{err}
	}
	if timeout := host.Duration("connecttimeout"); timeout > 0 {
		login.Timeout = timeout
	}
	start := time.Now()
	attempts := host.Number("connectionattempts", 1)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		h := &handshake{Dialer: d, Login: login, host: host}
		client, err := h.run(ctx)
		if err == nil {
			d.progress.Store(time.Now().UnixNano())
			d.Log.Debug("logged in", "user", host.User, "address", host.Address(), "took", time.Since(start))
			return client, nil
		}
		_, refused := errors.AsType[RefusedError](err)
		wait := pause/2 + rand.N(pause)
		switch {
		case errors.Is(err, errTurnedAway) && d.stillHopeful(start, login.Timeout):
		case h.asked && errors.Is(err, io.EOF) && !refused: // The server did not wait for the operator's answer.
		case attempts > 1 && !refused:
			attempts, wait = attempts-1, time.Second
		default:
			return nil, fmt.Errorf("cannot log in to %s as %s: %w", host.Address(), host.User, err)
		}
		d.Log.Debug("trying again", "address", host.Address(), "error", err)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, fmt.Errorf("cannot log in to %s: %w", host.Address(), err)
		}
	}
}

// stillHopeful reports whether a server that turns us away may only be busy: for one timeout, and then for as long
// as other logins get through, within reason.
func (d *Dialer) stillHopeful(start time.Time, timeout time.Duration) bool {
	waited := time.Since(start)
	return waited < timeout || time.Since(time.Unix(0, d.progress.Load())) < timeout && waited < 30*timeout
}
