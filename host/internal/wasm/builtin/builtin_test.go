package builtin_test

import (
	"bytes"
	"debug/elf"
	"os"
	"runtime"
	"testing"

	"github.com/playwarden/playwarden/host/internal/app/pluginbuild"
	"github.com/playwarden/playwarden/host/internal/target/agent/protocol"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

func TestBinariesAreFresh(t *testing.T) {
	testneed.Program(t, "go")
	stale, err := pluginbuild.Stale(t.Context(), "../../../..")
	if err != nil {
		t.Fatal(err)
	}
	if len(stale.Changed) > 0 {
		t.Errorf("these do not match their sources: %v\nhint: run go generate ./...", stale.Changed)
	}
	// Anyone may test with a newer Go. Only the project must keep up with it.
	if len(stale.OlderGo) > 0 && os.Getenv("CI") != "" {
		t.Errorf("an older Go built these, so they lack its security fixes: %v\nhint: run go generate ./...", stale.OlderGo)
	}
}

// Compressed files neither delta nor deflate, so each regeneration adds their whole size to Git, as to the program.
func TestBinariesStayWithinTheirBudget(t *testing.T) {
	const budget = 14_500_000
	files, err := os.ReadDir("generated")
	if err != nil {
		t.Fatal(err)
	}
	var total int64
	for _, file := range files {
		info, err := file.Info()
		if err != nil {
			t.Fatal(err)
		}
		total += info.Size()
	}
	if total > budget {
		t.Errorf("the generated files take %d bytes, and may take %d\nhint: look for a heavy import in the one that has grown", total, budget)
	}
}

func TestFindingAnAgentOrAManifestUnpacksNothing(t *testing.T) {
	builtin.Index()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	agent := builtin.Agent("amd64", true)
	_, err := builtin.Open("modules-files.wasm")
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; agent == nil || err != nil || allocated > 100_000 {
		t.Errorf("got %v and %v, and allocated %d bytes", agent, err, allocated)
	}
}

func TestAgentsAreStaticPrograms(t *testing.T) {
	for goarch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		for _, web := range []bool{false, true} {
			described := builtin.Agent(goarch, web)
			agent, err := described.Read()
			if err != nil {
				t.Fatal(err)
			}
			greeting, _ := protocol.Greeting(bytes.NewReader(agent))
			if described.Greeting != greeting || described.Size != len(agent) {
				t.Errorf("%s: the index has %q and %d bytes, not %q and %d", goarch, described.Greeting, described.Size, greeting, len(agent))
			}
			file, err := elf.NewFile(bytes.NewReader(agent))
			if err != nil {
				t.Fatalf("%s: %v", goarch, err)
			}
			if file.Machine != machine || file.Section(".interp") != nil {
				t.Errorf("%s: the agent is for %s, or needs a dynamic linker", goarch, file.Machine)
			}
			// Its upload is most of what a first run costs.
			if !web && len(agent) > 4700<<10 {
				t.Errorf("%s: the agent has grown to %d bytes", goarch, len(agent))
			}
		}
	}
	if builtin.Agent("mips", false) != nil {
		t.Error("found an agent for mips")
	}
}
