package testcmd

import (
	"os/exec"
	"strconv"
	"syscall"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// labPrograms has the programs that each lab of testdata/lab runs.
var labPrograms = map[string][]string{
	"loopback-fleet":  {"sshd", "ip"},
	"scratch-machine": {"sshd", "ip", "sudo", "su", "useradd"},
	"debian-hosts":    {"/lib/systemd/systemd", "sshd", "ssh", "ip", "nsenter", "apt-get", "dpkg-scanpackages"},
}

// Lab needs what a lab of testdata/lab needs, and returns its script's path.
func Lab(t testing.TB, name string) string {
	t.Helper()
	programs, known := labPrograms[name]
	if !known {
		t.Fatalf("there is no lab %q", name)
	}
	testneed.Root(t)
	for _, program := range programs {
		testneed.Program(t, program)
	}
	if exec.Command("unshare", "-mpfn", "true").Run() != nil {
		testneed.Missing(t, "namespaces")
	}
	return Path("testdata/lab/" + name)
}

// OnFleet runs a shell script beside so many hosts on one real OpenSSH server. In it, "play WORKLOAD FLAGS" runs a
// workload, and "logins" prints how many there have been. It returns the output, and the most memory that a process held.
func OnFleet(t testing.TB, hosts int, script string) (output string, peakMB float64) {
	t.Helper()
	const functions = `set -e
play() { name=$1; shift; playwarden playbook -i "$LAB_INVENTORY" "$WORKLOADS/$name.yml" "$@"; }
logins() { echo "logins=$(grep -c 'Accepted publickey' "$LAB/sshd.log")"; }
`
	command := exec.Command(Lab(t, "loopback-fleet"), strconv.Itoa(hosts), "sh", "-c", functions+script)
	command.Env = append(command.Environ(), "WORKLOADS="+Path("testdata/workloads"), "XDG_CACHE_HOME="+CacheHome(), "HOME="+t.TempDir())
	data, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, data[max(0, len(data)-4000):])
	}
	return string(data), float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}
