package plugin

import (
	"context"

	"github.com/playwarden/playwarden/host/internal/wasm/builtin"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin/index"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// FillCache compiles all the built-in plugins into the user's cache or the system's, and returns its folder.
func FillCache(ctx context.Context, system bool) (string, error) {
	archive, err := builtin.Plugins()
	if err != nil {
		return "", err
	}
	sources := sandbox.PieceSources(index.PluginsFile, archive)
	s := sandbox.New(sandbox.Options{})
	defer s.Close()
	if system {
		return s.FillSystem(ctx, sources)
	}
	return s.Fill(ctx, sources)
}
