//go:build slow

// Package plan checks plans against real runs over OpenSSH and sudo.
package plan

import (
	"os/exec"
	"strconv"
	"testing"

	"github.com/playwarden/playwarden/host"
	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testtree"
)

func TestMain(m *testing.M) { testcmd.Main(m, host.Main, nil) }

// overSSH runs the script in $TRIAL in each directory that it is given, as a user who logs in and becomes root.
const overSSH = `set -eu
useradd -m -p '*' deploy
echo 'deploy ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/deploy
for key in client host; do ssh-keygen -q -t ed25519 -N '' -f "$LAB/$key"; done
install -d -o deploy /home/deploy/.ssh
install -o deploy "$LAB/client.pub" /home/deploy/.ssh/authorized_keys
echo "127.0.0.1 $(cat "$LAB/host.pub")" >"$HOME/.ssh/known_hosts"
"$(command -v sshd || echo /usr/sbin/sshd)" -f /dev/null -h "$LAB/host" -o ListenAddress=127.0.0.1
for dir; do
  (cd "$dir" && sh -c "$TRIAL" sh -i 127.0.0.1, -u deploy --private-key "$LAB/client" --become)
done
`

func TestPlanPredictsTheRunOverSSHWithBecome(t *testing.T) {
	const firstSeed, seeds = 1000, 20
	command := exec.Command(testcmd.Lab(t, "scratch-machine"), "sh", "-c", overSSH, "sh")
	command.Env = append(command.Environ(), "XDG_CACHE_HOME="+testcmd.CacheHome(), "TRIAL="+testtree.PlanScript)
	trials := make([]*testtree.PlanTrial, seeds)
	for i := range trials {
		trials[i] = testtree.NewPlanTrial(t, testtree.Options{Seed: uint64(firstSeed + i), Tasks: 60, Owners: []int{0, 1, 4242}})
		command.Args = append(command.Args, trials[i].Dir)
	}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for i, trial := range trials {
		t.Run(strconv.Itoa(firstSeed+i), func(t *testing.T) { trial.Check(t) })
	}
}
