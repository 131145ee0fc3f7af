package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/app/scaffold"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/host/internal/target/conn"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
	"github.com/playwarden/playwarden/internal/printable"
)

// completer tells a shell what may come next. Pressing Tab must be harmless, so it runs no inventory script, password
// script or plugin, and asks nothing.
type completer struct{ *app }

var (
	playbookFiles = cobra.FixedCompletions([]string{"yml", "yaml"}, cobra.ShellCompDirectiveFilterFileExt)
	wasmFiles     = cobra.FixedCompletions([]string{"wasm"}, cobra.ShellCompDirectiveFilterFileExt)
	folders       = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	nothing       = cobra.NoFileCompletions
)

func oneOf(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// inOrder completes each argument in its own way. The last way serves for all further ones.
func inOrder(ways ...cobra.CompletionFunc) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		return ways[min(len(args), len(ways)-1)](command, args, typed)
	}
}

// ways says how to complete a command's arguments, a flag of any command, or a flag of one. The rest are files.
func (c completer) ways() map[string]cobra.CompletionFunc {
	return map[string]cobra.CompletionFunc{
		"playbook": playbookFiles, "check": playbookFiles, "slices": inOrder(nothing, playbookFiles),
		"adhoc": inOrder(c.patterns, nothing), "inventory": inOrder(c.patterns, nothing), "doc": c.plugins, "version": nothing,
		"plugin new": inOrder(oneOf(kinds.Names()...), folders), "plugin build": folders, "plugin test": folders,
		"plugin inspect": wasmFiles, "plugin add": wasmFiles, "plugin remove": c.pinned, "plugin list": nothing,

		"--limit": c.patterns, "--host": c.patterns, "--module-name": c.plugins,
		"--module-path": folders, "--playbook-dir": folders, "--tree": folders, "--wasm": wasmFiles,
		"--connection": oneOf(conn.Connections()...), "--become-method": oneOf(conn.BecomeMethods()...), "--lang": oneOf(scaffold.Languages...),
		"--log-level": oneOf("off", "error", "warn", "info", "debug", "trace"), "--log-format": oneOf("text", "json"),
		"--unknown": oneOf("rerun", "skip"), "--tags": nothing, "--skip-tags": nothing, "--start-at-task": nothing, "--user": nothing, "--become-user": nothing,
		"--forks": nothing, "--timeout": nothing, "--slice": nothing,
		"--type":     oneOf(settingTypes...),
		"doc --type": oneOf(docTypes()...),
	}
}

// addCompletions teaches all commands their completions.
func addCompletions(a *app, root *cobra.Command) {
	ways := completer{a}.ways()
	var teach func(command *cobra.Command)
	teach = func(command *cobra.Command) {
		path := strings.TrimPrefix(command.CommandPath(), root.Name()+" ")
		command.ValidArgsFunction = ways[path]
		command.NonInheritedFlags().VisitAll(func(flag *pflag.Flag) {
			for _, key := range []string{path + " --" + flag.Name, "--" + flag.Name} {
				if way, ok := ways[key]; ok {
					_ = command.RegisterFlagCompletionFunc(flag.Name, way) // The first one stays.
				}
			}
		})
		for _, child := range command.Commands() {
			teach(child)
		}
	}
	teach(root)
}

// asksCompletion reports whether a command line comes from a shell's completion script.
func asksCompletion(words []string) bool {
	return len(words) > 0 && strings.HasPrefix(words[0], cobra.ShellCompRequestCmd)
}

// project opens what the flags typed so far describe, with no passwords.
func (c completer) project(command *cobra.Command) (*engine.Project, error) {
	var f projectFlags
	f.sources, _ = command.Flags().GetStringArray("inventory")
	f.modulePath, _ = command.Flags().GetStringArray("module-path")
	f.playbookDir, _ = command.Flags().GetString("playbook-dir")
	return f.openWith(c.app, &vault.Keyring{})
}

// patterns offers the groups and hosts, for the last term of a pattern.
func (c completer) patterns(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	project, err := c.project(command)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	defer project.Close()
	if project.PeekInventory() != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	before := typed[:strings.LastIndexAny(typed, ",:&!")+1]
	var names, offers []string
	for _, group := range project.Inventory.Groups().Keys() {
		names = append(names, value.Str(group))
	}
	for _, name := range append(names, project.Inventory.Names()...) {
		// A shell may expand what it is offered, and an inventory may come from someone else.
		if strings.HasPrefix(before+name, typed) && isPlainWord(name) {
			offers = append(offers, before+name)
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// plugins offers short names, and full ones once a dot has been typed.
func (c completer) plugins(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	project, err := c.project(command)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	defer project.Close()
	kind, _ := command.Flags().GetString("type")
	f := docFlags{kind: cmp.Or(kind, string(abi.KindModule))}
	var offers []string
	for _, name := range f.names(project.Registry) {
		t, ok := f.find(project.Registry, name)
		if name = fqcn.Last(name); !strings.HasPrefix(name, typed) || strings.Contains(typed, ".") {
			name = t.name
		}
		if ok && strings.HasPrefix(name, typed) && isPlainWord(name) {
			offers = append(offers, cobra.CompletionWithDesc(name, printable.Line(t.spec.Summary)))
		}
	}
	slices.Sort(offers)
	return slices.Compact(offers), cobra.ShellCompDirectiveNoFileComp
}

// pinned offers the files in the lock file.
func (c completer) pinned(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	var offers []string
	if lock, err := c.readLock(); err == nil {
		for _, entry := range lock.Entries {
			if isPlainWord(entry.File) {
				offers = append(offers, entry.File)
			}
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

func isPlainWord(word string) bool {
	return strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/") == ""
}
