package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/config"
)

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and the configuration file in use",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			version := "(devel)"
			if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
				version = info.Main.Version
			}
			// Tools that drive Ansible read the first line.
			fmt.Fprintf(a.stdout, "%s [core %s]\n  playwarden = %s, plugin ABI %d, %s\n  config file = %s\n",
				a.program, config.AnsibleVersion.Get(a.config), version, abi.Version, runtime.Version(), cmp.Or(a.config.File(), "None"))
		},
	}
}

// asksVersion reports whether a command line has --version, which every command answers.
func asksVersion(words []string) bool {
	if end := slices.Index(words, "--"); end >= 0 {
		words = words[:end]
	}
	return slices.Contains(words, "--version")
}
