//go:build slow && linux

package faults

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

var oldText = strings.Repeat(strings.Repeat("old ", 255)+"...\n", 256)

var newText = strings.Repeat(strings.Repeat("new ", 255)+"...\n", 1024)

// largeText is more than a connection holds on its way.
var largeText = strings.Repeat(newText, 8)

// writers are the ways to replace the file, each with the content that it gives.
var writers = []struct{ task, result string }{
	{"copy: src=large dest=FILE", largeText},
	{"copy: src={{ dir }}/parts/new dest=FILE remote_src=true backup=true", newText},
	{"template: src=template dest=FILE validate='cksum %s'", newText + "2\n"},
	{"lineinfile: path=FILE line=added", oldText + "added\n"},
	{"blockinfile: path=FILE block=added marker={mark}", oldText + "BEGIN\nadded\nEND\n"},
	{`replace: path=FILE regexp=[.]{3} replace=end`, strings.ReplaceAll(oldText, "...", "end")},
	{"assemble: src={{ dir }}/parts dest=FILE", newText},
	{"fetch: src={{ dir }}/parts/new dest=FILE flat=true", newText},
}

func TestKilledWritersLeaveWholeFiles(t *testing.T) {
	t.Parallel()
	// A run can lose many agents, and only one controller.
	for _, c := range []struct {
		victim, host     string
		percent, eachRun int
	}{{"agent", "remote", 80, 50}, {"controller", "remote", 15, 1}, {"controller", "local", 5, 1}} {
		t.Run(c.victim+"/"+c.host, func(t *testing.T) {
			k := &killer{lab: newLab(t), host: c.host, agent: c.victim == "agent", fetched: []string{}}
			k.user = k.addHost("remote")
			k.list("local", "ansible_connection=local")
			// On a real disk, a write takes long enough to be hit.
			disk := must(os.MkdirTemp("", "managed"))
			t.Cleanup(func() { os.RemoveAll(disk) })
			k.shell("mkdir parts; chmod 755 %s; ln -s %[1]s managed", disk)
			k.write("parts/new", newText)
			k.write("large", largeText)
			k.write("template", newText+"{{ 1 + 1 }}\n")
			for wanted := *trials * c.percent / 100; k.kills < wanted || k.old == 0; {
				k.round(max(1, min(c.eachRun, wanted-k.kills)))
				k.Logf("%d kills within %d writes have left %d files old, and the rest new", k.kills, k.writes, k.old)
				if k.writes > 2*wanted+50 {
					k.Fatal("the kills come too late")
				}
			}
			// Fetch clears the folder that it works in. All else is cleared by any task.
			k.play("[ping: ]").wantExit(0)
			k.play(`[{fetch: "src=/etc/hosts dest={{ item }}/ flat=true", loop: "{{ folders }}"}]`, "-l", "local",
				"-e", string(must(json.Marshal(map[string]any{"folders": k.fetched})))).wantExit(0)
			k.wantFiles("managed/*/.*", 0)
		})
	}
}

// killer kills the agent or the controller at random points of writes.
type killer struct {
	*lab
	user               user
	host               string
	agent              bool
	kills, writes, old int
	// fetched holds the folders that fetch has written to.
	fetched []string
}

// round has one run replace so many files, each in a folder of its own.
func (k *killer) round(count int) {
	changes := must(unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK))
	defer unix.Close(changes)
	tasks, results, steps := "", map[string]string{}, map[int]int{}
	for range count {
		w, dir := writers[k.IntN(len(writers))], k.path(fmt.Sprint("managed/", k.writes))
		if k.writes++; k.old == 0 && count == 1 {
			w = writers[0] // the surest to be cut short
		}
		k.check(os.Mkdir(dir, 0o755))
		k.write(dir+"/file", oldText)
		k.check(errors.Join(os.Chown(dir, k.user.uid, -1), os.Chown(dir+"/file", k.user.uid, -1)))
		if strings.HasPrefix(w.task, "fetch") {
			k.fetched = append(k.fetched, dir)
		}
		tasks += "\n  - ignore_unreachable: true\n    " + strings.Replace(w.task, "FILE", dir+"/file", 1)
		results[dir] = w.result
		// These tell of each step of a write, also to a file that has no name yet.
		watch := must(unix.InotifyAddWatch(changes, dir, unix.IN_OPEN|unix.IN_MODIFY|unix.IN_ATTRIB|unix.IN_CREATE|unix.IN_CLOSE_WRITE))
		steps[watch] = 1 + k.IntN(1+k.IntN(8))
	}
	r := k.play(tasks, "-l", k.host)
	var striking sync.WaitGroup
	striking.Go(func() { k.strike(r, changes, steps) })
	r.wantExit(-1, 0)
	striking.Wait()
	k.awaitNoProcess(k.user)
	for dir, result := range results {
		k.judge(r, dir, result)
	}
}

