package cli

import (
	"crypto/sha256"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manual"
	"github.com/playwarden/playwarden/internal/printable"
)

func pluginCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "plugin",
		Short: "Write, build, test, ship and inspect Wasm plugins",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(pluginNewCommand(a), pluginBuildCommand(a), pluginTestCommand(a), pluginInspectCommand(a))
	command.AddCommand(pluginAddCommand(a), pluginListCommand(a), pluginRemoveCommand(a))
	command.AddCommand(pluginPushCommand(a), pluginInstallCommand(a), pluginUpdateCommand(a))
	return command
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
			if m.Version() != "" {
				text += "version: " + printable.Line(m.Version()) + "\n"
			}
			for i := range m.Plugins {
				text += "\n" + manual.Overview(&m.Plugins[i])
			}
			_, err = fmt.Fprint(a.stdout, text+unknownKinds(m))
			return err
		},
	}
}

// unknownKinds returns a line for each plugin of a file that this version passes over.
func unknownKinds(m *manifest.Manifest) string {
	var text string
	for _, kind := range m.Unknown {
		text += fmt.Sprintf("\nA plugin of the kind %q is left out: only a later Playwarden knows that kind.\n", kind)
	}
	return text
}
