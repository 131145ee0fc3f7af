//go:build slow

package conn

import (
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

func withOpenSSH(extra vars) vars {
	v := vars{"playwarden_ssh_client": "openssh"}
	maps.Copy(v, extra)
	return v
}

// usedOpenSSH reports whether a target's connection is OpenSSH's client's, which has no ping of its own.
func usedOpenSSH(target *Target) bool { return target.slot.link.connection.Ping == nil }

func TestOpenSSHLogsInOnce(t *testing.T) {
	t.Setenv("TMPDIR", must(os.MkdirTemp("/var/tmp", "")))
	s := newServer(t)
	sudoers(t, s.user, "USER ALL=(ALL) ALL\nDefaults:USER requiretty, timestamp_timeout=0")
	r := newRun(s, withOpenSSH(vars{"ansible_ssh_args": "-tt -o ControlMaster=no -L 1999:127.0.0.1:" + fmt.Sprint(s.port), "ansible_become_password": password}))
	roundTripFile(t, r.task(nil), "file", 3<<20)
	roundTripFile(t, r.task(as("root")), "file", 3<<20)
	if exit := do(t, r.task(nil), abi.Op{Raw: &abi.Raw{Command: "echo out; exit 3"}}).Exit; string(exit.Stdout) != "out\r\n" || exit.Code != 3 {
		t.Errorf("raw gave %+v", exit)
	}
	must(net.Dial("tcp", "127.0.0.1:1999")).Close()
	s.wantLogged("Accepted publickey", 1)
	r.task(nil).Reset()
	do(t, r.task(nil), ping)
	s.wantLogged("Accepted publickey", 2)
	r.pool.Close()
	eventually(t, "ssh has gone", func() bool { return exec.Command("pgrep", "-f", "^ssh.*"+os.Getenv("TMPDIR")).Run() != nil })
	if left := must(filepath.Glob(os.Getenv("TMPDIR") + "/*")); left != nil {
		t.Errorf("%v is left", left)
	}
}

func TestWhichClientLogsIn(t *testing.T) {
	s := newServer(t, "TrustedUserCAKeys DIR/ca.pub")
	odd := newServer(t, "KexAlgorithms sntrup761x25519-sha512@openssh.com")
	s.write("wrapper", `#!/bin/bash
for word; do [[ $word == --own ]] || args+=("$word"); done; exec ssh "${args[@]}"`)
	s.write("bash-only", fmt.Sprintf("#!/bin/bash\nexec 3<>/dev/tcp/$1/%d; cat <&3 & exec cat >&3", s.port))
	shell(t, `cd %s; chmod +x wrapper bash-only; : >empty; mkdir 'a b'; cp known 'a b'; cp %s/client odd-client; cat %[2]s/known >>known
		for key in ca signed; do ssh-keygen -q -t ed25519 -N '' -f $key; done; ssh-keygen -q -s ca -I id -n %s signed.pub`, s.dir, odd.dir, s.user)
	t.Setenv("SHELL", "/bin/bash")
	for _, c := range []struct {
		config, args string
		vars         vars
		openSSH      bool
	}{
		{config: "GSSAPIAuthentication yes"},
		{config: "Match final\nProxyJump USER@127.0.0.3:PORT"},
		{config: "Match final\nProxyJump 127.0.0.4:PORT,USER@[::1]:PORT\nHost 127.0.0.4 ::1\nProxyJump none", args: "-o ServerAliveInterval=1d"},
		{config: "ProxyCommand DIR/bash-only $(cut -d+ -f1 <<< %h)"},
		{config: "LocalForward 1998 127.0.0.1:1", args: "-o ClearAllForwardings=yes"},
		{config: "IdentitiesOnly yes", vars: vars{"ansible_private_key_file": "DIR/signed-cert.pub"}},
		{config: "Match exec true\nKnownHostsCommand /bin/cat DIR/known", args: "-o UserKnownHostsFile=none", openSSH: true},
		{config: "RevokedHostKeys DIR/empty", openSSH: true},
		{config: "DynamicForward 1997", openSSH: true},
		{config: "PermitLocalCommand yes\nLocalCommand echo noise", openSSH: true},
		{config: "PreferredAuthentications gssapi-with-mic,publickey", openSSH: true},
		{config: "MACs umac-64@openssh.com", openSSH: true},
		{config: "Match final", args: `-o 'UserKnownHostsFile "DIR/a b/known"'`, openSSH: true},
		{args: "-o IgnoreUnknown=Colour -o Colour=red", openSSH: true},
		{args: "--own", vars: vars{"ansible_ssh_executable": "DIR/wrapper"}, openSSH: true},
		{vars: vars{"ansible_ssh_pkcs11_provider": "/absent.so"}, openSSH: true},
		{vars: vars{"ansible_port": odd.port, "ansible_user": odd.user, "ansible_private_key_file": "DIR/odd-client"}, openSSH: true},
		{config: fmt.Sprintf("Host 127.0.0.1\nProxyJump %s@localhost:%d\nHost localhost\nIdentityFile DIR/odd-client", odd.user, odd.port), openSSH: true},
	} {
		config := strings.NewReplacer("USER", s.user, "PORT", fmt.Sprint(s.port), "Match final\nProxyJump", "Match final host 127.0.0.1\nProxyJump").Replace(c.config)
		if c.vars["ansible_private_key_file"] == nil {
			config += "\nHost *\nIdentityFile DIR/client"
		}
		s.write("ssh_config", config+"\nHost *\nUserKnownHostsFile DIR/known\nUser "+s.user)
		r := newRun(s, c.vars)
		target := r.task(vars{"ansible_ssh_common_args": "-F DIR/ssh_config " + c.args})
		if err := pingError(t, target); err != nil {
			t.Errorf("%+v: %v", c, err)
		} else if usedOpenSSH(target) != c.openSSH {
			t.Errorf("%+v: the other client logged in", c)
		}
		r.pool.Close()
	}
	wantUnreachable(t, pingError(t, s.fresh(vars{"ansible_ssh_args": "-o Colour=red"})), "Bad configuration option")
}

func TestOpenSSHGetsSecretsFromTheEngine(t *testing.T) {
	s := newServer(t)
	shell(t, "cd %s; ssh-keygen -q -a 1 -t ed25519 -N phrase -f locked; cat locked.pub >>authorized", s.dir)
	do(t, s.fresh(withOpenSSH(vars{"ansible_private_key_file": nil, "ansible_password": password})), ping)
	do(t, s.fresh(withOpenSSH(vars{
		"ansible_private_key_file": nil, "ansible_private_key": string(must(os.ReadFile(s.dir + "/locked"))), "ansible_private_key_passphrase": "phrase",
	})), ping)
	locked := withOpenSSH(vars{"ansible_private_key_file": "DIR/locked"})
	wantUnreachable(t, pingError(t, s.fresh(locked)), "Permission denied")
	tty, asked := operator(t, "phrase")
	r := run{s, newPool(t, Options{Terminal: tty}), locked}
	together(t, 3, func(i int) error { return pingError(t, r.task(vars{"ansible_host": fmt.Sprint("127.0.1.", i+1)})) })
	if asked.Load() != 1 {
		t.Errorf("the passphrase was asked for %d times", asked.Load())
	}

	// The target's password is not for a jump host.
	bastion := newServer(t)
	s.write("ssh_config", "StrictHostKeyChecking no\nUserKnownHostsFile /dev/null")
	jump := fmt.Sprintf("-F DIR/ssh_config -J %s@localhost:%d", bastion.user, bastion.port)
	wantUnreachable(t, pingError(t, s.fresh(withOpenSSH(vars{"ansible_password": password, "ansible_ssh_common_args": jump}))), "needs a terminal")
	bastion.wantLogged("Accepted", 0)

	s.write("known", "")
	wantUnreachable(t, pingError(t, s.fresh(withOpenSSH(nil))), "Host key verification failed")
	shell(t, `cd %s; echo "[127.0.0.1]:%d $(cat client.pub)" >known`, s.dir, s.port)
	sudoers(t, s.user, "USER ALL=(ALL) ALL")
	changed := withOpenSSH(vars{"ansible_host_key_checking": false, "ansible_become": true, "ansible_become_password": password})
	wantError(t, pingError(t, s.fresh(changed)), "no password is sent")
}

func TestARefusedPasswordIsSentOnce(t *testing.T) {
	for _, client := range []string{"auto", "openssh"} {
		t.Run(client, func(t *testing.T) {
			s := newServer(t, "KbdInteractiveAuthentication yes", "UsePAM yes", "GSSAPIAuthentication yes")
			t.Parallel()
			err := pingError(t, s.fresh(vars{
				"playwarden_ssh_client": client, "ansible_private_key_file": nil, "ansible_password": "wrong", "ansible_ssh_retries": 2,
			}))
			wantUnreachable(t, err, "password was not accepted")
			if client == "auto" {
				wantError(t, err, "with OpenSSH's client, after") // for Kerberos, which the server offers
			}
			s.wantLogged("Failed keyboard-interactive", 1)
			s.wantLogged("Failed password", 0)
		})
	}
}

func TestATokensPINIsTriedOnce(t *testing.T) {
	s := newServer(t)
	testneed.Program(t, "softhsm2-util")
	const provider = "/usr/lib/softhsm/libsofthsm2.so"
	s.write("token.conf", "directories.tokendir = DIR/tokens")
	t.Setenv("SOFTHSM2_CONF", s.dir+"/token.conf")
	shell(t, `cd %s; mkdir tokens; openssl genpkey -algorithm rsa -out key.pem; softhsm2-util --init-token --free --label t --pin 12345 --so-pin 99999
		softhsm2-util --import key.pem --token t --label k --id 01 --pin 12345; ssh-keygen -D %s >authorized`, s.dir, provider)
	for pin, want := range map[string][2]int32{"12345": {3, 0}, "54321": {0, 2}} {
		r := newRun(s, vars{"ansible_ssh_pkcs11_provider": provider, "ansible_password": pin})
		var reached, spared atomic.Int32
		together(t, 3, func(i int) error {
			err := pingError(t, r.task(vars{"ansible_host": fmt.Sprint("127.0.1.", i+1)}))
			if err == nil {
				reached.Add(1)
			} else if strings.Contains(err.Error(), "no accepted answer") {
				spared.Add(1)
			}
			return nil
		})
		if got := [2]int32{reached.Load(), spared.Load()}; got != want {
			t.Errorf("with the PIN %s, %d hosts were reached and %d did not try it", pin, got[0], got[1])
		}
	}
}

func TestKerberos(t *testing.T) {
	needLab(t)
	for _, name := range []string{"krb5kdc", "kadmin.local", "kinit"} {
		testneed.Program(t, name)
	}
	s := newServer(t, "GSSAPIAuthentication yes", "GSSAPIStrictAcceptorCheck no", "PubkeyAuthentication no")
	s.write("krb5.conf", "[libdefaults]\ndefault_realm=LAB\nrdns=false\ndns_canonicalize_hostname=false\nqualify_shortname=\"\"\n"+
		"[realms]\nLAB={\nkdc=127.0.0.1\ndatabase_name=DIR/database\nkey_stash_file=DIR/stash\n}")
	t.Setenv("KRB5CCNAME", s.dir+"/tickets")
	t.Setenv("KRB5_KDC_PROFILE", "/etc/krb5.conf")
	shell(t, `cd %s; cp krb5.conf /etc; kdb5_util create -s -P master
		kadmin.local addprinc -pw secret %s; kadmin.local addprinc -randkey host/localhost; kadmin.local ktadd host/localhost`, s.dir, s.user)
	kdc := exec.Command(testneed.Program(t, "krb5kdc"), "-n")
	check(t, kdc.Start())
	t.Cleanup(func() { _, _ = kdc.Process.Kill(), kdc.Wait() })
	eventually(t, "there is a ticket", func() bool { return exec.Command("sh", "-c", "echo secret | kinit "+s.user).Run() == nil })
	do(t, s.fresh(vars{"ansible_host": "localhost"}), ping) // Debian's ssh_config turns GSSAPI on.
	s.wantLogged("Accepted gssapi-with-mic", 1)
}

func TestTheOperatorsMasterIsUsed(t *testing.T) {
	s := newServer(t)
	ssh := fmt.Sprintf("ssh -p %d -l %s -S %s/master-%%C -o UserKnownHostsFile=%[3]s/known 127.0.0.1", s.port, s.user, s.dir)
	shell(t, "%s -i %s/client -o ControlMaster=yes -o ControlPersist=60 true", ssh, s.dir)
	r := newRun(s, vars{"ansible_private_key_file": nil, "ansible_ssh_common_args": "-o ControlPath=DIR/master-%C"})
	do(t, r.task(nil), ping)
	r.pool.Close()
	shell(t, "%s -O exit", ssh) // It must still be there.
}

func TestAKeyThatSSHAgentBindsToADestination(t *testing.T) {
	s := newServer(t)
	agent := exec.Command("ssh-agent", "-D", "-a", s.dir+"/socket")
	check(t, agent.Start())
	t.Cleanup(func() { _, _ = agent.Process.Kill(), agent.Wait() })
	eventually(t, "ssh-agent listens", func() bool { return exists(s.dir + "/socket") })
	t.Setenv("SSH_AUTH_SOCK", s.dir+"/socket")
	shell(t, `cd %s; echo "web $(cat host.pub)" >bound; ssh-add -H bound -h web client`, s.dir)
	do(t, s.fresh(vars{"ansible_private_key_file": nil}), ping)
}

func TestNamesFromANameServiceModule(t *testing.T) {
	s := newServer(t)
	shell(t, `cp /etc/nsswitch.conf %s; sed -i 's/^hosts:.*/hosts: files mdns4_minimal [NOTFOUND=return]/' /etc/nsswitch.conf`, s.dir)
	t.Cleanup(func() { shell(t, "cp %s/nsswitch.conf /etc", s.dir) })
	// Installing a real module would change how this machine finds names.
	s.write("getent", "#!/bin/sh\n[ \"$*\" = 'ahosts web.local' ] && printf '%s STREAM web.local\\n' 192.0.2.1 127.0.0.1")
	shell(t, "chmod +x %s/getent", s.dir)
	t.Setenv("PATH", s.dir+":"+os.Getenv("PATH"))
	target := s.fresh(vars{"ansible_host": "web.local"})
	do(t, target, ping)
	if usedOpenSSH(target) {
		t.Error("OpenSSH's client logged in")
	}
}
