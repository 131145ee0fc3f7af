//go:build slow && linux

package faults

import (
	"syscall"
	"testing"
)

func TestAStoppedCommandMayCleanUp(t *testing.T) {
	t.Parallel()
	const work = `'cd {{ dir }}; trap "sleep 1; echo bye; touch cleaned-{{ inventory_hostname }}; exit" TERM; ` + gate + `'`
	for _, module := range []string{"shell", "raw"} {
		t.Run(module, func(t *testing.T) {
			l := newLab(t)
			hosts := l.addEachKind()
			r := l.play("\n  - "+module+": "+work, "--forks", "20")
			r.awaitFiles("held-*", hosts)
			l.check(r.cmd.Process.Signal(syscall.SIGTERM))
			r.wantExit(99)
			l.wantFiles("cleaned-*", hosts)
		})
	}
}

func TestAPackageManagerIsNeverKilled(t *testing.T) {
	t.Parallel()
	// It prints more than a pipe holds after its reader has gone.
	const dpkg = "#!/bin/sh -e\ncd $PLACE; touch held-$WHO; until [ -e go ]; do sleep 0.05; done; seq 50000; seq 50000 >&2; touch ended-$WHO\n"
	const task = `
  - dpkg_selections: {name: a, selection: hold}
    environment: {PATH: "{{ dir }}:/usr/bin:/bin", PLACE: "{{ dir }}", WHO: "{{ inventory_hostname }}"}`
	for name, c := range map[string]struct {
		keyword string
		signal  syscall.Signal
	}{
		"SIGTERM": {signal: syscall.SIGTERM}, "SIGKILL": {signal: syscall.SIGKILL}, "timeout": {keyword: "\n    timeout: 20"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			hosts := l.addEachKind()
			l.write("dpkg", dpkg)
			l.shell("chmod 755 dpkg")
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
