package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// engine is something that is measured.
type engine string

const (
	playwarden  engine = "playwarden"
	ansibleCore engine = "ansible"
	mitogen     engine = "mitogen"
	// openSSH is the floor: ssh that only logs in, or scp.
	openSSH engine = "openssh"
)

var engines = []engine{playwarden, ansibleCore, mitogen, openSSH}

func (e engine) title() string {
	return map[engine]string{playwarden: "Playwarden", ansibleCore: "ansible-core", mitogen: "Mitogen", openSSH: "OpenSSH alone"}[e]
}

// findPeers notes the peers that are wanted and are not there.
func (l *lab) findPeers() {
	var err error
	l.ansiblePlaybook, err = exec.LookPath(filepath.Join(l.ansible, "ansible-playbook"))
	if err == nil {
		var version []byte
		if version, err = exec.Command(l.ansiblePlaybook, "--version").Output(); !strings.HasPrefix(string(version), "ansible-playbook [core") {
			err = cmp.Or(err, errors.New("that ansible-playbook is another program"))
		}
	}
	if err != nil {
		l.missing[ansibleCore] = fmt.Sprintf("%v; see -ansible", err)
		l.missing[mitogen] = "it needs ansible-core"
	} else if _, err := os.Stat(l.mitogenStrategies()); err != nil {
		l.missing[mitogen] = fmt.Sprintf("%v; see -mitogen", err)
	}
}

func (l *lab) mitogenStrategies() string {
	return filepath.Join(l.mitogen, "ansible_mitogen", "plugins", "strategy")
}

// play is one run of a playbook.
type play struct {
	playbook, inventory string
	// Each of so many hosts must end with this recap, under every engine.
	hosts int
	recap recap
	// firstRecap stands in for recap where that is not known beforehand. The first run sets it, and later ones must agree.
	firstRecap *recap
	// variables are added to the environment.
	variables []string
	// flags come after the usual ones, and so win.
	flags []string
	// defaultForks leaves out the usual -f 20.
	defaultForks bool
}

// recap is a host's line in the recap. What it leaves out must be zero.
type recap struct{ ok, changed, skipped int }

var recapLine = regexp.MustCompile(`^(\S+) +: (ok=.*)`)

const recapFormat = "ok=%d changed=%d unreachable=0 failed=0 skipped=%d rescued=0 ignored=0"

func (p play) checkRecap(host, counts string) error {
	counts = strings.Join(strings.Fields(counts), " ")
	var got recap
	if _, err := fmt.Sscanf(counts, recapFormat, &got.ok, &got.changed, &got.skipped); err != nil {
		return fmt.Errorf("the recap of %s has failures: %s", host, counts)
	}
	want := p.recap
	if p.firstRecap != nil {
		want = cmp.Or(*p.firstRecap, got)
		*p.firstRecap = want
	}
	if got != want {
		return fmt.Errorf("the recap of %s is %+v, and should be %+v", host, got, want)
	}
	return nil
}

func (p play) checkRecaps(output io.Reader) error {
	hosts := 0
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		if match := recapLine.FindStringSubmatch(lines.Text()); match != nil {
			if err := p.checkRecap(match[1], match[2]); err != nil {
				return err
			}
			hosts++
		}
	}
	if hosts != p.hosts {
		return cmp.Or(lines.Err(), fmt.Errorf("the recap has %d hosts, and should have %d", hosts, p.hosts))
	}
	return nil
}

// play runs a playbook and checks its recap.
func (l *lab) play(e engine, p play) (sample, error) {
	output, err := os.Create(filepath.Join(l.scratch, "output"))
	if err != nil {
		return sample{}, err
	}
	defer output.Close()
	command := exec.Command(l.ansiblePlaybook)
	if e == playwarden {
		command = exec.Command(l.binary, "playbook")
	}
	if !p.defaultForks {
		command.Args = append(command.Args, "-f", "20")
	}
	command.Args = slices.Concat(command.Args, []string{"-i", p.inventory}, p.flags, []string{p.playbook})
	command.Env = slices.Concat(l.environment, p.variables)
	if e == mitogen {
		command.Env = append(command.Env, "ANSIBLE_STRATEGY=mitogen_linear", "ANSIBLE_STRATEGY_PLUGINS="+l.mitogenStrategies())
	}
	command.Stdout, command.Stderr = output, output
	s, err := timed(command)
	err = errors.Join(err, l.closeControlSockets())
	size, _ := output.Seek(0, io.SeekEnd) // If this fails, so does the check of the recap.
	if err == nil {
		err = p.checkRecaps(io.NewSectionReader(output, 0, size))
	}
	if err != nil {
		tail, _ := io.ReadAll(io.NewSectionReader(output, max(0, size-3000), 3000))
		return s, fmt.Errorf("%s, %s: %w\n%s", e.title(), filepath.Base(p.playbook), err, tail)
	}
	return s, nil
}

// closeControlSockets ends the logins that ansible-core leaves open, so that its next run pays for its own.
func (l *lab) closeControlSockets() error {
	sockets, _ := os.ReadDir(l.controlFolder()) // It exists only after ansible-core has used SSH.
	for _, socket := range sockets {
		// A login that has timed out by now needs no ending.
		_ = exec.Command("ssh", "-F", os.DevNull, "-O", "exit", "-S", filepath.Join(l.controlFolder(), socket.Name()), "127.0.0.1").Run()
	}
	return os.RemoveAll(l.controlFolder())
}

// timed runs commands side by side.
func timed(commands ...*exec.Cmd) (s sample, err error) {
	start := time.Now()
	for i, command := range commands {
		if err = command.Start(); err != nil {
			commands = commands[:i]
			break
		}
	}
	for _, command := range commands {
		err = cmp.Or(err, command.Wait())
		state := command.ProcessState
		s.Processor += (state.UserTime() + state.SystemTime()).Seconds()
		peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
		if runtime.GOOS == "darwin" { // It counts bytes.
			peak /= 1024
		}
		s.PeakMB = max(s.PeakMB, peak)
	}
	s.Seconds = time.Since(start).Seconds()
	return s, err
}
