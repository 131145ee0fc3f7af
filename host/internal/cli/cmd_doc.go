package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/diag"
	"github.com/playwarden/playwarden/host/internal/plugin"
	"github.com/playwarden/playwarden/host/internal/plugin/manual"
)

type docFlags struct {
	kind                           string
	list, listFiles, snippet, json bool
	modulePaths                    []string
}

func docCommand(a *app) *cobra.Command {
	var f docFlags
	command := &cobra.Command{
		Use:   "doc [PLUGIN...]",
		Short: "Describe modules, strategies and callbacks, like ansible-doc",
		RunE: func(_ *cobra.Command, names []string) error {
			if err := f.check(names); err != nil {
				return &exit{exitOptions, err}
			}
			registry := plugin.NewRegistry(plugin.Options{Log: a.log, Warn: a.warn})
			defer registry.Close()
			for _, dir := range f.modulePaths {
				if err := registry.AddDir(abi.KindModule, dir, ""); err != nil {
					return err
				}
			}
			if f.list || f.listFiles {
				return f.printList(a, registry, names)
			}
			return f.printPages(a, registry, names)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&f.kind, "type", "t", string(abi.KindModule), "the kind of plugin: module, strategy or callback")
	flags.BoolVarP(&f.list, "list", "l", false, "list the plugins, or those of the collections named, with their summaries")
	flags.BoolVarP(&f.listFiles, "list_files", "F", false, "list the plugins with their files")
	flags.BoolVarP(&f.snippet, "snippet", "s", false, "show a task to fill in")
	flags.BoolVarP(&f.json, "json", "j", false, "print JSON")
	flags.StringArrayVarP(&f.modulePaths, "module-path", "M", nil, "a folder of modules")
	command.MarkFlagsMutuallyExclusive("list", "list_files", "snippet")
	command.MarkFlagsMutuallyExclusive("snippet", "json")
	return command
}

func (f *docFlags) check(names []string) error {
	switch kind := abi.Kind(f.kind); {
	case kind != abi.KindModule && kind != abi.KindStrategy && kind != abi.KindCallback:
		return diag.Errorf(diag.Pos{}, "there are no pages of the type %q", f.kind).WithHint("the types are module, strategy and callback")
	case f.snippet && kind != abi.KindModule:
		return errors.New("only modules have snippets")
	case len(names) == 0 && !f.list && !f.listFiles:
		return diag.Errorf(diag.Pos{}, "name a %s to describe", kind).WithHint("-l lists them")
	}
	return nil
}

func (f *docFlags) printList(a *app, registry *plugin.Registry, collections []string) error {
	byName := map[string]string{}
	var lines strings.Builder
	for _, p := range registry.All(abi.Kind(f.kind)) {
		holds := func(collection string) bool { return strings.HasPrefix(p.FullName(), collection+".") }
		if len(collections) > 0 && !slices.ContainsFunc(collections, holds) {
			continue
		}
		byName[p.FullName()] = manual.Line(p.Spec.Summary)
		if f.listFiles {
			byName[p.FullName()] = origin(p)
		}
		fmt.Fprintf(&lines, "%s\t%s\n", p.FullName(), byName[p.FullName()])
	}
	if f.json {
		return printDocJSON(a, byName)
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, lines.String())
	return table.Flush()
}

// printPages only warns of a name that it does not know, as ansible-doc does.
func (f *docFlags) printPages(a *app, registry *plugin.Registry, names []string) error {
	byName := map[string]any{}
	var pages []string
	for _, name := range names {
		p, ok := registry.Find(abi.Kind(f.kind), name)
		switch {
		case !ok:
			a.warn.At(diag.Pos{}, "%s", notDocumented(registry, abi.Kind(f.kind), name))
		case f.json:
			byName[name] = manual.Data(p.Spec, p.FullName(), origin(p))
		case f.snippet:
			pages = append(pages, manual.Snippet(p.Spec, name))
		default:
			pages = append(pages, manual.Page(p.Spec, p.FullName(), origin(p)))
		}
	}
	if f.json {
		return printDocJSON(a, byName)
	}
	_, err := fmt.Fprint(a.stdout, strings.Join(pages, "\n"))
	return err
}

func notDocumented(registry *plugin.Registry, kind abi.Kind, name string) string {
	if path, ok := registry.Foreign(kind, name); ok {
		return fmt.Sprintf("%s is not a Wasm plugin, so it has no page here: see %s", name, path)
	}
	if nearest := diag.Nearest(name, registry.Names(kind)); nearest != "" {
		return fmt.Sprintf("%s was not found; did you mean %q?", name, nearest)
	}
	return name + " was not found"
}

func origin(p *plugin.Plugin) string {
	if p.Builtin {
		return "built in"
	}
	return p.Path
}

func printDocJSON(a *app, v any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "    ")
	return encoder.Encode(v)
}
