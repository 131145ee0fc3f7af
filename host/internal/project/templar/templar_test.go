package templar_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

func check(t *testing.T, in *templar.Templar, cases map[string]string) {
	t.Helper()
	for input, want := range cases {
		if got := render(in, input); got != want {
			t.Errorf("%s\n got %s\nwant %s", input, got, want)
		}
	}
}

func wantMessage(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(diag.Format(err), part) {
			t.Errorf("want %q in the error, got: %s", part, diag.Format(err))
		}
	}
}

func TestOtherHostsResolveInTheirOwnScope(t *testing.T) {
	in := onHost(options(), parse(t, `
one: &shared
  who: "{{ inventory_hostname }}"
  nested: {who: "{{ who }}", bad: "{{ nope }}"}
  first: "{{ hostvars.one.who if inventory_hostname == 'one' else hostvars.one.first }}"
  circle: "{{ hostvars['two' if inventory_hostname == 'one' else 'one'].circle }}"
  ports: [22]
two: *shared`))
	check(t, in, map[string]string{
		"{{ [who, hostvars.two.who, hostvars['two'].nested.who, hostvars.two.first] }}":           "['one', 'two', 'two', 'one']",
		"{{ ['one', 'two'] | map('extract', hostvars, 'who') }}":                                  "['one', 'two']",
		"{{ hostvars.values() | map(attribute='who') }}":                                          "['one', 'two']",
		"{{ hostvars.two.nested }}":                                                               "UNDEFINED",
		"{{ circle | default(1) }}":                                                               "ERROR",
		"{{ hostvars.two.ports.append(1) }}{{ [hostvars.two.ports, hostvars.one.ports, ports] }}": "[[22, 1], [22], [22]]",
		"{{ (['two'] | map('extract', hostvars, 'ports') | first).append(1) }}{{ ports }}":        "[22]",
	})
}

func TestChangesStayInTheirTemplate(t *testing.T) {
	vars := parse(t, "l: [1]\nd: {l: [1], t: '{{ l }}'}\nname: append\nmethod: '{{ l[name] }}'")
	before := value.Repr(vars)
	in := onHost(options(), value.MapOf("one", vars))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			check(t, in, map[string]string{
				"{{ l.append(2) }}{{ d.l.append(3) }}{{ d.t.append(4) }}{{ [l, d] }}": "[[1, 2], {'l': [1, 3], 't': [1, 4]}]",
				"{{ lookup('vars', 'l').append(2) }}{{ l }}":                          "[1]",
				"{% for v in d.values() %}{{ v.clear() }}{% endfor %}{{ [l, d] }}":    "[[1], {'l': [], 't': []}]",
				"{{ l[name](2) }}":           "ERROR",
				"{{ [].append(method(2)) }}": "ERROR",
				"{{ l.append([l]) }}":        "ERROR",
			})
		})
	}
	group.Wait()
	if after := value.Repr(vars); after != before {
		t.Errorf("the variables changed from %s to %s", before, after)
	}
}

func TestVolatileVariableIsWorkedOutForEachTemplate(t *testing.T) {
	in := withVars(t, `{n: "{{ lookup('count') }}", a: "{{ n }}", b: "{{ n }}"}`)
	if got, want := render(in, "{{ [n, n, a, b, a] }}"), "[1, 1, 2, 3, 2]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDictionaryMayUseItselfAsAWhole(t *testing.T) {
	var text strings.Builder
	text.WriteString("d:\n  base: 1\n")
	for i := range 100 {
		fmt.Fprintf(&text, "  k%d: '{{ (d | default({})).base + %d }}'\n", i, i)
	}
	check(t, withVars(t, text.String()), map[string]string{"{{ d.values() | sum }}": "5051"})
}

