package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

func cacheCommand(a *app) *cobra.Command {
	var system bool
	fill := &cobra.Command{
		Use:   "fill [--system]",
		Short: "Compile the built-in plugins now, so that no run has to",
		Long: "Compile the built-in plugins for this processor now, so that no run has to. The machine code goes into your\n" +
			"own cache, or with --system into " + sandbox.SystemCacheDir + ", which all users read if only root can write to it.",
		Example: "  sudo playwarden cache fill --system",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			dir, err := plugin.FillCache(command.Context(), system)
			if err != nil {
				return fmt.Errorf("cannot fill the cache: %w", err)
			}
			_, err = fmt.Fprintln(a.stdout, "The built-in plugins are compiled, in", dir)
			return err
		},
	}
	fill.Flags().BoolVar(&system, "system", false, "fill the cache that all users share, which takes root")
	command := &cobra.Command{
		Use:   "cache",
		Short: "Prepare the cache of compiled plugins",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(fill)
	return command
}