// strike kills at the chosen step of the write in each watched folder, and at the latest before its rename.
func (k *killer) strike(r *run, changes int, steps map[int]int) {
	// A write takes a millisecond, so this thread must not wait for its turn. It ends with the goroutine.
	runtime.LockOSThread()
	_ = unix.Setpriority(unix.PRIO_PROCESS, unix.Gettid(), -10)
	pids := []int{r.cmd.Process.Pid}
	for events := make([]byte, 4096); !r.ended(); {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(changes), Events: unix.POLLIN}}, 10)
		n, _ := unix.Read(changes, events)
		for at := 0; at < n; at += unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[at+12:])) {
			watch, mask := int(binary.NativeEndian.Uint32(events[at:])), binary.NativeEndian.Uint32(events[at+4:])
			if mask&unix.IN_OPEN != 0 {
				if k.agent && (len(pids) != 1 || !strings.Contains(commandLine(pids[0]), serves)) {
					pids = k.user.agents() // This takes too long to do during the write.
				}
			} else if steps[watch]--; steps[watch] == 0 || steps[watch] > 0 && mask&unix.IN_CLOSE_WRITE != 0 {
				steps[watch] = 0
				k.kills += killAll(pids)
			}
		}
	}
}

func (k *killer) judge(r *run, dir, result string) {
	switch text := k.read(dir + "/file"); text {
	case oldText:
		k.old++
	case result:
	default:
		k.Fatalf("%s/file is neither old nor new, with %d bytes:\n%s", dir, len(text), r.text())
	}
	for _, backup := range k.glob(dir + "/*~") {
		if k.read(backup) != oldText {
			k.Errorf("%s is broken", backup)
		}
		k.check(os.Remove(backup))
	}
	k.check(os.Remove(dir + "/file"))
}

// killAll returns 1 if there was any of the processes to kill.
func killAll(pids []int) (hit int) {
	for _, pid := range pids {
		if syscall.Kill(pid, syscall.SIGKILL) == nil {
			hit = 1
		}
	}
	return hit
}

// hold keeps a command running, after it has said so.
const hold = `touch {{ dir }}/held-{{ inventory_hostname }}; exec sleep 600`

func TestNextRunClearsLeftovers(t *testing.T) {
	l := newLab(t)
	validates, scripts := l.addHost("validates"), l.addHost("scripts")
	l.list("local", "ansible_connection=local")
	l.write("script", "#!/bin/sh\n"+strings.NewReplacer("{{ dir }}", l.dir, "{{ inventory_hostname }}", "$1").Replace(hold))
	l.shell("mkdir -m 777 managed; chmod 755 script")
	l.env = []string{"ANSIBLE_STRATEGY=free"}
	r := l.play(`
  - script: script scripts
    when: inventory_hostname == 'scripts'
  - copy: content=new dest={{ dir }}/managed/{{ inventory_hostname }} validate='{{ dir }}/script {{ inventory_hostname }} %s'`)
	r.awaitFiles("held-*", 3)
	scriptFolders := scripts.home + "/.ansible/tmp/*/script-*"

	// What a live run has is left alone.
	l.play("[copy: 'content=new dest={{ dir }}/managed/other-{{ inventory_hostname }}']").wantExit(0)
	l.wantFiles("managed/.*", 2)
	l.wantFiles(scriptFolders, 1)

	l.check(r.cmd.Process.Signal(syscall.SIGSTOP))
	killAll(append(validates.agents(), r.cmd.Process.Pid))
	r.wantExit(-1)
	l.awaitNoProcess(validates, scripts)
	l.wantFiles("managed/.*", 2)
	l.play("[ping: ]").wantExit(0)
	l.wantFiles("managed/.*", 0)
	l.wantFiles(scriptFolders, 0)
	for _, home := range []string{validates.home, scripts.home, l.dir} {
		l.wantFiles(home+"/.ansible/tmp/*/run1-*", 0)
	}
}

func TestOnlyJobsOutliveAKilledController(t *testing.T) {
	l := newLab(t)
	plain, other, job := l.addHost("plain"), l.addUser(), l.addHost("job")
	sudoer := l.addHost("become", "ansible_become=true ansible_become_user="+other.name)
	l.list("local", "ansible_connection=local ansible_become=true ansible_become_user="+other.name)
	r := l.play(`
  - shell: cd {{ dir }}; until [ -e go ]; do sleep 0.02; done; touch finished
    async: 600
    poll: 0
    when: inventory_hostname == 'job'
  - shell: sleep 600 & timeout 600 sleep 600 & ` + hold)
	r.awaitFiles("held-*", 4)
	l.check(r.cmd.Process.Kill())
	l.awaitNoProcess(plain, other, sudoer)
	l.eventually("the agent beside the job has gone", func() bool { return len(job.agents()) == 0 })
	l.play("[ping: ]", "-l", "job").wantExit(0)
	l.write("go", "")
	l.awaitNoProcess(job)
	l.wantFiles("finished", 1)
}
