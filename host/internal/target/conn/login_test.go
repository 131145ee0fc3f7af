//go:build slow

package conn

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

func TestPasswords(t *testing.T) {
	for method, config := range map[string][]string{
		"password":             nil,
		"keyboard-interactive": {"KbdInteractiveAuthentication yes", "UsePAM yes", "PasswordAuthentication no"},
	} {
		t.Run(method, func(t *testing.T) {
			s := newServer(t, config...)
			t.Parallel()
			wantUnreachable(t, pingError(t, s.fresh(vars{"ansible_private_key_file": "DIR/absent"})), "absent: no such file")
			wantUnreachable(t, pingError(t, s.fresh(vars{"ansible_private_key_file": nil, "ansible_password": "wrong"})), "password was not accepted")
			do(t, s.fresh(vars{"ansible_private_key_file": nil, "ansible_password": password}), ping)
			s.wantLogged("Accepted "+method, 1)
		})
	}
}

func TestKeys(t *testing.T) {
	s := newServer(t, "TrustedUserCAKeys DIR/ca.pub")
	shell(t, `cd %s; gen() { ssh-keygen -q -a 1 "$@"; }
		gen -t rsa -b 2048 -N '' -f rsa; gen -t ecdsa -N phrase -f locked; gen -t ecdsa -m PEM -N phrase -f pem
		cat rsa.pub locked.pub pem.pub >>authorized; rm pem.pub
		gen -t ed25519 -N '' -f ca; gen -t rsa -b 2048 -N '' -f signed; gen -s ca -I id -n %s signed.pub`, s.dir, s.user)
	key := func(name string) vars { return vars{"ansible_private_key_file": "DIR/" + name} }
	do(t, s.fresh(key("rsa")), ping)
	do(t, s.fresh(key("signed")), ping)
	do(t, s.fresh(vars{"ansible_private_key_file": nil, "ansible_private_key": string(must(os.ReadFile(s.dir + "/locked"))), "ansible_private_key_passphrase": "phrase"}), ping)
	wantUnreachable(t, pingError(t, s.fresh(key("locked"))), "needs a passphrase")
	wantUnreachable(t, pingError(t, s.fresh(key("ca"))), "Permission denied")

	for _, name := range []string{"locked", "pem"} {
		tty, asked := operator(t, "mistyped", "phrase")
		p := newPool(t, Options{Terminal: tty})
		together(t, 3, func(i int) error {
			return pingError(t, s.target(p, vars{"ansible_private_key_file": "DIR/" + name, "ansible_host": fmt.Sprint("127.0.1.", i+1)}))
		})
		if asked.Load() != 2 {
			t.Errorf("%s: the passphrase was asked for %d times, want 2", name, asked.Load())
		}
	}

	agent := exec.Command("ssh-agent", "-D", "-a", s.dir+"/socket")
	check(t, agent.Start())
	t.Cleanup(func() { _ = agent.Process.Kill() })
	eventually(t, "ssh-agent listens", func() bool { return exists(s.dir + "/socket") })
	t.Setenv("SSH_AUTH_SOCK", s.dir+"/socket")
	shell(t, "ssh-add %s/signed", s.dir)
	wantOutput(t, s.fresh(key("ca")), "echo $SSH_AUTH_SOCK", "")
	shell(t, "ssh-add -D; ssh-add %s/rsa", s.dir)
	wantOutput(t, s.fresh(vars{"ansible_private_key_file": nil, "ansible_ssh_args": "-o ForwardAgent=yes"}), "ssh-add -l | wc -l", "1")
	do(t, s.fresh(vars{"ansible_private_key_file": "DIR/rsa.pub", "ansible_ssh_args": "-o IdentitiesOnly=yes"}), ping)
	wantUnreachable(t, pingError(t, s.fresh(vars{"ansible_private_key_file": "DIR/ca", "ansible_ssh_args": "-o IdentitiesOnly=yes"})), "Permission denied")
}

