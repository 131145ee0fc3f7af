package engine

import (
	"math"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// pluginLimits returns the limits that the settings give to the sandbox.
func pluginLimits(c *config.Config) (sandbox.Limits, error) {
	const mebibyte = 1 << 20
	budget := config.PluginMemory.Get(c)
	if budget < 0 {
		return sandbox.Limits{}, diag.Errorf(diag.Pos{}, "the setting plugin_memory cannot be %d", budget).
			WithHint("give it in MiB, or 0 for a quarter of the machine's memory")
	}
	return sandbox.Limits{TotalMemory: min(budget, math.MaxInt/mebibyte) * mebibyte}, nil
}
