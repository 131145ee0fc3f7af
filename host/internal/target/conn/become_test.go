//go:build slow

package conn

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

func sudoers(t *testing.T, user, rules string) {
	check(t, os.WriteFile("/etc/sudoers.d/"+user, []byte(strings.ReplaceAll(rules, "USER", user)+"\n"), 0o440))
}

func TestBecome(t *testing.T) {
	const (
		free     = "USER ALL=(ALL) NOPASSWD: ALL"
		guarded  = "USER ALL=(ALL) ALL\nDefaults:USER timestamp_timeout=0"
		terminal = "\nDefaults:USER requiretty"
		pass     = "ansible_become_password"
		method   = "ansible_become_method"
		flags    = "ansible_become_flags"
	)
	for name, c := range map[string]struct {
		rules string
		// doas holds rules for doas, and shell is the become user's.
		doas, shell string
		vars        vars
		err         string
	}{
		"sudo":                       {rules: free},
		"sudo with password":         {rules: guarded, vars: vars{pass: password}},
		"sudo with needless one":     {rules: free, vars: vars{pass: password}},
		"sudo with bundled flags":    {rules: guarded, vars: vars{pass: password, flags: "-Hn"}},
		"sudo with login shell":      {rules: free, vars: vars{flags: "-i"}},
		"sudo with logged output":    {rules: free + "\nDefaults:USER log_input, log_output"},
		"requiretty":                 {rules: free + terminal + ", !use_pty"},
		"requiretty and use_pty":     {rules: guarded + terminal + ", use_pty", vars: vars{pass: password}},
		"su":                         {vars: vars{method: "su", pass: password}},
		"su with login shell":        {vars: vars{method: "ansible.builtin.su", pass: password, flags: "-"}},
		"sudo -i to fish":            {rules: free, shell: "fish", vars: vars{flags: "-i"}},
		"sudo -i to csh":             {rules: guarded, shell: "tcsh", vars: vars{flags: "-Hi", pass: password}},
		"sudo -i to bash":            {rules: free, shell: "bash", vars: vars{flags: "--login", "ansible_remote_tmp": "/var/tmp/it's $HOME", "ansible_system_tmpdirs": ""}},
		"su to fish":                 {shell: "fish", vars: vars{method: "su", pass: password, flags: "-"}},
		"su to csh":                  {shell: "tcsh", vars: vars{method: "su", pass: password}},
		"doas":                       {doas: "permit nopass", vars: vars{method: "doas"}},
		"doas with password":         {doas: "permit", vars: vars{method: "community.general.doas", "ansible_doas_pass": password}},
		"doas with needless one":     {doas: "permit nopass", vars: vars{method: "doas", pass: password}},
		"doas without password":      {doas: "permit", vars: vars{method: "doas"}, err: "Missing doas password"},
		"doas with wrong one":        {doas: "permit", vars: vars{method: "doas", pass: "wrong"}, err: "Incorrect doas password"},
		"doas not allowed":           {doas: "deny", vars: vars{method: "doas"}, err: "not permitted"},
		"sudo su":                    {rules: guarded, vars: vars{method: "su", pass: password, "ansible_become_exe": "sudo su -"}},
		"sudo without password":      {rules: guarded, err: "Missing sudo password"},
		"sudo asking in vain":        {rules: guarded, vars: vars{flags: "-H"}, err: "Missing sudo password"},
		"sudo with wrong one":        {rules: guarded, vars: vars{pass: "wrong"}, err: "Incorrect sudo password"},
		"requiretty with wrong one":  {rules: guarded + terminal, vars: vars{pass: "wrong"}, err: "Incorrect sudo password"},
		"sudo not allowed":           {vars: vars{pass: password}, err: "not in the sudoers file"},
		"sudo to nobody known":       {rules: free, vars: vars{"ansible_become_user": "ghost"}, err: "unknown user"},
		"sudo missing":               {vars: vars{"ansible_become_exe": "absent"}, err: "not found"},
		"sudo that never gets there": {vars: vars{"ansible_become_exe": "sleep 600;", "ansible_ssh_timeout": 2}, err: "timed out becoming"},
		"su without password":        {vars: vars{method: "su"}, err: "Missing su password"},
		"su with wrong one":          {vars: vars{method: "su", pass: "wrong"}, err: "Incorrect su password"},
	} {
		t.Run(name, func(t *testing.T) {
			s, other := newServer(t), addUser(t)
			sudoers(t, s.user, c.rules)
			if c.doas != "" {
				testneed.Program(t, "doas")
				shell(t, "echo %s %s >>/etc/doas.conf", c.doas, s.user)
			}
			if c.shell != "" {
				shell(t, "usermod -s %s %s", testneed.Program(t, c.shell), other)
			}
			t.Parallel()
			v := vars{"ansible_become": true, "ansible_become_user": other}
			maps.Copy(v, c.vars)
			target := s.fresh(v)
			if c.err != "" {
				err := pingError(t, target)
				wantError(t, err, c.err)
				if _, ok := err.(*UnreachableError); ok { //nolint:errorlint // It is never wrapped.
					t.Error("the host counts as unreachable")
				}
				return
			}
			wantOutput(t, target, "id -un; grep -ls 'open sesam[e]' /proc/[0-9]*/cmdline /proc/$PPID/environ", other)
			roundTripFile(t, target, "/home/"+other+"/file", 300_000)
			if exit := do(t, target, abi.Op{Raw: &abi.Raw{Command: "id -un; exit 7"}}).Exit; string(exit.Stdout) != other+"\r\n" || exit.Code != 7 {
				t.Errorf("raw gave %q and %d", exit.Stdout, exit.Code)
			}
			agent := string(do(t, target, sh("echo $PPID")).Exit.Stdout)
			target.pool.Close()
			eventually(t, "the agent has gone", func() bool { return !alive(agent) })
		})
	}
}

