package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

func explainCommand(a *app) *cobra.Command {
	var f runFlags
	var showSecrets, runLookups bool
	command := &cobra.Command{
		Use:     "explain [flags] [PLAYBOOK...] HOST VARIABLE",
		Short:   "Show a variable's value, where it is set, and what that overrides",
		Long:    "Show a variable's value, where it is set, and what that overrides. No host is contacted.",
		Example: "  playwarden explain -i hosts.ini site.yml web1 http_port",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			n := len(args) - 2
			f.playbooks, f.explaining, f.onlyReadingLookups = args[:n], true, !runLookups
			run, err := f.start(a)
			if err != nil {
				return err
			}
			defer run.Close()
			if n > 0 {
				err = run.Load(f.playbooks...)
			} else {
				err = run.LoadPlay(value.MapOf("hosts", value.NewList("all", args[0]), "gather_facts", false))
			}
			if err != nil {
				return failure(err)
			}
			report, err := run.Explain(args[n], args[n+1], showSecrets)
			if report != nil && (err == nil || len(report.Changes) > 0) {
				err = cmp.Or(report.Print(a.stdout, a.config.Dir()), err)
			}
			return failure(err)
		},
	}
	f.flags, f.options.Listing = command.Flags(), true
	f.projectFlags.add(f.flags)
	f.addPlaybookDir(f.flags)
	f.flags.BoolVar(&showSecrets, "show-secrets", false, "show passwords, and values that come out of a vault")
	f.flags.BoolVar(&runLookups, "run-lookups", false, "run the lookups that may act too, such as pipe, url and password")
	return command
}
