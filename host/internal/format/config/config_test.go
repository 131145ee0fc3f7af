package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

type project struct {
	dir      string
	env      map[string]string
	warnings []string
}

func newProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	p := &project{dir: t.TempDir()}
	p.env = map[string]string{"HOME": filepath.Join(p.dir, "home")}
	for name, text := range files {
		path := filepath.Join(p.dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func (p *project) load() (*Config, error) {
	return Load(Options{
		Dir:  p.dir,
		Env:  func(name string) (string, bool) { v, ok := p.env[name]; return v, ok },
		Warn: func(w diag.Warning) { p.warnings = append(p.warnings, w.String()) },
	})
}

func (p *project) mustLoad(t *testing.T) *Config {
	t.Helper()
	c, err := p.load()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestDefaults(t *testing.T) {
	c := &Config{env: func(string) (string, bool) { return "", false }}
	if err := c.resolveAll(); err != nil {
		t.Fatal(err)
	}
	if Forks.Get(nil) != 50 || Forks.IsSet(nil) || !HostKeyChecking.Get(nil) || !strings.HasSuffix(RolesPath.Get(nil)[0], "/.ansible/roles") {
		t.Errorf("a nil Config gives forks %d and roles in %q", Forks.Get(nil), RolesPath.Get(nil))
	}
}

func TestSearchOrder(t *testing.T) {
	p := newProject(t, map[string]string{
		"named/ansible.cfg": "[defaults]\nforks=1", "ansible.cfg": "[defaults]\nforks=2", "home/.ansible.cfg": "[defaults]\nforks=3",
	})
	p.env["ANSIBLE_CONFIG"] = "named"
	named := Forks.Get(p.mustLoad(t))
	p.env["ANSIBLE_CONFIG"] = "missing.cfg"
	local := Forks.Get(p.mustLoad(t))
	if err := os.Chmod(p.dir, 0o777); err != nil {
		t.Fatal(err)
	}
	home := Forks.Get(p.mustLoad(t))
	p.env["ANSIBLE_FORKS"] = "4"
	if got := []int{named, local, home, Forks.Get(p.mustLoad(t))}; !slices.Equal(got, []int{1, 2, 3, 4}) {
		t.Errorf("forks were %v", got)
	}
	if len(p.warnings) == 0 || !strings.Contains(p.warnings[0], "anyone may write") {
		t.Errorf("warnings: %q", p.warnings)
	}
}

func TestSyntax(t *testing.T) {
	text := `[DEFAULT]
poll_interval = 7
[defaults]
# a comment
Forks : 9 ; why
remote_user = bob # part of the name
home = state
roles_path = r1:~/r2:$EXTRA/r3:{{CWD}}/r4
callbacks_enabled = a, 'b',
   c
strategy = "free"
host_key_checking = True # so, false
[privilege_escalation]
become_user = app
[su_become_plugin]
user = other`
	p := newProject(t, map[string]string{"etc/my.cfg": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")})
	p.env["ANSIBLE_CONFIG"], p.env["EXTRA"], p.env["ANSIBLE_TIMEOUT"] = "etc/my.cfg", "/x", ""
	c := p.mustLoad(t)
	got := []any{
		PollInterval.Get(c), Forks.Get(c), RemoteUser.Get(c), Strategy.Get(c), HostKeyChecking.Get(c), Timeout.Get(c),
		SudoUser.Get(c), SuUser.Get(c), strings.Join(CallbacksEnabled.Get(c), "|"), CollectionsPaths.Get(c)[0], len(p.warnings),
	}
	if want := []any{7, 9, "bob # part of the name", "free", false, 10, "app", "other", "a|b|c", p.dir + "/etc/state/collections", 1}; !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	if want := []string{p.dir + "/etc/r1", p.dir + "/home/r2", "/x/r3", p.dir + "/r4"}; !slices.Equal(RolesPath.Get(c), want) {
		t.Errorf("roles_path is %q, want %q", RolesPath.Get(c), want)
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"forks = 1":                        "ansible.cfg:1:1: this line is outside any section",
		"[defaults]\nforks":                "ansible.cfg:2:1: expected key = value",
		"[defaults]\nforks=1\nforks=2":     "ansible.cfg:3:1: forks is set twice",
		"[a]\n[a]":                         "ansible.cfg:2:1: the section [a] appears twice",
		"[defaults]\nforks = many":         `ansible.cfg:2:1: forks under [defaults] must be a whole number, not "many"`,
		"[defaults]\ngathering = Smart":    "use one of implicit, explicit, smart",
		"[defaults]\nplugin_filters_cfg=f": "plugin_filters_cfg under [defaults] is not supported",
		"\xff\xfe[\x00":                    "not UTF-8",
	} {
		_, err := newProject(t, map[string]string{"ansible.cfg": text}).load()
		if err == nil || !strings.Contains(diag.Format(err), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}
