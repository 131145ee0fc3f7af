package cli

import (
	"crypto/sha256"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/diag"
	"github.com/playwarden/playwarden/host/internal/plugin/manifest"
	"github.com/playwarden/playwarden/host/internal/plugin/manual"
	"github.com/playwarden/playwarden/host/internal/pluginbuild"
)

func pluginCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "plugin",
		Short: "Build and inspect Wasm plugins",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(pluginBuildCommand(a), pluginInspectCommand(a))
	command.AddCommand(pluginAddCommand(a), pluginListCommand(a), pluginRemoveCommand(a))
	return command
}

func pluginBuildCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "build DIR",
		Short: "Compile the Go plugin in a folder",
		Long: "Compile the Go program in DIR, add the manifest that its *.plugin.yml files describe, and write\n" +
			"DIR/NAME.wasm, where NAME is the folder's name.",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			path, err := pluginbuild.Build(command.Context(), args[0])
			if err == nil {
				_, err = fmt.Fprintln(a.stdout, path)
			}
			return err
		},
	}
}

func pluginInspectCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "inspect FILE",
		Short: "Show what a Wasm file holds and asks for, without running it",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			content, m, err := manifest.Open(args[0])
			if err != nil {
				return diag.At(diag.In(args[0]), err)
			}
			text := fmt.Sprintf("file:    %s\nsize:    %d bytes\nsha256:  %x\nabi:     %d\n", args[0], len(content), sha256.Sum256(content), m.ABI)
			for i := range m.Plugins {
				text += "\n" + manual.Overview(&m.Plugins[i])
			}
			_, err = fmt.Fprint(a.stdout, text)
			return err
		},
	}
}