func TestRunawaysEndInErrors(t *testing.T) {
	var text strings.Builder
	text.WriteString("file: \"{{ lookup('template', 'again.j2') }}\"\nknot:\n")
	for i := range 30 {
		fmt.Fprintf(&text, "  k%d: '{{ knot | to_json }}'\n", i)
	}
	in := withVars(t, text.String())
	for _, input := range []string{
		"{{ knot }}", "{{ file }}", "{% include 'itself.j2' %}", "{% block a %}{{ self.a() }}{% endblock %}",
		"{% for i in [1] recursive %}{{ loop([1]) }}{% endfor %}", "{{ 'a' * 10 ** 12 }}", "{{ [1] * 10 ** 12 }}",
		"{{ [[[1] * 9999] * 9999] * 9999 }}",
		"{{ 9 ** (9 ** 9) }}", "{{ range(10 ** 12) | list }}", "{{ 'a'.ljust(10 ** 12) }}", "{{ '%9999999999d' % 1 }}",
		"{{ " + strings.Repeat("(", 1e5) + "1" + strings.Repeat(")", 1e5) + " }}", "{{ 1" + strings.Repeat("+1", 1e5) + " }}",
	} {
		if got := render(in, input); got != "ERROR" {
			t.Errorf("%.60s gave %.60s", input, got)
		}
	}
}

func TestResolveDropsOmittedEntriesAndKeepsPositions(t *testing.T) {
	raw := parse(t, "gone: '{{ omit }}'\nkept: ['{{ 1 }}', '{{ omit }}']")
	v, err := withVars(t, "{}").Resolve(raw)
	if got := outcome(v, err); got != "{'kept': [1]}" || value.IsRaw(v) || v.(*value.Map).KeyPos("kept").Line != 2 {
		t.Errorf("got %s, raw: %t", got, value.IsRaw(v))
	}
	loose := withVars(t, "{}").ResolveLoose(parse(t, "{a: '{{ nope }}', b: '{{ 1 }}'}")).(*value.Map)
	if _, missing := loose.Value("a").(*value.Undefined); !missing || loose.Value("b") != 1 {
		t.Errorf("got %s", value.Repr(loose))
	}
}

func TestEncryptedValueOpensOnUse(t *testing.T) {
	locked := errors.New("locked")
	in := onHost(options(), value.MapOf("one", value.MapOf("d", value.MapOf(
		"good", &value.Encrypted{Open: func() (string, error) { return "{{ 1 }}", nil }},
		"bad", &value.Encrypted{Open: func() (string, error) { return "", locked }}))))
	check(t, in, map[string]string{"{{ d.good }}": "'{{ 1 }}'", "{{ d.bad | default(1) }}": "ERROR"})
	if _, _, err := in.Var("d"); !errors.Is(err, locked) {
		t.Errorf("got %v", err)
	}
}

func TestErrorsSayWhereAndWhatToDo(t *testing.T) {
	in := withVars(t, `
typo: "{{ 1 | lenggth }}"
inner: "{{ nope }}"
outer: "a {{ inner }}"
itself: "{{ itself | default(1) }}"
file: "{{ lookup('template', 'faulty.j2') }}"
plugin: "{{ lookup('tmplate') }}"
tag: "{% do 1 %}"`)
	for name, parts := range map[string][]string{
		"typo":   {"vars.yml:2:7", `did you mean "length"`},
		"outer":  {"vars.yml:3:8", "'nope' is undefined"},
		"itself": {"vars.yml:5:9", "recursive loop"},
		"file":   {"faulty.j2:3:7", "'nope' is undefined", "name: {{ nope }}"},
		"plugin": {"vars.yml:7:9", `did you mean "template"`},
		"tag":    {"jinja2_extensions"},
	} {
		_, _, err := in.Var(name)
		wantMessage(t, err, parts...)
	}
}

func TestSettingsForOlderPlaybooks(t *testing.T) {
	vars := value.MapOf("one", parse(t, "{text: a, fetched: !unsafe '1 == 1'}"))
	condition := func(o templar.Options, text string) (bool, error) {
		return onHost(o, vars).Condition(value.Trust(text, diag.Pos{}), diag.Pos{})
	}
	o := options()
	_, err := condition(o, "text")
	wantMessage(t, err, "allow_broken_conditionals")

	var warnings []string
	o.AllowBrokenConditionals, o.AllowEmbeddedTemplates = true, false
	o.Warn = func(w diag.Warning) { warnings = append(warnings, w.Msg) }
	for text, want := range map[string]bool{"text": true, "": true, "[]": false, "'{{ text }}' == 'a'": false} {
		if got, err := condition(o, text); got != want || err != nil {
			t.Errorf("%q gave %t, %v", text, got, err)
		}
	}
	if all := strings.Join(warnings, "\n"); len(warnings) != 4 || !strings.Contains(all, "allow_embedded_templates") {
		t.Errorf("warnings:\n%s", all)
	}
	_, err = condition(o, "{{ fetched }}")
	wantMessage(t, err, "untrusted")
}

