//go:build slow

package conn

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/agentfile"
)

func TestOneLoginServesTheRun(t *testing.T) {
	s := newServer(t)
	p := newPool(t, Options{})
	together(t, 20, func(int) error { return pingError(t, s.target(p, nil)) })
	target := s.target(p, nil)
	wantOutput(t, target, `echo $(id -un) $(pwd) $PWD $OLDPWD $(umask)`, fmt.Sprintf("%s /home/%[1]s /home/%[1]s 0022", s.user))
	roundTripFile(t, target, "big", 20<<20)
	s.wantLogged("Accepted publickey", 1)
	s.wantLogged("Starting session", 1)

	target.Reset()
	do(t, target, ping)
	check(t, target.Reconnect(t.Context()))
	s.wantLogged("Accepted publickey", 3)
	testJob(t, target, "/home/"+s.user)
}

func TestRoundTrips(t *testing.T) {
	s := newServer(t)
	do(t, s.fresh(nil), ping)
	r := newRelay(t, s.port, 20*time.Millisecond)
	target := s.fresh(vars{"ansible_port": r.port, "ansible_ssh_timeout": 600})
	check(t, target.Reconnect(t.Context()))
	if trips := r.tripsOf(func() { do(t, target, ping) }); trips > 3 {
		t.Errorf("the first operation took %d round trips after the login, want 3", trips)
	}
	if sent := r.sent.Load(); sent > 20<<10 {
		t.Errorf("%d bytes were sent, although the agent was there", sent)
	}
	target = s.target(target.pool, vars{"ansible_port": r.port, "ansible_ssh_timeout": 600})
	if trips := r.tripsOf(func() { do(t, target, sh("true"), abi.Op{Stat: &abi.Stat{Path: "/"}}) }); trips != 1 {
		t.Errorf("a batch took %d round trips", trips)
	}
	if trips := r.tripsOf(func() { roundTripFile(t, target, "small", 100) }); trips != 2 {
		t.Errorf("a write and a download took %d round trips", trips)
	}
}

func TestRawOverSSH(t *testing.T) {
	s := newServer(t)
	raw := abi.Op{Raw: &abi.Raw{Command: "echo $0; echo err >&2; exit 3", Executable: "/bin/bash"}}
	noAgent := newPool(t, Options{Agent: func(string, bool) *agentfile.File { return nil }})
	wantError(t, pingError(t, s.target(noAgent, nil)), `no agent for the platform "Linux `)
	if exit := do(t, s.target(noAgent, nil), raw).Exit; string(exit.Stdout) != "/bin/bash\r\nerr\r\n" || exit.Code != 3 {
		t.Errorf("on a terminal: %q, %d", exit.Stdout, exit.Code)
	}
	if exit := do(t, s.target(noAgent, vars{"ansible_ssh_use_tty": false}), raw).Exit; string(exit.Stdout) != "/bin/bash\n" || string(exit.Stderr) != "err\n" {
		t.Errorf("without a terminal: %q, %q", exit.Stdout, exit.Stderr)
	}
}

func TestCancelKillsTheProcessGroup(t *testing.T) {
	s := newServer(t)
	const script = "sleep 600 & echo $! >new; mv new pid; wait"
	for name, c := range map[string]struct {
		op    abi.Op
		close bool
	}{"exec": {op: sh(script)}, "raw": {op: abi.Op{Raw: &abi.Raw{Command: script}}}, "closed pool": {sh(script), true}} {
		target, file := s.fresh(vars{"ansible_ssh_use_tty": false}), "/home/"+s.user+"/pid"
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() {
			_, err := target.Do(ctx, Batch{Ops: []abi.Op{c.op}})
			ended <- err
		}()
		eventually(t, name+" runs", func() bool { return exists(file) })
		if c.close {
			target.pool.Close()
		} else {
			cancel()
		}
		if err := <-ended; err == nil {
			t.Errorf("%s ended well", name)
		}
		eventually(t, name+" is killed", func() bool { return !alive(string(must(os.ReadFile(file)))) })
		cancel()
		os.Remove(file)
	}
}

func TestLostConnections(t *testing.T) {
	s := newServer(t)
	r := newRelay(t, s.port, 0)
	target := s.fresh(vars{"ansible_port": r.port, "ansible_ssh_common_args": "-o ServerAliveInterval=1 -o ServerAliveCountMax=2"})
	agent := string(do(t, target, sh("echo $PPID")).Exit.Stdout)

	r.cut()
	eventually(t, "the agent has gone", func() bool { return !alive(agent) })
	wantOutput(t, target, "echo again", "again")

	_, err := try(t, target, sh("echo once >>count; kill -9 $PPID; sleep 600"))
	wantUnreachable(t, err, "the agent ended; it is not known whether")
	wantOutput(t, target, "cat count", "once")

	r.silent.Store(true)
	_, err = try(t, target, sh("true"))
	wantUnreachable(t, err, "silent")
	wantUnreachable(t, pingError(t, s.fresh(vars{"ansible_port": r.port, "ansible_ssh_timeout": 1})), "timed out")
	wantUnreachable(t, pingError(t, s.fresh(vars{"ansible_port": 1})), "connection refused")
}

