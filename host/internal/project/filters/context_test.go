package filters_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/project/filters"
)

func TestFilesOfTheController(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	in := func(name string) string { return filepath.Join(dir, name) }
	if err := errors.Join(
		os.MkdirAll(in("real/sub.txt"), 0o700),
		os.WriteFile(in("real/b.txt"), []byte("$ANSIBLE_VAULT;1.1;AES256\n3030\n"), 0o600),
		os.WriteFile(in("real/a.txt"), nil, 0o600),
		os.WriteFile(in("real/.hidden.txt"), nil, 0o600),
		os.Symlink("real/sub.txt", in("link")),
		os.Symlink("gone", in("dangling")),
		os.Symlink("loop", in("loop")),
	); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", "/home/me")
	t.Setenv("PLACE", "here")
	check(t, newTemplar(t, filters.Options{Dir: dir}, "dir: "+dir), `
		'real/*.txt' | fileglob  ==>  ['real/a.txt', 'real/b.txt']
		'./r*/.*' | fileglob  ==>  ['./real/.hidden.txt']
		(dir ~ '/real/[!b].txt') | fileglob == [dir ~ '/real/a.txt']  ==>  True
		'link/../a.txt' | realpath | relpath(dir)  ==>  'real/a.txt'
		['dangling', 'loop'] | map('realpath') | map('relpath')  ==>  ['gone', 'loop']
		['link', 'dangling', 'real/a.txt', 'no'] | select('exists')  ==>  ['link', 'real/a.txt']
		['link', 'dangling', 'real/a.txt', 'no'] | select('link')  ==>  ['link', 'dangling']
		['link', 'dangling', 'real/a.txt', 'no'] | select('file')  ==>  ['real/a.txt']
		['link', 'dangling', 'real/a.txt', 'no'] | select('directory')  ==>  ['link']
		['link', 'dangling', 'real/a.txt', 'no'] | reject('link_exists')  ==>  ['no']
		['real/a.txt', 'real/b.txt'] | select('vaulted_file')  ==>  ['real/b.txt']
		['link' is same_file('real/sub.txt'), 'link' is same_file('real'), 'real' is mount]  ==>  [True, False, False]
		['~', '~/a/../b/'] | map('expanduser')  ==>  ['/home/me', '/home/me/a/../b/']
		'$PLACE/${PLACE}s/$PLACES' | expandvars  ==>  'here/heres/$PLACES'
	`)
}

func TestStringsFromVaults(t *testing.T) {
	check(t, newTemplar(t, filters.Options{}, "secret: !vault sealed\nalias: '{{ secret }}'"), `
		[secret, alias, secret | string, secret | default(1)] | select('vault_encrypted') | length  ==>  4
		['hunter2', secret | trim, secret | lower, [secret] | join, secret ~ ''] | select('vault_encrypted')  ==>  []
		{'a': alias} | to_nice_yaml  ==>  'a: !vault |-\n    sealed\n'
		{'a': alias} | to_json  ==>  '{"a": "hunter2"}'
		'a' | vault('pw', wrap_object=true) | unvault('pw')  ==>  'a'
		'a: !vault x' | from_yaml  ==>  fails
	`)
}

func TestWarnings(t *testing.T) {
	for expression, want := range map[string]string{
		"'maybe' | bool":                    "spells no boolean",
		"{} | from_yaml":                    "not a string",
		"{} is finished":                    "async",
		"'a' | regex_search('a', ignore=1)": `no argument "ignore"`,
		"['yes', 0, true] | map('bool')":    "",
	} {
		var got string
		tr := newTemplar(t, filters.Options{Warn: func(w diag.Warning) { got += w.Msg }}, "{}")
		if _, err := outcome(tr, expression); err != nil || !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s warned %q and returned %v, want %q", expression, got, err, want)
		}
	}
}

func TestNames(t *testing.T) {
	library := filters.New(filters.Options{})
	for name, want := range map[string]bool{
		"upper": true, "ansible.builtin.upper": true, "ansible.legacy.to_json": true, "ansible.netcommon.ipaddr": true,
		"ipaddr": true, "community.general.json_query": true, "community.general.upper": false, "dict": false,
	} {
		if _, found := library.Filter(name); found != want {
			t.Errorf("%s: found is %v", name, found)
		}
	}
}

func BenchmarkFilters(b *testing.B) {
	tr := newTemplar(b, filters.Options{}, variables)
	for name, expression := range map[string]string{
		"default": "nope | default('no') | bool",
		"select":  "users | selectattr('age', 'eq', 30) | map(attribute='name') | join(',')",
		"regex":   `'web-12.example.org' | regex_replace('^(\\w+)-(\\d+).*', '\\2\\1')`,
		"version": "'2.20.3' is version('2.14', '>=')",
		"combine": "users[0] | combine(users[1], recursive=true) | to_json",
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := tr.Eval(expression, diag.Pos{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
