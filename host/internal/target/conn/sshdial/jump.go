package sshdial

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/playwarden/playwarden/host/internal/target/conn/sshconfig"
)

const maxJumps = 8

// jumpHost returns the connection to the last host of ProxyJump, which all hosts behind it share, or nil if there
// is none. As for ssh, only the configuration files hold for a jump host, not the arguments.
func (h *handshake) jumpHost(ctx context.Context) (*Client, error) {
	route := h.host.Expand(h.host.Text("proxyjump"))
	if route == "" {
		return h.forwarder(ctx)
	}
	// ssh -W clears the forwardings, and runs no command.
	login := Login{Executable: h.Executable, Timeout: h.Timeout, jumps: h.jumps + 1, Args: []string{"-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none"}}
	if h.host.File != "" {
		login.Args = append(login.Args, "-F", h.host.File)
	}
	last := route
	if comma := strings.LastIndex(route, ","); comma >= 0 {
		login.Args, last = append(login.Args, "-J", route[:comma]), route[comma+1:]
	}
	user, host, port, ok := splitHop(last)
	if !ok || login.jumps > maxJumps {
		return nil, RefusedError{fmt.Errorf("ProxyJump %s is malformed, or leads in a circle", route)}
	}
	login.Destination = host
	if user != "" {
		login.Args = append(login.Args, "-l", user)
	}
	if port != "" {
		login.Args = append(login.Args, "-p", port)
	}
	return h.shared(ctx, login)
}

// A hop is [user@]host[:port]. ssh -G puts brackets round an IPv4 address too, which a URL may not have.
var hopFormat = regexp.MustCompile(`^(?:(.*)@)?(?:\[([^\]]+)\]|([^\[\]:@]+))(?::(\d+))?$`)

func splitHop(hop string) (user, host, port string, ok bool) {
	hop, isURL := strings.CutPrefix(hop, "ssh://")
	match := hopFormat.FindStringSubmatch(strings.TrimSuffix(hop, "/"))
	if match == nil {
		return "", "", "", false
	}
	user = match[1]
	var err error
	if isURL {
		user, err = url.PathUnescape(user)
	}
	return user, match[2] + match[3], match[4], err == nil
}

// stillUsable reports whether a new login can go through a jump host's connection. The jump host may have been reset
// since it was last heard, or the configuration may now name another.
func (d *Dialer) stillUsable(jump *Client, timeout time.Duration) bool {
	if jump.Err() != nil || jump.Host.Outdated() {
		return false
	}
	if time.Since(time.Unix(0, jump.lastPong.Load())) < time.Second {
		return true
	}
	ctx, cancel := context.WithTimeout(d.Context, timeout)
	defer cancel()
	return jump.Ping(ctx) == nil
}

func (h *handshake) shared(ctx context.Context, login Login) (*Client, error) {
	d := h.Dialer
	key := fmt.Sprint(login.key(), d.bastions.lane(login, h.host.User+"@"+h.host.Address()))
	// The depth is in the flight's name so that a circle of jumps does not wait for itself.
	flight := d.jumping.DoChan(fmt.Sprint(login.jumps, key), func() (any, error) {
		if open, ok := d.jumpHosts.Load(key); ok && d.stillUsable(open.(*Client), login.Timeout) {
			return open, nil
		}
		client, err := d.Dial(d.Context, login)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(d.Context, client.Close)
		d.jumpHosts.Store(key, client)
		return client, nil
	})
	select {
	case result := <-flight:
		if result.Err == nil {
			return result.Val.(*Client), nil
		}
		err := errors.New("the jump host: " + result.Err.Error()) // It has been waited for already.
		if _, needed := errors.AsType[sshconfig.NeedsOpenSSH](result.Err); needed {
			err = sshconfig.NeedsOpenSSH{Reason: err}
		}
		if _, refused := errors.AsType[RefusedError](result.Err); refused {
			return nil, RefusedError{err}
		}
		return nil, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
