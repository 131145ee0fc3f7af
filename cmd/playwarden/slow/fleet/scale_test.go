//go:build slow

package fleet

import (
	"flag"
	"fmt"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

var fullScale = flag.Bool("scale", false, "run the tests of scale on hundreds of hosts")

func scaled(usual, full int) int {
	if *fullScale {
		return full
	}
	return usual
}

// busy.yml has every host hold descriptors on the controller: for a connection, a program and a file.
const busyPlaybook = `cat >"$LAB/busy.yml" <<END
- hosts: all
  gather_facts: false
  tasks:
    - command: sleep 0.1
      delegate_to: localhost
    - fetch: {src: /etc/passwd, dest: "$LAB/fetched"}
END
busy() { playwarden playbook -i "$LAB_INVENTORY" "$LAB/busy.yml" "$@"; }
`

func TestFewFileDescriptorsOnlySlowARun(t *testing.T) {
	t.Parallel()
	hosts := scaled(70, 200)
	output, _ := testcmd.OnFleet(t, hosts, busyPlaybook+fmt.Sprintf("ulimit -n 64; busy -f %d", hosts))
	testcmd.WantCount(t, output, `ok=2 +changed=2 +unreachable=0 +failed=0`, hosts)
}

// "bastion OPTION..." starts a second server, which "ssh -F $LAB/ssh_config" knows as gate. "through OPTION" pings
// every host with that SSH option, and prints how often the bastion was logged in to.
const bastion = `cat >"$LAB/ssh_config" <<END
Host gate
  HostName 127.0.0.1
  Port 2200
  User bench
  IdentityFile $LAB/client
  UserKnownHostsFile $LAB/known_hosts
  KexAlgorithms curve25519-sha256
END
bastion() {
	PATH=$PATH:/usr/sbin
	"$(command -v sshd)" -f "$LAB/sshd_config" -p 2200 -E "$LAB/gate.log" "$@"
	until grep -q listening "$LAB/gate.log"; do sleep 0.05; done
}
through() {
	playwarden adhoc all -i "$LAB_INVENTORY" -m ping -f 500 -T 60 --ssh-extra-args "-F $LAB/ssh_config -o '$1'"
	echo "at the gate: $(grep -c 'Accepted publickey' "$LAB/gate.log")"
}
`

func TestHostsBehindABastion(t *testing.T) {
	t.Parallel()
	const forward = "ssh -F $LAB/ssh_config -W %h:%p -q gate"
	many, few := scaled(12, 250), scaled(6, 100)
	for _, c := range []struct {
		name, startups, option string
		hosts, logins          int
	}{
		{"ProxyJump", "1", "ProxyJump=gate", many, 1 + many/200},
		{"ssh -W", "1", "ProxyCommand=" + forward, many, 1 + many/200},
		{"another command", "2", "ProxyCommand=env " + forward, few, few},
		{"another command, by default", "10:30:100", "ProxyCommand=env " + forward, scaled(14, 200), scaled(14, 200)},
		{"an option that only ssh knows", "2", "ProxyCommand=" + forward + " -o RevokedHostKeys=/dev/null", 2, 2},
		{"a cipher that only ssh knows", "2", "ProxyCommand=" + forward + " -c aes128-ctr -m umac-64@openssh.com", 2, 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			output, _ := testcmd.OnFleet(t, c.hosts, bastion+fmt.Sprintf(`bastion -o MaxStartups=%s; through "%s"`, c.startups, c.option))
			testcmd.WantCount(t, output, `"ping": "pong"`, c.hosts)
			testcmd.WantCount(t, output, fmt.Sprintf("at the gate: %d\n", c.logins), 1)
		})
	}
}

func TestConvergeOnManyHostsAtOnce(t *testing.T) {
	if !*fullScale {
		t.Skip("this takes minutes; ask for it with -scale")
	}
	const hosts, limitMB = 500, 500
	output, peakMB := testcmd.OnFleet(t, hosts, "play converge -f 500")
	testcmd.WantCount(t, output, `ok=32 +changed=23 +unreachable=0 +failed=0`, hosts)
	if t.Logf("the peak is %.0f MB", peakMB); peakMB > limitMB {
		t.Errorf("that is more than %d MB", limitMB)
	}
}
