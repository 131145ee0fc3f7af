package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/app/pluginbuild"
	"github.com/playwarden/playwarden/host/internal/app/plugintest"
	"github.com/playwarden/playwarden/host/internal/app/scaffold"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
)

func pluginNewCommand(a *app) *cobra.Command {
	var language string
	command := &cobra.Command{
		Use:   "new " + strings.Join(kinds.Names(), "|") + " NAME",
		Short: "Make the folder of a new plugin",
		Long: "Make the folder NAME, with working code, a manifest, test cases and a copy of the SDK. NAME may be a path:\n" +
			"a module in library/NAME is found by the playbooks beside library as soon as it is built.",
		Example: "  playwarden plugin new module library/hello --lang rust",
		Args:    cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			err := scaffold.New(args[0], language, args[1])
			if err == nil {
				_, err = fmt.Fprintf(a.stdout, "Made %[1]s. Next:\n  playwarden plugin build %[1]s\n  playwarden plugin test %[1]s\n", args[1])
			}
			return err
		},
	}
	command.Flags().StringVar(&language, "lang", "go", "the language: "+strings.Join(scaffold.Languages, ", "))
	return command
}

func pluginBuildCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "build DIR",
		Short: "Compile the plugin in a folder",
		Long: "Compile the Go, Rust, C, Zig, AssemblyScript, JavaScript or TypeScript program in DIR, add the manifest that\n" +
			"its *.plugin.yml files describe, and write DIR/NAME.wasm, where NAME is the folder's name.",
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

func pluginTestCommand(a *app) *cobra.Command {
	var file string
	command := &cobra.Command{
		Use:   "test DIR",
		Short: "Build the plugin in a folder, and run its cases",
		Long: "Build DIR, and run the cases in its NAME.test.yml files. A module runs in a temporary folder: in check mode,\n" +
			"for real, and a second time. A strategy gets simulated fleets, and a callback a recorded run.\n\n" +
			"A module runs on this machine, as you, with every capability that its manifest asks for.",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if file == "" {
				if file, err = pluginbuild.Build(command.Context(), args[0]); err != nil {
					return err
				}
			}
			return plugintest.Run(command.Context(), plugintest.Options{File: file, Cases: args[0], Report: a.stdout, Log: a.log})
		},
	}
	command.Flags().StringVar(&file, "wasm", "", "test this file, and build nothing")
	return command
}
