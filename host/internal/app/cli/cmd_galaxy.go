package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/server"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/ansiblecore"
)

// content says what a galaxy command is about. Without "role" or "collection" before it, most are about roles.
type content int

const (
	anyContent content = iota
	roleContent
	collectionContent
)

// galaxyFlags are those that every galaxy command has.
type galaxyFlags struct {
	flags         *pflag.FlagSet
	server, token string
}

func galaxyCommand(a *app) *cobra.Command {
	f := &galaxyFlags{}
	command := galaxyGroup("galaxy", "Install, list and make roles and collections, as ansible-galaxy does")
	command.Example = "  playwarden galaxy install -r requirements.yml\n  playwarden galaxy update community.general"
	f.flags = command.PersistentFlags()
	f.flags.StringVarP(&f.server, "server", "s", "", "the Galaxy server: a URL, or a name in server_list")
	f.flags.StringVar(&f.token, "token", "", "the server's API token")
	f.flags.BoolP("ignore-certs", "c", false, "accept any TLS certificate")
	f.flags.Int("timeout", 0, "how many seconds a server may be silent (default 60)")

	roles, collections := galaxyGroup("role", "Work with roles"), galaxyGroup("collection", "Work with collections")
	for about, parent := range []*cobra.Command{anyContent: command, roleContent: roles, collectionContent: collections} {
		about := content(about)
		parent.AddCommand(galaxyInstallCommand(a, f, about), galaxyListCommand(a, about), galaxyRemoveCommand(a, about), galaxyInitCommand(a, about))
		missing := []string{"search", "info", "import", "delete", "setup"}
		if about == collectionContent {
			missing = []string{"publish", "verify"}
		}
		for _, name := range missing {
			parent.AddCommand(lackingCommand(name, "galaxy "+name))
		}
	}
	collections.AddCommand(galaxyBuildCommand(a), galaxyDownloadCommand(a, f))
	command.AddCommand(galaxyUpdateCommand(a, f), roles, collections)
	return command
}

// galaxyGroup returns a command that fails unless one of its own follows.
func galaxyGroup(name, summary string) *cobra.Command {
	return &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		return &exit{exitUsage, diag.Errorf(diag.Pos{}, "%s needs a command, such as install", name).WithHint("run %q", command.CommandPath()+" --help")}
	}}
}

// lackingCommand stands for one of Ansible's that is not here.
func lackingCommand(name, what string) *cobra.Command {
	return &cobra.Command{Use: name, Hidden: true, DisableFlagParsing: true, RunE: func(*cobra.Command, []string) error { return lacks(what) }}
}

func lacks(what string) error {
	return diag.Errorf(diag.Pos{}, "Playwarden does not have %s", what).WithHint("use ansible-core's own program for that")
}

// refuseFlags fails if one of some flags was given.
func refuseFlags(flags *pflag.FlagSet, why string, names ...string) error {
	for _, name := range names {
		if flags.Changed(name) {
			return &exit{exitOptions, fmt.Errorf("--%s is not supported: %s", name, why)}
		}
	}
	return nil
}

// sayer returns a function that prints a line without secrets, and is safe for concurrent use.
func (a *app) sayer() func(format string, args ...any) {
	var mu sync.Mutex
	return func(format string, args ...any) {
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintln(a.stdout, a.reporter.Shown(fmt.Sprintf(format, args...)))
	}
}

func (f *galaxyFlags) servers(a *app, say func(string, ...any)) (*server.List, error) {
	if ignore, _ := f.flags.GetBool("ignore-certs"); ignore {
		config.GalaxyIgnoreCerts.Set(a.config, true)
	}
	if seconds, _ := f.flags.GetInt("timeout"); f.flags.Changed("timeout") {
		config.GalaxyServerTimeout.Set(a.config, seconds)
	}
	return server.NewList(a.config, server.Options{Server: f.server, Token: f.token, Say: say, Secret: a.reporter.Secrets().AddPassword})
}

// addPathFlag adds -p.
func addPathFlag(flags *pflag.FlagSet, about content, into *[]string) {
	if about == collectionContent {
		flags.StringArrayVarP(into, "collections-path", "p", nil, "the `folder` of collections, before those of collections_path")
	} else {
		flags.StringArrayVarP(into, "roles-path", "p", nil, "the `folder` of roles, before those of roles_path")
	}
}

// searchPath returns the folders of a flag, the last first, and then those of a setting.
func searchPath(c *config.Config, given, configured []string) (dirs []string) {
	for _, list := range slices.Backward(given) {
		for _, dir := range filepath.SplitList(list) {
			dirs = append(dirs, c.Path(dir))
		}
	}
	return unique(append(dirs, configured...))
}

func unique(all []string) (kept []string) {
	for _, one := range all {
		if !slices.Contains(kept, one) {
			kept = append(kept, one)
		}
	}
	return kept
}

// collectionRoots returns the ansible_collections folders that playbooks search, after those of a flag.
func collectionRoots(c *config.Config, given []string) []string {
	dirs := searchPath(c, given, config.CollectionsPaths.Get(c))
	if core, _ := ansiblecore.Find(c); core != nil && config.CollectionsScanSysPath.Get(c) { // Most machines have none.
		dirs = append(dirs, filepath.Dir(core.Dir))
	}
	for i, dir := range dirs {
		dirs[i] = layout.CollectionsIn(strings.TrimSuffix(dir, "/"))
	}
	return unique(dirs)
}
