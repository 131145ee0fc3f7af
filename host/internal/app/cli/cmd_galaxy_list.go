package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gopkg.in/yaml.v3"

	"github.com/playwarden/playwarden/host/internal/app/galaxy"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/internal/printable"
)

func galaxyListCommand(a *app, about content) *cobra.Command {
	var paths []string
	var format string
	command := &cobra.Command{
		Use:   "list [flags] [NAME]",
		Short: "List what is installed, with its versions",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, names []string) error {
			name := strings.Join(names, "")
			if about == collectionContent {
				return listCollections(a, collectionRoots(a.config, paths), name, format)
			}
			listRoles(a, searchPath(a.config, paths, config.RolesPath.Get(a.config)), name)
			return nil
		},
	}
	addPathFlag(command.Flags(), about, &paths)
	if about == collectionContent {
		command.Flags().StringVar(&format, "format", "human", "human, json or yaml")
	}
	return command
}

func listRoles(a *app, dirs []string, only string) {
	found := false
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir)
		var names []string
		for _, entry := range entries {
			if name := entry.Name(); name == only || only == "" && layout.IsRole(filepath.Join(dir, name)) {
				names = append(names, name)
			}
		}
		if err != nil || only != "" && (found || names == nil) {
			continue
		}
		found = true
		fmt.Fprintf(a.stdout, "# %s\n", dir)
		for _, name := range names {
			record := cmp.Or(layout.ReadRole(filepath.Join(dir, name)), &layout.RoleRecord{})
			fmt.Fprintln(a.stdout, printable.Line("- "+name+", "+cmp.Or(record.Version, "(unknown version)")))
		}
	}
	if !found {
		a.warn.At(diag.Pos{}, "%s was found in %s", strings.TrimSpace("no role "+only), strings.Join(dirs, ", "))
	}
}

func listCollections(a *app, roots []string, only, format string) error {
	if only != "" && !requirements.IsCollectionName(only) {
		return fmt.Errorf("%q is not a collection's name, which is namespace.name", only)
	}
	byRoot := map[string]map[string]map[string]string{}
	nameWidth, versionWidth := len("Collection"), len("Version")
	for _, root := range roots {
		for _, c := range layout.Collections(root) {
			if only != "" && c.Name != only {
				continue
			}
			if byRoot[root] == nil {
				byRoot[root] = map[string]map[string]string{}
			}
			byRoot[root][c.Name] = map[string]string{"version": c.Version}
			nameWidth, versionWidth = max(nameWidth, len(c.Name)), max(versionWidth, len(c.Version))
		}
	}
	switch format {
	case "json":
		return json.NewEncoder(a.stdout).Encode(byRoot)
	case "yaml":
		encoder := yaml.NewEncoder(a.stdout)
		encoder.SetIndent(2)
		return cmp.Or(encoder.Encode(byRoot), encoder.Close())
	case "human":
	default:
		return &exit{exitUsage, fmt.Errorf("--format is human, json or yaml, not %q", format)}
	}
	row := func(name, version string) {
		fmt.Fprintf(a.stdout, "%-*s %-*s\n", nameWidth, name, versionWidth, version)
	}
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		fmt.Fprintf(a.stdout, "\n# %s\n", root)
		row("Collection", "Version")
		row(strings.Repeat("-", nameWidth), strings.Repeat("-", versionWidth))
		for _, name := range slices.Sorted(maps.Keys(byRoot[root])) {
			row(name, byRoot[root][name]["version"])
		}
	}
	return nil
}

func galaxyRemoveCommand(a *app, about content) *cobra.Command {
	var paths []string
	command := &cobra.Command{
		Use:   "remove [flags] NAME...",
		Short: "Delete what is installed in the first folder of the path",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, names []string) error {
			root, remove := searchPath(a.config, paths, config.RolesPath.Get(a.config))[0], galaxy.RemoveRole
			if about == collectionContent {
				root, remove = collectionRoots(a.config, paths)[0], galaxy.RemoveCollection
			}
			for _, name := range names {
				switch removed, err := remove(root, name); {
				case err != nil:
					return err
				case removed:
					fmt.Fprintf(a.stdout, "- successfully removed %s\n", name)
				default:
					fmt.Fprintf(a.stdout, "- %s is not installed in %s\n", name, root)
				}
			}
			return nil
		},
	}
	addPathFlag(command.Flags(), about, &paths)
	return command
}
