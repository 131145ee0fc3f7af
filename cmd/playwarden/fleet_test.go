package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// onFleet runs a shell script beside so many hosts on one real OpenSSH server. In it, "play WORKLOAD FLAGS" runs a
// workload, and "logins" prints how many there have been. It returns the output, and the most memory that a process held.
func onFleet(t testing.TB, hosts int, script string) (output string, peakMB float64) {
	t.Helper()
	testneed.Root(t)
	testneed.Program(t, "sshd")
	testneed.Program(t, "ip")
	testdata, err := filepath.Abs("../../testdata")
	if err != nil {
		t.Fatal(err)
	}
	const functions = `set -e
play() { name=$1; shift; playwarden playbook -i "$LAB_INVENTORY" "$WORKLOADS/$name.yml" "$@"; }
logins() { echo "logins=$(grep -c 'Accepted publickey' "$LAB/sshd.log")"; }
`
	command := exec.Command(filepath.Join(testdata, "lab", "loopback-fleet"), strconv.Itoa(hosts), "sh", "-c", functions+script)
	command.Env = append(command.Environ(), "WORKLOADS="+filepath.Join(testdata, "workloads"), "XDG_CACHE_HOME="+cacheHome(), "HOME="+t.TempDir())
	data, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, data[max(0, len(data)-4000):])
	}
	return string(data), float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

func wantCount(t testing.TB, output, pattern string, want int) {
	t.Helper()
	if got := len(regexp.MustCompile(pattern).FindAllString(output, -1)); got != want {
		t.Errorf("the output has %q %d times, want %d:\n%s", pattern, got, want, output[max(0, len(output)-3000):])
	}
}

func TestConvergeOverSSH(t *testing.T) {
	t.Parallel()
	const hosts = 20
	output, _ := onFleet(t, hosts, "play converge; logins; play converge")
	first, second, _ := strings.Cut(output, fmt.Sprintf("logins=%d\n", hosts))
	wantCount(t, first, `ok=32 +changed=23 +unreachable=0 +failed=0`, hosts)
	wantCount(t, second, `ok=30 +changed=0 +unreachable=0 +failed=0`, hosts)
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
			output, _ := onFleet(t, 12, countSetups+`printf '[a]\nh1\nh2\n[b]\nh2\nh3\n' >>"$LAB_INVENTORY"
play delegated-facts -e "fact_path=$LAB/facts" `+c.flags+"; logins; setups")
			wantCount(t, output, `ok=2 +changed=0 +unreachable=0 +failed=0`, c.recaps)
			wantCount(t, output, fmt.Sprintf("logins=12\nsetups=%d\n", c.setups), 1)
		})
	}
}

func BenchmarkDelegatedFacts(b *testing.B) {
	const hosts = 200
	for b.Loop() {
		output, peak := onFleet(b, hosts, "play delegated-facts; logins")
		wantCount(b, output, `ok=2 +changed=0 +unreachable=0 +failed=0`, hosts)
		wantCount(b, output, fmt.Sprintf("logins=%d\n", hosts), 1)
		b.ReportMetric(peak, "peak-MB")
	}
}
