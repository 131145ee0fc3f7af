package builtin_test

import (
	"bytes"
	"debug/elf"
	"testing"

	"github.com/playwarden/playwarden/host/internal/app/pluginbuild"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

func TestBinariesAreFresh(t *testing.T) {
	testneed.Program(t, "go")
	stale, err := pluginbuild.Stale(t.Context(), "../../../..")
	if err != nil {
		t.Fatal(err)
	}
	if len(stale) > 0 {
		t.Errorf("these do not match their sources: %v\nhint: run go generate ./...", stale)
	}
}

func TestAgentsAreStaticPrograms(t *testing.T) {
	for goarch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		for _, web := range []bool{false, true} {
			agent, _ := builtin.Agent(goarch, web)
			file, err := elf.NewFile(bytes.NewReader(agent))
			if err != nil {
				t.Fatalf("%s: %v", goarch, err)
			}
			if file.Machine != machine || file.Section(".interp") != nil {
				t.Errorf("%s: the agent is for %s, or needs a dynamic linker", goarch, file.Machine)
			}
			// Its upload is most of what a first run costs.
			if !web && len(agent) > 4<<20 {
				t.Errorf("%s: the agent has grown to %d bytes", goarch, len(agent))
			}
		}
	}
	if agent, _ := builtin.Agent("mips", false); agent != nil {
		t.Error("found an agent for mips")
	}
}

// Compiling this file is nearly all that a first run of a small playbook costs.
func TestTheFileThatEachRunNeedsStaysSmall(t *testing.T) {
	file, err := builtin.Open("core.wasm")
	if err != nil {
		t.Fatal(err)
	}
	if file.Size() > 3_000_000 {
		t.Errorf("core.wasm has grown to %d bytes: does it now use fmt or encoding/json?", file.Size())
	}
}
