//go:build slow && linux

// Package faults runs the command against OpenSSH, and breaks things on the way. See docs/faults.md.
package faults

import (
	"bytes"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/playwarden/playwarden/host"
	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

var (
	seed   = flag.Uint64("seed", 1, "chooses the points at which things break")
	rounds = flag.Int("rounds", 2, "how often each fault of a connection or a disk strikes")
	trials = flag.Int("trials", 40, "how often a process is killed while it writes a file")
)

const (
	command     = "playwarden"
	labVariable = "PLAYWARDEN_FAULTS_LAB"
	// patience is what counts as a hang.
	patience = 2 * time.Minute

	password     = "open sesame"
	passwordHash = "$5$labsalt$t29AWiqHaDRDIH0Cx55Hood4y1i4Hbs.0Dh7TkJVOy9"
)

// TestMain is also the command. It runs the tests again in a scratch machine, whose end takes all processes with it.
func TestMain(m *testing.M) {
	if os.Args[0] == command {
		os.Exit(host.Main())
	}
	// The command would inherit a signal that is ignored, as under nohup, but not one that is received and dropped.
	for _, s := range []os.Signal{syscall.SIGHUP, os.Interrupt} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
	const script = "../../../../testdata/lab/scratch-machine"
	if os.Getenv(labVariable) != "" || os.Geteuid() != 0 || exec.Command(script, "true").Run() != nil {
		os.Exit(m.Run())
	}
	// The tests mostly wait, so more run at once than there are processors.
	again := exec.Command(script, append([]string{os.Args[0], "-test.parallel=6"}, os.Args[1:]...)...)
	again.Env = append(os.Environ(), labVariable+"=1", "XDG_CACHE_HOME="+testcmd.CacheHome())
	again.Stdout, again.Stderr = os.Stdout, os.Stderr
	_ = again.Run()
	os.Exit(again.ProcessState.ExitCode())
}

var (
	starting sync.Once
	// accounts guards the machine's lists of users.
	accounts sync.Mutex
	lastUID  = 40000
)

const startServer = `cd /run; for key in host client; do ssh-keygen -q -t ed25519 -N '' -f $key; done
echo "* $(cat host.pub)" >known
printf '%s\n' 'HostKey /run/host' 'AuthorizedKeysFile /run/client.pub' 'StrictModes no' 'MaxStartups 200' >sshd_config
echo 'ALL ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers
# As on a real network, a peer that takes nothing soon blocks its sender.
for side in r w; do echo 4096 131072 131072 >/proc/sys/net/ipv4/tcp_${side}mem; done
/usr/sbin/sshd -f /run/sshd_config -E /run/sshd.log
until grep -q listening sshd.log; do sleep 0.01; done`

// lab is one test's project, with its hosts.
type lab struct {
	*testing.T
	*rand.Rand
	// dir is the project's folder, and the operator's home. All users may write to it.
	dir string
	env []string
}

func newLab(t *testing.T) *lab {
	if os.Getenv(labVariable) == "" {
		testneed.Missing(t, "root and namespaces")
	}
	for _, name := range []string{"sshd", "ssh", "sudo"} {
		testneed.Program(t, name)
	}
	t.Parallel()
	l := &lab{T: t, Rand: rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE([]byte(t.Name())))))}
	l.dir = must(os.MkdirTemp(os.Getenv("LAB"), ""))
	l.check(os.Chmod(l.dir, 0o777))
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("repeat with -seed %d", *seed)
		}
	})
	starting.Do(func() {
		l.shell("%s", startServer)
		// One run fills the cache, where all would otherwise compile the same plugins at once.
		l.write("hosts", "localhost ansible_connection=local")
		r := l.play("[ping: , stat: path=/, command: 'true', lineinfile: path=hosts line=a]")
		<-r.done // Compiling is slow on a busy machine.
		r.wantExit(0)
	})
	l.write("hosts", "")
	return l
}

// user is an account, which stands for a host.
type user struct {
	name, home string
	uid        int
}

func (l *lab) addUser() user {
	accounts.Lock()
	defer accounts.Unlock()
	lastUID++
	u := user{name: fmt.Sprint("user", lastUID), home: fmt.Sprint("/home/user", lastUID), uid: lastUID}
	l.shell(`echo %s:x:%d:%[2]d::%s:/bin/sh >>/etc/passwd; echo %[1]s:x:%[2]d: >>/etc/group; echo '%[1]s:%[4]s:20000::::::' >>/etc/shadow
		install -d -o %[2]d -g %[2]d %[3]s`, u.name, u.uid, u.home, passwordHash)
	return u
}

// addHost adds a host that is a new user's account. The variables are as in an inventory file.
func (l *lab) addHost(name string, variables ...string) user {
	u := l.addUser()
	l.list(name, append([]string{
		"ansible_host=127.0.0.1 ansible_private_key_file=/run/client ansible_user=" + u.name,
		"ansible_ssh_extra_args='-o UserKnownHostsFile=/run/known'",
	}, variables...)...)
	return u
}

func (l *lab) list(name string, variables ...string) {
	l.write("hosts", l.read("hosts")+name+" "+strings.Join(variables, " ")+"\n")
}

func (l *lab) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(l.dir, name)
}

func (l *lab) write(name, text string) {
	l.Helper()
	l.check(os.WriteFile(l.path(name), []byte(text), 0o666))
}

// read returns "" for a file that is not there.
func (l *lab) read(name string) string {
	text, _ := os.ReadFile(l.path(name))
	return string(text)
}

func (l *lab) glob(pattern string) []string { return must(filepath.Glob(l.path(pattern))) }

func (l *lab) wantFiles(pattern string, want int) {
	l.Helper()
	if got := l.glob(pattern); len(got) != want {
		l.Errorf("%s matches %q, want %d files", pattern, got, want)
	}
}

// shell runs a script as root, in the project's folder.
func (l *lab) shell(format string, args ...any) string {
	l.Helper()
	cmd := exec.Command("sh", "-ec", fmt.Sprintf(format, args...))
	cmd.Dir = l.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		l.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (l *lab) check(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l *lab) eventually(what string, holds func() bool) {
	l.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			l.Fatalf("gave up waiting until %s", what)
		}
	}
}

// processes returns the user's live processes whose command lines have a text.
func (u user) processes(text string) (pids []int) {
	for _, entry := range must(os.ReadDir("/proc")) {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if line := commandLine(pid); line == "" || !strings.Contains(line, text) {
			continue
		}
		if status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)); bytes.Contains(status, fmt.Appendf(nil, "\nUid:\t%d\t", u.uid)) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// commandLine returns "" for a process that has ended.
func commandLine(pid int) string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return string(line)
}

const serves = "\x00serve\x00"

func (u user) agents() []int { return u.processes(serves) }

func (l *lab) awaitNoProcess(users ...user) {
	l.Helper()
	for _, u := range users {
		l.eventually(u.name+" has no process", func() bool { return len(u.processes("")) == 0 })
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
