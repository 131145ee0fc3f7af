package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/playwarden/playwarden/host/internal/app/engine"
)

type playbookFlags struct {
	runFlags
	undoLog                          undoLogFlags
	journal                          journalFlags
	slice, plan                      string
	listTasks, listTags, syntaxCheck bool
}

func playbookCommand(a *app) *cobra.Command {
	var f playbookFlags
	command := &cobra.Command{
		Use:     "playbook [flags] PLAYBOOK...",
		Short:   "Run playbooks, as ansible-playbook does",
		Example: "  playwarden playbook -i hosts.ini site.yml --check --diff",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(command *cobra.Command, paths []string) error { return f.run(command, a, paths) },
	}
	flags := command.Flags()
	f.addShared(flags)
	f.journal.add(flags)
	f.undoLog.add(flags)
	flags.StringVar(&f.plan, "plan", "", "refuse the changes to files that the plan in this `file` does not show")
	return command
}

// addShared adds the flags that plan has too.
func (f *playbookFlags) addShared(flags *pflag.FlagSet) {
	f.add(flags)
	flags.StringArrayVarP(&f.options.Tags.Only, "tags", "t", nil, "only the tasks with these tags")
	flags.StringArrayVar(&f.options.Tags.Skip, "skip-tags", nil, "leave out the tasks with these tags")
	flags.Bool("force-handlers", false, "run handlers on hosts that have failed too")
	flags.StringVar(&f.options.StartAt, "start-at-task", "", "start at the first task with this name")
	flags.BoolVar(&f.options.Step, "step", false, "ask before each task")
	flags.StringVar(&f.slice, "slice", "", "I/N: run on the I-th of N shares of the hosts, counted from 1")
	flags.BoolVar(&f.listTasks, "list-tasks", false, "list the tasks, and run nothing")
	flags.BoolVar(&f.listTags, "list-tags", false, "list the tags, and run nothing")
	flags.BoolVar(&f.syntaxCheck, "syntax-check", false, "load the playbooks, and run nothing")
}

func (f *playbookFlags) run(command *cobra.Command, a *app, paths []string) (err error) {
	if f.options.Journal, err = f.journal.options(a, f.flags); err != nil {
		return err
	}
	if f.options.UndoLog, err = f.undoLog.options(f.flags); err != nil {
		return err
	}
	// An unset variable in a script must not let a run go unheld.
	if f.flags.Changed("plan") && f.plan == "" {
		return &exit{exitUsage, errors.New("--plan needs the name of a file")}
	}
	run, err := f.load(a, paths)
	if run == nil {
		return err
	}
	defer run.Close()
	if f.plan != "" {
		if err := run.HoldTo(f.plan); err != nil {
			return failure(err)
		}
	}
	return execute(command, a, run)
}

// load returns the run, which the caller must close. It is nil after an error, and after a listing has been printed.
func (f *playbookFlags) load(a *app, paths []string) (*engine.Run, error) {
	o := &f.options
	f.playbooks = paths
	o.Listing = f.listTasks || f.listTags || f.syntaxCheck
	if f.slice != "" {
		index, count, _ := strings.Cut(f.slice, "/")
		o.Slice, _ = strconv.Atoi(index)
		if o.Slices, _ = strconv.Atoi(count); o.Slice < 1 || o.Slice > o.Slices {
			return nil, &exit{exitUsage, fmt.Errorf("--slice takes I/N with I from 1 to N, such as 2/3, not %q", f.slice)}
		}
	}
	run, err := f.start(a)
	if err != nil {
		return nil, err
	}
	err = run.Load(paths...)
	if err == nil && !run.Listing {
		return run, nil
	}
	defer run.Close()
	if err == nil {
		err = listing{run, a.stdout, f.listHosts, f.listTasks, f.listTags}.print(a.reporter)
	}
	return nil, failure(err)
}

func slicesCommand(a *app) *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:     "slices N [flags] PLAYBOOK...",
		Short:   "Print, as JSON, the hosts of each of N slices that is not empty",
		Example: "  playwarden slices 3 -i hosts.ini -l web site.yml",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			count, err := strconv.Atoi(args[0])
			if err != nil || count < 1 {
				return &exit{exitUsage, fmt.Errorf("the number of slices must be at least 1, not %q", args[0])}
			}
			f.playbooks = args[1:]
			run, err := f.start(a)
			if err != nil {
				return err
			}
			defer run.Close()
			if err := run.Load(args[1:]...); err != nil {
				return failure(err)
			}
			dealt, err := run.Deal(count)
			if err != nil {
				return failure(err)
			}
			return json.NewEncoder(a.stdout).Encode(dealt)
		},
	}
	f.flags, f.options.Listing = command.Flags(), true
	f.projectFlags.add(f.flags)
	f.flags.Bool("allow-empty", false, "print an empty list when --limit leaves no hosts")
	return command
}
