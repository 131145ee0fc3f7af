package main

import (
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// Compiling is most of what a run with an empty cache costs, and takes time in step with the bytes.
func TestCodeCompiledForAFirstRun(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		testneed.Missing(t, "Linux")
	}
	compiled := regexp.MustCompile(`compiled: file=\S+ bytes=(\d+)`)
	for workload, budget := range map[string]int{"hello.yml": 500_000, "converge.yml": 1_800_000} {
		command := exec.CommandContext(t.Context(), "playwarden", "playbook", "--log-level", "debug", "-i", "localhost,", "-c", "local",
			"-e", "bench_root="+t.TempDir(), testcmd.Path("testdata/workloads/"+workload))
		command.Env = append(command.Environ(), "XDG_CACHE_HOME="+t.TempDir(), "HOME="+t.TempDir())
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", workload, err, output)
		}
		total := 0
		for _, match := range compiled.FindAllSubmatch(output, -1) {
			bytes, _ := strconv.Atoi(string(match[1]))
			total += bytes
		}
		t.Logf("%s: %d bytes", workload, total)
		if total == 0 && !strings.Contains(string(output), "found in the system cache") || total > budget {
			t.Errorf("%s compiled %d bytes of Wasm, and may compile %d\nhint: record the profile again, as docs/sandbox.md says", workload, total, budget)
		}
	}
}
