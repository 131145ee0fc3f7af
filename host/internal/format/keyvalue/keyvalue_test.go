package keyvalue

import (
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/testing/testfuzz"
)

func TestParse(t *testing.T) {
	onlyChdir := func(key string) bool { return key == "chdir" }
	for _, c := range []struct {
		text  string
		isKey func(string) bool
		want  string
	}{
		{`a=1 b="x y" c='it"s' d=`, nil, `{'a': '1', 'b': 'x y', 'c': 'it"s', 'd': ''}`},
		{`a={{ x | default('b c') }} b={% if y %}z{% endif %}`, nil, `{'a': "{{ x | default('b c') }}", 'b': '{% if y %}z{% endif %}'}`},
		{`a=one\ntwo b=\u00e9\x41 c=\d`, nil, `{'a': 'one\ntwo', 'b': 'éA', 'c': '\\d'}`},
		{`a=b=c x\=y`, nil, `{'a': 'b=c', '_raw_params': 'x=y'}`},
		{`{{ args | combine(x=1) }} a=1`, nil, `{'a': '1', '_raw_params': '{{ args | combine(x=1) }}'}`},
		{"A=1  make chdir=/src all\n  pwd\n", onlyChdir, `{'chdir': '/src', '_raw_params': 'A=1  make all\n  pwd\n'}`},
		{"echo 'chdir=x' \\\n two", onlyChdir, `{'_raw_params': "echo 'chdir=x'  two"}`},
	} {
		got, err := Parse(c.text, diag.Pos{}, c.isKey)
		if err != nil || value.Repr(got) != c.want {
			t.Errorf("Parse(%q) = %s, %v; want %s", c.text, value.Repr(got), err, c.want)
		}
	}
}

func TestParseRefusesWhatIsLeftOpen(t *testing.T) {
	for _, text := range []string{`a="b`, `a={{ b`, `echo it's`} {
		if got, err := Parse(text, diag.Pos{}, nil); err == nil {
			t.Errorf("Parse(%q) = %s, want an error", text, value.Repr(got))
		}
	}
}

func FuzzParse(f *testing.F) {
	testfuzz.Seed(f, `a="b c" {{ d }} \ e=\x4`, `chdir=/tmp echo 'x=1' {% if a %}b=c{% endif %}`, "a=1\nb='2\\'' {# c #} d=\\u00e9")
	f.Fuzz(func(t *testing.T, data []byte) {
		text := string(data)
		pairs, err := Parse(text, diag.Pos{}, nil)
		if (pairs == nil) == (err == nil) {
			t.Errorf("Parse(%q) = %v, %v", text, pairs, err)
		}
	})
}
