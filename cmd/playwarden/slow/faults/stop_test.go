//go:build slow && linux

package faults

import (
	"syscall"
	"testing"
)

func TestAStoppedCommandMayCleanUp(t *testing.T) {
	t.Parallel()
	// sshd may not signal what runs under sudo, which then gets SIGHUP from its terminal.
	for module, signals := range map[string]string{"shell": "TERM", "raw": "TERM HUP"} {
		work := `'trap "sleep 0.5; echo bye; touch cleaned-{{ inventory_hostname }}; exit" ` + signals + "; " + gate + `'`
		t.Run(module, func(t *testing.T) {
			l := newLab(t)
			hosts := l.addEachKind()
			r := l.play("\n  - "+module+": "+work, "--forks", "20")
			r.awaitFiles("held-*", hosts)
			l.check(r.cmd.Process.Signal(syscall.SIGTERM))
			r.wantExit(99)
			l.eventually("each has cleaned up", func() bool { return len(l.glob("cleaned-*")) == hosts })
		})
	}
}

func TestAPackageManagerIsNeverKilled(t *testing.T) {
	t.Parallel()
	// The module counts as a package manager by its name. It prints more than a pipe holds after its reader has gone.
	const dpkg = "#!/bin/sh -e\ncd $PLACE; touch held-$WHO; until [ -e go ]; do sleep 0.05; done; seq 50000; seq 50000 >&2; touch ended-$WHO\n"
	const task = `
  - dpkg: {}
    environment: {PLACE: "{{ dir }}", WHO: "{{ inventory_hostname }}"}`
	for name, c := range map[string]struct {
		keyword string
		signal  syscall.Signal
	}{
		"SIGTERM": {signal: syscall.SIGTERM}, "SIGKILL": {signal: syscall.SIGKILL}, "timeout": {keyword: "\n    timeout: 20"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			hosts := l.addEachKind()
			l.shell("mkdir library")
			l.write("library/dpkg", dpkg)
			r := l.play(task+c.keyword, "--forks", "20")
			r.awaitFiles("held-*", hosts)
			if c.signal != 0 {
				l.check(r.cmd.Process.Signal(c.signal))
			}
			r.wait()
			if c.signal != syscall.SIGKILL {
				r.want(`fatal: .*dpkg is never killed, and was left running`, hosts)
			}
			l.write("go", "")
			l.eventually("every dpkg has ended", func() bool { return len(l.glob("ended-*")) == hosts })
		})
	}
}
