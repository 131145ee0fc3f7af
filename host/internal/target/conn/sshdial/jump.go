package sshdial

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

const maxJumps = 8

// jumpHost returns the connection to the last host of ProxyJump, which all hosts behind it share, or nil if there
// is none. As for ssh, only the configuration files hold for a jump host, not the arguments.
func (h *handshake) jumpHost(ctx context.Context) (*Client, error) {
	route := h.host.Expand(h.host.Text("proxyjump"))
	if route == "" {
		return h.forwarder(ctx)
	}
	login := Login{Executable: h.Executable, Timeout: h.Timeout, jumps: h.jumps + 1}
	if h.host.File != "" {
		login.Args = append(login.Args, "-F", h.host.File)
	}
	last := route
	if comma := strings.LastIndex(route, ","); comma >= 0 {
		login.Args, last = append(login.Args, "-J", route[:comma]), route[comma+1:]
	}
	hop, err := url.Parse("ssh://" + strings.TrimPrefix(last, "ssh://"))
	if err != nil || login.jumps > maxJumps {
		return nil, RefusedError{fmt.Errorf("ProxyJump %s is malformed, or leads in a circle", route)}
	}
	if login.Destination = hop.Hostname(); hop.User != nil {
		login.Args = append(login.Args, "-l", hop.User.Username())
	}
	if hop.Port() != "" {
		login.Args = append(login.Args, "-p", hop.Port())
	}
	return h.shared(ctx, login)
}

func (h *handshake) shared(ctx context.Context, login Login) (*Client, error) {
	d := h.Dialer
	key := fmt.Sprint(login.key(), d.bastions.lane(login, h.host.User+"@"+h.host.Address()))
	// The depth is in the flight's name so that a circle of jumps does not wait for itself.
	flight := d.jumping.DoChan(fmt.Sprint(login.jumps, key), func() (any, error) {
		if open, ok := d.jumpHosts.Load(key); ok && open.(*Client).Err() == nil {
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
		if _, refused := errors.AsType[RefusedError](result.Err); refused {
			return nil, RefusedError{err}
		}
		return nil, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
