package services

import (
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

// A listing holds what is known of each service, by name.
type listing map[string]*listed

type listed struct {
	state, status, source string
	runlevels             []string
}

// troubles are the states of a unit that say more than whether it is enabled.
var troubles = []string{"not-found", "masked", "failed"}

func init() { module.Register(builtin+"service_facts", serviceFacts) }

func serviceFacts(c *module.Call, _ struct{}) (*module.Result, error) {
	b := c.Batch()
	booted := b.Add(abi.Op{Stat: &abi.Stat{Path: systemdMark}})
	tool := program.Find(b, "systemctl", "service", "chkconfig", "rc-status")
	if err := b.Send(); err != nil {
		return nil, err
	}
	var sources []func(*module.Call) error
	all := listing{}
	switch {
	case tool("rc-status") != "":
		sources = append(sources, all.addOpenRC)
	case tool("chkconfig") != "":
		sources = append(sources, func(c *module.Call) error { return all.addChkconfig(c, tool("chkconfig")) })
	case tool("service") != "":
		sources = append(sources, func(c *module.Call) error { return all.addScripts(c, tool("service")) })
	}
	if tool("systemctl") != "" && booted.File.Type != abi.Absent {
		sources = append(sources, all.addUnits)
	}
	for _, source := range sources {
		if err := source(c); err != nil {
			return nil, err
		}
	}
	r := module.NewResult()
	if len(all) == 0 {
		return r.Skip("no services were found, which may be for lack of privileges"), nil
	}
	r.Facts.Set("services", all.fact())
	return r, nil
}

func (l listing) fact() *module.Object {
	services := module.NewObject()
	for _, name := range slices.Sorted(maps.Keys(l)) {
		s := l[name]
		entry := module.NewObject().Set("name", name).Set("state", s.state)
		if s.status != "" {
			entry.Set("status", s.status)
		}
		if s.source == "openrc" {
			entry.Set("runlevels", s.runlevels)
		}
		services.Set(name, entry.Set("source", s.source))
	}
	return services
}

// table splits a program's output into lines, and those into words.
func table(exit *abi.Exit) (rows [][]string) {
	for line := range strings.Lines(string(exit.Stdout)) {
		if words := strings.Fields(line); len(words) > 0 {
			rows = append(rows, words)
		}
	}
	return rows
}

// addScripts reads lines such as " [ + ]  cron".
func (l listing) addScripts(c *module.Call, service string) error {
	exit, err := c.Run(service, "--status-all")
	if err != nil {
		return err
	}
	for _, row := range table(exit) {
		if len(row) == 4 && row[0] == "[" && (row[1] == "+" || row[1] == "-") {
			l[row[3]] = &listed{state: choose(row[1] == "+", "running", stopped), source: "sysv"}
		}
	}
	return nil
}

// addChkconfig reads lines such as "network 0:off 1:off 2:on 3:on 4:on 5:on 6:off".
func (l listing) addChkconfig(c *module.Call, chkconfig string) error {
	reply, err := c.Do(program.Op(chkconfig, "--list"))
	if err != nil {
		return err
	}
	b, answers := c.Batch(), map[string]*abi.Reply{}
	for _, row := range table(reply.Exit) {
		if len(row) == 8 && strings.HasPrefix(row[1], "0:") {
			l[row[0]] = &listed{status: choose(row[4] == "3:on", "enabled", "disabled"), source: "sysv"}
			answers[row[0]] = b.Try(program.Op(scriptDir+row[0], "status"))
		}
	}
	err = b.Send()
	for name, answer := range answers {
		l[name].state = choose(answer.Exit != nil && answer.Exit.Code == 0, "running", stopped)
	}
	return err
}

// addOpenRC reads lines such as "sshd [ started ]" and "sshd | default".
func (l listing) addOpenRC(c *module.Call) error {
	b := c.Batch()
	states, levels := b.Add(program.Op("rc-status", "--servicelist", "--nocolor")), b.Add(program.Op("rc-update", "show", "-v"))
	if err := b.Send(); err != nil {
		return err
	}
	for _, row := range table(states.Exit) {
		if len(row) >= 3 && row[1] == "[" {
			l[row[0]] = &listed{state: row[2], source: "openrc"}
		}
	}
	for _, row := range table(levels.Exit) {
		if s := l[row[0]]; s != nil && len(row) > 2 {
			s.runlevels = row[2:]
		}
	}
	return nil
}

func (l listing) addUnits(c *module.Call) error {
	b := c.Batch()
	loaded := b.Add(program.Op("systemctl", "list-units", "--no-pager", "--type", "service", "--all", "--plain"))
	files := b.Add(program.Op("systemctl", "list-unit-files", "--no-pager", "--type", "service", "--all"))
	if err := b.Send(); err != nil {
		return err
	}
	if loaded.Exit.Code != 0 {
		return program.Failure("systemd's units cannot be listed", loaded.Exit)
	}
	for _, row := range table(loaded.Exit) {
		if len(row) >= 4 && strings.HasSuffix(row[0], ".service") {
			s := &listed{state: choose(row[3] == "running", "running", stopped), status: row[2], source: "systemd"}
			if slices.Contains(troubles, row[1]) {
				s.status = row[1]
			}
			l[row[0]] = s
		}
	}
	var idle []string
	for _, row := range table(files.Exit) {
		switch name := row[0]; {
		case len(row) < 2 || !strings.HasSuffix(name, ".service"):
		case l[name] == nil:
			if l[name] = (&listed{state: "unknown", status: row[1], source: "systemd"}); !strings.HasSuffix(name, "@.service") {
				idle = append(idle, name)
			}
		case !slices.Contains(troubles, l[name].status):
			l[name].status = row[1]
		}
	}
	return l.addActiveStates(c, idle)
}

// addActiveStates asks about units that are not loaded. systemctl answers in order, and stops at one that it rejects.
func (l listing) addActiveStates(c *module.Call, names []string) error {
	for len(names) > 0 {
		exit, err := c.Run(append([]string{"systemctl", "show", "--property=ActiveState", "--"}, names...)...)
		if err != nil {
			return err
		}
		rows := table(exit)
		for i, row := range rows[:min(len(rows), len(names))] {
			l[names[i]].state = strings.TrimPrefix(row[0], "ActiveState=")
		}
		names = names[min(len(rows)+1, len(names)):]
	}
	return nil
}
