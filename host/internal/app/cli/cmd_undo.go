package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/run/undo"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// exitLeftAlone says that undo has left files that have changed since the run.
const exitLeftAlone = 7

// undoLogFlags are those with which playbook keeps an undo log.
type undoLogFlags struct{ path, limit string }

func (f *undoLogFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.path, "undo-log", "", "keep what the run replaces or removes in `FILE`, for \"playwarden undo\"")
	flags.StringVar(&f.limit, "undo-limit", "", "the `SIZE` of old content past which a task fails, such as 500M (default 4G)")
}

func (f *undoLogFlags) options(flags *pflag.FlagSet) (o engine.UndoLogOptions, err error) {
	o = engine.UndoLogOptions{Path: f.path, Limit: undo.DefaultLimit}
	switch {
	case flags.Changed("undo-log") && f.path == "":
		err = errors.New("the name of an undo log cannot be empty")
	case flags.Changed("undo-limit") && f.path == "":
		err = errors.New("--undo-limit needs --undo-log")
	case flags.Changed("undo-limit"):
		o.Limit, err = parseSize(f.limit)
	}
	if err != nil {
		return o, &exit{exitUsage, err}
	}
	return o, nil
}

func parseSize(text string) (int64, error) {
	digits := strings.TrimRight(text, "KMGT")
	shift := 10 * slices.Index([]string{"", "K", "M", "G", "T"}, text[len(digits):])
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || shift < 0 || n < 0 || n > math.MaxInt64>>(shift+1) {
		return 0, fmt.Errorf("--undo-limit takes a number of bytes, or one with K, M, G or T after it, not %q", text)
	}
	return n << shift, nil
}

type undoFlags struct {
	runFlags
	yes, force bool
}

// connectionVariables has the variable that each flag stands for, since it must beat what the log says.
var connectionVariables = map[string]string{
	"user": "ansible_user", "connection": "ansible_connection", "private-key": "ansible_private_key_file",
	"timeout": "ansible_ssh_timeout", "ssh-common-args": "ansible_ssh_common_args", "ssh-extra-args": "ansible_ssh_extra_args",
	"become": "ansible_become", "become-method": "ansible_become_method", "become-user": "ansible_become_user",
}

func undoCommand(a *app) *cobra.Command {
	var f undoFlags
	command := &cobra.Command{
		Use:   "undo [flags] FILE",
		Short: "Put back the files that a run with --undo-log changed",
		Long: `Put back the files that a run with --undo-log changed, the newest change first.

It shows what it will do, and asks. A file that has changed since the run is left alone, and the exit code is then 7.`,
		Example: "  playwarden undo site.undo --diff\n  playwarden undo site.undo --yes -i hosts.ini --run-handlers site.yml",
		Args:    cobra.ExactArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return f.run(command.Context(), a, args[0]) },
	}
	shared := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.add(shared)
	f.flags = command.Flags()
	shared.VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"flush-cache", "list-hosts", "allow-empty"}, flag.Name) {
			f.flags.AddFlag(flag)
		}
	})
	f.flags.Lookup("check").Usage = "only show what would be restored"
	f.flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	f.flags.BoolVar(&f.force, "force", false, "also restore the files that have changed since the run, which loses those changes")
	f.flags.StringArrayVar(&f.playbooks, "run-handlers", nil, "afterwards, run the handlers that the run triggered, from `PLAYBOOK`; may be repeated")
	return command
}

