package templar_test

import (
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/testing/testfuzz"
)

// TestGarbledTemplates swaps, drops and adds words in the recorded templates. Each must give a value or an error that
// can be shown, and none may change a variable.
func TestGarbledTemplates(t *testing.T) {
	word := regexp.MustCompile(`\{[{%#]|[}%#]\}|'[^']*'|\w+|.`)
	var seeds [][]string
	for line := range strings.Lines(read(t, "testdata/language.tsv")) {
		input, _, _ := strings.Cut(strings.TrimPrefix(line, "file: "), "\t")
		if !strings.Contains(input, "todo") && !strings.Contains(input, "f(21)") { // those easily run up to the limits
			seeds = append(seeds, word.FindAllString(strings.ReplaceAll(input, "⏎", "\n"), -1))
		}
	}
	vars := parse(t, read(t, filepath.Join(files, "vars.yml")))
	before := value.Repr(vars)
	in := onHost(options(), value.MapOf("localhost", vars))
	random := rand.New(rand.NewPCG(1, 2))
	rendered := 0
	for range 10_000 {
		words := append([]string(nil), seeds[random.IntN(len(seeds))]...)
		for range 1 + random.IntN(2) {
			other, at := seeds[random.IntN(len(seeds))], random.IntN(len(words))
			donor := other[random.IntN(len(other))]
			words[at] = []string{donor, "", words[at] + donor}[random.IntN(3)]
		}
		if _, err := in.Resolve(value.Trust(strings.Join(words, ""), diag.Pos{})); err == nil {
			rendered++
		} else if strings.Contains(diag.Format(err), "internal error") {
			t.Errorf("%q: %v", strings.Join(words, ""), err)
		}
	}
	if rendered == 0 || value.Repr(vars) != before {
		t.Errorf("%d rendered; the variables are now %s", rendered, value.Repr(vars))
	}
}

func FuzzTemplate(f *testing.F) {
	testfuzz.Seed(f,
		"#jinja2:trim_blocks:False\n{%- for k, v in d | dictsort if v -%} {{ loop.index }}:{{ k | upper ~ '\\x41' }} {%+ else %}{% endfor %}",
		`{% macro m(a, b=[1, 2.5e3, 0x1f]) %}{{ a[1:-1:2] }}{{ caller() }}{% endmacro %}{% call m("abc") %}{# c #}{% endcall %}`,
		`{% set n = namespace(a=(1,)) %}{% set n.a = n.a * 2 %}{% raw %}{{{% endraw %}{{ '%5.2f' % 1 if l is not none else {'a': 1} }}`,
		`{{ l.append(1) }}{{ '{0:>4}{x!r}'.format(l[0], x=d) | regex_replace('(?P<a>.)', '\\g<a>') | from_yaml }}{% filter trim %} {% endfilter %}`)
	vars := parse(f, "d: {a: 1, b: '{{ l }}'}\nl: [1, two]")
	before := value.Repr(vars)
	f.Fuzz(func(t *testing.T, text []byte) {
		_, err := onHost(options(), value.MapOf("localhost", vars)).Resolve(value.Trust(string(text), diag.Pos{}))
		if err != nil && strings.Contains(diag.Format(err), "internal error") || value.Repr(vars) != before {
			t.Errorf("%q gave %v, and the variables are now %s", text, err, value.Repr(vars))
		}
	})
}
