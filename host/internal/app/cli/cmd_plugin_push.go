package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/download"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/signature"
)

func pluginPushCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "push FILE oci://HOST/NAME:TAG",
		Short: "Publish a plugin in an OCI registry",
		Long: "Check a Wasm file, and store it in an OCI registry, with Docker's stored login. If minisign has left a signature\n" +
			"in FILE" + signature.Ending + ", that goes along.",
		Example: "  playwarden plugin push motd/motd.wasm oci://ghcr.io/acme/motd:1.2.0",
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			content, m, err := manifest.Open(args[0])
			if err != nil {
				return diag.At(diag.In(args[0]), err)
			}
			file := &download.File{Source: args[1], Content: content}
			if file.Signature, err = signature.Beside(args[0]); err != nil {
				return err
			}
			if err := download.Push(command.Context(), file, m.Version()); err != nil {
				return err
			}
			signed := "with its signature"
			if file.Signature == nil {
				signed = "without a signature"
			}
			_, err = fmt.Fprintf(a.stdout, "Pushed %s, %s.\ndigest:  %s\n", file.Source, signed, file.Digest)
			return err
		},
	}
}
