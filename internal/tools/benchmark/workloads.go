package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// place is where a benchmark's hosts are: the name of a script in testdata/lab, if it needs one.
type place string

const (
	onController place = ""
	onFleet      place = "loopback-fleet"
	onDebian     place = "debian-hosts"
)

type benchmark struct {
	name  string
	place place
	run   func(*lab) error
}

var benchmarks = []benchmark{
	{"hello", onController, (*lab).hello},
	{"controller", onController, (*lab).controller},
	{"scale", onController, (*lab).scale},
	{"inventory", onController, (*lab).inventory},
	{"variables", onController, (*lab).variables},
	{"commands", onFleet, (*lab).commands},
	{"converge", onFleet, (*lab).converge},
	{"forks", onFleet, (*lab).forksUnset},
	{"cold", onFleet, (*lab).emptyCache},
	{"python", onFleet, (*lab).python},
	{"distance", onFleet, (*lab).distance},
	{"loops", onFleet, (*lab).loops},
	{"facts", onFleet, (*lab).delegatedFacts},
	{"transfer", onFleet, (*lab).transfer},
	{"tree", onFleet, (*lab).tree},
	{"large", onFleet, (*lab).largeFiles},
	{"memory", onFleet, (*lab).memory},
	{"fleet", onFleet, (*lab).bigFleet},
	{"roles", onDebian, (*lab).publicRoles},
}

func namesOf(list []benchmark) (names []string) {
	for _, b := range list {
		names = append(names, b.name)
	}
	return names
}

var (
	alone     = []engine{playwarden}
	withPeers = []engine{playwarden, ansibleCore, mitogen}
)

func (l *lab) hello() error {
	warm := play{playbook: l.workload("hello"), inventory: "localhost,", hosts: 1, recap: recap{ok: 1}}
	for _, e := range withPeers { // This also gives Python its compiled files.
		if l.can(e) {
			if _, err := l.play(e, warm); err != nil {
				return err
			}
		}
	}
	runs := func(engine) int { return l.usualRuns(playwarden) }
	return l.repeat(withPeers, runs, l.playing(row{"hello", "`hello.yml`"}, warm),
		l.playingCold(row{"hello-cold", "`hello.yml`, empty cache"}, warm))
}

// playingCold measures a play under Playwarden with no compiled Wasm.
func (l *lab) playingCold(r row, p play) measurement {
	cache := filepath.Join(l.scratch, "cache")
	p.variables = append(slices.Clone(p.variables), "XDG_CACHE_HOME="+cache)
	return l.playing(r, p).onlyFor(playwarden).after(func() error {
		if _, err := os.Stat(systemCache); err == nil {
			return fmt.Errorf("no cache is empty while %s exists", systemCache)
		}
		return os.RemoveAll(cache)
	})
}

const systemCache = "/var/cache/playwarden"

// controllerOn returns controller.yml for so many hosts.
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
	return l.repeat(withPeers, l.usualRuns,
		l.playing(row{"python-first", "`python.yml`, 1 host, first run"}, first).after(l.wipeAll),
		l.playing(row{"python", "`python.yml`, 1 host, nothing to change"}, again))
}

// convergeOn returns the first run of converge.yml and a later one. It leaves the hosts empty.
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

// forksUnset leaves each engine its own default.
func (l *lab) forksUnset() error {
	first, again, err := l.convergeOn(l.hosts)
	if err != nil {
		return err
	}
	if err := l.setUp(first); err != nil {
		return err
	}
	again.defaultForks = true
	title := "`converge.yml`, " + counted(l.hosts, "host") + ", nothing to change, `forks` unset"
	return l.repeat([]engine{playwarden, mitogen}, l.usualRuns, l.playing(row{"forks", title}, again))
}

// emptyCache is a CI job's run: the controller is new, and the host is new or is not.
func (l *lab) emptyCache() error {
	first, again, err := l.convergeOn(1)
	if err != nil {
		return err
	}
	firstRun, unchanged := "`converge.yml`, 1 host, first run", "`converge.yml`, 1 host, nothing to change"
	return l.repeat(withPeers, l.usualRuns,
		l.playingCold(row{"converge-near-first-cold", firstRun + ", empty cache"}, first).after(l.wipeAll),
		l.playing(row{"converge-near-first", firstRun}, first).after(l.wipeAll),
		l.playing(row{"converge-near", unchanged}, again),
		l.playingCold(row{"converge-near-cold", unchanged + ", empty cache"}, again))
}

func (l *lab) delegatedFacts() error {
	on := func(hosts int) (p play, err error) {
		p = play{playbook: l.workload("delegated-facts"), hosts: hosts, recap: recap{ok: 2}, defaultForks: true}
		p.inventory, err = l.fleetInventory(fmt.Sprint("facts-", hosts), hosts)
		return p, err
	}
	few, errFew := on(2)
	many, errMany := on(max(2, 200/l.shrink))
	if err := errors.Join(errFew, errMany, l.warm(few)); err != nil {
		return err
	}
	return l.repeat([]engine{playwarden, openSSH}, l.fewRuns, l.playing(row{"facts", counted(many.hosts, "host") + " that gather each other's facts"}, many))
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
