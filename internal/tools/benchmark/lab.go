package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// lab is where the benchmarks run.
type lab struct {
	*options
	repository, scratch string
	// fleet is the folder of testdata/lab/loopback-fleet, if that is running.
	fleet           string
	environment     []string
	ansiblePlaybook string
	// missing says why a peer cannot be run.
	missing map[engine]string
	results *results
}

func newLab(o *options, repository, scratch string) (*lab, error) {
	l := &lab{options: o, repository: repository, scratch: scratch, fleet: os.Getenv("LAB"), missing: map[engine]string{}}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	settings, err := l.write("ansible.cfg", func(io.Writer) {})
	if err != nil {
		return nil, err
	}
	l.environment = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "ANSIBLE_") || strings.HasPrefix(variable, "SSH_AUTH_SOCK=")
	}), "HOME="+scratch, "XDG_CACHE_HOME="+cache, "LC_ALL=C.UTF-8",
		"ANSIBLE_CONFIG="+settings, "ANSIBLE_PIPELINING=1", "ANSIBLE_SSH_CONTROL_PATH_DIR="+l.controlFolder())
	if o.wants(ansibleCore) || o.wants(mitogen) {
		l.findPeers()
	}
	for _, e := range engines {
		if !o.wants(e) {
			delete(l.missing, e)
		}
	}
	l.results, err = loadResults(o.results)
	return l, err
}

func (l *lab) controlFolder() string { return filepath.Join(l.scratch, "control") }

func (l *lab) workload(name string) string {
	return filepath.Join(l.repository, "testdata", "workloads", name+".yml")
}

// write makes a file in the scratch folder, and returns its path.
func (l *lab) write(name string, content func(io.Writer)) (string, error) {
	path := filepath.Join(l.scratch, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	buffered := bufio.NewWriter(file)
	content(buffered)
	return path, buffered.Flush()
}

// fleetInventory lists the first hosts of the fleet, with more variables for all of them.
func (l *lab) fleetInventory(name string, hosts int, variables ...string) (string, error) {
	whole, err := os.ReadFile(os.Getenv("LAB_INVENTORY"))
	if err != nil {
		return "", err
	}
	lines := strings.Split(string(whole), "\n")
	lines = slices.Concat(lines[:hosts], lines[slices.Index(lines, "[all:vars]"):], variables)
	return l.write(name+".ini", func(w io.Writer) { fmt.Fprintln(w, strings.Join(lines, "\n")) })
}

// wipe empties folders of the fleet: "root" has what the workloads wrote, and "home" what the engines keep there.
func (l *lab) wipe(folders ...string) error {
	for _, folder := range folders {
		entries, err := os.ReadDir(filepath.Join(l.fleet, folder))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := os.RemoveAll(filepath.Join(l.fleet, folder, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

// openSSH returns ssh or scp with the options that the fleet's inventory gives the engines.
func (l *lab) openSSH(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, append([]string{
		"-F", os.DevNull, "-i", filepath.Join(l.fleet, "client"), "-o", "User=bench", "-o", "BatchMode=yes",
		"-o", "UserKnownHostsFile=" + filepath.Join(l.fleet, "known_hosts"), "-o", "KexAlgorithms=curve25519-sha256",
	}, args...)...)
	command.Env, command.Stderr = l.environment, os.Stderr
	return command
}

// address is that of a host of the fleet, counted from 1.
func address(host int) string { return fmt.Sprintf("127.1.%d.%d", host/250, host%250+1) }

func (l *lab) logins(hosts int) (sample, error) {
	var commands []*exec.Cmd
	for i := range hosts {
		commands = append(commands, l.openSSH("ssh", address(i+1), "true"))
	}
	return timed(commands...)
}

// measurement is what one row of the table does for one run.
type measurement struct {
	row  row
	take func(engine) (sample, error)
}

// playing measures a play, or as many bare logins as it has hosts.
func (l *lab) playing(r row, p play) measurement {
	return measurement{r, func(e engine) (sample, error) {
		if e == openSSH {
			return l.logins(p.hosts)
		}
		return l.play(e, p)
	}}
}

// after does something untimed before each run.
func (m measurement) after(prepare func() error) measurement {
	return measurement{m.row, func(e engine) (sample, error) {
		if err := prepare(); err != nil {
			return sample{}, err
		}
		return m.take(e)
	}}
}

var errOtherEngine = errors.New("the measurement is for another engine")

// onlyFor lets a measurement that the peers lack share their turns.
func (m measurement) onlyFor(only engine) measurement {
	return measurement{m.row, func(e engine) (sample, error) {
		if e != only {
			return sample{}, errOtherEngine
		}
		return m.take(e)
	}}
}

// repeat has the engines take turns, so that a drift in the machine's speed falls on all. In its turn an engine takes
// the measurements in order, so one may set up the next.
func (l *lab) repeat(among []engine, runs func(engine) int, measurements ...measurement) error {
	for turn, more := 0, true; more; turn++ {
		more = false
		for _, e := range among {
			if !l.can(e) || turn >= runs(e) {
				continue
			}
			more = true
			for _, m := range measurements {
				s, err := m.take(e)
				if errors.Is(err, errOtherEngine) {
					continue
				} else if err != nil {
					return err
				}
				fmt.Fprintf(os.Stderr, "%-55s %-14s %8.3f s, processor %7.3f s, %4.0f MB\n", m.row.Title, e.title(), s.Seconds, s.Processor, s.PeakMB)
				if err := l.results.add(m.row, e, turn, s); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (l *lab) can(e engine) bool { return l.wants(e) && l.missing[e] == "" }

func (l *lab) usualRuns(e engine) int { return *l.runs[e] }
func (l *lab) fewRuns(e engine) int   { return min(*l.runs[e], 3) }

// fillCache compiles the built-in plugins, so that only the rows that say so pay for that.
func (l *lab) fillCache() error {
	if !l.can(playwarden) {
		return nil
	}
	fill := exec.Command(l.binary, "cache", "fill")
	fill.Env, fill.Stderr = l.environment, os.Stderr
	return fill.Run()
}

// warm runs a play untimed, which leaves the agent on its hosts, and its files in the system's memory.
func (l *lab) warm(p play) error {
	if !l.can(playwarden) {
		return nil
	}
	_, err := l.play(playwarden, p)
	return err
}

// setUp runs a play untimed, with the fastest engine that there is, for what it leaves on its hosts.
func (l *lab) setUp(p play) error {
	for _, e := range []engine{playwarden, mitogen, ansibleCore} {
		if l.can(e) {
			_, err := l.play(e, p)
			return err
		}
	}
	return nil
}
