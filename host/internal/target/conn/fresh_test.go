//go:build slow

package conn

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
)

// run gives each call a Target of its own, as a task has.
type run struct {
	*server
	pool *Pool
	vars vars
}

func newRun(s *server, v vars) run { return run{s, newPool(s.t, Options{}), v} }

func (r run) task(extra vars) *Target {
	v := vars{}
	maps.Copy(v, r.vars)
	maps.Copy(v, extra)
	return r.target(r.pool, v)
}

func as(user string, flags ...string) vars {
	v := vars{"ansible_become": true, "ansible_become_user": user}
	if len(flags) > 0 {
		v["ansible_become_flags"] = strings.Join(flags, " ")
	}
	return v
}

const anyCommand = "USER ALL=(ALL) NOPASSWD: ALL"

func TestTasksSeeNewStartUpFiles(t *testing.T) {
	s, app := newServer(t), addUser(t)
	sudoers(t, s.user, anyCommand)
	shell(t, "usermod -s /bin/bash %s; echo '. ~/.tool' >~%[1]s/.bashrc; touch ~%[1]s/.tool", s.user)
	r := newRun(s, nil)
	do(t, r.task(nil), ping)
	shell(t, "echo export TOOL=new >>~%s/.tool", s.user)
	wantOutput(t, r.task(nil), "echo $TOOL", "new")

	do(t, r.task(as(app, "-i")), sh("mkdir bin; printf '#!/bin/sh\necho found' >bin/tool; chmod +x bin/tool"))
	wantOutput(t, r.task(as(app, "-i")), "tool; echo export A=1 >>.profile", "found")
	wantOutput(t, r.task(as(app, "-i")), "echo $A", "1")

	do(t, r.task(nil), sh("rm -r .ansible"))
	do(t, r.task(nil), sh("touch "+must(r.task(nil).Scratch(t.Context()))+"/file"))
	s.wantLogged("Accepted publickey", 1)
}

func TestTasksSeeNewSudoers(t *testing.T) {
	s := newServer(t)
	sudoers(t, s.user, anyCommand)
	r, file := newRun(s, as("root")), "/etc/sudoers.d/"+s.user
	do(t, r.task(nil), sh("echo 'Defaults:"+s.user+" secure_path=/usr/bin:/new' >>"+file))
	last := r.task(nil)
	wantOutput(t, last, "echo $PATH; rm "+file, "/usr/bin:/new")
	wantOutput(t, last, "echo the same task goes on", "the same task goes on")
	wantError(t, pingError(t, r.task(nil)), "Missing sudo password")
}

func TestAccountChangesTakeEffect(t *testing.T) {
	s := newServer(t)
	for _, rules := range []string{"", "\nDefaults:USER requiretty"} {
		sudoers(t, s.user, anyCommand+rules)
		r, user := newRun(s, nil), addUser(t)
		wantOutput(t, r.task(as(user)), "id -Gn", user)
		shell(t, "gpasswd -a %s %s", user, s.user)
		roundTripFile(t, r.task(as(user)), "/home/"+user+"/file", 300_000)
		wantOutput(t, r.task(as(user)), "id -Gn", user+" "+s.user)
		s.write("script", "userdel "+user+" && echo gone")
		wantOutput(t, r.task(as("root")), "sh "+s.dir+"/script", "gone")
	}
}

// Ansible's login user has the old groups for as long as ControlPersist keeps the connection.
func TestLoginLastsAsAnsiblesWould(t *testing.T) {
	s := newServer(t)
	for args, seesGroup := range map[string]bool{"-o ControlMaster=auto -o ControlPersist=1h": false, "-C": true, "-o ControlMaster=auto -o ControlPersist=1": true} {
		r, group := newRun(s, vars{"ansible_ssh_args": args}), addUser(t)
		do(t, r.task(nil), ping)
		shell(t, "gpasswd -a %s %s", s.user, group)
		time.Sleep(time.Second)
		wantOutput(t, r.task(nil), "id -Gn | grep -qw "+group+" && echo true || echo false", fmt.Sprint(seesGroup))
	}

	r := newRun(s, vars{"ansible_ssh_args": "-F DIR/ssh_config", "ansible_host": "web"})
	for _, address := range []string{"127.0.0.2", "127.0.0.3"} {
		s.write("ssh_config", "Host web\nHostName "+address)
		wantOutput(t, r.task(nil), "echo $SSH_CONNECTION | cut -d' ' -f3", address)
	}
}

