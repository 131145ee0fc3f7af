package conn

import (
	"cmp"
	"strings"
)

// machine is an address. It is zero for the controller.
type machine struct {
	host string
	port int
}

func (s *slot) machine() machine { return machine{strings.ToLower(s.Host), s.Port} }

// Machine is equal for targets at the same address, whatever the inventory calls them and whoever logs in or is become.
func (t *Target) Machine() any {
	const sshPort = 22
	m := t.slot.machine()
	m.port = cmp.Or(m.port, sshPort)
	return m
}