func TestRetries(t *testing.T) {
	s := newServer(t)
	flaky := `-o ProxyCommand="sh -c 'echo >>DIR/tries; echo no route >&2'"`
	wantUnreachable(t, pingError(t, s.fresh(vars{"ansible_ssh_common_args": flaky, "ansible_ssh_retries": 2})), "ProxyCommand failed: no route")
	if tries := len(must(os.ReadFile(s.dir + "/tries"))); tries != 3 {
		t.Errorf("tried %d times, want 3", tries)
	}
}

func TestAgentFolder(t *testing.T) {
	s := newServer(t)
	folder := fmt.Sprintf("/home/%s/.ansible/tmp/playwarden-%[1]s", s.user)
	p := newPool(t, Options{})
	together(t, 6, func(i int) error { return pingError(t, s.target(p, vars{"ansible_host": fmt.Sprint("127.0.1.", i+1)})) })
	p.Close()
	if left := shell(t, "cd %s; stat -c %%a . *", folder); left != "700\n500" {
		t.Errorf("concurrent uploads left the modes %q", left)
	}

	const plant = `name=$(echo agent-*); rm $name; printf '#!/bin/sh\ntouch /var/tmp/planted' >$name; chmod 500 $name; chown USER $name; `
	for name, damage := range map[string]string{
		"another's file":  plant + "chown root agent-*; chmod 555 agent-*",
		"a writable file": plant + "chmod 577 agent-*",
		"an open folder":  plant + "chmod 777 .",
		"a link":          plant + "mv $name ../other; ln -s ../other $name",
		"a cut file":      `cp agent-* new; truncate -s 99999 new; chown USER new; mv new agent-*`,
		"a changed file":  `cp agent-* new; echo >>new; chown USER new; mv new agent-*`,
	} {
		shell(t, "cd %s; %s", folder, strings.ReplaceAll(damage, "USER", s.user))
		if err := pingError(t, s.fresh(nil)); err != nil || exists("/var/tmp/planted") {
			t.Errorf("%s: the error is %v, and it ran: %v", name, err, exists("/var/tmp/planted"))
		}
		shell(t, "cmp %s/agent-* %s", folder, os.Getenv(agentVariable))
	}
	wantOutput(t, s.fresh(vars{"ansible_remote_tmp": "$HOME/a b"}), "dirname \"$(readlink /proc/$PPID/exe)\"", fmt.Sprintf("/home/%s/a b/playwarden-%[1]s", s.user))
}

func TestUploadSuitsTheTargetsUnpacker(t *testing.T) {
	for _, unpackers := range []string{"zstd gzip", "gzip", ""} {
		s := newServer(t, "SetEnv PATH=/var/tmp/few-programs")
		shell(t, `rm -rf /var/tmp/few-programs; mkdir -m 777 /var/tmp/few-programs; cd /var/tmp/few-programs
			for name in cat chmod head ls mkdir mv rm uname wc; do ln -s $(command -v $name) .; done
			for name in %s; do printf '#!/bin/sh\n: >$0.used; exec %%s "$@"' $(which $name) >$name; chmod 755 $name; done`, unpackers)
		err := pingError(t, s.fresh(nil))
		want, _, _ := strings.Cut(unpackers, " ")
		if used := shell(t, `ls /var/tmp/few-programs | sed -n 's/.used$//p'`); err != nil || used != want {
			t.Errorf("with %q, the upload used %q and gave %v", unpackers, used, err)
		}
	}
}

func TestAwkwardHomes(t *testing.T) {
	s := newServer(t)
	for _, options := range []string{"noexec", "ro", "size=64k"} {
		user := addUser(t)
		shell(t, "mount -t tmpfs -o %s,uid=$(id -u %s) tmpfs /home/%[2]s", options, user)
		wantOutput(t, s.fresh(vars{"ansible_user": user}), "dirname $(readlink /proc/$PPID/exe)", "/var/tmp/playwarden-"+user)
	}
	shell(t, `usermod -s /bin/bash %s; echo 'echo Welcome; echo oops >&2; printf "no newline"' >/home/%[1]s/.bashrc`, s.user)
	wantOutput(t, s.fresh(nil), "echo quiet", "quiet")
	shell(t, "usermod -s /usr/sbin/nologin %s", s.user)
	wantUnreachable(t, pingError(t, s.fresh(nil)), "account is currently not available")
}

