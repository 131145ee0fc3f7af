package plugin_test

import (
	"slices"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

func TestAGrantThatPassesToAnotherPluginIsNew(t *testing.T) {
	network := []abi.Capability{abi.CapNetwork}
	older := []abi.Plugin{
		{Name: "api", Kind: abi.KindModule, Capabilities: network},
		{Name: "log", Kind: abi.KindCallback, Callback: abi.CallbackSpec{NeedsEnabled: true}},
	}
	newer := []abi.Plugin{
		{Name: "api", Kind: abi.KindModule, Capabilities: network, Options: []abi.Option{{Name: "harmless"}}},
		{Name: "log", Kind: abi.KindCallback, Capabilities: network, Callback: abi.CallbackSpec{Results: abi.ResultsAll}},
	}
	want := []string{"callback log asks for network", "callback log runs without being enabled", "callback log - whole results: all"}
	if got := plugin.NewClaims(older, newer); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got := plugin.NewClaims(newer, older); len(got) > 0 {
		t.Errorf("a version that asks for less claims %q", got)
	}
}
