package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
)

type inventoryFlags struct {
	// vaulted is set if vault values are masked.
	vaulted *secrets.Set

	project                  projectFlags
	list, graph, flushCache  bool
	yaml, toml, vars, export bool
	host, output             string
}

func inventoryCommand(a *app) *cobra.Command {
	f := &inventoryFlags{}
	command := &cobra.Command{
		Use:   "inventory --list | --host HOST | --graph [GROUP]",
		Short: "Show the inventory",
		Long:  "Show the inventory. What --list prints can be given back to -i, and every group then has the same order.",
		Args:  cobra.MaximumNArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return f.run(a, append(args, "all")[0]) },
	}
	flags := command.Flags()
	f.project.add(flags)
	f.project.addPlaybookDir(flags)
	flags.Lookup("module-path").Hidden = true
	flags.BoolVar(&f.list, "list", false, "print all groups and hosts, with their variables")
	flags.StringVar(&f.host, "host", "", "print the variables of one `HOST`, whatever the limit")
	flags.BoolVar(&f.graph, "graph", false, "draw a group and what is under it, whatever the limit")
	flags.BoolVarP(&f.yaml, "yaml", "y", false, "print YAML instead of JSON")
	flags.BoolVar(&f.toml, "toml", false, "print TOML instead of JSON")
	flags.BoolVar(&f.vars, "vars", false, "draw variables too, with --graph")
	flags.BoolVar(&f.export, "export", false, "leave variables with the groups that define them")
	flags.BoolVar(&f.flushCache, "flush-cache", false, "empty the fact cache for each host first")
	flags.StringVar(&f.output, "output", "", "write to this `FILE`")
	return command
}

func (f *inventoryFlags) run(a *app, group string) error {
	if f.list && f.graph || (f.list || f.graph) == (f.host != "") {
		return &exit{exitOptions, errors.New("give exactly one of --list, --host and --graph")}
	}
	project, err := f.project.open(a)
	if err != nil {
		return err
	}
	defer project.Close()
	if err := project.LoadInventory(); err != nil {
		return err
	}
	if f.flushCache {
		if err := project.ForgetFacts(); err != nil {
			return err
		}
	}
	view := inventory.View{Inventory: project.Inventory, AsWritten: f.export || config.InventoryExport.Get(a.config)}
	if !view.AsWritten || project.Dir != "" {
		view.PlaybookDirs = []string{a.config.Path(project.Dir)}
	}
	f.vaulted = project.Loader.Vaulted
	var text string
	switch {
	case f.graph:
		text, err = f.drawGraph(view, group)
	case f.list:
		text, err = f.listAll(view)
	default:
		text, err = f.showHost(view)
	}
	if err != nil {
		return err
	}
	if f.output != "" {
		return atomicfile.Write(project.Config.Path(f.output), []byte(text), 0o600)
	}
	_, err = io.WriteString(a.stdout, text)
	return err
}

func (f *inventoryFlags) encode(document *value.Map, err error) (string, error) {
	if err == nil && f.vaulted != nil {
		document, _ = f.vaulted.RedactValue(document).(*value.Map)
	}
	switch {
	case err != nil:
		return "", err
	case f.yaml:
		return inventory.YAML(document)
	case f.toml:
		return inventory.TOML(document)
	}
	return inventory.JSON(document)
}

func (f *inventoryFlags) listAll(view inventory.View) (string, error) {
	allowed, unmatched, err := view.Inventory.Limit(f.project.limit)
	if err == nil {
		err = view.Inventory.Mismatch(diag.Pos{}, unmatched)
	}
	view.Allowed = allowed
	switch {
	case err != nil:
		return "", err
	case f.yaml:
		return f.encode(view.Tree())
	case f.toml:
		return f.encode(view.Tables())
	}
	return f.encode(view.List())
}

func (f *inventoryFlags) showHost(view inventory.View) (string, error) {
	hosts, _, err := view.Inventory.Select(f.host)
	if err != nil {
		return "", err
	}
	if len(hosts) != 1 {
		problem := diag.Errorf(diag.Pos{}, "--host must name one host, and %q matches %d", f.host, len(hosts))
		return "", &exit{exitOptions, problem.Suggest(f.host, view.Inventory.Names())}
	}
	return f.encode(view.HostVars(hosts[0]))
}

func (f *inventoryFlags) drawGraph(view inventory.View, group string) (string, error) {
	text, err := view.Graph(group, f.vars)
	if errors.Is(err, inventory.ErrNoGroup) {
		return "", &exit{exitOptions, err}
	}
	if f.vaulted != nil {
		text = f.vaulted.Redact(text)
	}
	return text, err
}
