package lookups

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/filters"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func trust(text string) any { return value.Trust(text, diag.Pos{}) }

// newProject returns a templar for a playbook in a new folder that holds the files of testdata/expressions.txtar.
func newProject(t *testing.T) (*templar.Templar, string) {
	dir := t.TempDir()
	archive, err := txtar.ParseFile("testdata/expressions.txtar")
	must(t, err)
	must(t, txtar.Write(archive, dir))
	must(t, os.Symlink("g", dir+"/tree/link"))
	env := map[string]string{"LOOKUP_TEST": "set", "HOME": dir}
	c, err := config.Load(config.Options{Dir: dir, Env: func(name string) (string, bool) { v, ok := env[name]; return v, ok }})
	must(t, err)
	inv, err := inventory.Load([]string{"a,b"}, inventory.Options{Config: c})
	must(t, err)
	engine := templar.New(templar.Options{
		Library: filters.New(filters.Options{}),
		Lookups: New(Options{Config: c, Inventory: func() *inventory.Inventory { return inv }}),
	})
	return engine.For(templar.MapScope(value.MapOf("playbook_dir", dir, "n", 7, "nested", value.MapOf("k", trust("{{ n }}")),
		"broken", trust("{{ nope }}"), "ansible_ssh_port", 2022))), dir
}

func asJSON(tr *templar.Templar, expression string) (string, error) {
	v, err := tr.Resolve(trust("{{ (" + expression + ") | to_json }}"))
	if err != nil {
		return "error", err
	}
	return value.Str(v), nil
}

func TestExpressions(t *testing.T) {
	tr, dir := newProject(t)
	table, err := os.ReadFile(filepath.Join(dir, "table"))
	must(t, err)
	for row := range slices.Chunk(strings.Split(strings.TrimSpace(string(table)), "\n"), 2) {
		got, err := asJSON(tr, row[0])
		if got, want := strings.ReplaceAll(got, dir, "$DIR"), strings.TrimSpace(row[1]); got != want {
			t.Errorf("%s\ngot  %s (%v)\nwant %s", row[0], got, err, want)
		}
	}
}

func TestWithFirstFoundPassesOverUndefinedNames(t *testing.T) {
	tr, dir := newProject(t)
	terms := value.NewList(trust("{{ nope }}"), value.MapOf("files", value.NewList(trust("{{ nope }}.yml"), "v.yml")))
	if items, err := tr.Loop("first_found", terms, "vars", diag.Pos{}); err != nil || !slices.Equal(items, []any{dir + "/vars/v.yml"}) {
		t.Errorf("got %v, %v", items, err)
	}
	if _, err := tr.Loop("first_found", value.NewList(trust("{{ 1 / 0 }}"), "b.txt"), "files", diag.Pos{}); err == nil {
		t.Error("a broken template was passed over")
	}
	if _, err := tr.Loop("first_found", trust("{{ nope }}"), "files", diag.Pos{}); !templar.IsUndefined(err) {
		t.Errorf("undefined terms gave %v", err)
	}
}

func TestHostsAgreeOnANewPassword(t *testing.T) {
	tr, dir := newProject(t)
	answers := make([]string, 20)
	var wg sync.WaitGroup
	for i := range answers {
		wg.Go(func() { answers[i], _ = asJSON(tr, "lookup('password', 'new/my pass encrypt=md5_crypt')") })
	}
	wg.Wait()
	if len(slices.Compact(answers)) != 1 || !strings.HasPrefix(answers[0], `"$1$`) {
		t.Errorf("the hosts got %q", answers)
	}
	for path, want := range map[string]os.FileMode{"new": 0o700, "new/my pass": 0o600} {
		info, err := os.Stat(filepath.Join(dir, path))
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
	}
	if entries, _ := os.ReadDir(dir + "/new"); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestURL(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, secret, _ := r.BasicAuth()
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/", http.StatusFound)
		case r.URL.Path == "/local":
			http.Redirect(w, r, "file:///dev/null", http.StatusFound)
		case r.URL.Path == "/private" && secret != "pw":
			w.Header().Set("WWW-Authenticate", `Basic realm="r"`)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprintf(w, "{{ n }}\n%s%s\n", name, r.Header.Get("X-Extra"))
		}
	}))
	defer server.Close()
	tr, dir := newProject(t)
	check := func(path, options, want string) {
		t.Helper()
		if got, err := asJSON(tr, fmt.Sprintf("q('url', '%s%s', use_proxy=false, %s)", server.URL, path, options)); got != want {
			t.Errorf("%s with %s gave %s (%v), want %s", path, options, got, err, want)
		}
	}
	check("/", "timeout=5", "error")
	check("/", "validate_certs=false, split_lines=false", `["{{ n }}\n\n"]`)
	check("/moved", "validate_certs=false, headers={'X-Extra': 'x'}", `["{{ n }}", "x"]`)
	check("/moved", "validate_certs=false, headers={'X-Extra': 'x'}, unredirected_headers=['x-extra']", `["{{ n }}", ""]`)
	check("/moved", "validate_certs=false, follow_redirects='none'", "error")
	check("/local", "validate_certs=false", "error")
	check("/private", "validate_certs=false", "error")
	check("/private", "validate_certs=false, username='me', password='pw'", `["{{ n }}", "me"]`)
	must(t, os.WriteFile(dir+"/.netrc", []byte("machine 127.0.0.1\n login rc password pw\n"), 0o600))
	check("/private", "validate_certs=false", `["{{ n }}", "rc"]`)
}

func TestOnReadHearsOfEveryFile(t *testing.T) {
	tr, dir := newProject(t)
	must(t, os.WriteFile(dir+"/templates/outer.j2", []byte("{% include 'inner.j2' %}"), 0o600))
	must(t, os.WriteFile(dir+"/templates/inner.j2", []byte("{{ lookup('file', 'a.txt') }}"), 0o600))
	var heard []string
	tr = tr.OnRead(func(path string) { heard = append(heard, strings.TrimPrefix(path, dir+"/")) })
	tr = tr.With(value.MapOf("deep", trust("{{ lookup('template', 'outer.j2') }}")))
	want := []string{"templates/outer.j2", "templates/inner.j2", "files/a.txt", "ansible.csv", "secret"}
	for range 2 { // the second time, every parse is cached
		heard = nil
		_, err := asJSON(tr, "[deep, q('csvfile', 'x'), q('password', 'secret'), q('password', '/dev/null')]")
		if err != nil || !slices.Equal(heard, want) {
			t.Errorf("heard of %q (%v), want %q", heard, err, want)
		}
	}
}
