package cli

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/playwarden/playwarden/host/internal/app/pull"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// The flags of playbook that pull has too, and hands on. Those of the first list name files, which the run in the
// checkout must still find.
var (
	pullPathFlags  = []string{"private-key", "connection-password-file", "become-password-file", "vault-password-file", "vault-pass-file"}
	pullOtherFlags = []string{
		"user", "timeout", "ssh-common-args", "ssh-extra-args", "sftp-extra-args", "scp-extra-args", "ask-pass", "ask-become-pass",
		"vault-id", "ask-vault-password", "ask-vault-pass", "extra-vars", "tags", "skip-tags", "list-hosts", "flush-cache", "module-path",
		"check", "diff", "allow-python-plugins", "no-python",
	}
	// pullVariableFlags also go to the checkout, where -e may set such as the interpreter or a proxy.
	pullVariableFlags = []string{"extra-vars", "vault-id", "vault-password-file", "vault-pass-file", "ask-vault-password", "ask-vault-pass"}
)

func pullCommand(a *app) *cobra.Command {
	var o pull.Options
	var connection string
	var seconds uint
	command := &cobra.Command{
		Use:     "pull -U URL [flags] [PLAYBOOK...]",
		Short:   "Check out a repository and run its playbook on this machine, as ansible-pull does",
		Example: "  playwarden pull -U https://git.example.org/site.git --only-if-changed",
		RunE: func(command *cobra.Command, playbooks []string) error {
			if o.URL == "" {
				return &exit{exitOptions, errors.New("name the repository with -U")}
			}
			if connection != "local" {
				return refuseFlags(command.Flags(), "a pull works on this machine", "connection")
			}
			o.Playbooks, o.Sleep = playbooks, time.Duration(seconds)*time.Second
			return runPull(command, a, o)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&o.URL, "url", "U", "", "the repository")
	flags.StringVarP(&o.Dir, "directory", "d", "", "the `folder` for the checkout (default ~/.ansible/pull/HOSTNAME)")
	flags.StringVarP(&o.Revision, "checkout", "C", "", "the branch, tag or commit")
	flags.StringVarP(&o.Module, "module-name", "m", "git", "the module that checks out: git, subversion, hg or bzr")
	flags.BoolVar(&o.Full, "full", false, "clone the whole history")
	flags.BoolVar(&o.Clean, "clean", false, "discard changes in the checkout")
	flags.BoolVar(&o.AcceptHostKey, "accept-host-key", false, "accept the host key of the repository's server")
	flags.BoolVar(&o.VerifyCommit, "verify-commit", false, "fail unless the commit has a valid GPG signature")
	flags.BoolVar(&o.TrackSubmodules, "track-subs", false, "move submodules to the head of their branches")
	flags.BoolVarP(&o.OnlyIfChanged, "only-if-changed", "o", false, "run the playbook only if the checkout changed")
	flags.BoolVarP(&o.Force, "force", "f", false, "run the playbook even if the checkout failed")
	flags.BoolVar(&o.Purge, "purge", false, "delete the checkout afterwards")
	flags.UintVarP(&seconds, "sleep", "s", 0, "first wait a random time of up to so many seconds")
	flags.StringArrayVarP(&o.Inventories, "inventory", "i", nil, "an inventory, in the checkout or outside it; may be repeated")
	flags.StringVarP(&o.Limit, "limit", "l", "", "the hosts to run as (default localhost and this machine's names)")
	flags.StringVarP(&connection, "connection", "c", "local", "only local is supported")
	ofPlaybook := playbookCommand(a).Flags()
	for _, name := range slices.Concat(pullPathFlags, pullOtherFlags) {
		flag := *ofPlaybook.Lookup(name)
		if name == "check" || name == "diff" {
			flag.Shorthand = "" // -C is the revision here.
		}
		flags.AddFlag(&flag)
	}
	// A signature that fails is a checkout that fails, and --force would run its playbook all the same.
	command.MarkFlagsMutuallyExclusive("force", "verify-commit")
	return command
}

func runPull(command *cobra.Command, a *app, o pull.Options) error {
	flags := command.Flags()
	if o.Dir != "" {
		o.Dir = a.config.Path(o.Dir)
	}
	if key, _ := flags.GetString("private-key"); key != "" {
		o.KeyFile = a.config.Path(key)
	}
	o.PlaybookFlags = handOn(a.config, flags, slices.Concat(pullPathFlags, pullOtherFlags, []string{"verbose"}))
	if o.CheckoutFlags = handOn(a.config, flags, []string{"verbose"}); flags.Changed("extra-vars") {
		o.CheckoutFlags = append(o.CheckoutFlags, handOn(a.config, flags, pullVariableFlags)...)
	}
	o.Home, o.Stdout, o.Warn, o.Run = config.AnsibleHome.Get(a.config), a.stdout, a.warn, a.runSelf
	code, err := pull.Pull(command.Context(), o)
	if err == nil && code != 0 {
		return &exit{code, nil}
	}
	return err
}

// handOn returns the words for those of some flags that were given, with their paths made absolute.
func handOn(c *config.Config, flags *pflag.FlagSet, names []string) (words []string) {
	// An alias shares its flag's value, which must be handed on only once.
	seen := map[pflag.Value]bool{}
	for _, name := range names {
		flag := flags.Lookup(name)
		if !flag.Changed || seen[flag.Value] {
			continue
		}
		seen[flag.Value] = true
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, text := range values {
			switch {
			case slices.Contains(pullPathFlags, name) && text != "-":
				text = c.Path(text)
			case name == "extra-vars" && strings.HasPrefix(text, "@"):
				text = "@" + c.Path(text[1:])
			case name == "module-path":
				text = strings.Join(searchPath(c, []string{text}, nil), ":")
			}
			words = append(words, "--"+name+"="+text)
		}
	}
	return words
}

// runSelf runs this program in a folder, and returns its exit code.
func (a *app) runSelf(dir string, args ...string) (int, error) {
	program, err := os.Executable()
	if err != nil {
		return 0, err
	}
	child := exec.Command(program, args...)
	child.Args[0], child.Dir, child.Stdin, child.Stdout, child.Stderr = "playwarden", dir, a.stdin, a.stdout, a.stderr
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer close(signals)
	defer signal.Stop(signals)
	if err := child.Start(); err != nil {
		return 0, err
	}
	go func() {
		for received := range signals {
			// A terminal sends its interrupt to the child too, and a second would stop the tasks that are running.
			if received != os.Interrupt {
				_ = child.Process.Signal(received) // It may have ended.
			}
		}
	}()
	return pull.ExitCode(child.Wait())
}
