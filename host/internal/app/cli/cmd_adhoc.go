package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

type adhocFlags struct {
	runFlags
	module, args, tree            string
	background, poll, taskTimeout int
	oneLine                       bool
}

func adhocCommand(a *app) *cobra.Command {
	var f adhocFlags
	command := &cobra.Command{
		Use:     "adhoc [flags] PATTERN",
		Short:   "Run one module on the hosts that match a pattern, as ansible does",
		Example: "  playwarden adhoc -i hosts.ini web -m shell -a 'uptime'",
		Args:    cobra.ExactArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return f.run(command, a, args[0]) },
	}
	flags := command.Flags()
	f.add(flags)
	f.addPlaybookDir(flags)
	flags.StringVarP(&f.module, "module-name", "m", "", "the module (default command)")
	flags.StringVarP(&f.args, "args", "a", "", "its arguments, as key=value or JSON")
	flags.IntVarP(&f.background, "background", "B", 0, "run with async, for at most so many seconds")
	flags.IntVarP(&f.poll, "poll", "P", 0, "with -B, the seconds between polls; 0 does not wait (default 15)")
	flags.IntVar(&f.taskTimeout, "task-timeout", 0, "stop the task after so many seconds")
	flags.BoolVarP(&f.oneLine, "one-line", "o", false, "print one line for each host")
	flags.StringVarP(&f.tree, "tree", "t", "", "also write each host's result to a file in this folder")
	return command
}

func (f *adhocFlags) run(command *cobra.Command, a *app, pattern string) error {
	o := &f.options
	o.AdHoc = true
	if f.oneLine {
		o.Callback = "oneline"
	} else if !config.LoadCallbackPlugins.Get(a.config) || !config.StdoutCallback.IsSet(a.config) {
		o.Callback = "minimal"
	}
	if f.tree != "" {
		if err := os.MkdirAll(f.tree, 0o755); err != nil {
			return fmt.Errorf("--tree: %w", err)
		}
		o.Listen = func(event abi.Event) { f.saveResult(a, event) }
	}
	run, err := f.start(a)
	if err != nil {
		return err
	}
	defer run.Close()
	task, err := f.task(run)
	if err != nil {
		return err
	}
	play := value.MapOf("name", "Ansible Ad-Hoc", "hosts", pattern, "gather_facts", false, "tasks", value.NewList(task))
	if err := run.LoadPlay(play); err != nil {
		return failure(err)
	}
	source := run.Playbooks[0].Plays[0]
	hosts, _, err := run.Selector.Play(source, run.PlayTemplar(source))
	switch {
	case err != nil:
		return err
	case len(hosts) == 0 && f.limit != "" && !config.AllowEmpty.Get(a.config):
		return diag.Errorf(diag.Pos{}, "%s and --limit %s leave no hosts to target", pattern, f.limit).
			WithHint("check the spelling, or pass --allow-empty if that is expected")
	case len(hosts) == 0:
		a.warn.At(diag.Pos{}, "no hosts matched, so there is nothing to do")
	}
	if !f.listHosts {
		return execute(command, a, run)
	}
	fmt.Fprintf(a.stdout, "  hosts (%d):\n", len(hosts))
	for _, host := range hosts {
		fmt.Fprintf(a.stdout, "    %s\n", host.Name)
	}
	return nil
}

func (f *adhocFlags) task(run *engine.Run) (*value.Map, error) {
	module := cmp.Or(f.module, config.ModuleName.Get(run.Config))
	text, pos := f.args, diag.In("--args")
	if !f.flags.Changed("args") {
		text = config.ModuleArgs.Get(run.Config)
	}
	args := value.Trust(text, pos)
	if _, err := value.ParseJSONString(text); err == nil && strings.HasPrefix(strings.TrimSpace(text), "{") {
		if args, err = run.Loader.Parse("--args", []byte(text)); err != nil {
			return nil, err
		}
	}
	if found, err := run.Actions.Find(module, nil, pos); err == nil && found.FreeForm() && text == "" && !f.listHosts {
		return nil, &exit{exitOptions, diag.Errorf(diag.Pos{}, "%s needs arguments", module).
			WithHint(`pass them with -a; to run a playbook, use "playwarden playbook"`)}
	}
	task := value.NewMap(4)
	task.SetAt(module, args, diag.In("--module-name"), pos)
	if f.background > 0 {
		task.Set("async", f.background)
	}
	if f.flags.Changed("poll") {
		task.Set("poll", f.poll)
	}
	if f.flags.Changed("task-timeout") {
		task.Set("timeout", f.taskTimeout)
	}
	return task, nil
}

func (f *adhocFlags) saveResult(a *app, event abi.Event) {
	if event.Type != abi.EventResult || event.Status == abi.StatusSkipped {
		return
	}
	path := filepath.Join(f.tree, strings.ReplaceAll(event.Host, "/", "%2F"))
	if err := os.WriteFile(path, event.Result, 0o600); err != nil {
		// A listener must not call the event stream, where warnings go.
		fmt.Fprintf(a.terminal.Guard(a.stderr), "[WARNING]: --tree: %v\n", err)
	}
}