func TestExtensions(t *testing.T) {
	o := options()
	o.Extensions = []string{"jinja2.ext.do", " jinja2.ext.loopcontrols"}
	check(t, onHost(o, parse(t, "one: {l: []}")), map[string]string{
		"{% for i in range(9) %}{% if i == 1 %}{% continue %}{% elif i == 3 %}{% break %}{% endif %}" +
			"{% do l.append(i) %}{% endfor %}{{ l }}": "[0, 2]",
		"{% break %}": "ERROR",
	})
	if err := templar.CheckExtensions(o.Extensions); err != nil {
		t.Error(err)
	}
	wantMessage(t, templar.CheckExtensions([]string{"jinja2.ext.i18n"}), "jinja2.ext.i18n")
}

func TestLookupOptionsAndLoops(t *testing.T) {
	in := withVars(t, "{}")
	check(t, in, map[string]string{
		"{{ [lookup('fail', errors='ignore'), q('fail', errors='warn')] }}": "[None, []]",
		"{{ lookup('fail') | default(1) }}":                                 "ERROR",
		"{{ q('defined', nope, [nope], 1) }}":                               "[1]",
	})
	terms := parse(t, "terms: ['{{ nope }}', '{{ (1, 2) }}']").Value("terms")
	for lookup, want := range map[string]string{"defined": "[[1, 2]]", "list": "UNDEFINED", "other": "ERROR"} {
		items, err := in.Loop(lookup, terms, "files", diag.Pos{})
		if got := outcome(value.NewList(items...), err); got != want {
			t.Errorf("with_%s gave %s, want %s", lookup, got, want)
		}
	}
}

func TestRenderFile(t *testing.T) {
	o := options()
	o.Managed = "from {file}"
	in := onHost(o, parse(t, "one: {d: {a: 1}}"))
	path := filepath.Join(t.TempDir(), "file.j2")
	for text, want := range map[string]string{
		"a\r\nb\nc\n":                  "a\r\nb\nc\n",
		"{{ 1 }}\r\nb\n\n":             "1\r\nb\r\n\r\n",
		"{{ d }}\n":                    "{'a': 1}",
		"{% if false %}{% endif %}\n":  "",
		"\xef\xbb\xbf{{ extra }}\xffa": "\xef\xbb\xbf2\xffa",
		"{{ ansible_managed }} to {{ template_destpath }}": "from {{ d }}.j2 to /etc/x",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := in.RenderFile(templar.File{
			Path: path, Name: "{{ d }}.j2", Dest: "/etc/x", Syntax: jinja.Syntax{Newline: "\r\n"}, Vars: value.MapOf("extra", 2),
		})
		if got != want || err != nil {
			t.Errorf("%q gave %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestErrorInEncryptedFileQuotesNoLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secret.j2")
	if err := os.WriteFile(path, []byte("$ANSIBLE_VAULT;1.1;AES256\n00\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	o := options()
	o.ReadFile = func(string) ([]byte, error) { return []byte("\nhunter2 {{ nope }}"), nil }
	_, err := templar.New(o).For(nil).RenderFile(templar.File{Path: path})
	if wantMessage(t, err, "secret.j2:2:9"); strings.Contains(diag.Format(err), "hunter2") {
		t.Error(diag.Format(err))
	}
}

func BenchmarkResolve(b *testing.B) {
	in := withVars(b, "{settings: {port: 80, url: 'http://{{ inventory_hostname }}'}, admins: [ada, cy]}")
	for name, text := range map[string]string{
		"variable": "{{ settings.port }}",
		"filters":  "{{ inventory_hostname | upper }}:{{ settings.port + 1 }} {{ admins | join(',') }}",
		"nested":   "{{ settings.url }}/{% for a in admins %}{{ loop.index }}{{ a.title() }}{% endfor %}",
	} {
		raw := value.Trust(text, diag.Pos{})
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := in.Resolve(raw); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
