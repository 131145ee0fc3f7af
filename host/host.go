// Package host embeds Playwarden's engine in a Go program, and is the entry of its command. examples/embed is a
// whole program.
//
// Later releases add fields to the structs here and in abi, so name the fields in their literals.
package host

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/hashicorp/go-hclog"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// Options describe a run, as the flags of "playwarden playbook" do.
type Options struct {
	// Playbooks are run in order. Inventory lists sources; without any, the setting inventory counts.
	Playbooks, Inventory []string
	Limit                string
	// ExtraVars holds what would follow each -e: key=value words, JSON, YAML or @FILE. They may hold templates, so
	// never put text from someone else in them.
	ExtraVars      []string
	Tags, SkipTags []string
	Check, Diff    bool
	// VaultPasswords open vaults. The settings that name password files are not read.
	VaultPasswords []string
	// Settings holds ANSIBLE_* and PLAYWARDEN_* variables, which count before the process's environment.
	Settings map[string]string

	// Stdout gets the run's output, and Stderr its warnings. Either may be nil. Nothing is ever asked of a terminal.
	Stdout, Stderr io.Writer
	// OnEvent, if set, is told each event in order, on one goroutine, with secrets removed. The run waits for it.
	OnEvent func(abi.Event)
}

// Result says how a run left its hosts.
type Result struct {
	// Failed and Unreachable report whether any host ended so.
	Failed, Unreachable bool
}

// Run runs playbooks. An error means that the run could not start or was cut short; hosts that fail are only in the
// result. Cancelling ctx stops the tasks that are running. Several runs may go on at once.
func Run(ctx context.Context, o Options) (Result, error) {
	if len(o.Playbooks) == 0 {
		return Result{}, errors.New("there is no playbook to run")
	}
	if o.Stderr == nil {
		o.Stderr = io.Discard
	}
	project, err := open(o)
	if err != nil {
		return Result{}, err
	}
	defer project.Close()
	run, err := project.NewRun(engine.RunOptions{
		Stdout: o.Stdout, Stderr: o.Stderr, Listen: o.OnEvent, Limit: o.Limit, Check: o.Check, Diff: o.Diff,
		Tags: playbook.TagFilter{Only: o.Tags, Skip: o.SkipTags},
	})
	if err == nil {
		err = run.Load(o.Playbooks...)
	}
	if err != nil {
		return Result{}, err
	}
	outcome, err := run.Execute(ctx)
	return Result{Failed: outcome.Failed, Unreachable: outcome.Unreachable}, err
}

func open(o Options) (*engine.Project, error) {
	reporter := engine.NewReporter(o.Stderr)
	c, err := config.Load(config.Options{Warn: reporter.Warn, Env: func(name string) (string, bool) {
		if text, ok := o.Settings[name]; ok {
			return text, true
		}
		return os.LookupEnv(name)
	}})
	if err != nil {
		return nil, err
	}
	reporter.Configure(c)
	keyring := &vault.Keyring{}
	for _, password := range o.VaultPasswords {
		keyring.Add("default", []byte(password))
	}
	return engine.Open(engine.ProjectOptions{
		Config: c, Keyring: keyring, Reporter: reporter, Log: hclog.NewNullLogger(), Sources: o.Inventory, ExtraVars: o.ExtraVars,
		Playbooks: o.Playbooks,
	})
}
