// Package cli is the command line: it turns flags into calls of the packages below, and their errors into messages
// and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

const overview = `Playwarden runs Ansible playbooks unchanged. It reads the same ansible.cfg, ANSIBLE_* variables, inventories,
roles, collections and vaults. Through a link with the name of one of Ansible's commands, it acts as that command.

A run exits with:
   0  if all went well
   1  after an error that is none of these
   2  if a host failed, or the command line was not understood
   4  if a host was unreachable, or a playbook is not valid
   5  if options or settings are wrong
  99  if it was interrupted`

// commands lists the subcommands.
var commands = []func(*app) *cobra.Command{
	playbookCommand,
	planCommand,
	adhocCommand,
	checkCommand,
	explainCommand,
	journalCommand,
	undoCommand,
	slicesCommand,
	versionCommand,
	docCommand,
	galaxyCommand,
	pullCommand,
	pluginCommand,
	cacheCommand,
	inventoryCommand,
	configCommand,
	vaultCommand,
}

// linkNames maps the name of a link to the binary to the subcommand that it stands for.
var linkNames = map[string]string{
	"ansible":           "adhoc",
	"ansible-config":    "config",
	"ansible-doc":       "doc",
	"ansible-galaxy":    "galaxy",
	"ansible-inventory": "inventory",
	"ansible-playbook":  "playbook",
	"ansible-pull":      "pull",
	"ansible-vault":     "vault",
}

// Ansible's exit codes, besides those of a run.
const (
	exitError   = 1
	exitUsage   = 2
	exitParse   = 4
	exitOptions = 5
)

// exit is an error that chooses the exit code. Without a cause, nothing is printed.
type exit struct {
	code  int
	cause error
}

func (e *exit) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit code %d", e.code)
	}
	return e.cause.Error()
}

// Main runs a command line, whose first word is the program, and returns the exit code.
func Main(ctx context.Context, args []string, stdin *os.File, stdout, stderr io.Writer) int {
	a := newApp(stdin, stdout, stderr)
	root := rootCommand(a)
	words := args[1:]
	a.program = filepath.Base(args[0])
	if asksCompletion(words) {
		addCompletions(a, root)
	} else if asksVersion(words) {
		words = []string{"version"}
	} else if command, ok := linkNames[a.program]; ok {
		words = append([]string{command}, words...)
	}
	root.SetArgs(respell(root, words))

	command, err := root.ExecuteContextC(ctx)
	if a.stopProfile != nil {
		if failure := a.stopProfile(); failure != nil {
			a.warn.At(diag.Pos{}, "%s", failure)
		}
	}
	if err == nil {
		return 0
	}
	code := exitError
	if chosen, ok := errors.AsType[*exit](err); ok {
		code, err = chosen.code, chosen.cause
	} else if !a.started {
		code, err = exitUsage, diag.At(diag.Pos{}, err).WithHint("run %q", command.CommandPath()+" --help")
	}
	if err != nil {
		a.reporter.Error(err)
	}
	return code
}

// Commands returns the tree of commands, to be described and not run.
func Commands() *cobra.Command { return rootCommand(newApp(nil, io.Discard, io.Discard)) }

func rootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:               "playwarden",
		Short:             "Run Ansible playbooks unchanged, fast, with sandboxed Wasm plugins",
		Long:              overview,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.start() },
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	a.addFlags(root.PersistentFlags())
	for _, command := range commands {
		root.AddCommand(command(a))
	}
	return root
}
