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
	"github.com/playwarden/playwarden/host/internal/app/doc"
	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manual"
	"github.com/playwarden/playwarden/internal/printable"
)

type docFlags struct {
	kind                           string
	list, listFiles, snippet, json bool
	project                        projectFlags
	rolesPath                      []string
	// shelf has the pages that are not of Wasm plugins. Its Type is empty if there are none of this kind.
	shelf doc.Shelf
}

func docCommand(a *app) *cobra.Command {
	var f docFlags
	command := &cobra.Command{
		Use:   "doc [PLUGIN...]",
		Short: "Describe " + kinds.Plurals() + ", keywords and roles, like ansible-doc",
		RunE: func(_ *cobra.Command, names []string) error {
			if err := f.check(names); err != nil {
				return &exit{exitOptions, err}
			}
			project, err := f.project.open(a)
			if err != nil {
				return err
			}
			defer project.Close()
			f.fillShelf(project)
			if err := f.addFolders(project, names, a.warn); err != nil {
				return err
			}
			if f.list || f.listFiles {
				return f.printList(a, project.Registry, names)
			}
			return f.printPages(a, project.Registry, names)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&f.kind, "type", "t", string(abi.KindModule), "what to describe: "+strings.Join(docTypes(), ", "))
	flags.BoolVarP(&f.list, "list", "l", false, "list the plugins, or those of the collections named, with their summaries")
	flags.BoolVarP(&f.listFiles, "list_files", "F", false, "list the plugins with their files")
	flags.BoolVarP(&f.snippet, "snippet", "s", false, "show a task or a lookup to fill in")
	flags.BoolVarP(&f.json, "json", "j", false, "print JSON")
	flags.StringArrayVarP(&f.project.modulePath, "module-path", "M", nil, "folders of modules to search first, with colons between")
	flags.StringArrayVarP(&f.rolesPath, "roles-path", "r", nil, "folders of roles to search first, with colons between")
	flags.StringVarP(&f.shelf.EntryPoint, "entry-point", "e", "", "show only this entry point of a role")
	f.project.addPlaybookDir(flags)
	command.MarkFlagsMutuallyExclusive("list", "list_files", "snippet")
	command.MarkFlagsMutuallyExclusive("snippet", "json")
	return command
}

func docTypes() []string { return unique(slices.Concat(kinds.Names(), doc.Types)) }

func (f *docFlags) check(names []string) error {
	switch {
	case !slices.Contains(docTypes(), f.kind):
		return diag.Errorf(diag.Pos{}, "there are no pages of the type %q", f.kind).WithHint("the types are %s", strings.Join(docTypes(), ", "))
	case f.snippet && f.kind != string(abi.KindModule) && f.kind != "lookup":
		return errors.New("only modules and lookups have snippets")
	case len(names) == 0 && !f.list && !f.listFiles:
		return diag.Errorf(diag.Pos{}, "name a %s to describe", f.kind).WithHint("-l lists them")
	}
	return nil
}

// isWasm reports whether there are Wasm plugins of the kind that is asked about.
func (f *docFlags) isWasm() bool { return kinds.Of(abi.Kind(f.kind)) != nil }

func (f *docFlags) fillShelf(project *engine.Project) {
	s := &f.shelf
	s.Config, s.Collections, s.Dir = project.Config, project.Actions.Collections, project.Dir
	if f.kind != string(abi.KindModule) && !slices.Contains(doc.Types, f.kind) {
		return
	}
	s.Type = f.kind
	if s.First = searchPath(s.Config, f.project.modulePath, nil); f.kind == "role" {
		s.First = searchPath(s.Config, f.rolesPath, nil)
	}
	if core, err := project.AnsibleCore(); err == nil {
		s.CoreDir = core.Dir
	}
}

// addFolders adds the plugins that a project leaves until a run asks for them.
func (f *docFlags) addFolders(project *engine.Project, names []string, warn diag.Warn) error {
	if !f.isWasm() {
		return nil
	}
	var problems diag.List
	problems.Add(project.Registry.AddSearchPath(abi.Kind(f.kind), project.Config))
	if f.list || f.listFiles {
		for _, c := range f.shelf.Installed(names) {
			err := project.Registry.AddCollection(c.Dir, c.Name)
			if err != nil { // One damaged file must not hide all the others.
				warn.At(diag.Pos{}, "%v", err)
			}
		}
		return problems.Err()
	}
	for _, name := range names {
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
	if !f.isWasm() {
		return topic{}, false
	}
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
	if !f.isWasm() {
		return nil
	}
	own := slices.DeleteFunc(statements.Names(), func(name string) bool { return !f.reserves(name) })
	return slices.Concat(registry.Names(abi.Kind(f.kind)), own)
}

// entries returns what there is by name. A Wasm plugin hides a Python one, as it does in a run.
func (f *docFlags) entries(registry *plugin.Registry, only []string) map[string]doc.Entry {
	byName := map[string]doc.Entry{}
	if f.shelf.Type != "" {
		for _, entry := range slices.Backward(f.shelf.List(only)) {
			byName[entry.Name] = entry
		}
	}
	for _, name := range f.names(registry) {
		if t, ok := f.find(registry, name); ok && doc.Within(t.name, only) {
			byName[t.name] = doc.Entry{Origin: t.origin, Summary: t.spec.Summary}
		}
	}
	return byName
}

func (f *docFlags) printList(a *app, registry *plugin.Registry, only []string) error {
	entries, byName := f.entries(registry, only), map[string]any{}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[name]
		text := entry.Summary
		if f.listFiles {
			text = entry.Origin
		}
		switch {
		case !f.json:
			fmt.Fprintf(table, "%s\t%s\n", printable.Line(name), printable.Line(text))
		case entry.Data != nil && !f.listFiles:
			byName[name] = docData{entry.Data}
		default:
			byName[name] = text
		}
	}
	if f.json {
		return printDocJSON(a, byName)
	}
	return table.Flush()
}

// docData lets encoding/json write a mapping.
type docData struct{ m *value.Map }

func (d docData) MarshalJSON() ([]byte, error) {
	return value.AppendJSON(nil, d.m, value.JSONOptions{ItemSep: ",", KeySep: ":"})
}

// describe returns a name's page as the flags want it: text, or with --json data. It is nil if there is none.
func (f *docFlags) describe(registry *plugin.Registry, name string) (any, error) {
	t, ok := f.find(registry, name)
	if ok && t.origin == builtinOrigin && f.shelf.Type != "" && !f.reserves(name) && f.shelf.OwnFile(name) != "" {
		ok = false
	}
	switch {
	case ok && f.json:
		return manual.Data(t.spec, t.name, t.origin), nil
	case ok && f.snippet:
		return manual.Snippet(t.spec, name), nil
	case ok:
		return manual.Page(t.spec, t.name, t.origin), nil
	case f.shelf.Type == "":
		return nil, nil
	}
	switch page, err := f.shelf.Find(name); {
	case page == nil || err != nil:
		return nil, err
	case f.json:
		return docData{page.Data}, nil
	case f.snippet:
		return page.Snippet(), nil
	default:
		return page.Text(), nil
	}
}

// printPages only warns of a name that it does not know, as ansible-doc does.
func (f *docFlags) printPages(a *app, registry *plugin.Registry, names []string) error {
	byName := map[string]any{}
	var pages []string
	var problems diag.List
	for _, name := range names {
		switch page, err := f.describe(registry, name); {
		case err != nil:
			problems.Add(fmt.Errorf("%s has no page: %w", name, err))
		case page == nil:
			a.warn.At(diag.Pos{}, "%s", f.notFound(registry, name))
		case f.json:
			byName[name] = page
		default:
			pages = append(pages, page.(string))
		}
	}
	if f.json {
		problems.Add(printDocJSON(a, byName))
	} else {
		_, err := fmt.Fprint(a.stdout, strings.Join(pages, "\n"))
		problems.Add(err)
	}
	return problems.Err()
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
	known := f.names(registry)
	if slices.Contains(doc.Types, f.kind) { // There may be thousands of modules to read.
		for _, entry := range f.shelf.List(nil) {
			known = append(known, fqcn.Short(entry.Name))
		}
	}
	if nearest := diag.Nearest(name, known); nearest != "" {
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