func TestSudosTimeLimitHoldsForEachTask(t *testing.T) {
	for name, c := range map[string]struct {
		rules, user string
		vars        vars
	}{
		"root":             {rules: anyCommand + "\nDefaults:USER command_timeout=6", user: "root"},
		"a rule's TIMEOUT": {rules: "USER ALL=(ALL) TIMEOUT=6 NOPASSWD: ALL", user: "nobody"},
		"with a password":  {"USER ALL=(ALL) ALL\nDefaults:USER command_timeout=6, timestamp_timeout=0, requiretty", "nobody", vars{"ansible_become_password": password}},
		"sudo su":          {anyCommand + "\nDefaults:USER command_timeout=6", "root", vars{"ansible_become_method": "su", "ansible_become_exe": "sudo su -"}},
		"a flag":           {anyCommand + "\nDefaults:USER user_command_timeouts", "nobody", vars{"ansible_become_flags": "-T 6"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t)
			sudoers(t, s.user, c.rules)
			t.Parallel()
			r := newRun(s, c.vars)
			agents := map[string]bool{}
			for range 3 {
				agents[string(do(t, r.task(as(c.user)), sh("sleep .3; echo $PPID")).Exit.Stdout)] = true
			}
			if len(agents) != 3 {
				t.Errorf("three tasks had the agents %v", agents)
			}
			_, err := try(t, r.task(as(c.user)), sh("sleep 30"))
			wantError(t, err, "time limit of su")
			if _, lost := errors.AsType[*UnreachableError](err); lost {
				t.Error("the host counts as unreachable")
			}
		})
	}
}

func TestAnotherUsersTimeLimitKeepsTheAgent(t *testing.T) {
	s, other := newServer(t), addUser(t)
	sudoers(t, s.user, anyCommand+"\nDefaults:"+other+" command_timeout=6")
	r := newRun(s, nil)
	for _, user := range []string{"root", "nobody"} {
		first := do(t, r.task(as(user)), sh("sleep .3; echo $PPID")).Exit.Stdout
		wantOutput(t, r.task(as(user)), "echo $PPID", strings.TrimSpace(string(first)))
	}
}

// Under targetpw, sudo -l wants the login user's password, which is not the become password.
func TestListingTheRulesSendsNoWrongPassword(t *testing.T) {
	s, other := newServer(t), addUser(t)
	shell(t, "usermod -p '*' %s", s.user)
	sudoers(t, s.user, "USER ALL=(ALL) ALL\nDefaults:USER targetpw, timestamp_timeout=0, logfile="+s.dir+"/sudo.log")
	r := newRun(s, vars{"ansible_become_password": password})
	for range 3 {
		wantOutput(t, r.task(as(other)), "sleep .3; id -un", other)
	}
	if log := shell(t, "cat %s/sudo.log", s.dir); strings.Contains(log, "incorrect password") {
		t.Errorf("sudo logged:\n%s", log)
	}
}

func TestAHostThatWasReset(t *testing.T) {
	raw := abi.Op{Raw: &abi.Raw{Command: "echo once >>log"}}
	for name, c := range map[string]struct {
		op            abi.Op
		silent, pause bool
		vars          vars
	}{
		"command":                 {op: sh("echo once >>log")},
		"command after a pause":   {op: sh("echo once >>log"), pause: true},
		"raw":                     {op: raw},
		"command, behind a wall":  {op: sh("echo once >>log"), silent: true},
		"look, behind a wall":     {op: ping, silent: true},
		"command, with OpenSSH's": {op: sh("echo once >>log"), vars: vars{"playwarden_ssh_client": "openssh"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t)
			t.Parallel()
			relay := newRelay(t, s.port, 0)
			r := newRun(s, c.vars)
			v := vars{"ansible_port": relay.port, "ansible_ssh_timeout": 5}
			do(t, r.task(v), ping)
			relay.forget(c.silent)
			if c.pause {
				time.Sleep(lull + 100*time.Millisecond)
			} else {
				do(t, must(r.pool.Target(Keywords{Connection: "local"}, nil)), sh(": power cycle"))
			}
			do(t, r.task(v), c.op)
			if c.op.Ping == nil {
				wantOutput(t, r.task(v), "cat log", "once")
			}
			s.wantLogged("Accepted publickey", 2)
		})
	}
}

func TestAJumpHostThatWasReset(t *testing.T) {
	s := newServer(t)
	relay := newRelay(t, s.port, 0)
	r := newRun(s, vars{"ansible_ssh_common_args": fmt.Sprint("-F DIR/ssh_config -J 127.0.0.3:", relay.port)})
	s.write("ssh_config", fmt.Sprintf("Host 127.0.0.3\nHostName 127.0.0.1\nHost *\nUser %s\nIdentityFile DIR/client\nUserKnownHostsFile DIR/known\nMatch final", s.user))
	do(t, r.task(nil), ping)
	relay.forget(false)
	time.Sleep(time.Second)
	do(t, r.task(vars{"ansible_host": "127.0.0.2"}), ping)
}

func TestAnOutageIsRiddenOut(t *testing.T) {
	s := newServer(t)
	t.Parallel()
	relay := newRelay(t, s.port, 0)
	target := s.fresh(vars{"ansible_port": relay.port, "ansible_ssh_timeout": 2, "ansible_ssh_retries": 3})
	do(t, target, ping)
	go func() {
		eventually(t, "the command runs", func() bool { return exists("/home/" + s.user + "/begun") })
		relay.held.Lock()
		time.Sleep(10 * time.Second) // Five timeouts.
		relay.held.Unlock()
	}()
	wantOutput(t, target, "touch begun; sleep 3; echo done", "done")
}
