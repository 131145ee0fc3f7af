package yaml

import (
	"fmt"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "None",
		"# nothing\n---\n":                     "None",
		"[yes, No, on, OFF, y, tRue, 'yes']":   "[True, False, True, False, 'y', 'tRue', 'yes']",
		"[0644, 0o644, 089, 0x1f, 0b11, 1_0]":  "[420, '0o644', '089', 31, 3, 10]",
		"[+3, -1:30, 22:22, 80:80, 1:30.5]":    "[3, -90, 1342, '80:80', 90.5]",
		"[1.10, 1e3, 1.0e+3, .5, -.5, -.inf]":  "[1.1, '1e3', 1000.0, 0.5, '-.5', -inf]",
		"- 99999999999999999999":               "[99999999999999999999]",
		"[1e3, -0, 2.5, null]":                 "[1000.0, 0, 2.5, None]",
		`{"a": "\ud83d\ude00\/",	"b": [{}]}`:   "{'a': '😀/', 'b': [{}]}",
		"%YAML 1.2\n--- yes":                   "True",
		"2024-02-29":                           "datetime.date(2024, 2, 29)",
		"[2024-2-9, !!str 1, !!float 1]":       "['2024-2-9', '1', 1.0]",
		"[!unsafe '1', !!binary aGk=]":         "[1, b'hi']",
		"[!!set {a}, !!omap [a: 1]]":           "[{'a'}, [['a', 1]]]",
		`[a, "x\/y", "x\\/y", 'x\/y']`:         `['a', 'x/y', 'x\\/y', 'x\\/y']`,
		"{u: http://h/?a=1, q: is it ?, ? k}":  "{'u': 'http://h/?a=1', 'q': 'is it ?', 'k': None}",
		"- &a {x: 1, y: 2}\n- {y: 3, <<: *a}":  "[{'x': 1, 'y': 2}, {'x': 1, 'y': 3}]",
		"<<: [{a: 1}, {a: 2, b: 2}]\n'<<': x":  "{'a': 1, 'b': 2, '<<': 'x'}",
		"\ufeffa: |\r\n  x\r\n  y\r\nb:\t1":    `{'a': 'x\ny\n', 'b': 1}`,
		"\xff\xfea\x00:\x00 \x001\x00\n\x00":   "{'a': 1}",
		`{"a": {"__ansible_unsafe": "{{x}}"}}`: "{'a': '{{x}}'}",
	} {
		if got, err := Parse("f", []byte(text), Options{}); err != nil || value.Repr(got) != want {
			t.Errorf("%q: got %s, %v; want %s", text, value.Repr(got), err, want)
		}
	}
}

func TestErrorsNameThePlaceAndTheCure(t *testing.T) {
	bomb := "a0: &a0 [x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	for _, c := range []struct{ text, at, says string }{
		{"a: 1\nb: {{ x }}\n", "f:2:4", "needs quotes"},
		{"a: 1\nb: {{ x }}/y\n", "f:2:11", "needs quotes"},
		{"a: 1\nb: x: y\n", "f:2:5", `holds ": "`},
		{"a: 1\nb: \"x\" y\n", "f:2:8", "must end with it"},
		{"a:\n\tb: 1\n", "f:2:1", "tab"},
		{"- a:\u00a01\n  b: 2\n", "f:2:4", "no-break space"},
		{"```yaml\na: 1\n```\n", "f:1:1", "Markdown fence"},
		{"a:\n  b:\n    c: 1\n   d: 2\n", "f:4:4", "indented"},
		{"a: 1\nb: [x\nc: 2\n", "f:2:4", "not closed"},
		{"a: 1\nb: 'x\nc: 2\n", "f:2:4", "not closed"},
		{"a: 1\nb: \"\\d\"\n", "f:2:5", "single quotes"},
		{"a: 1\nb: *nope\n", "f:2:4", "anchor"},
		{"a: &a [*a]\n", "f:1:8", "inside"},
		{"a: 1\n---\nb: 2\n", "f:2:1", "second"},
		{"a: !nope x\n", "f:1:4", "!nope"},
		{"a: 2023-02-29\n", "f:1:4", "timestamp"},
		{"a: 1\nb: caf\xe9\n", "f:2:7", "UTF-8"},
		{"a\x00:\x00", "f:1:2", "UTF-16"},
		{"a: \x1b[0m\n", "f:1:4", "control"},
		{strings.Repeat("[", 600) + strings.Repeat("]", 600), "f:1:", "deep"},
		{strings.Repeat("- ", 600), "f:1:", "deep"},
		{bomb, "f:8:", "aliases"},
	} {
		_, err := Parse("f", []byte(c.text), Options{})
		if got := diag.Format(err); !strings.HasPrefix(got, c.at) || !strings.Contains(got, c.says) {
			t.Errorf("%.40q: want %s and %q, got\n%s", c.text, c.at, c.says, got)
		}
	}
}

func TestTrustAndPositions(t *testing.T) {
	for _, text := range []string{
		"\n  \"t\":   [\"{{ a }}\"]\n  u: !unsafe {k: '{{ b }}'}\n  '{{ k }}': 1",
		"{\n  \"t\":   [\"{{ a }}\"],\n\"u\": {\"k\": {\"__ansible_unsafe\": \"{{ b }}\"}}, \"{{ k }}\": 1}",
	} {
		v, err := Parse("f", []byte(text), Options{Trusted: true})
		if err != nil {
			t.Fatal(err)
		}
		m := v.(*value.Map)
		list := m.Value("t").(*value.List)
		got := fmt.Sprint(m.KeyPos("t"), m.ValuePos("t"), list.Pos(0), list.Items[0].(*value.Template).Pos)
		if got != "f:2:3 f:2:10 f:2:11 f:2:11" || value.IsRaw(m.Value("u")) || !m.Has("{{ k }}") {
			t.Errorf("%q: positions %s, value %s", text, got, value.Repr(m))
		}
		if v, _ := Parse("f", []byte(text), Options{}); value.IsRaw(v) {
			t.Errorf("%q: untrusted text became a template", text)
		}
	}
}

func TestDuplicateKeys(t *testing.T) {
	for mode, want := range map[string]string{"": "1 false", "ignore": "0 false", "error": "0 true"} {
		warnings := 0
		_, err := Parse("f", []byte("a: 1\na: 2"), Options{DuplicateKeys: mode, Warn: func(diag.Warning) { warnings++ }})
		if got := fmt.Sprint(warnings, err != nil); got != want {
			t.Errorf("%q: got %s, want %s", mode, got, want)
		}
	}
}

func TestHiddenSourceIsNeverQuoted(t *testing.T) {
	for _, text := range []string{"a: *hunter2", "a: !hunter2 x", "a: hunter2: x", "a: !!int hunter2", "hunter2: 1\nhunter2: 2"} {
		_, err := Parse("f", []byte(text), Options{HideSource: true, DuplicateKeys: "error"})
		if err == nil || strings.Contains(diag.Format(err), "hunter2") {
			t.Errorf("%q: %s", text, diag.Format(err))
		}
	}
}