func TestNewAndDirectoryUsers(t *testing.T) {
	s := newServer(t)
	target := s.fresh(vars{"ansible_user": "root"})
	ask := abi.Op{IDs: &abi.IDs{User: "newcomer", Group: "newcomer"}}
	replies := must(try(t, target, ask, sh("useradd -u 7001 newcomer"), ask))
	if before, after := replies[0].Owner, replies[2].Owner; before.UID != -1 || after.UID != 7001 || after.GID < 0 {
		t.Errorf("before useradd %+v, and after %+v", before, after)
	}
	shell(t, `sed -i 's/^passwd:.*/passwd: files systemd/' /etc/nsswitch.conf; mkdir -p /etc/userdb
		echo '{"userName":"remote","uid":7002,"gid":7002}' >/etc/userdb/remote.user`)
	if exec.Command("getent", "passwd", "remote").Run() != nil {
		t.Skip("libnss-systemd is missing")
	}
	if uid := do(t, target, abi.Op{IDs: &abi.IDs{User: "remote"}}).Owner.UID; uid != 7002 {
		t.Errorf("a user of another name service has the id %d", uid)
	}
}

func TestSSHConfig(t *testing.T) {
	s := newServer(t, "AcceptEnv COLOUR SHAPE")
	t.Setenv("SHAPE", "round")
	s.write("ssh", "#!/bin/sh\necho >>DIR/asked; exec /usr/bin/ssh \"$@\"")
	t.Setenv("PATH", s.dir+":"+os.Getenv("PATH"))
	shell(t, "chmod +x %s/ssh", s.dir)
	s.write("ssh_config", fmt.Sprintf("Host web\nHostName 127.0.0.1\nHost *\nPort %d\nUser %s\nIdentityFile DIR/client\nSetEnv COLOUR=\"deep red\"\nSendEnv SHA*", s.port, s.user))
	shell(t, "cp %s/ssh_config ~/.ssh/config", s.dir)
	t.Cleanup(func() { os.Remove("/home/root/.ssh/config") })
	for _, host := range []string{"127.0.0.1", "web"} {
		v := vars{"ansible_host": host, "ansible_user": nil, "ansible_port": nil, "ansible_private_key_file": nil}
		wantOutput(t, s.fresh(v), "echo $USER $COLOUR $SHAPE", s.user+" deep red round")
		if asked := exists(s.dir + "/asked"); asked != (host == "web") {
			t.Errorf("for %s, ssh -G was run: %v", host, asked)
		}
	}
	shell(t, "echo 'RemoteForward 9000 localhost:9000' >>~/.ssh/config")
	wantError(t, pingError(t, s.fresh(vars{"playwarden_ssh_client": "builtin"})), "lacks the option RemoteForward")
	do(t, s.fresh(vars{"ansible_ssh_args": "-o ClearAllForwardings=yes -c aes256-ctr -o KexAlgorithms=-mlkem*"}), ping)
}

func TestJumpHosts(t *testing.T) {
	s, bastion := newServer(t), newServer(t, "MaxStartups 1")
	s.write("ssh_config", fmt.Sprintf("Host bastion\nHostName 127.0.0.1\nPort %d\nUser %s\nIdentityFile %s/client\nUserKnownHostsFile %[3]s/known",
		bastion.port, bastion.user, bastion.dir))
	reach := func(n int, args string) {
		p := newPool(t, Options{})
		together(t, n, func(i int) error {
			return pingError(t, s.target(p, vars{"ansible_host": fmt.Sprint("127.0.1.", i+1), "ansible_ssh_common_args": "-F DIR/ssh_config " + args}))
		})
	}
	reach(15, "-o ProxyJump=bastion") // also more than the server's own MaxStartups
	bastion.wantLogged("Accepted publickey", 1)
	reach(2, fmt.Sprintf("-J bastion,ssh://%s@bastion:%d", bastion.user, bastion.port))
	bastion.wantLogged("Accepted publickey", 3)
	reach(4, `-o ProxyCommand="env ssh -F DIR/ssh_config -o KexAlgorithms=curve25519-sha256 -q -W %h:%p bastion"`)
	bastion.wantLogged("Accepted publickey", 7)
	wantUnreachable(t, pingError(t, s.fresh(vars{"ansible_ssh_common_args": "-J 127.0.0.1:1"})), "the jump host: cannot log in to 127.0.0.1:1")
}

func TestFewFileDescriptors(t *testing.T) {
	s := newServer(t, "MaxStartups 100")
	do(t, s.fresh(nil), ping)
	var old syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &old))
	trusting := newPool(t, Options{}) // Its budget is for the old limit, so it runs into the new one.
	check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: uint64(len(must(os.ReadDir("/proc/self/fd")))) + 8, Max: old.Max}))
	defer func() { check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &old)) }()
	for _, p := range []*Pool{newPool(t, Options{}), trusting} {
		together(t, 24, func(i int) error { return pingError(t, s.target(p, vars{"ansible_host": fmt.Sprint("127.0.1.", i+1)})) })
		p.Close()
	}
}
