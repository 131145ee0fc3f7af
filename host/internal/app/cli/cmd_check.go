package cli

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

type checkFlags struct {
	projectFlags
	json, noPython bool
	options        engine.RunOptions
}

func checkCommand(a *app) *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check [flags] PLAYBOOK...",
		Short: "Say what playbooks need, and what in them is not supported, without contacting a host",
		Long: "Say whether a run will start, what in the playbooks runs natively, what needs Python on the target or on the\n" +
			"controller, what is not supported, and what could not be followed. No host is contacted. The exit code is 1 if\n" +
			"the run will not start, or if something on any path is not supported.",
		Example: "  playwarden check -i hosts.ini site.yml",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(_ *cobra.Command, paths []string) error { return f.run(a, paths) },
	}
	flags := command.Flags()
	f.add(flags)
	flags.BoolVarP(&f.json, "json", "j", false, "print JSON, with every place")
	flags.BoolVar(&f.noPython, "no-python", false, "count all Python as not supported")
	flags.StringArrayVarP(&f.options.Tags.Only, "tags", "t", nil, "say whether a run with these tags will start")
	flags.StringArrayVar(&f.options.Tags.Skip, "skip-tags", nil, "say whether a run without these tags will start")
	flags.Lookup("limit").Usage = "say whether a run with this limit will start; all hosts' variables are checked"
	flags.Lookup("allow-python-plugins").Usage = "has no effect: a check runs no Python plugin"
	return command
}

func (f *checkFlags) run(a *app, paths []string) error {
	if f.playbooks = paths; f.noPython {
		config.NoPython.Set(a.config, true)
	}
	project, err := f.open(a)
	if err != nil {
		return err
	}
	defer project.Close()
	f.options.Limit = f.limit
	report, err := project.Survey(paths, f.options)
	if err != nil {
		return failure(err)
	}
	if f.json {
		encoder := json.NewEncoder(a.stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(report)
	} else {
		_, err = io.WriteString(a.stdout, report.Text(a.verbosity > 0))
	}
	if err == nil && !report.Passes() {
		return &exit{code: exitError}
	}
	return err
}
