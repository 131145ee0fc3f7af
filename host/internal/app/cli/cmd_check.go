package cli

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/format/config"
)

type checkFlags struct {
	projectFlags
	json, noPython bool
}

func checkCommand(a *app) *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check [flags] PLAYBOOK...",
		Short: "Say what playbooks need, and what in them is not supported, without contacting a host",
		Long: "Say what in playbooks runs natively, what needs Python on the target or on the controller, what is not supported,\n" +
			"and what could not be followed. No host is contacted. The exit code is 1 if something is not supported.",
		Example: "  playwarden check -i hosts.ini site.yml",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(_ *cobra.Command, paths []string) error { return f.run(a, paths) },
	}
	flags := command.Flags()
	f.add(flags)
	flags.BoolVarP(&f.json, "json", "j", false, "print JSON, with every place")
	flags.BoolVar(&f.noPython, "no-python", false, "count all Python as not supported")
	flags.Lookup("limit").Usage = "has no effect: all hosts' variables are checked"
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
	report, err := project.Survey(paths)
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
	if err == nil && len(report.Unsupported) > 0 {
		return &exit{code: exitError}
	}
	return err
}
