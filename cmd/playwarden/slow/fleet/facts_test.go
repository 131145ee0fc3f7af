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

// Each setup waits until all have begun, which they cannot if the delegates are reached one after another.
func TestDelegatesAreGatheredSideBySide(t *testing.T) {
	t.Parallel()
	output, _ := testcmd.OnFleet(t, 4, countSetups+`cat >"$LAB/facts/meet.fact" <<END
#!/bin/sh
for _ in \$(seq 300); do [ \$(wc -l <"$LAB/facts/runs") = 4 ] && echo {} && exit; sleep 0.1; done
exit 1
END
chmod 755 "$LAB/facts/meet.fact"
play delegated-facts -e "fact_path=$LAB/facts"; setups`)
	testcmd.WantCount(t, output, `ok=2 +changed=0 +unreachable=0 +failed=0`, 4)
	testcmd.WantCount(t, output, `meet.fact`, 0)
	testcmd.WantCount(t, output, "setups=4\n", 1)
}

// In each loop, only what the first item gives keeps the others from running.
func TestDelegatesThatAreNotReachedAreLeftAlone(t *testing.T) {
	t.Parallel()
	output, _ := testcmd.OnFleet(t, 4, countSetups+`cat >"$LAB/skip.yml" <<END
- hosts: all
  gather_facts: false
  module_defaults: {setup: {fact_path: $LAB/facts}}
  tasks:
    - {setup: {}, delegate_to: "{{ item }}", delegate_facts: true, loop: "{{ groups.all }}", register: r, when: r is undefined}
    - {setup: {}, delegate_to: "{{ item }}", delegate_facts: true, loop: "{{ groups.all }}", loop_control: {break_when: true}}
- hosts: h2,h3,h4
  gather_facts: false
  tasks:
    - {setup: {fact_path: $LAB/facts}, delegate_to: "{{ item }}", loop: "{{ groups.all }}", when: ansible_system is undefined}
END
playwarden playbook -i "$LAB_INVENTORY" "$LAB/skip.yml"; logins; setups`)
	testcmd.WantCount(t, output, "logins=1\nsetups=3\n", 1)
}
