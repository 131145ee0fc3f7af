//go:build slow && linux

package faults

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const (
	ctrlC   = "\x03"
	waiting = "interrupt again"
	// gate says that a command runs, and keeps it running until the test lets it go.
	gate = "cd {{ dir }}; touch held-{{ inventory_hostname }}; until [ -e go ]; do sleep 0.05; done"
)

// addEachKind adds a host for each way in which a command can be reached, and returns their number.
func (l *lab) addEachKind() int {
	become := "ansible_become=true ansible_become_user=" + l.addUser().name
	l.addHost("ssh")
	l.addHost("ssh_become", become)
	l.addHost("no_tty", "ansible_ssh_use_tty=false")
	l.shell("echo 'Defaults:%s requiretty, use_pty' >>/etc/sudoers", l.addHost("requiretty", become).name)
	l.addHost("proxied", fmt.Sprintf(
		`ansible_ssh_common_args='-o ProxyCommand="ssh -i /run/client -o UserKnownHostsFile=/run/known -W %%h:%%p %s@127.0.0.1"'`, l.addUser().name))
	l.list("local", "ansible_connection=local")
	l.list("local_become", "ansible_connection=local", become)
	return strings.Count(l.read("hosts"), "\n")
}

func TestFirstInterruptLetsTasksEnd(t *testing.T) {
	t.Parallel()
	const work = gate + "; touch ended-{{ inventory_hostname }}"
	for name, task := range map[string]string{
		"shell": "shell: " + work, "raw": "raw: " + work,
		"lookup": `command: "{{ lookup('pipe', work) }} true"` + "\n    vars: {work: '" + work + "'}",
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			hosts := l.addEachKind()
			r := l.prepare("\n  - " + task + "\n  - shell: touch {{ dir }}/next")
			keyboard := r.startOnTerminal()
			r.awaitFiles("held-*", hosts)
			must(keyboard.WriteString(ctrlC))
			r.awaitOutput(waiting)
			l.write("go", "")
			r.wantExit(99).awaitOutput(`ssh_become +: ok=.*\n`)
			r.want(`ok=1 +changed=1 +unreachable=0 +failed=0`, hosts)
			l.wantFiles("ended-*", hosts)
			l.wantFiles("next", 0)
		})
	}
}

func TestFirstInterruptStartsNothingNew(t *testing.T) {
	t.Parallel()
	for name, keywords := range map[string]string{
		"item":     "loop: [1, 2]",
		"retry":    "until: false, retries: 3, delay: 600, ignore_errors: true",
		"throttle": "throttle: 1",
		"handler":  "notify: again",
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			l.addHost("first")
			if name == "throttle" {
				l.addHost("second")
			}
			const step = `shell: "echo >>{{ dir }}/log; ` + gate + `"`
			r := l.play("\n  - {" + step + ", " + keywords + "}\n  handlers: [{name: again, " + step + "}]")
			r.awaitFiles("held-*", 1)
			l.check(r.cmd.Process.Signal(os.Interrupt))
			r.awaitOutput(waiting)
			l.write("go", "")
			r.wantExit(99).want("PLAY RECAP", 1).want(unknown, 0).want("ignored=1", 0)
			if runs := len(l.read("log")); runs != 1 {
				l.Errorf("the command ran %d times:\n%s", runs, r.text())
			}
		})
	}
}

func TestStoppingKillsProcessGroups(t *testing.T) {
	t.Parallel()
	const (
		family = "sleep 600 & echo $$ $! >{{ dir }}/new-$$; mv {{ dir }}/new-$$ {{ dir }}/pids-$$; wait"
		// The first ignores what it can, and the second has a process group of its own.
		stubborn = "shell: trap '' HUP INT TERM; " + family
		apart    = "shell: timeout 600 " + family
	)
	for name, c := range map[string]struct {
		task   string
		signal syscall.Signal
	}{
		"Ctrl-C": {task: stubborn}, "raw": {task: "raw: " + family}, "SIGTERM": {apart, syscall.SIGTERM}, "SIGHUP": {stubborn, syscall.SIGHUP},
		"lookup": {task: `command: "{{ lookup('pipe', work) }}"` + "\n      vars: {work: '" + family + "'}"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			hosts := l.addEachKind()
			r := l.prepare("\n  - block:\n    - " + c.task + "\n      ignore_errors: true\n    rescue: [shell: 'touch {{ dir }}/next']")
			keyboard := r.startOnTerminal()
			r.awaitFiles("pids-*", hosts)
			if c.signal != 0 {
				l.check(syscall.Kill(-r.cmd.Process.Pid, c.signal))
			} else {
				must(keyboard.WriteString(ctrlC))
				r.awaitOutput(waiting)
				must(keyboard.WriteString(ctrlC))
			}
			r.wantExit(99).awaitOutput(`ssh_become +: ok=.*\n`)
			if r.want(`ok=0 .* failed=1 +skipped=0 +rescued=0 +ignored=0`, hosts); name != "lookup" {
				r.want(`fatal: .*interrupted; `+unknown, hosts)
			}
			for pid := range strings.FieldsSeq(l.shell("cat pids-*")) {
				l.eventually("process "+pid+" has ended", func() bool { return commandLine(must(strconv.Atoi(pid))) == "" })
			}
			l.wantFiles("next", 0)
		})
	}
}

func TestRunOutlivesItsTerminalAndItsReader(t *testing.T) {
	l := newLab(t)
	l.addHost("host")
	r := l.prepare("\n  - shell: " + gate + "\n  - debug:\n  - shell: touch {{ dir }}/next")
	l.check(os.Symlink(r.cmd.Path, l.path(command)))
	r.cmd.Path, r.cmd.Args = must(exec.LookPath("nohup")), append([]string{"nohup"}, r.cmd.Args...)
	r.cmd.Env = append(r.cmd.Env, "PATH="+l.dir+":"+os.Getenv("PATH"))
	reader, writer, err := os.Pipe()
	l.check(err)
	r.cmd.Stdout = writer
	r.start().awaitFiles("held-*", 1)
	reader.Close()
	writer.Close()
	l.check(r.cmd.Process.Signal(syscall.SIGHUP))
	l.write("go", "")
	r.wantExit(0)
	l.wantFiles("next", 1)
}
