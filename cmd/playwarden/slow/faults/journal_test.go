//go:build slow && linux

package faults

import (
	"testing"
)

func (l *lab) wantText(name, want string) {
	l.Helper()
	if got := l.read(name); got != want {
		l.Errorf("%s holds %q, want %q", name, got, want)
	}
}

// logs returns a task that adds a word to its host's log, and then runs more.
func logs(word, more string) string {
	return "\n  - shell: echo " + word + " >>{{ dir }}/log-{{ inventory_hostname }}; " + more
}

func TestResumeAfterSecondInterrupt(t *testing.T) {
	l := newLab(t)
	l.addHost("again")
	l.addHost("done", "ansible_become=true")
	tasks := logs("first", "echo kept") + "\n    register: first\n    notify: handler" +
		logs("{{ item }}", "[ {{ item }} != 2 ] || { "+gate+"; }") + "\n    loop: [1, 2, 3]" +
		logs("{{ first.stdout }}", "") + "\n  handlers:" + logs("handler", "") + "\n    name: handler"
	r := l.prepare(tasks, "--journal", "journal")
	keyboard := r.startOnTerminal()
	r.awaitFiles("held-*", 2)
	must(keyboard.WriteString(ctrlC))
	r.awaitOutput(waiting)
	must(keyboard.WriteString(ctrlC))
	r.wantExit(99)
	l.write("go", "")

	l.play(tasks, "--resume", "journal").wantExit(2).want(`(?m)^fatal: .*--unknown`, 2)
	l.wantText("log-again", "first\n1\n2\n")
	l.play(tasks, "--resume", "journal", "--unknown", "again=rerun", "--unknown", "done=skip").wantExit(0)
	l.wantText("log-again", "first\n1\n2\n2\n3\nkept\nhandler\n")
	l.wantText("log-done", "first\n1\n2\n3\nkept\nhandler\n")
}

func TestJournalOnAFullDisk(t *testing.T) {
	l := newLab(t)
	l.addHost("host")
	l.shell("mkdir disk; mount -t tmpfs -o size=64k tmpfs disk")
	const fill = "cat /dev/zero >{{ dir }}/disk/filler; "
	// The second task's result is larger than the room that is left in the journal's last page.
	tasks := logs("first", "") + logs("second", fill+"seq 5000") + "\n    register: second\n    ignore_errors: true" + logs("third", "")
	const full = `the journal \S+ cannot be written.*no space left on device`
	l.play(tasks, "--journal", "disk/journal").wantExit(1).want(full, 1)
	l.wantText("log-host", "first\nsecond\n")

	l.play(tasks, "--journal", "disk/other").wantExit(1).want(full, 1)
	l.wantFiles("disk/.*", 0)

	l.shell("rm disk/filler")
	l.play(tasks, "--resume", "disk/journal").wantExit(2).want(`(?m)^fatal: .*--unknown`, 1)
	l.play(tasks, "--resume", "disk/journal", "--unknown", "skip").wantExit(0)
	l.wantText("log-host", "first\nsecond\nthird\n")
}
