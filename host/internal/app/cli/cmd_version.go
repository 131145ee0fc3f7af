package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and the configuration file in use",
		Long: "Print the version of ansible-core that Playwarden follows, its own version and commit, the version of the\n" +
			"plugin ABI, and the configuration file in use.",
		Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			version, commit := stamp()
			// Tools that drive Ansible read the first line.
			fmt.Fprintf(a.stdout, "%s [core %s]\n", a.program, config.AnsibleVersion.Get(a.config))
			for _, row := range [][2]string{
				{"playwarden version", version},
				{"commit", commit},
				{"plugin ABI", strconv.Itoa(abi.Version)},
				{"built with", runtime.Version() + " for " + runtime.GOOS + "/" + runtime.GOARCH},
				{"config file", cmp.Or(a.config.File(), "None")},
			} {
				fmt.Fprintf(a.stdout, "  %s = %s\n", row[0], row[1])
			}
		},
	}
}

// release is set by the linker in a release's build.
var release string

// stamp returns what the build recorded of its source.
func stamp() (version, commit string) {
	settings := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		version = strings.TrimPrefix(info.Main.Version, "v")
		for _, setting := range info.Settings {
			settings[setting.Key] = setting.Value
		}
	}
	if commit = cmp.Or(settings["vcs.revision"], "unknown"); settings["vcs.modified"] == "true" {
		commit += ", with changes"
	}
	return cmp.Or(release, version, "(devel)"), commit
}

// asksVersion reports whether a command line has --version, which every command answers.
func asksVersion(words []string) bool {
	if end := slices.Index(words, "--"); end >= 0 {
		words = words[:end]
	}
	return slices.Contains(words, "--version")
}
