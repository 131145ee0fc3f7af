package cli

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
)

// runFlags are those that playbook and adhoc share.
type runFlags struct {
	projectFlags
	options engine.RunOptions
	flags   *pflag.FlagSet

	listHosts, askPass, askBecomePass bool
	passwordFile, becomePasswordFile  string
}

// The flags that override a setting, by the setting's type.
var (
	textSettings = map[string][]config.Setting[string]{
		"user": {config.RemoteUser}, "connection": {config.Transport}, "become-method": {config.BecomeMethod},
		"ssh-common-args": {config.SSHCommonArgs}, "ssh-extra-args": {config.SSHExtraArgs},
		// Each become method reads a setting of its own.
		"become-user": {config.BecomeUser, config.SudoUser, config.SuUser},
	}
	flagSettings = map[string]config.Setting[bool]{
		"become": config.Become, "force-handlers": config.ForceHandlers, "allow-empty": config.AllowEmpty,
		"no-python": config.NoPython, "stream": config.Stream,
	}
)

func (f *runFlags) add(flags *pflag.FlagSet) {
	f.flags = flags
	f.projectFlags.add(flags)
	o := &f.options
	flags.BoolVarP(&o.Check, "check", "C", false, "change nothing, and predict what would change")
	flags.BoolVarP(&o.Diff, "diff", "D", false, "show what changes in files")
	flags.BoolVar(&o.FlushCache, "flush-cache", false, "empty the fact cache first")
	flags.BoolVar(&f.listHosts, "list-hosts", false, "list the hosts, and run nothing")
	flags.IntP("forks", "f", 0, "how many hosts work at once (default 50, and 5 for what can take a host out of service)")
	flags.Bool("allow-empty", false, "succeed when --limit leaves no hosts")
	flags.Bool("stream", false, "show what commands print while they run, each line with its host")
	flags.Bool("no-python", false, "refuse all Python modules and plugins")

	flags.StringP("user", "u", "", "the user to log in as")
	flags.StringP("connection", "c", "", "ssh or local (default ssh)")
	flags.String("private-key", "", "the key to log in with")
	flags.IntP("timeout", "T", 0, "how many seconds a login may take (default 10)")
	flags.String("ssh-common-args", "", "options as for ssh, such as ProxyJump")
	flags.String("ssh-extra-args", "", "more options as for ssh")
	flags.String("scp-extra-args", "", "has no effect: scp is never run")
	flags.String("sftp-extra-args", "", "has no effect: sftp is never run")
	flags.BoolVarP(&f.askPass, "ask-pass", "k", false, "ask for the login password")
	flags.StringVar(&f.passwordFile, "connection-password-file", "", "a file or script that gives the login password")

	flags.BoolP("become", "b", false, "run tasks as another user")
	flags.String("become-method", "", "sudo or su (default sudo)")
	flags.String("become-user", "", "the user to become (default root)")
	flags.BoolVarP(&f.askBecomePass, "ask-become-pass", "K", false, "ask for the become password")
	flags.StringVar(&f.becomePasswordFile, "become-password-file", "", "a file or script that gives the become password")
}

func (f *runFlags) overrideSettings(c *config.Config) error {
	for name, settings := range textSettings {
		if text, _ := f.flags.GetString(name); f.flags.Changed(name) {
			for _, setting := range settings {
				setting.Set(c, text)
			}
		}
	}
	for name, setting := range flagSettings {
		if set, _ := f.flags.GetBool(name); f.flags.Changed(name) {
			setting.Set(c, set)
		}
	}
	if key, _ := f.flags.GetString("private-key"); key != "" {
		config.PrivateKeyFile.Set(c, c.Path(key))
	}
	if seconds, _ := f.flags.GetInt("timeout"); f.flags.Changed("timeout") {
		config.Timeout.Set(c, seconds)
	}
	if forks, _ := f.flags.GetInt("forks"); f.flags.Changed("forks") {
		if config.Forks.Set(c, forks); forks < 1 {
			return &exit{exitUsage, errors.New("--forks must be at least 1")}
		}
	}
	return nil
}

// start opens the project and its inventory. The caller must close the run.
func (f *runFlags) start(a *app) (*engine.Run, error) {
	if err := f.overrideSettings(a.config); err != nil {
		return nil, err
	}
	o := f.options
	o.Stdout, o.Stderr, o.Terminal, o.Verbosity, o.Limit = a.stdout, a.stderr, a.terminal, a.verbosity, f.limit
	if o.Listing = o.Listing || f.listHosts; !o.Listing {
		if err := f.passwords(a, &o); err != nil {
			return nil, err
		}
	}
	project, err := f.open(a)
	if err != nil {
		return nil, err
	}
	run, err := project.NewRun(o)
	if err != nil {
		project.Close()
	}
	return run, failure(err)
}

func (f *runFlags) passwords(a *app, o *engine.RunOptions) (err error) {
	c, into := a.config, &o.Connection
	if f.askPass && f.passwordFile != "" || f.askBecomePass && f.becomePasswordFile != "" {
		return &exit{exitUsage, errors.New("a password is either asked for or read from a file, not both")}
	}
	if f.askPass || config.AskPass.Get(c) {
		into.Password, err = a.terminal.AskPassword("SSH password: ")
	} else {
		into.Password, err = readPassword(a, f.passwordFile, config.ConnectionPasswordFile.Get(c))
	}
	if err != nil {
		return fmt.Errorf("the login password: %w", err)
	}
	if !f.askBecomePass && !config.BecomeAskPass.Get(c) {
		into.BecomePassword, err = readPassword(a, f.becomePasswordFile, config.BecomePasswordFile.Get(c))
	} else if into.Password == "" {
		into.BecomePassword, err = a.terminal.AskPassword("BECOME password: ")
	} else if into.BecomePassword, err = a.terminal.AskPassword("BECOME password[defaults to SSH password]: "); into.BecomePassword == "" {
		into.BecomePassword = into.Password
	}
	if err != nil {
		return fmt.Errorf("the become password: %w", err)
	}
	return nil
}

// readPassword reads a file, runs a script, or for "-" reads a line of standard input.
func readPassword(a *app, flag, setting string) (string, error) {
	path := setting
	switch {
	case flag == "-":
		return a.terminal.AskSecret("")
	case flag != "":
		path = a.config.Path(flag)
	case path == "":
		return "", nil
	}
	data, err := bounded.ReadFile(path)
	if _, notScript := exec.LookPath(path); notScript == nil {
		script := exec.Command(path)
		script.Stderr = a.stderr
		data, err = bounded.Output(script)
	}
	password := strings.Trim(string(data), "\r\n")
	if err == nil && password == "" {
		err = fmt.Errorf("%s gives an empty password", path)
	}
	return password, err
}

// execute runs what has been loaded. The first interrupt lets running tasks end, and the second stops them.
func execute(command *cobra.Command, a *app, run *engine.Run) error {
	ctx, drain, done := a.heedSignals(command.Context())
	defer done()
	run.Drain = drain
	outcome, err := run.Execute(ctx)
	if code := engine.ExitCode(outcome, err); code != 0 {
		return &exit{code, err}
	}
	return nil
}

// failure gives an error the exit code that Ansible has for it.
func failure(err error) error {
	if err == nil {
		return nil
	}
	return &exit{engine.ExitCode(scheduler.Outcome{}, err), err}
}
