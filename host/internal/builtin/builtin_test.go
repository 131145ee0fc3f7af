package builtin_test

import (
	"bytes"
	"debug/elf"
	"testing"

	"github.com/playwarden/playwarden/host/internal/builtin"
	"github.com/playwarden/playwarden/host/internal/pluginbuild"
	"github.com/playwarden/playwarden/internal/testneed"
)

func TestBinariesAreFresh(t *testing.T) {
	testneed.Program(t, "go")
	stale, err := pluginbuild.Stale(t.Context(), "../../..")
	if err != nil {
		t.Fatal(err)
	}
	if len(stale) > 0 {
		t.Errorf("these do not match their sources: %v\nhint: run go generate ./...", stale)
	}
}

func TestAgentsAreStaticPrograms(t *testing.T) {
	for goarch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		agent, _ := builtin.Agent("linux", goarch)
		file, err := elf.NewFile(bytes.NewReader(agent))
		if err != nil {
			t.Fatalf("%s: %v", goarch, err)
		}
		if file.Machine != machine || file.Section(".interp") != nil {
			t.Errorf("%s: the agent is for %s, or needs a dynamic linker", goarch, file.Machine)
		}
	}
	if _, ok := builtin.Agent("plan9", "amd64"); ok {
		t.Error("found an agent for plan9")
	}
}