func TestUnknownHostKey(t *testing.T) {
	s := newServer(t)
	forget := func() { s.write("known", "a damaged line") }
	forget()
	wantUnreachable(t, pingError(t, s.fresh(nil)), "is not known")

	tty, asked := operator(t, "no", "maybe", "yes")
	p := newPool(t, Options{Terminal: tty})
	wantUnreachable(t, pingError(t, s.target(p, vars{"ansible_ssh_common_args": "-o StrictHostKeyChecking=yes"})), "is not known")
	wantUnreachable(t, pingError(t, s.target(p, nil)), "not accepted")
	s.wantLogged("Accepted", 0)
	together(t, 3, func(i int) error { return pingError(t, s.target(p, vars{"ansible_ssh_timeout": 20 + i})) })
	if asked.Load() != 3 {
		t.Errorf("%d questions were asked, want 3", asked.Load())
	}
	do(t, s.fresh(nil), ping)

	for _, v := range []vars{{"ansible_host_key_checking": false}, {"ansible_ssh_args": "-o StrictHostKeyChecking=accept-new -o HashKnownHosts=no"}} {
		forget()
		do(t, s.fresh(v), ping)
		shell(t, "ssh-keygen -F '[127.0.0.1]:%d' -f %s/known", s.port, s.dir)
	}
}

func TestChangedHostKey(t *testing.T) {
	s := newServer(t)
	shell(t, `cd %s; echo "[127.0.0.1]:%d $(cat client.pub)" >known`, s.dir, s.port)
	sudoers(t, s.user, "USER ALL=(ALL) ALL")
	wantUnreachable(t, pingError(t, s.fresh(nil)), "known:1")
	wantUnreachable(t, pingError(t, s.fresh(vars{"ansible_ssh_args": "-o StrictHostKeyChecking=accept-new"})), "has changed")

	var warning string
	p := newPool(t, Options{Config: settings(t, map[string]string{"ANSIBLE_HOST_KEY_CHECKING": "no"}), Warn: func(w diag.Warning) { warning = w.Msg }})
	if do(t, s.target(p, nil), ping); !strings.Contains(warning, "no password") {
		t.Errorf("the warning is %q", warning)
	}
	wantUnreachable(t, pingError(t, s.target(p, vars{"ansible_private_key_file": nil, "ansible_password": password})), "no password is sent")
	s.wantLogged("password for", 0)
	wantError(t, pingError(t, s.target(p, vars{"ansible_become": true, "ansible_become_password": password})), "no password is sent")

	shell(t, `cd %s; echo "@revoked * $(cat host.pub)" >known`, s.dir)
	wantUnreachable(t, pingError(t, s.fresh(vars{"ansible_host_key_checking": false})), "revoked")
}

func TestKindsOfHostKey(t *testing.T) {
	needLab(t)
	dir := must(os.MkdirTemp(os.Getenv("LAB"), ""))
	shell(t, `cd %s; ssh-keygen -q -t rsa -b 2048 -N '' -f rsa; ssh-keygen -q -t ed25519 -N '' -f ca; ssh-keygen -q -s ca -h -I id -n 127.0.0.1 rsa.pub`, dir)
	s := newServer(t, "HostKey "+dir+"/rsa", "HostCertificate "+dir+"/rsa-cert.pub")
	shell(t, `echo "127.0.0.1 $(cat %s/rsa.pub)" >%s/known`, dir, s.dir)
	do(t, s.fresh(nil), ping)
	shell(t, `echo "@cert-authority * $(cat %s/ca.pub)" >%s/known`, dir, s.dir)
	do(t, s.fresh(nil), ping)
	wantUnreachable(t, pingError(t, s.fresh(vars{"ansible_host": "127.0.0.2"})), "is not known")
	do(t, s.fresh(vars{"ansible_host": "127.0.0.2", "ansible_ssh_args": "-o HostKeyAlias=127.0.0.1"}), ping)
}
