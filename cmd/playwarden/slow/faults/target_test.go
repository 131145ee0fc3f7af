//go:build slow && linux

package faults

import (
	"fmt"
	"strings"
	"testing"
)

// privateTmp keeps an agent that cannot use its home out of the machine's own /tmp.
const privateTmp = "ansible_system_tmpdirs=/var/tmp"

func TestDisksThatTakeNoMore(t *testing.T) {
	t.Parallel()
	for cause, spoil := range map[string]string{
		"no space left on device": "cat /dev/zero >DISK/filler || true",
		"read-only file system":   "mount -o remount,ro,bind DISK",
	} {
		t.Run(cause, func(t *testing.T) {
			l := newLab(t)
			victim, bystander := l.addHost("victim", privateTmp), l.addHost("bystander")
			disk := victim.home + "/disk"
			l.shell("mkdir %s; install -d -o %d %s/disk", disk, bystander.uid, bystander.home)
			writes := []string{"copy: content=new dest", "template: src=template dest", "lineinfile: line=new path", "blockinfile: block=new path"}
			l.write("template", "new")
			for range *rounds {
				l.shell("mount -t tmpfs -o size=256k,uid=%d tmpfs %s", victim.uid, disk)
				point, tasks := l.IntN(len(writes)), ""
				for i, write := range writes {
					for _, u := range []user{victim, bystander} {
						l.shell("echo old >%s/disk/%d; chown %d %[1]s/disk/%[2]d", u.home, i, u.uid)
					}
					if i == point {
						tasks += "\n  - {run_once: true, delegate_to: localhost, shell: '" + strings.ReplaceAll(spoil, "DISK", disk) + "'}"
					}
					tasks += fmt.Sprintf("\n  - %s=~/disk/%d", write, i)
				}
				l.play(tasks).wantExit(2).want(`(?i)fatal: \[victim\].*`+cause, 1).want(`bystander +: ok=[45] .* failed=0`, 1)
				if text := l.read(fmt.Sprint(disk, "/", point)); text != "old\n" {
					l.Errorf("%s left %q", writes[point], text)
				}
				l.wantFiles(disk+"/.*", 0)
				l.shell("umount -l %s", disk)
			}
		})
	}
}

func TestWrongSudoPassword(t *testing.T) {
	l := newLab(t)
	accountsWithPasswords := []user{
		l.addHost("wrong", "ansible_become_password=guess"), l.addHost("missing"),
		l.addHost("right", "ansible_become_password='"+password+"'"),
	}
	for _, u := range accountsWithPasswords {
		l.shell("echo '%s ALL=(ALL) PASSWD: ALL' >>/etc/sudoers", u.name)
	}
	tasks := []string{"command: id", "ping: ", "raw: id"}
	point := l.IntN(len(tasks))
	tasks[point] = "{become: true, " + tasks[point] + "}"
	l.play("["+strings.Join(tasks, ", ")+"]", "-e", "ansible_become_user="+l.addUser().name).wantExit(2).
		want(`fatal: \[wrong\].*Incorrect sudo password`, 1).want(`fatal: \[missing\].*Missing sudo password`, 1).
		want(`right +: ok=3 `, 1).want("guess", 0)
	l.awaitNoProcess(accountsWithPasswords...)
}

func TestAwkwardAccounts(t *testing.T) {
	l := newLab(t)
	chatty := l.addHost("chatty")
	l.shell(`cat >shell <<'END'
#!/bin/sh
echo Welcome; echo 'Your password expires soon:' >&2; head -c 300000 /dev/urandom; seq 50000 >&2; printf 'no newline'
/bin/sh "$@"; code=$?; echo Goodbye; exit $code
END
chmod 755 shell`)
	accounts.Lock()
	l.shell("sed -i '/^%s:/s|/bin/sh|%s/shell|' /etc/passwd", chatty.name, l.dir)
	accounts.Unlock()
	mount := func(options string, u user, dir string) {
		l.shell("mkdir -p %s; mount -t tmpfs -o %s,uid=%d tmpfs %[1]s", dir, options, u.uid)
	}
	for name, options := range map[string]string{"noexec_home": "noexec", "read_only_home": "ro", "full_home": "size=64k"} {
		u := l.addHost(name, privateTmp)
		mount(options, u, u.home)
	}
	u := l.addHost("noexec_tmp", "ansible_system_tmpdirs="+l.path("tmp"), "ansible_remote_tmp="+l.path("tmp"))
	mount("noexec", u, l.path("tmp"))
	l.list("local", "ansible_connection=local", privateTmp, "ansible_remote_tmp="+l.path("tmp"))
	l.write("script", "#!/bin/sh\necho quiet")
	l.play(`
  - environment: {TMPDIR: "{{ dir }}/tmp"}
    block:
    - {script: script, register: r, failed_when: r.stdout | trim != 'quiet'}
    - {command: echo quiet, become: true, register: r, failed_when: r.stdout != 'quiet' or r.stderr != ''}
    - copy: content=new dest={{ dir }}/file-{{ inventory_hostname }}`, "-e", "ansible_become_user="+l.addUser().name).
		wantExit(0).want(`ok=3 +changed=3`, 6)
}

func TestUntrustworthyAgentIsNotRun(t *testing.T) {
	l := newLab(t)
	plant := `rm $agent; printf '#!/bin/sh\ntouch ` + l.dir + `/planted' >$agent; chmod 500 $agent; chown $user $agent; `
	damages := map[string]string{
		"anothers":    plant + "chown 1 $agent; chmod 555 $agent",
		"writable":    plant + "chmod 522 $agent",
		"open_folder": plant + "chmod 777 .",
		"their_place": plant + "chown 1 .; chmod 777 .",
		"link":        plant + "mv $agent ../other; ln -s ../other $agent",
		"folder":      "rm $agent; mkdir $agent; chown $user $agent",
		"empty":       ": >$agent",
		"cut":         fmt.Sprintf("truncate -s %d $agent", l.IntN(1<<20)),
		"changed":     fmt.Sprintf("printf damage | dd of=$agent bs=1 seek=%d conv=notrunc", l.IntN(1<<20)),
	}
	users := map[string]user{}
	for name := range damages {
		users[name] = l.addHost(name, privateTmp)
	}
	l.play("[ping: ]").wantExit(0)
	for name, u := range users {
		l.awaitNoProcess(u)
		l.shell("cd %s/.ansible/tmp/*; user=%s; agent=$(echo agent-*); %s", u.home, u.name, damages[name])
	}
	l.play("[command: id]").wantExit(0)
	l.wantFiles("planted", 0)
}
