package conn

import (
	"cmp"
	"strings"
)

// Machine is equal for targets at the same address, whatever the inventory calls them and whoever logs in or is become.
func (t *Target) Machine() any {
	type address struct {
		host string
		port int
	}
	if t.Local() {
		return address{}
	}
	return address{strings.ToLower(t.slot.host), cmp.Or(t.slot.port, 22)}
}
