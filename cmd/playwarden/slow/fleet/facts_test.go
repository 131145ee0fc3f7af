//go:build slow

package fleet

import (
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

// The way out is chosen by a routing rule, so the main table alone would give the wrong answer.
func TestDefaultRoutesAreTheKernels(t *testing.T) {
	t.Parallel()
	output, _ := testcmd.OnFleet(t, 1, `ip link add out type veth peer name far; ip link set out up; ip link set far up
ip address add 192.0.2.5/24 dev out; ip address add 198.51.100.5/24 dev out; ip address add 2001:db8::5/64 dev out nodad
ip route add default via 192.0.2.1; ip route add default via 198.51.100.1 table 7; ip rule add table 7
ip -6 route add default via fe80::1 dev out
cat >"$LAB/routes.yml" <<'END'
- hosts: all
  tasks:
    - debug: {msg: "way={{ item.interface }},{{ item.gateway }},{{ item.address }}/{{ item.prefix }}"}
      loop: ["{{ ansible_default_ipv4 }}", "{{ ansible_default_ipv6 }}"]
END
playwarden playbook -i "$LAB_INVENTORY" "$LAB/routes.yml"`)
	testcmd.WantCount(t, output, `way=out,198.51.100.1,198.51.100.5/24`, 1)
	testcmd.WantCount(t, output, `way=out,fe80::1,2001:db8::5/64`, 1)
}
