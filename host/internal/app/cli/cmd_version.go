package cli

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/ansiblecore"
)

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and the configuration file in use",
		Long: "Print the version of ansible-core that Playwarden follows, its own version and commit, the version of the\n" +
			"plugin ABI, and the configuration file in use.",
		Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			// Tools that drive Ansible read the first line.
			fmt.Fprintf(a.stdout, "%s [core %s]\n", a.program, config.AnsibleVersion.Get(a.config))
			for _, row := range versionRows(a.config) {
				fmt.Fprintf(a.stdout, "  %s = %s\n", row[0], row[1])
			}
		},
	}
}

// jinjaVersion is the release of Jinja whose language the templates follow.
const jinjaVersion = "3.1.6"

// versionRows starts with the lines that scripts and roles read from Ansible's output, in its order and its form.
func versionRows(c *config.Config) [][2]string {
	rows := [][2]string{
		{"config file", cmp.Or(c.File(), "None")},
		{"configured module search path", value.Repr(value.ListOf(config.ModulePath.Get(c)))},
	}
	core, _ := ansiblecore.Find(c) // Without one, the lines about Python are left out.
	if core != nil {
		rows = append(rows, [2]string{"ansible python module location", core.Dir})
	}
	program, _ := os.Executable() // The line stays empty on a system that cannot tell.
	rows = append(rows,
		[2]string{"ansible collection location", strings.Join(config.CollectionsPaths.Get(c), ":")},
		[2]string{"executable location", program})
	if core != nil && core.PythonVersion() != "" {
		rows = append(rows, [2]string{"python version", core.PythonVersion() + " (" + core.Python + ")"})
	}
	version, commit := stamp()
	return append(rows, [][2]string{
		{"jinja version", jinjaVersion},
		{"playwarden version", version},
		{"commit", commit},
		{"plugin ABI", strconv.Itoa(abi.Version)},
		{"built with", runtime.Version() + " for " + runtime.GOOS + "/" + runtime.GOARCH},
	}...)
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
