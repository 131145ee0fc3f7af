// Package ufw holds the module ufw, which drives the firewall of that name.
package ufw

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.ufw", run) }

type args struct {
	rule
	State   string `json:"state"`
	Default string `json:"default"`
	Logging string `json:"logging"`
}

type firewall struct {
	args
	call     *module.Call
	path     string
	before   snapshot
	commands []string
}

// snapshot is what ufw shows of itself, with the rules that it has stored. It shows none while it is off.
type snapshot struct {
	status string
	// rules holds those for IPv4, and those for IPv6.
	rules [2]string
}

// ruleFolders are where ufw's versions keep user.rules and user6.rules.
var ruleFolders = []string{"/etc/ufw", "/lib/ufw", "/var/lib/ufw"}

func run(c *module.Call, a args) (*module.Result, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	path, err := c.Which("ufw")
	if path == "" {
		return nil, cmp.Or(err, errors.New("the program ufw is not installed"))
	}
	f := &firewall{args: a, call: c, path: path}
	f.before, err = f.look()
	if err != nil {
		return nil, err
	}
	r := module.NewResult()
	for _, step := range []func() (changed bool, err error){f.setState, f.setDefault, f.setRule, f.setLogging} {
		changed, err := step()
		if err != nil {
			return r.Set("commands", f.commands), err
		}
		r.Changed = r.Changed || changed
	}
	if c.Check {
		return r.Set("commands", f.commands), nil
	}
	after, err := f.look()
	r.Changed = r.Changed || after != f.before
	return r.Set("commands", f.commands).Msg(strings.TrimRight(after.status, " \n")), err
}

// check comes first, so that a task with several parts is not left half done.
func (a args) check() error {
	forRules := a.Direction == "in" || a.Direction == "out"
	switch {
	case a.Default != "" && forRules:
		return errors.New("with default, direction must be incoming, outgoing or routed")
	case a.Rule != "" && a.Direction != "" && !forRules:
		return errors.New("with rule, direction must be in or out")
	case a.Rule != "" && !a.Route && a.InterfaceIn != "" && a.InterfaceOut != "":
		return errors.New("only a rule with route can have both interface_in and interface_out")
	}
	return nil
}

// exec describes a run of ufw. It is never killed, since half-loaded rules can cut a host off.
func (f *firewall) exec(words ...string) *abi.Exec {
	exec := program.Exec(append([]string{f.path}, words...)...)
	exec.NeverKill, exec.Looks = true, words[0] == "status" || words[0] == "--dry-run"
	f.commands = append(f.commands, strings.Join(exec.Argv, " "))
	return exec
}

func (f *firewall) output(words ...string) (string, error) {
	exit, err := program.Do(f.call, f.exec(words...))
	if err != nil {
		return "", err
	}
	return string(exit.Stdout), nil
}

func (f *firewall) look() (s snapshot, err error) {
	b := f.call.Batch()
	status := b.Add(abi.Op{Exec: f.exec("status", "verbose")})
	var files [2][]*abi.Reply
	for family, name := range []string{"/user.rules", "/user6.rules"} {
		for _, folder := range ruleFolders {
			files[family] = append(files[family], b.Try(abi.Op{Read: &abi.Read{Path: folder + name}}))
		}
	}
	if err := b.Send(); err != nil {
		return s, err
	}
	if status.Exit.Code != 0 {
		return s, program.Failure("ufw failed", status.Exit)
	}
	s.status = string(status.Exit.Stdout)
	for family, replies := range files {
		for _, reply := range replies {
			s.rules[family] += ruleSummaries(string(reply.Data))
		}
	}
	return s, nil
}

// setting returns what follows a label in the status, or "" if the firewall is off.
func (s snapshot) setting(label string) string {
	for line := range strings.Lines(s.status) {
		if rest, found := strings.CutPrefix(line, label+": "); found {
			return strings.TrimSpace(rest)
		}
	}
	return ""
}

var stateCommands = map[string]string{"enabled": "enable", "disabled": "disable", "reloaded": "reload", "reset": "reset"}

func (f *firewall) setState() (changed bool, err error) {
	if f.State == "" {
		return false, nil
	}
	active := f.before.setting("Status") == "active"
	changed = f.State == "reloaded" || f.State == "reset" || active != (f.State == "enabled")
	if !f.call.Check {
		_, err = f.output("-f", stateCommands[f.State])
	}
	return changed, err
}

func (f *firewall) setDefault() (changed bool, err error) {
	if f.Default == "" {
		return false, nil
	}
	direction := cmp.Or(f.Direction, "incoming")
	if !f.call.Check {
		_, err = f.output("default", f.Default, direction)
		return false, err // The status tells.
	}
	policies := strings.Split(f.before.setting("Default"), ", ")
	return !slices.Contains(policies, fmt.Sprintf("%s (%s)", f.Default, direction)) && !slices.Contains(policies, "disabled ("+direction+")"), nil
}

func (f *firewall) setLogging() (changed bool, err error) {
	if f.Logging == "" {
		return false, nil
	}
	state, level, _ := strings.Cut(f.before.setting("Logging"), " ")
	if !f.call.Check {
		_, err = f.output("logging", f.Logging)
	}
	return f.Logging != state && "("+f.Logging+")" != level, err
}
