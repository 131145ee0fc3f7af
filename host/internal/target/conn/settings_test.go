package conn

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

func TestPrecedence(t *testing.T) {
	var secrets []string
	p := newPool(t, Options{
		Config: settings(t, map[string]string{
			"ANSIBLE_REMOTE_USER": "setting", "ANSIBLE_BECOME": "1", "ANSIBLE_SUDO_USER": "db", "ANSIBLE_TIMEOUT": "7", "ANSIBLE_BECOME_PASS": "setting",
		}),
		Defaults: Defaults{BecomePassword: "flag"},
		Secret:   func(text string) { secrets = append(secrets, text) },
	})
	keywords := Keywords{Host: "web", RemoteUser: "keyword", Port: 1, BecomeUser: "keyword2", Connection: "ansible.builtin.paramiko"}
	type outcome struct {
		host, user, become, password string
		timeout                      time.Duration
	}
	for name, c := range map[string]struct {
		k    Keywords
		v    vars
		want outcome
	}{
		"settings and flags": {Keywords{Host: "web"}, nil, outcome{"web", "setting", "db", "flag", 7 * time.Second}},
		"keywords":           {keywords, vars{"ansible_user": nil}, outcome{"web", "keyword", "keyword2", "flag", 7 * time.Second}},
		"variables": {
			keywords, vars{"ansible_host": "h", "ansible_user": "u", "ansible_port": "2", "ansible_become_user": "b", "ansible_become_password": 1234, "ansible_ssh_timeout": 3},
			outcome{"h", "u", "b", "1234", 3 * time.Second},
		},
		"the narrower variable": {
			keywords, vars{"ansible_user": "u", "ansible_ssh_user": "s", "ansible_become_user": "b", "ansible_sudo_user": "c", "ansible_su_user": "d"},
			outcome{"web", "s", "c", "flag", 7 * time.Second},
		},
		"become off":    {Keywords{Become: new(true)}, vars{"ansible_become": "no"}, outcome{"", "setting", "", "", 7 * time.Second}},
		"the same user": {Keywords{BecomeUser: "setting"}, nil, outcome{"", "setting", "", "", 7 * time.Second}},
	} {
		target := must(p.Target(c.k, c.v.lookup))
		e, b := target.slot, target.launch.become
		if got := (outcome{e.Host, e.User, b.User, b.Password, e.Timeout}); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
	if !slices.Contains(secrets, "flag") || !slices.Contains(secrets, "1234") {
		t.Errorf("the secrets are %q", secrets)
	}
	key := func(v vars) any { return must(p.Target(keywords, v.lookup)).Key() }
	if base := key(nil); base != key(vars{"ansible_host": "web"}) || base == key(vars{"ansible_become_user": "x"}) || base == key(vars{"ansible_port": 9}) {
		t.Error("keys do not follow the connection and the become user")
	}
}

func TestAMethodGetsTheUsualSettings(t *testing.T) {
	var known []string
	c := settings(t, map[string]string{"ANSIBLE_BECOME_USER": "general", "ANSIBLE_DOAS_USER": "own", "ANSIBLE_DOAS_PASS": "hidden"})
	p := newPool(t, Options{Config: c, Secret: func(text string) { known = append(known, text) }})
	if !slices.Equal(known, []string{"hidden"}) || !secrets.IsVariable("ansible_doas_pass") || !secrets.IsVariable("ansible_kubectl_token") {
		t.Errorf("before any task, the secrets are %q and their variables %q", known, secrets.Variables)
	}
	wantUser := func(want string) {
		t.Helper()
		b := must(p.Target(Keywords{Become: new(true), BecomeMethod: "doas"}, nil)).launch.become
		if b.User != want || b.Password != "hidden" {
			t.Errorf("got %s with %q, want %s", b.User, b.Password, want)
		}
	}
	wantUser("own")
	config.BecomeUser.Set(c, "flag")
	wantUser("flag")
}

func TestRefusals(t *testing.T) {
	p := newPool(t, Options{Config: settings(t, map[string]string{"PLAYWARDEN_SSH_CLIENT": "builtin", "ANSIBLE_SSH_ARGS": "-F none"})})
	const args = "ansible_ssh_common_args"
	for want, v := range map[string]vars{
		`connection "winrm"`:                {"ansible_connection": "winrm"},
		`become method "runas"`:             {"ansible_become": true, "ansible_become_method": "runas"},
		"ansible_port must be":              {"ansible_port": "ssh"},
		"70000 is not a port":               {"ansible_port": 70000},
		"ansible_become must be":            {"ansible_become": "perhaps"},
		"ansible_user must be":              {"ansible_user": value.Tuple{"a"}},
		"ansible_shell_type":                {"ansible_shell_type": "powershell"},
		"playwarden_ssh_client cannot":      {"playwarden_ssh_client": "putty"},
		"lacks the option RemoteForward":    {args: "-R 80:localhost:80"},
		"lacks the option Colour":           {args: "-oColour=red"},
		"RemoteCommand keeps tasks":         {args: "-o RemoteCommand=tmux"},
		"ssh_executable is /opt/wrapper":    {"ansible_ssh_executable": "/opt/wrapper"},
		`"-it" cannot be`:                   {"ansible_connection": "docker", "ansible_host": "-it"},
		"must be a mapping":                 {"ansible_connection": "podman", "ansible_podman_extra_env": "A=b"},
		"needs a program on the controller": {"ansible_connection": "podman", "ansible_podman_executable": "no-such-podman"},
		"flag -W":                           {args: "-vW a:1"},
		"flag -o has no value":              {args: "-o"},
		`cannot be "sometimes"`:             {args: "-o StrictHostKeyChecking=sometimes"},
		"KnownHostsCommand":                 {args: `-o "KnownHostsCommand /bin/keys"`},
		`"StrictHostKeyChecking=no" `:       {args: "StrictHostKeyChecking=no"},
		"the SSH arguments":                 {args: `-o "open`},
	} {
		target, err := p.Target(Keywords{Host: "127.0.0.1"}, v.lookup)
		if err == nil {
			err = pingError(t, target)
		}
		wantError(t, err, want)
	}
	_, err := p.Target(Keywords{}, func(string) (any, bool, error) { return nil, true, errors.New("undefined") })
	wantError(t, err, "ansible_connection: undefined")
	for _, v := range []vars{{"ansible_host": "-oProxyCommand=false"}, {"ansible_host": "a;b"}, {"ansible_user": "$(id)"}} {
		wantError(t, pingError(t, must(p.Target(Keywords{Host: "127.0.0.1"}, v.lookup))), "cannot be a")
	}
}

func TestIsSteering(t *testing.T) {
	for name, want := range map[string]bool{
		"ansible_host": true, "ansible_ssh_common_args": true, "ansible_become_pass": true, "ansible_ruby_interpreter": true,
		"ansible_sudo_exe": true, "ansible_remote_tmp": true, "ansible_shell_executable": true, "ansible_private_key_file": true,
		"ansible_ssh_host_key_checking": true, "ansible_ssh_host_key_rsa_public": false, "ansible_hostname": false,
		"ansible_docker_extra_args": true, "lxd_become_method": true, "ansible_doas_exe": true, "playwarden_ssh_client": true,
		"ansible_docker0": false, "ansible_docker_gwbridge": false, "ansible_user_id": false, "ansible_local": false, "host": false,
	} {
		if IsSteering(name) != want {
			t.Errorf("IsSteering(%s) is not %v", name, want)
		}
	}
}

func TestTargetIsCheap(t *testing.T) {
	p, v := newPool(t, Options{}), vars{"ansible_host": "h", "ansible_become": true}
	if n := testing.AllocsPerRun(100, func() { must(p.Target(Keywords{}, v.lookup)) }); n > 6 {
		t.Errorf("Target makes %v allocations", n)
	}
}
