//go:build slow

package conn

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// TestMain runs the tests again in a scratch machine, where they may add users and start servers. Where there can
// be none they run here, and those that need one skip.
func TestMain(m *testing.M) {
	flag.Parse()
	const script = "../../../../testdata/lab/scratch-machine"
	if inLab() || os.Geteuid() != 0 || flag.Lookup("test.list").Value.String() != "" || exec.Command(script, "true").Run() != nil {
		os.Exit(m.Run())
	}
	agent := must(os.CreateTemp("", "agent"))
	must(agent.Write(must(builtAgent())))
	agent.Close()
	cmd := exec.Command(script, os.Args...)
	cmd.Env = append(os.Environ(), agentVariable+"="+agent.Name())
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	_ = cmd.Run()
	os.Remove(agent.Name())
	os.Exit(cmd.ProcessState.ExitCode())
}

func inLab() bool { return os.Getenv(agentVariable) != "" && os.Getenv("HOME") == "/home/root" }

func needLab(t testing.TB) {
	t.Helper()
	if !inLab() {
		testneed.Missing(t, "root and namespaces")
	}
	for _, name := range []string{"sshd", "ssh", "sudo", "su", "useradd"} {
		testneed.Program(t, name)
	}
}

// shell runs a script as root in the lab.
func shell(t testing.TB, format string, args ...any) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", "PATH=$PATH:/usr/sbin; "+fmt.Sprintf(format, args...))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return strings.TrimSpace(string(out))
}

const (
	password = "open sesame"
	// passwordHash is cheap to check, unlike the system's own.
	passwordHash = "$5$labsalt$t29AWiqHaDRDIH0Cx55Hood4y1i4Hbs.0Dh7TkJVOy9"
)

var (
	counter atomic.Int32
	editing sync.Mutex
)

func addUser(t testing.TB) string {
	name := fmt.Sprint("user", counter.Add(1))
	editing.Lock()
	defer editing.Unlock()
	shell(t, "useradd -m -s /bin/sh -p '%s' %s", passwordHash, name)
	return name
}

// server is an sshd, with a user who may log in with the key file dir/client.
type server struct {
	t         testing.TB
	dir, user string
	port      int
}

func newServer(t testing.TB, config ...string) *server {
	needLab(t)
	s := &server{t: t, dir: must(os.MkdirTemp(os.Getenv("LAB"), "")), user: addUser(t), port: 2000 + int(counter.Add(1))}
	shell(t, `cd %s; chmod 755 .; for key in host client; do ssh-keygen -q -t ed25519 -N '' -f $key; done
		cp client.pub authorized; echo "* $(cat host.pub)" >known`, s.dir)
	config = append(config, "HostKey DIR/host", "AuthorizedKeysFile DIR/authorized", "StrictModes no", "PidFile none",
		"KbdInteractiveAuthentication no", "LogLevel VERBOSE", fmt.Sprint("Port ", s.port))
	s.write("config", strings.Join(config, "\n"))
	sshd := exec.Command(testneed.Program(t, "sshd"), "-D", "-f", s.dir+"/config", "-E", s.dir+"/log")
	check(t, sshd.Start())
	t.Cleanup(func() {
		_ = sshd.Process.Kill()
		_ = sshd.Wait()
	})
	eventually(t, "sshd listens", func() bool { return s.logged("Server listening") > 0 })
	return s
}

// write makes a file in the server's folder, for which DIR stands.
func (s *server) write(name, text string) {
	check(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(strings.ReplaceAll(text, "DIR", s.dir)+"\n"), 0o644))
}

func (s *server) logged(text string) int {
	log, _ := os.ReadFile(s.dir + "/log")
	return bytes.Count(log, []byte(text))
}

func (s *server) wantLogged(text string, want int) {
	s.t.Helper()
	if got := s.logged(text); got != want {
		s.t.Errorf("sshd logged %q %d times, want %d", text, got, want)
	}
}

// target reaches the server with the variables that extra changes, in which DIR stands for its folder.
func (s *server) target(p *Pool, extra vars) *Target {
	v := vars{
		"ansible_user": s.user, "ansible_port": s.port, "ansible_private_key_file": "DIR/client",
		"ansible_ssh_extra_args": "-o UserKnownHostsFile=DIR/known", "ansible_system_tmpdirs": "/var/tmp",
	}
	maps.Copy(v, extra)
	for name, given := range v {
		if text, ok := given.(string); ok {
			v[name] = strings.ReplaceAll(text, "DIR", s.dir)
		}
	}
	return must(p.Target(Keywords{Host: "127.0.0.1"}, v.lookup))
}

func (s *server) fresh(extra vars) *Target { return s.target(newPool(s.t, Options{}), extra) }

// relay stands between the engine and a server. It counts round trips, for which it may delay the server's
// answers, and it can cut or silence its connections.
type relay struct {
	port   int
	silent atomic.Bool
	sent   atomic.Int64
	// held is locked during an outage, after which every byte still arrives.
	held sync.RWMutex
	// forgotten holds connections that the host no longer knows, and whether it ignores them or resets them.
	forgotten sync.Map

	mu         sync.Mutex
	conns      []net.Conn
	trips      int
	clientTurn bool
}

func newRelay(t *testing.T, port int, delay time.Duration) *relay {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	r := &relay{port: listener.Addr().(*net.TCPAddr).Port}
	t.Cleanup(func() { listener.Close(); r.cut() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server := must(net.Dial("tcp", fmt.Sprint("127.0.0.1:", port)))
			r.mu.Lock()
			r.conns = append(r.conns, client, server)
			r.mu.Unlock()
			go r.pass(server, client, true, 0)
			go r.pass(client, server, false, delay)
		}
	}()
	return r
}

func (r *relay) pass(to, from net.Conn, fromClient bool, delay time.Duration) {
	defer to.Close()
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if ignored, forgotten := r.forgotten.Load(from); forgotten {
			if ignored == false && fromClient {
				from.Close()
			}
			continue
		}
		time.Sleep(delay)
		r.mu.Lock()
		if fromClient && !r.clientTurn {
			r.trips++
		}
		r.clientTurn = fromClient
		r.mu.Unlock()
		if fromClient {
			r.sent.Add(int64(n))
		}
		if !r.silent.Load() {
			r.held.RLock()
			_, _ = to.Write(buffer[:n])
			r.held.RUnlock()
		}
	}
}

func (r *relay) tripsOf(work func()) int {
	r.mu.Lock()
	r.trips, r.clientTurn = 0, false
	r.mu.Unlock()
	work()
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.trips
}

// forget does to the present connections what a reset of the host does: nothing, until the client sends something.
func (r *relay) forget(ignore bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		r.forgotten.Store(conn, ignore)
	}
}

func (r *relay) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		conn.Close()
	}
}

// operator is a terminal on which the answers are already typed. It counts the questions.
func operator(t *testing.T, answers ...string) (*terminal.Terminal, *atomic.Int32) {
	master, tty, err := pty.Open()
	check(t, err)
	t.Cleanup(func() { master.Close(); tty.Close() })
	must(io.WriteString(master, strings.Join(answers, "\n")+"\n"))
	asked := &atomic.Int32{}
	return &terminal.Terminal{In: tty, Out: io.Discard, Before: func() { asked.Add(1) }}, asked
}

func alive(pid string) bool {
	var id int
	must(fmt.Sscan(pid, &id))
	return syscall.Kill(id, 0) == nil
}

// together runs work for many hosts at once.
func together(t *testing.T, n int, work func(i int) error) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() {
			if err := work(i); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}
