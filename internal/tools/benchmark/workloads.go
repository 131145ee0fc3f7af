package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

type benchmark struct {
	name     string
	needsSSH bool
	run      func(*lab) error
}

var benchmarks = []benchmark{
	{"hello", false, (*lab).hello},
	{"controller", false, (*lab).controller},
	{"commands", true, (*lab).commands},
	{"converge", true, (*lab).converge},
	{"python", true, (*lab).python},
	{"distance", true, (*lab).distance},
	{"scale", false, (*lab).scale},
	{"inventory", false, (*lab).inventory},
	{"transfer", true, (*lab).transfer},
	{"tree", true, (*lab).tree},
	{"large", true, (*lab).largeFiles},
	{"memory", true, (*lab).memory},
	{"fleet", true, (*lab).bigFleet},
}

func benchmarkNames() (names []string) {
	for _, b := range benchmarks {
		names = append(names, b.name)
	}
	return names
}

var alone = []engine{playwarden}

func (l *lab) hello() error {
	warm := play{playbook: l.workload("hello"), inventory: "localhost,", hosts: 1, recap: recap{ok: 1}}
	all := []engine{playwarden, ansibleCore, mitogen}
	for _, e := range all { // This also gives Python its compiled files.
		if l.can(e) {
			if _, err := l.play(e, warm); err != nil {
				return err
			}
		}
	}
	runs := func(engine) int { return l.usualRuns(playwarden) }
	cold, cache := warm, filepath.Join(l.scratch, "cache")
	cold.variables = []string{"XDG_CACHE_HOME=" + cache}
	empty := func() error { return os.RemoveAll(cache) }
	return l.repeat(all, runs, l.playing(row{"hello", "`hello.yml`"}, warm),
		l.playing(row{"hello-cold", "`hello.yml`, empty cache"}, cold).after(empty).onlyFor(playwarden))
}

// controllerOn returns controller.yml for so many hosts. It leaves the Wasm cache warm.
func (l *lab) controllerOn(id string, hosts int) (measurement, error) {
	on := func(hosts int) play {
		return play{playbook: l.workload("controller"), inventory: filepath.Join(l.scratch, fmt.Sprint(hosts, ".ini")), hosts: hosts, recap: recap{ok: 10}}
	}
	hosts = max(2, hosts/l.shrink)
	for _, n := range []int{2, hosts} {
		if _, err := l.write(fmt.Sprint(n, ".ini"), func(w io.Writer) { fmt.Fprintf(w, "h[1:%d]\n", n) }); err != nil {
			return measurement{}, err
		}
	}
	return l.playing(row{id, "`controller.yml`, " + counted(hosts, "host")}, on(hosts)), l.warm(on(2))
}

func (l *lab) controller() error {
	m, err := l.controllerOn("controller", 100)
	if err != nil {
		return err
	}
	return l.repeat([]engine{playwarden, ansibleCore}, l.usualRuns, m)
}

func (l *lab) scale() error {
	small, err := l.controllerOn("scale-small", 1000)
	if err != nil {
		return err
	}
	large, err := l.controllerOn("scale-large", 10_000)
	if err != nil {
		return err
	}
	return l.repeat(alone, l.fewRuns, small, large)
}

func (l *lab) commands() error {
	inventory, err := l.fleetInventory("one", 1)
	if err != nil {
		return err
	}
	p := play{playbook: l.workload("commands"), inventory: inventory, hosts: 1, recap: recap{ok: 100, changed: 100}}
	if err := l.warm(p); err != nil {
		return err
	}
	return l.repeat(engines, l.usualRuns, l.playing(row{"commands", "`commands.yml`, 1 host"}, p))
}

// python needs community.general, which the package ansible has.
func (l *lab) python() error {
	inventory, err := l.fleetInventory("one", 1)
	if err != nil {
		return err
	}
	first := play{playbook: l.workload("python"), inventory: inventory, hosts: 1, recap: recap{ok: 5, changed: 3}}
	if l.ansible != "" {
		first.variables = []string{"PLAYWARDEN_ANSIBLE_CORE=" + filepath.Join(l.ansible, "ansible")}
	}
	again := first
	again.recap.changed = 0
	if err := errors.Join(l.wipeAll(), l.warm(first)); err != nil {
		return err
	}
	return l.repeat([]engine{playwarden, ansibleCore, mitogen}, l.usualRuns,
		l.playing(row{"python-first", "`python.yml`, 1 host, first run"}, first).after(l.wipeAll),
		l.playing(row{"python", "`python.yml`, 1 host, nothing to change"}, again))
}

// convergeOn returns the first run of converge.yml and a later one. It leaves the Wasm cache warm, and the hosts empty.
func (l *lab) convergeOn(hosts int, variables ...string) (first, again play, err error) {
	first = play{playbook: l.workload("converge"), hosts: 1, recap: recap{ok: 32, changed: 23, skipped: 1}}
	if first.inventory, err = l.fleetInventory("one", 1); err != nil {
		return first, again, err
	}
	for _, step := range []func() error{l.wipeAll, func() error { return l.warm(first) }, l.wipeAll} {
		if err := step(); err != nil {
			return first, again, err
		}
	}
	first.hosts = hosts
	first.inventory, err = l.fleetInventory("converge", hosts, variables...)
	again = first
	again.recap = recap{ok: 30, skipped: 1}
	return first, again, err
}

func (l *lab) wipeAll() error { return l.wipe("root", "home") }

func (l *lab) converge() error {
	// The hosts share a disk, and one would otherwise find the agent that another had been sent.
	first, again, err := l.convergeOn(l.hosts, "ansible_remote_tmp="+filepath.Join(l.fleet, "home", "{{ inventory_hostname }}"))
	if err != nil {
		return err
	}
	title := "`converge.yml`, " + counted(l.hosts, "host")
	return l.repeat(engines, l.usualRuns,
		l.playing(row{"converge-first", title + ", first run"}, first).after(l.wipeAll),
		l.playing(row{"converge", title + ", nothing to change"}, again))
}

const fleetHosts = 500

func (l *lab) bigFleet() error {
	first, again, err := l.convergeOn(max(1, fleetHosts/l.shrink))
	if err != nil {
		return err
	}
	title := "`converge.yml`, " + counted(first.hosts, "host")
	return l.repeat(alone, func(engine) int { return 1 },
		l.playing(row{"fleet-first", title + ", first run"}, first),
		l.playing(row{"fleet", title + ", nothing to change"}, again))
}
