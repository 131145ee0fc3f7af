package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/yaml"
)

var (
	settingTypes = []string{"base", "all", "become", "cache", "callback", "cliconf", "connection", "httpapi", "inventory", "lookup", "netconf", "shell", "vars"}
	// pluginTypes gives the type of each plugin that has settings. Other settings are of the type base.
	pluginTypes = map[string]string{
		"ssh": "connection", "su": "become", "sudo": "become", "sh": "shell",
		"constructed": "inventory", "script": "inventory", "yaml": "inventory", "host_group_vars": "vars",
	}
	supportNames = map[config.Support]string{config.Works: "works", config.NoEffect: "no effect", config.Refused: "refused"}
)

// configReport holds the flags of the config commands.
type configReport struct {
	*app
	file, kind string
	changed    bool
}

func configCommand(a *app) *cobra.Command {
	r := &configReport{app: a}
	command := &cobra.Command{Use: "config", Short: "Show the settings", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		return &exit{exitUsage, errors.New("config needs one of dump, list and view")}
	}}
	command.PersistentFlags().StringVarP(&r.file, "config", "c", "", "read this `FILE` instead of searching for ansible.cfg")
	dump := r.report("dump", "Show each setting's value, and where it comes from", r.dump, "display", "json", "yaml")
	dump.Flags().BoolVar(&r.changed, "only-changed", false, "leave out the settings that nothing sets")
	dump.Flags().BoolVar(&r.changed, "changed-only", false, "")
	dump.Flags().Lookup("changed-only").Hidden = true
	list := r.report("list", "Show each setting's default, its variables and keys, and whether it has an effect", r.list, "yaml", "json")
	view := &cobra.Command{Use: "view", Short: "Show the configuration file", Args: cobra.NoArgs, RunE: r.view}
	command.AddCommand(dump, list, view)
	return command
}

func (r *configReport) load() (*config.Config, error) {
	return config.Load(config.Options{File: r.file, Warn: r.warn})
}

func (r *configReport) report(name, short string, write func(*config.Config, []config.Entry, string) error, formats ...string) *cobra.Command {
	command := &cobra.Command{Use: name + " [PLUGIN...]", Short: short}
	command.Flags().StringVarP(&r.kind, "type", "t", settingTypes[0], "which settings: base, all, or those of a `TYPE` of plugin, such as connection")
	format := command.Flags().StringP("format", "f", formats[0], "the `FORMAT`: "+strings.Join(formats, ", "))
	command.RunE = func(_ *cobra.Command, plugins []string) error {
		switch {
		case !slices.Contains(formats, *format):
			return &exit{exitUsage, fmt.Errorf("--format must be one of %s", strings.Join(formats, ", "))}
		case !slices.Contains(settingTypes, r.kind):
			return &exit{exitUsage, fmt.Errorf("--type must be one of %s", strings.Join(settingTypes, ", "))}
		case len(plugins) > 0 && r.kind == "base":
			return &exit{exitOptions, errors.New("a plugin's name needs --type")}
		}
		c, err := r.load()
		if err != nil {
			return err
		}
		return write(c, slices.DeleteFunc(c.Entries(), func(e config.Entry) bool { return !r.selects(e, plugins) }), *format)
	}
	return command
}

func (r *configReport) selects(e config.Entry, plugins []string) bool {
	plugin, _, _ := strings.Cut(e.Name, ".")
	named := len(plugins) == 0 || slices.Contains(plugins, plugin) || slices.Contains(plugins, "ansible.builtin."+plugin)
	return named && (r.kind == "all" || r.kind == cmp.Or(pluginTypes[plugin], "base")) && (!r.changed || e.Origin != "")
}

func (r *configReport) dump(c *config.Config, entries []config.Entry, format string) error {
	rows := []*value.Map{value.MapOf("name", "CONFIG_FILE", "origin", "", "value", nil)}
	if c.File() != "" {
		rows[0].Set("value", c.File())
	}
	for _, e := range entries {
		if e.Secret && e.Origin != "" {
			e.Value = "********"
		}
		rows = append(rows, value.MapOf("name", e.Name, "origin", cmp.Or(e.Origin, "default"), "value", e.Value))
	}
	if format != "display" {
		return r.write(value.ListOf(rows), format)
	}
	var text strings.Builder
	for _, row := range rows {
		fmt.Fprintf(&text, "%s(%s) = %s\n", row.Value("name"), row.Value("origin"), value.Str(row.Value("value")))
	}
	_, err := io.WriteString(r.stdout, text.String())
	return err
}

func (r *configReport) list(_ *config.Config, entries []config.Entry, format string) error {
	document := value.NewMap(len(entries))
	for _, e := range entries {
		env, ini := value.NewList(), value.NewList()
		for _, name := range e.Env {
			env.Append(value.MapOf("name", name))
		}
		for _, name := range e.Ini {
			section, key, _ := strings.Cut(name, ".")
			ini.Append(value.MapOf("key", key, "section", section))
		}
		setting := value.MapOf("support", supportNames[e.Support], "type", e.Type, "default", e.Default, "env", env, "ini", ini)
		if e.Choices != nil {
			setting.Set("choices", value.ListOf(e.Choices))
		}
		document.Set(e.Name, setting)
	}
	return r.write(document, format)
}

func (r *configReport) write(document any, format string) error {
	if format == "json" {
		text, err := value.AppendJSON(nil, document, value.JSONOptions{Indent: "    ", Multiline: true, ItemSep: ",", KeySep: ": "})
		if err == nil {
			_, err = r.stdout.Write(append(text, '\n'))
		}
		return err
	}
	text, err := yaml.Dump(document, yaml.DumpOptions{Flow: yaml.FlowNever})
	if err == nil {
		_, err = io.WriteString(r.stdout, text)
	}
	return err
}

func (r *configReport) view(*cobra.Command, []string) error {
	c, err := r.load()
	if err != nil {
		return err
	}
	if c.File() == "" {
		return errors.New("there is no configuration file")
	}
	text, err := os.ReadFile(c.File())
	if err == nil {
		_, err = r.stdout.Write(text)
	}
	return err
}
