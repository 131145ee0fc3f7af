package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/run/plan"
)

// exitChanges is the exit code of --fail-on-change. Ansible gives it no meaning.
const exitChanges = 6

type planFlags struct {
	playbookFlags
	json, failOnChange bool
	out                string
}

func planCommand(a *app) *cobra.Command {
	var f planFlags
	f.planning = new(engine.Planning)
	command := &cobra.Command{
		Use:   "plan [flags] PLAYBOOK...",
		Short: "Show what playbooks would do to every file, and change nothing",
		Long: "Go through playbooks with each host's file changes kept in an overlay, so that a task sees what earlier ones would\n" +
			"have made. Print each file's net change, the packages, services and handlers that would change, and what could\n" +
			"not be predicted. With -v, the tasks are shown on standard error as they go.\n\n" +
			"The exit codes are those of a run, and 6 for a change under --fail-on-change.",
		Example: "  playwarden plan -i hosts.ini site.yml --out site.plan\n  playwarden playbook -i hosts.ini site.yml --plan site.plan",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(command *cobra.Command, paths []string) error { return f.run(command, a, paths) },
	}
	flags := command.Flags()
	f.addShared(flags)
	flags.BoolVarP(&f.json, "json", "j", false, "print JSON")
	flags.BoolVar(&f.failOnChange, "fail-on-change", false, "exit with 6 if any change is predicted")
	flags.StringVarP(&f.out, "out", "o", "", "save the plan in this `file`, for \"playbook --plan\"")
	flags.BoolVar(&f.planning.RunLookups, "run-lookups", false, "let lookups run programs and Python on the controller")
	flags.Lookup("check").Usage = "has no effect: a plan changes nothing"
	flags.Lookup("flush-cache").Usage = "leave the fact cache unread"
	flags.Lookup("mask-vault").Usage = "has no effect: a plan masks vaulted values unless the setting mask_vault is false"
	return command
}

func (f *planFlags) run(command *cobra.Command, a *app, paths []string) error {
	if f.flags.Changed("out") && f.out == "" {
		return &exit{exitUsage, errors.New("--out needs the name of a file")}
	}
	// Tasks must see the variables of the run that is predicted, in which ansible_check_mode is false.
	f.options.Check = false
	// Nobody has asked for diffs here, so they must not show what a vault holds.
	f.maskVault = f.maskVault || !config.MaskVault.IsSet(a.config)
	if f.options.FlushCache {
		config.CachePlugin.Set(a.config, "memory")
	}
	run, err := f.load(a, paths)
	if run == nil {
		return err
	}
	defer run.Close()
	run.Stdout = io.Discard
	if a.verbosity > 0 {
		run.Stdout = a.stderr
	}
	ctx, drain, done := a.heedSignals(command.Context())
	defer done()
	run.Drain = drain
	report, outcome, err := run.Plan(ctx, f.out)
	if report != nil {
		err = cmp.Or(err, f.print(a, report))
	}
	code := engine.ExitCode(outcome, err)
	switch {
	case code != 0:
		return &exit{code, err}
	case f.failOnChange && report.Changes:
		return &exit{code: exitChanges}
	}
	return nil
}

func (f *planFlags) print(a *app, report *plan.Report) error {
	if !f.json {
		_, err := io.WriteString(a.stdout, report.Text(a.verbosity > 0))
		return err
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}