func (f *undoFlags) run(ctx context.Context, a *app, path string) error {
	if len(f.sources) == 0 && len(f.playbooks) == 0 {
		f.sources = []string{","} // The log is enough, and the usual inventory may be slow or gone.
	}
	run, err := f.start(a)
	if err != nil {
		return err
	}
	defer run.Close()
	if len(f.playbooks) > 0 { // A mistake in it must show before anything is restored.
		if err := run.Load(f.playbooks...); err != nil {
			return failure(err)
		}
	}
	given := value.NewMap(0)
	for name, variable := range connectionVariables {
		if f.flags.Changed(name) {
			given.Set(variable, f.flags.Lookup(name).Value.String())
		}
	}
	u, err := run.OpenUndo(path, given)
	if err != nil {
		return failure(err)
	}
	defer u.Close()
	u.Force = f.force
	handlers, verdict := f.restore(ctx, a, u)
	if handlers == nil {
		return verdict
	}
	ctx, drain, done := a.heedSignals(ctx)
	defer done()
	run.Drain = drain
	outcome, err := run.ExecuteHandlers(ctx, u, handlers)
	if code := engine.ExitCode(outcome, err); code != 0 {
		return &exit{code, err}
	}
	return verdict
}

// restore shows, asks and restores. It returns the handlers that are to run next, if any.
func (f *undoFlags) restore(ctx context.Context, a *app, u *engine.Undo) (*undo.Handlers, error) {
	ctx, drain, done := a.heedSignals(ctx)
	defer done()
	results, err := u.Preview(ctx)
	if err != nil {
		return nil, failure(err)
	}
	fmt.Fprint(a.stdout, a.reporter.Shown(u.DescribePreview(results)))
	totals := undo.Sum(results)
	if f.options.Check || ctx.Err() != nil {
		return nil, verdictOf(totals)
	}
	if totals.Restored > 0 || len(f.playbooks) > 0 {
		if err := f.confirm(a); err != nil {
			return nil, err
		}
	}
	// Even with no path to restore, a directory may have its time to get back.
	results = u.Restore(ctx, drain)
	foreseen := totals
	totals = undo.Sum(results)
	if foreseen.Restored+totals.Restored+totals.Failed > 0 || len(totals.Errors) > len(foreseen.Errors) {
		fmt.Fprint(a.stdout, a.reporter.Shown(undo.DescribeOutcome(results)))
	}
	if len(f.playbooks) == 0 || wasInterrupted(totals) {
		return nil, verdictOf(totals)
	}
	// A service must not be restarted on files that are only half restored.
	stopped := map[string]bool{}
	for _, result := range results {
		for _, host := range result.Hosts {
			stopped[host] = result.Err != nil || len(result.Failed) > 0
		}
	}
	handlers := u.Handlers(func(host string) bool { return u.Selects(host) && !stopped[host] })
	if len(handlers.Waiting()) == 0 {
		return nil, verdictOf(totals)
	}
	return handlers, verdictOf(totals)
}

func (f *undoFlags) confirm(a *app) error {
	if f.yes {
		return nil
	}
	answer, err := a.terminal.Ask("Go ahead? [y/N] ")
	switch answer = strings.ToLower(strings.TrimSpace(answer)); {
	case errors.Is(err, terminal.ErrInterrupted):
		return failure(err)
	case err != nil:
		return diag.Errorf(diag.Pos{}, "there was no answer, so nothing was restored").WithHint("pass --yes, or --check to only look")
	case answer != "y" && answer != "yes":
		return errors.New("nothing was restored")
	}
	return nil
}

func wasInterrupted(totals undo.Totals) bool {
	err := errors.Join(totals.Errors...)
	return errors.Is(err, terminal.ErrInterrupted) || errors.Is(err, context.Canceled)
}

func verdictOf(totals undo.Totals) error {
	_, unreachable := errors.AsType[*conn.UnreachableError](errors.Join(totals.Errors...))
	switch {
	case wasInterrupted(totals):
		return &exit{engine.ExitInterrupted, errors.New("interrupted; run the same command again to go on")}
	case unreachable:
		return &exit{code: engine.ExitUnreachable}
	case totals.Failed > 0 || len(totals.Errors) > 0:
		return &exit{code: engine.ExitFailed}
	case totals.Left > 0:
		return &exit{code: exitLeftAlone}
	}
	return nil
}
