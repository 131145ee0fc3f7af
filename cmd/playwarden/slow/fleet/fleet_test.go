//go:build slow

package fleet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestConvergeOverSSH(t *testing.T) {
	t.Parallel()
	const hosts = 20
	output, _ := testcmd.OnFleet(t, hosts, "play converge; logins; play converge")
	first, second, _ := strings.Cut(output, fmt.Sprintf("logins=%d\n", hosts))
	testcmd.WantCount(t, first, `ok=32 +changed=23 +unreachable=0 +failed=0`, hosts)
	testcmd.WantCount(t, second, `ok=30 +changed=0 +unreachable=0 +failed=0`, hosts)
}

// Each run of setup appends a line to a file, through a local fact.
const countSetups = `mkdir -m 777 "$LAB/facts"
printf '#!/bin/sh\necho "$WHO" >>%s/facts/runs; echo {}\n' "$LAB" >"$LAB/facts/count.fact"; chmod 755 "$LAB/facts/count.fact"
setups() { echo "setups=$(wc -l <"$LAB/facts/runs")"; }
`

func TestDelegatedFactsAreGatheredOnceForEachTarget(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, flags    string
		recaps, setups int
	}{
		{"all", "", 12, 12},
		{"limit", "--limit h2,h5", 2, 12},
	} {
		t.Run(c.name, func(t *testing.T) {
			output, _ := testcmd.OnFleet(t, 12, countSetups+`printf '[a]\nh1\nh2\n[b]\nh2\nh3\n' >>"$LAB_INVENTORY"
play delegated-facts -e "fact_path=$LAB/facts" `+c.flags+"; logins; setups")
			testcmd.WantCount(t, output, `ok=2 +changed=0 +unreachable=0 +failed=0`, c.recaps)
			testcmd.WantCount(t, output, fmt.Sprintf("logins=12\nsetups=%d\n", c.setups), 1)
		})
	}
}

// Each host of the lab is another address of one machine.
func TestDelegatedEditsTakeTurnsAcrossAddresses(t *testing.T) {
	t.Parallel()
	output, _ := testcmd.OnFleet(t, 12, `cat >"$LAB/edit.yml" <<'END'
- hosts: all
  tasks:
    - lineinfile: {path: "{{ bench_root }}/list", line: "{{ inventory_hostname }} {{ item }}", create: true}
      delegate_to: "{{ groups.all[item] }}"
      loop: "{{ range(4) | shuffle(seed=inventory_hostname) }}"
END
playwarden playbook -i "$LAB_INVENTORY" "$LAB/edit.yml"; echo "lines=$(wc -l <"$LAB/root/list")"`)
	testcmd.WantCount(t, output, "lines=48\n", 1)
}
