//go:build slow && linux

package faults

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Each step adds its name to a log. A rerun would show there, whichever keyword or module brought it about.
const loggedSteps = `
  - ignore_unreachable: "{{ go_on }}"
    block:
    - {name: plain, shell: echo plain >>log}
    - {name: until, shell: echo until >>log, register: r, until: r.rc == 0, retries: 5, delay: 0}
    - {name: loop, shell: "echo loop{{ item }} >>log", loop: [1, 2, 3], retries: 2, delay: 0}
    - {name: raw, raw: echo raw >>log}
    - {name: script, script: script, notify: handler}
    - {name: line, lineinfile: path=log line=line create=true}
  - meta: flush_handlers
  handlers:
  - {name: handler, shell: echo handler >>log, ignore_unreachable: "{{ go_on }}"}`

var allSteps = strings.Fields("plain until loop1 loop2 loop3 raw script line handler")

const unknown = "it is not known whether the task took effect"

var (
	stepLine   = regexp.MustCompile(`^(?:TASK|RUNNING HANDLER) \[(\w+)\]`)
	resultLine = regexp.MustCompile(`^(?:changed|ok|fatal|failed): \[victim\](?:.*?\(item=(\d)\))?`)
)

// reports returns the victim's line of output for each step.
func (r *run) reports() map[string]string {
	reports, step := map[string]string{}, ""
	for line := range strings.Lines(r.text()) {
		if match := stepLine.FindStringSubmatch(line); match != nil {
			step = match[1]
		} else if match := resultLine.FindStringSubmatch(line); match != nil {
			reports[step+match[1]] = line
		}
	}
	return reports
}

// wantTruth compares what the run says of each step with what the victim has done. It returns the number of losses.
func (r *run) wantTruth(log []string, cause *regexp.Regexp) (losses int) {
	reports := r.reports()
	for _, step := range allSteps {
		report, runs := reports[step], len(slices.DeleteFunc(slices.Clone(log), func(done string) bool { return done != step }))
		lost := strings.Contains(report, `"unreachable": true`)
		if lost {
			losses++
		}
		switch {
		case lost && !cause.MatchString(report):
			r.lab.Errorf("the loss of %s names no cause:\n%s", step, r.text())
		case lost && strings.Contains(report, unknown) && runs <= 1:
		case (lost || report == "") && runs == 0:
		case strings.HasPrefix(report, "changed") && runs == 1:
		default:
			r.lab.Errorf("%s ran %d times:\n%s", step, runs, r.text())
		}
	}
	return losses
}

func TestLostConnections(t *testing.T) {
	t.Parallel()
	const closed = "connection was closed|connection reset|broken pipe|EOF|session ended"
	for name, fault := range map[string]struct {
		strike func(*tunnel, user)
		cause  string
	}{
		"dropped":      {func(t *tunnel, _ user) { t.drop() }, closed},
		"reset":        {func(t *tunnel, _ user) { t.reset() }, closed},
		"silent":       {func(t *tunnel, _ user) { t.silence() }, "has been silent|timed out"},
		"killed agent": {func(_ *tunnel, u user) { killAll(u.agents()) }, "the agent ended"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			p, patient := l.newProxy(), ""
			if name == "silent" {
				patient = "ansible_ssh_timeout=3 ansible_ssh_common_args='-o ServerAliveInterval=1 -o ServerAliveCountMax=2'"
			}
			victim, bystander := l.addHost("victim", fmt.Sprint("ansible_port=", p.port), patient), l.addHost("bystander")
			l.write("script", "#!/bin/sh\necho script >>log")
			l.play("[ping: ]").wantExit(0)
			p.arm(0, nil)
			l.play(loggedSteps, "-e", "go_on=false").wantExit(0)
			length, losses := p.arm(0, nil), 0
			for round := 0; round < *rounds || losses == 0; round++ { // Many a fault is mended unseen.
				if round == *rounds+30 {
					l.Fatal("no step is ever lost")
				}
				l.shell("rm -f %s/log %s/log", victim.home, bystander.home)
				p.arm(l.IntN(length), func(t *tunnel) { fault.strike(t, victim) })
				r := l.play(loggedSteps, "-e", fmt.Sprint("go_on=", round%2 == 0)).wantExit(0, 4)
				l.awaitNoProcess(victim, bystander)
				losses += r.wantTruth(strings.Fields(l.read(victim.home+"/log")), regexp.MustCompile(fault.cause))
				if done := strings.Fields(l.read(bystander.home + "/log")); !slices.Equal(done, allSteps) {
					l.Errorf("the other host did %q:\n%s", done, r.text())
				}
			}
			l.Logf("%d steps were lost", losses)
		})
	}
}

func TestNoKeywordRerunsAnUnknownOutcome(t *testing.T) {
	l := newLab(t)
	u := l.addHost("victim")
	const dies = `"echo {{ item | default('once') }} >>log; kill -9 $PPID; exec sleep 600"`
	l.play(strings.NewReplacer("DIES", dies).Replace(`
  - {shell: DIES, register: r, until: r is succeeded, retries: 3, delay: 0, ignore_unreachable: true}
  - {shell: DIES, loop: [a, b], retries: 3, delay: 0, ignore_unreachable: true}
  - {command: "true", notify: dies}
  - meta: flush_handlers
  - meta: flush_handlers
  - block: [shell: DIES]
    rescue: [shell: echo rescued >>log]
  handlers:
  - {name: dies, shell: DIES, ignore_unreachable: true}`)).
		wantExit(4).want(`(?m)^(fatal|failed): \[victim\].*the agent ended; `+unknown, 6) // The loop has a summary.
	if log := l.read(u.home + "/log"); log != "once\na\nb\nonce\nonce\n" {
		l.Errorf("the log is %q", log)
	}
}

func TestUploadThatIsCutOff(t *testing.T) {
	l := newLab(t)
	p := l.newProxy()
	u := l.addHost("victim", fmt.Sprint("ansible_port=", p.port))
	l.play("[ping: ]").wantExit(0)
	length := p.arm(0, nil)
	for range *rounds {
		l.shell("rm -rf %s/.ansible", u.home)
		p.arm(l.IntN(length), (*tunnel).drop)
		l.play("[ping: ]").wantExit(0, 4).want(unknown, 0)
		l.awaitNoProcess(u)
		for _, place := range []string{u.home + "/.ansible/tmp", "/var/tmp", "/dev/shm"} {
			l.wantFiles(place+"/playwarden-"+u.name+"/upload-*", 0)
		}
	}
}

// A jump host keeps a channel open for as long as it has bytes for it that it cannot deliver.
func TestTransferThatStalls(t *testing.T) {
	t.Parallel()
	for name, route := range map[string]string{"direct": "", "behind a jump host": "-J jump"} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			p := l.newProxy()
			l.write("config", fmt.Sprintf("Host jump\nHostName 127.0.0.1\nUser %s\nIdentityFile /run/client\nUserKnownHostsFile /run/known\n",
				l.addUser().name))
			l.addHost("victim", fmt.Sprint("ansible_port=", p.port), "ansible_ssh_common_args='-F "+l.path("config")+" "+route+"'")
			l.write("large", largeText)
			l.play("[ping: ]").wantExit(0)
			p.arm(1<<20+l.IntN(1<<20), func(tunnel *tunnel) { tunnel.stalled = t.Context().Done() })
			l.play("[copy: src=large dest=large]", "-e", "ansible_ssh_args='-o ServerAliveInterval=1'").
				wantExit(4).want(`fatal: \[victim\].*has been silent.*`+unknown, 1)
		})
	}
}
