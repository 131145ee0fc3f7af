package cli

import (
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/run/journal"
)

// journalFlags are those with which playbook records and resumes a run.
type journalFlags struct {
	record, resume string
	unknown        []string
}

func (f *journalFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.record, "journal", "", "record the run in `FILE`, so that it can be resumed")
	flags.StringVar(&f.resume, "resume", "", "continue the run that `FILE` recorded, each host from where it stopped")
	flags.StringArrayVar(&f.unknown, "unknown", nil, "with --resume, the `CHOICE` for a step whose outcome is unknown: rerun, skip, HOST=rerun or HOST=skip")
}

func (f *journalFlags) options(a *app, flags *pflag.FlagSet) (engine.JournalOptions, error) {
	choices, err := journal.ParseChoices(f.unknown)
	switch {
	case flags.Changed("journal") && f.record == "" || flags.Changed("resume") && f.resume == "":
		err = errors.New("the name of a journal cannot be empty")
	case f.resume == "" && len(f.unknown) > 0:
		err = errors.New("--unknown needs --resume")
	case f.resume != "" && f.record != "" && a.config.Path(f.resume) != a.config.Path(f.record):
		err = errors.New("--resume goes on recording in its own file, so --journal cannot name another")
	}
	if err != nil {
		return engine.JournalOptions{}, &exit{exitUsage, err}
	} else if f.resume != "" {
		return engine.JournalOptions{Path: f.resume, Resume: true, Unknown: choices}, nil
	}
	return engine.JournalOptions{Path: f.record}, nil
}

func journalCommand(a *app) *cobra.Command {
	var f vaultFlags
	command := &cobra.Command{
		Use:     "journal [flags] FILE",
		Short:   "Show where each host of a recorded run stands",
		Example: "  playwarden journal site.journal",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			keyring, err := f.keyring(a.config, a.terminal, a.warn)
			if err != nil {
				return err
			}
			summary, err := journal.Summarise(a.config.Path(args[0]), keyring)
			if err != nil {
				return err
			}
			return printJournal(a, summary)
		},
	}
	f.add(command.Flags())
	return command
}

func printJournal(a *app, s *journal.Summary) error {
	if len(s.Runs) == 0 {
		_, err := fmt.Fprintln(a.stdout, "The journal holds no run.")
		return err
	}
	out, state, advice := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0), "complete", ""
	if !s.Complete {
		state, advice = "not complete", "\nContinue it with --resume.\n"
	}
	fmt.Fprintf(out, "Started %s", a.reporter.Shown(s.Runs[0]))
	if len(s.Runs) > 1 {
		fmt.Fprintf(out, ", last resumed %s", a.reporter.Shown(s.Runs[len(s.Runs)-1]))
	}
	fmt.Fprintf(out, ": %s.\n\nHOST\tSTEPS\tSTATE\n", state)
	for _, host := range s.Hosts {
		where := host.State
		if at := host.At; at != nil {
			where += fmt.Sprintf(": %s (%s:%d)", at.Title(), at.File, at.Line)
		}
		if host.Items > 0 {
			where += fmt.Sprintf(", finished items: %d", host.Items)
		}
		if host.State == journal.StateUnknown {
			advice = "\nContinue it with --resume, and --unknown rerun or --unknown skip.\n"
		}
		fmt.Fprintf(out, "%s\t%d\t%s\n", a.reporter.Shown(host.Host), host.Steps, a.reporter.Shown(where))
	}
	fmt.Fprint(out, advice)
	return out.Flush()
}
