package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/statements"
	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manual"
	"github.com/playwarden/playwarden/internal/printable"
)

type docFlags struct {
	kind                           string
	list, listFiles, snippet, json bool
	project                        projectFlags
}

func docCommand(a *app) *cobra.Command {
	var f docFlags
	command := &cobra.Command{
		Use:   "doc [PLUGIN...]",
		Short: "Describe " + kinds.Plurals() + ", like ansible-doc",
		RunE: func(_ *cobra.Command, names []string) error {
			if err := f.check(names); err != nil {
				return &exit{exitOptions, err}
			}
			project, err := f.project.open(a)
			if err != nil {
				return err
			}
			defer project.Close()
			if err := f.addFolders(project, names); err != nil {
				return err
			}
			if f.list || f.listFiles {
				return f.printList(a, project.Registry, names)
			}
			return f.printPages(a, project.Registry, names)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&f.kind, "type", "t", string(abi.KindModule), "the kind of plugin: "+strings.Join(kinds.Names(), ", "))
	flags.BoolVarP(&f.list, "list", "l", false, "list the plugins, or those of the collections named, with their summaries")
	flags.BoolVarP(&f.listFiles, "list_files", "F", false, "list the plugins with their files")
	flags.BoolVarP(&f.snippet, "snippet", "s", false, "show a task to fill in")
	flags.BoolVarP(&f.json, "json", "j", false, "print JSON")
	flags.StringArrayVarP(&f.project.modulePath, "module-path", "M", nil, "folders of modules to search first, with colons between")
	f.project.addPlaybookDir(flags)
	command.MarkFlagsMutuallyExclusive("list", "list_files", "snippet")
	command.MarkFlagsMutuallyExclusive("snippet", "json")
	return command
}

func (f *docFlags) check(names []string) error {
	switch kind := kinds.Of(abi.Kind(f.kind)); {
	case kind == nil:
		return diag.Errorf(diag.Pos{}, "there are no pages of the type %q", f.kind).WithHint("the types are %s", strings.Join(kinds.Names(), ", "))
	case f.snippet && !kind.Tasks:
		return errors.New("only modules have snippets")
	case len(names) == 0 && !f.list && !f.listFiles:
		return diag.Errorf(diag.Pos{}, "name a %s to describe", kind.Name).WithHint("-l lists them")
	}
	return nil
}

// addFolders adds the plugins that a project leaves until a run asks for them.
func (f *docFlags) addFolders(project *engine.Project, names []string) error {
	var problems diag.List
	problems.Add(project.Registry.AddSearchPath(abi.Kind(f.kind), project.Config))
	for _, name := range names {
		if f.list || f.listFiles {
			name += ".any"
		}
		problems.Add(project.Actions.AddCollection(name))
	}
	return problems.Err()
}

// topic is what a page is about: a plugin, or one of the language's own statements.
type topic struct {
	spec         *abi.Plugin
	name, origin string
}

const (
	builtinCollection = "ansible.builtin."
	builtinOrigin     = "built in"
)

// reserves reports whether a name belongs to the playbook language, among the kind that is asked about.
func (f *docFlags) reserves(name string) bool {
	kind := kinds.Of(abi.Kind(f.kind))
	return kind != nil && kind.Reserves(name)
}

func (f *docFlags) find(registry *plugin.Registry, name string) (topic, bool) {
	short := fqcn.Short(name)
	if statement := statements.Find(short); statement != nil && f.reserves(short) {
		spec := statement.Spec
		spec.Kind, spec.Module.CheckMode = abi.Kind(f.kind), true
		return topic{&spec, builtinCollection + short, builtinOrigin}, true
	}
	p, ok := registry.Find(abi.Kind(f.kind), name)
	switch {
	case !ok:
		return topic{}, false
	case p.Builtin:
		return topic{p.Spec, p.FullName(), builtinOrigin}, true
	}
	return topic{p.Spec, p.FullName(), p.Path}, true
}

func (f *docFlags) names(registry *plugin.Registry) []string {
	own := slices.DeleteFunc(statements.Names(), func(name string) bool { return !f.reserves(name) })
	return slices.Concat(registry.Names(abi.Kind(f.kind)), own)
}

func (f *docFlags) printList(a *app, registry *plugin.Registry, collections []string) error {
	byName := map[string]string{}
	for _, name := range f.names(registry) {
		t, ok := f.find(registry, name)
		holds := func(collection string) bool { return strings.HasPrefix(t.name, collection+".") }
		switch {
		case !ok || len(collections) > 0 && !slices.ContainsFunc(collections, holds):
		case f.listFiles:
			byName[t.name] = t.origin
		default:
			byName[t.name] = printable.Line(t.spec.Summary)
		}
	}
	if f.json {
		return printDocJSON(a, byName)
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		fmt.Fprintf(table, "%s\t%s\n", name, byName[name])
	}
	return table.Flush()
}

// printPages only warns of a name that it does not know, as ansible-doc does.
func (f *docFlags) printPages(a *app, registry *plugin.Registry, names []string) error {
	byName := map[string]any{}
	var pages []string
	for _, name := range names {
		t, ok := f.find(registry, name)
		switch {
		case !ok:
			a.warn.At(diag.Pos{}, "%s", f.notFound(registry, name))
		case f.json:
			byName[name] = manual.Data(t.spec, t.name, t.origin)
		case f.snippet:
			pages = append(pages, manual.Snippet(t.spec, name))
		default:
			pages = append(pages, manual.Page(t.spec, t.name, t.origin))
		}
	}
	if f.json {
		return printDocJSON(a, byName)
	}
	_, err := fmt.Fprint(a.stdout, strings.Join(pages, "\n"))
	return err
}

func (f *docFlags) notFound(registry *plugin.Registry, name string) string {
	if path, ok := registry.Foreign(abi.Kind(f.kind), name); ok {
		return fmt.Sprintf("%s is not a Wasm plugin, so it has no page here: see %s", name, path)
	}
	if plugin.IsNative(abi.Kind(f.kind), name) {
		return name + " is built in and works as Ansible's, so it has no page here: see Ansible's documentation"
	}
	if f.reserves(fqcn.Short(name)) {
		return name + " is part of the playbook language, so it has no page here: see Ansible's documentation"
	}
	if nearest := diag.Nearest(name, f.names(registry)); nearest != "" {
		return fmt.Sprintf("%s was not found; did you mean %q?", name, nearest)
	}
	return name + " was not found"
}

func printDocJSON(a *app, v any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "    ")
	return encoder.Encode(v)
}
