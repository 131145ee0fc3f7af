package sshdial

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/playwarden/playwarden/host/internal/target/conn/sshconfig"
)

// hostsPerLane is how many hosts share one connection to a bastion. Its sshd needs a descriptor for each, and often
// may have only 1,024.
const hostsPerLane = 200

// bastions is what a run has learnt of the servers that it passes through, by the arguments that reach them.
type bastions struct {
	mu sync.Mutex
	// places numbers the hosts behind each.
	places map[string]map[string]int
	// unshared holds those that only ssh itself is to log in to.
	unshared sync.Map
}

func (l Login) key() string { return fmt.Sprintf("%q %q", l.Args, l.Destination) }

// lane says which of the connections to a bastion carries a host.
func (b *bastions) lane(bastion Login, host string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.places == nil {
		b.places = map[string]map[string]int{}
	}
	places := b.places[bastion.key()]
	if places == nil {
		places = map[string]int{}
		b.places[bastion.key()] = places
	}
	if _, known := places[host]; !known {
		places[host] = len(places)
	}
	return places[host] / hostsPerLane
}

// forwarder returns a shared connection that can stand in for a ProxyCommand of the form "ssh -W", or nil if the
// command must be run. It asks the operator nothing: whatever keeps it out is left to ssh, which knows more ways in.
func (h *handshake) forwarder(ctx context.Context) (*Client, error) {
	args, destination, ok := h.host.Forwarder()
	if !ok || h.jumps >= maxJumps {
		return nil, nil
	}
	login := Login{
		Executable: "ssh", Destination: destination, Timeout: h.Timeout, jumps: h.jumps + 1,
		Args: slices.Concat([]string{"-o", "BatchMode=yes", "-o", "ClearAllForwardings=yes"}, args),
	}
	if !h.bastions.mayShare(ctx, login) {
		return nil, nil
	}
	client, err := h.shared(ctx, login)
	if err == nil || OutOfFiles(err) || ctx.Err() != nil {
		return client, err
	}
	h.Log.Debug("running ProxyCommand for each host", "error", err)
	h.bastions.unshared.Store(login.key(), true)
	return nil, nil
}

// mayShare is false for a bastion that has kept us out, and for one whose connection ssh shares by itself. That one
// may have been opened with a second factor, and a new login would ring the operator's phone.
func (b *bastions) mayShare(ctx context.Context, login Login) bool {
	unshared, known := b.unshared.Load(login.key())
	if !known {
		host, err := sshconfig.Resolve(ctx, login.Executable, login.Args, login.Destination)
		if err != nil {
			return false
		}
		unshared, _ = b.unshared.LoadOrStore(login.key(), host.Text("controlpath") != "" && host.Enabled("controlmaster", false))
	}
	return unshared == false
}