func TestOneAgentForEachUser(t *testing.T) {
	s := newServer(t, "MaxSessions 2")
	sudoers(t, s.user, "USER ALL=(ALL) NOPASSWD: ALL")
	p := newPool(t, Options{})
	as := func(user string) *Target {
		return s.target(p, vars{"ansible_become": "yes", "ansible_become_user": user})
	}
	for range 2 {
		wantOutput(t, as("root"), "echo $HOME", "/home/root")
		wantOutput(t, as(s.user), "echo $HOME$SUDO_USER", "/home/"+s.user)
	}
	s.wantLogged("Starting session", 2)
	wantOutput(t, as("nobody"), "id -un", "nobody") // Another agent must make room.
	wantOutput(t, as("root"), "id -un", "root")
	s.wantLogged("Accepted publickey", 1)
}

func TestLocalBecome(t *testing.T) {
	needLab(t)
	user := addUser(t)
	t.Cleanup(func() { os.Remove("/etc/sudoers.d/root") })
	for _, c := range []struct{ method, rules string }{{"sudo", ""}, {"su", ""}, {"sudo", "Defaults:root requiretty"}} {
		sudoers(t, "root", c.rules)
		for dir, open := range map[string]bool{"/usr": true, must(os.MkdirTemp("/home", "")): false} {
			k := Keywords{Connection: "local", Become: new(true), BecomeMethod: c.method, BecomeUser: user, Dir: dir}
			target := must(newPool(t, Options{}).Target(k, nil))
			wantOutput(t, target, "id -un", user)
			if pwd := string(do(t, target, sh("pwd")).Exit.Stdout); (pwd == dir+"\n") != open {
				t.Errorf("%v: started in %s, it works in %s", c, dir, pwd)
			}
			roundTripFile(t, target, "/home/"+user+"/file", 300_000)
			if out := string(do(t, target, abi.Op{Raw: &abi.Raw{Command: "id -un"}}).Exit.Stdout); strings.TrimSpace(out) != user {
				t.Errorf("%v: raw printed %q", c, out)
			}
		}
	}
}
