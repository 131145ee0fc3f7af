package conn

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/conn/become"
)

// machine is an address. It is zero for the controller.
type machine struct {
	host string
	port int
}

func (s *slot) machine() machine { return machine{strings.ToLower(s.Host), s.Port} }

// Address is equal for targets at the same address, whatever the inventory calls them and whoever logs in or is become.
// It does not tell a machine: one may have several addresses, and behind two bastions two may have the same.
func (t *Target) Address() any {
	const sshPort = 22
	m := t.slot.machine()
	m.port = cmp.Or(m.port, sshPort)
	return m
}

// Identity asks the target, in one round trip, for what tells its files from those of other machines until it reboots:
// the kernel's boot ID, and the root directory, which sets containers and chroots apart. Clones of a running virtual
// machine have the same identity.
func (t *Target) Identity(ctx context.Context) (string, error) {
	// A target without /proc fails the second operation, and has only its root to go by.
	replies, err := t.Do(ctx, Batch{Ops: []abi.Op{{Stat: &abi.Stat{Path: "/"}}, {Read: &abi.Read{Path: "/proc/sys/kernel/random/boot_id"}}}})
	if err != nil || replies[0].File == nil {
		return "", err
	}
	return fmt.Sprintf("%d %d %s", replies[0].File.Device, replies[0].File.Inode, replies[1].Data), nil
}

// Machines tells apart the machines that share an address, as do those behind two bastions, or pods of one name in two
// namespaces. It asks targets only where several connections have one address. It is safe for concurrent use.
type Machines struct {
	// first has the first *Target of each address, and identities a func() string for each *slot.
	first, identities sync.Map
}

// Key is equal for targets that have the same address, and are not known to be different machines.
func (m *Machines) Key(ctx context.Context, t *Target) any {
	key := struct {
		address any
		// identity is empty for the first machine at the address.
		identity string
	}{address: t.Address()}
	stored, _ := m.first.LoadOrStore(key.address, t)
	first := stored.(*Target)
	if first.slot != t.slot && !t.Local() && m.identity(ctx, t) != m.identity(ctx, first) {
		key.identity = m.identity(ctx, t)
	}
	return key
}

// identity is empty for a target that does not answer. It asks as the login user, since the one to become may not exist.
func (m *Machines) identity(ctx context.Context, t *Target) string {
	ask, _ := m.identities.LoadOrStore(t.slot, sync.OnceValue(func() string {
		asLoginUser := *t
		asLoginUser.launch.become = become.Become{}
		identity, _ := asLoginUser.Identity(ctx) // The caller's own work meets the error, and reports it better.
		return identity
	}))
	return ask.(func() string)()
}
