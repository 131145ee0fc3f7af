package filters_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/yaml"
	"github.com/playwarden/playwarden/host/internal/project/filters"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

const variables = `
users: [{name: ann, age: 30, city: Oslo, tags: [a, b]}, {name: Bob, age: 25, city: oslo}, {name: cy, age: 30, city: Bern, tags: []}]
holes: [1, "{{ nope }}"]
holed: {a: 1, b: "{{ nope }}"}
day: 2024-02-03
marked: "{{ '<b>' | safe }}"
s: !vault sealed
via: "{{ s }}"
line: "{{ s }}\n"
box: {k: "{{ s }}"}
`

func newTemplar(t testing.TB, o filters.Options, source string) *templar.Templar {
	t.Helper()
	decrypt := func(string) (string, error) { return "hunter2", nil }
	vars, err := yaml.Parse("vars.yml", []byte(source), yaml.Options{Trusted: true, Decrypt: decrypt})
	if err != nil {
		t.Fatal(err)
	}
	return templar.New(templar.Options{Library: filters.New(o)}).For(templar.MapScope(vars.(*value.Map)))
}

// outcome returns an expression's result as Python prints it, or the word undefined or fails with the reason.
func outcome(tr *templar.Templar, expression string) (string, error) {
	printed, err := tr.Eval("[("+expression+")] | string", diag.Pos{})
	if text, ok := printed.(string); ok {
		return text[1 : len(text)-1], nil
	}
	if missing, _ := tr.Eval("("+expression+") is undefined", diag.Pos{}); missing == true {
		return "undefined", value.FindUndefined(printed)
	}
	if err == nil {
		err = value.FindUndefined(printed)
	}
	return "fails", err
}

// check runs lines of the form "expression  ==>  outcome".
func check(t *testing.T, tr *templar.Templar, cases string) {
	t.Helper()
	for line := range strings.Lines(cases) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		expression, want, _ := strings.Cut(line, "  ==>  ")
		if got, err := outcome(tr, expression); got != want {
			t.Errorf("%s\n got %s (%v)\nwant %s", expression, got, err, want)
		}
	}
}

// Each file in testdata holds what ansible-core 2.20.3 answers, except differences.txt.
func TestExpressions(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			cases, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			check(t, newTemplar(t, filters.Options{}, variables), string(cases))
		})
	}
}

func TestMain(m *testing.M) {
	time.Local = time.UTC
	os.Exit(m.Run())
}
