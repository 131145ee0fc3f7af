package sshdial

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/playwarden/playwarden/host/internal/target/conn/sshconfig"
)

var errClosed = errors.New("the connection was closed")

// Client is a connection that has logged in. It is safe for concurrent use.
type Client struct {
	Host *sshconfig.Host
	// Suspect says that the host's key is not the known one, and that it must be sent no password.
	Suspect bool

	ssh          *ssh.Client
	wire         *wire
	env          []string
	forwardAgent bool
	// lastPong is when Ping last succeeded, or else the login.
	lastPong atomic.Int64

	ending sync.Once
	ended  chan struct{}
	err    error
}

func (h *handshake) newClient(conn *ssh.Client, w *wire) *Client {
	c := &Client{Host: h.host, Suspect: h.suspect, ssh: conn, wire: w, ended: make(chan struct{})}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); sent(name, h.host.Words("sendenv")) {
			c.env = append(c.env, entry)
		}
	}
	c.env = append(c.env, h.host.Words("setenv")...)
	if h.host.Enabled("forwardagent", false) && !h.suspect && h.jumps == 0 {
		option := "forwardagent"
		if slices.Contains([]string{"yes", "true"}, strings.ToLower(h.host.Text(option))) {
			option = "identityagent"
		}
		c.forwardAgent = agent.ForwardToRemote(conn, h.agentSocket(option)) == nil // As for ssh, no agent is no error.
	}
	go func() {
		_ = conn.Wait() // Its error is rarely more than EOF.
		c.end(errClosed)
	}()
	c.lastPong.Store(time.Now().UnixNano())
	if interval := h.host.Duration("serveraliveinterval"); interval > 0 {
		go c.keepAlive(interval, max(h.host.Number("serveralivecountmax", 3), 1))
	} else {
		go c.keepAlive(h.Timeout, max(int(longestOutage/h.Timeout), 3))
	}
	return c
}

// longestOutage is how long a host may be silent, unless ServerAliveInterval says otherwise. It is about as long as
// Linux keeps resending to a silent peer, and so as long as ssh would ride out an outage.
const longestOutage = 15 * time.Minute

// Ping waits for a sign of life. Any byte counts, since the answer may be stuck behind a large file.
func (c *Client) Ping(ctx context.Context) error {
	reads, answered := c.wire.reads.Load(), make(chan error, 1)
	go func() {
		_, _, err := c.ssh.SendRequest("keepalive@openssh.com", true, nil)
		answered <- err
	}()
	var err error
	select {
	case err = <-answered:
	case <-ctx.Done():
		if c.wire.reads.Load() == reads {
			err = ctx.Err()
		}
	}
	if err == nil {
		c.lastPong.Store(time.Now().UnixNano())
	}
	return err
}

// sent applies SendEnv, in which a pattern after "-" takes back an earlier one.
func sent(name string, patterns []string) (send bool) {
	for _, pattern := range patterns {
		if pattern, removed := strings.CutPrefix(pattern, "-"); sshconfig.Match(name, []string{pattern}) {
			send = !removed
		}
	}
	return send
}

// keepAlive asks a quiet server for a sign of life, and ends the connection if none comes. Any byte counts, since
// the answer may be stuck behind a large file.
func (c *Client) keepAlive(interval time.Duration, patience int) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	var asking atomic.Bool
	for reads, silent := c.wire.reads.Load(), 0; ; {
		select {
		case <-c.ended:
			return
		case <-ticker.C:
		}
		if now := c.wire.reads.Load(); now != reads {
			reads, silent = now, 0
		} else if silent++; silent >= patience && asking.Load() {
			c.end(fmt.Errorf("the host has been silent for %s", time.Duration(silent)*interval))
			return
		}
		if !asking.Swap(true) {
			go func() {
				defer asking.Store(false)
				_, _, _ = c.ssh.SendRequest("keepalive@openssh.com", true, nil)
			}()
		}
	}
}

func (c *Client) end(err error) {
	c.ending.Do(func() {
		c.err = err
		close(c.ended)
		c.wire.Close()
	})
}

// Close ends the connection.
func (c *Client) Close() { c.end(errClosed) }

// Err returns why the connection ended, or nil while it lasts.
func (c *Client) Err() error {
	cut := c.wire.cut.Load() // It comes first, since ending for another reason cuts the wire too.
	select {
	case <-c.ended:
		return c.err
	default:
	}
	if cut {
		return errClosed
	}
	return nil
}

// Files returns how many file descriptors the connection takes.
func (c *Client) Files() int { return c.wire.files }
