package filters_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/format/yaml"
	"github.com/playwarden/playwarden/host/internal/project/filters"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// withVaulted has one more filter, which marks a string as if it came from a vault.
type withVaulted struct{ jinja.Library }

func (l withVaulted) Filter(name string) (jinja.Func, bool) {
	if name != "vaulted" {
		return l.Library.Filter(name)
	}
	return jinja.Func{Do: func(c *jinja.Call) (any, error) {
		return value.Vaulted{Text: value.Str(c.Args[0]), Ciphertext: "sealed"}, nil
	}}, true
}

// A filter that looks for a plain string inside a container would miss a marked one. So all recorded expressions are
// run again with each of their strings from a vault.
func TestAVaultsStringWorksLikeAnyOther(t *testing.T) {
	literal := regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`)
	seesTheMark := regexp.MustCompile(`to_(nice_)?yaml|vault|password_hash`) // the last is only slow
	vars, err := yaml.Parse("vars.yml", []byte(variables), yaml.Options{Trusted: true})
	if err != nil {
		t.Fatal(err)
	}
	tr := templar.New(templar.Options{Library: withVaulted{filters.New(filters.Options{})}}).For(templar.MapScope(vars.(*value.Map)))
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		cases, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(cases)) {
			expression, want, ok := strings.Cut(line, "  ==>  ")
			if ok && !seesTheMark.MatchString(expression) && filepath.Base(file) != "vaulted.txt" {
				check(t, tr, literal.ReplaceAllString(expression, "($0 | vaulted)")+"  ==>  "+want)
			}
		}
	}
}

func TestNoMarkLeavesATemplate(t *testing.T) {
	tr := newTemplar(t, filters.Options{}, variables)
	raw := value.Trust("{{ {s: [s, marked, {marked: (s,)}]} }}", diag.Pos{})
	var plain func(v any) bool
	plain = func(v any) bool {
		items, _ := value.Seq(v)
		if m, ok := v.(*value.Map); ok {
			for key, item := range m.All() {
				items = append(items, key, item)
			}
		}
		for _, item := range items {
			if !plain(item) {
				return false
			}
		}
		return !value.IsMarked(v) && !value.IsRaw(v)
	}
	final, err := tr.Resolve(raw)
	if want := "{'hunter2': ['hunter2', '<b>', {'<b>': ['hunter2']}]}"; err != nil || value.Repr(final) != want || !plain(final) || !plain(tr.ResolveLoose(raw)) {
		t.Errorf("got %s, %v", value.Repr(final), err)
	}
	kept, err := tr.Keep(raw)
	if err != nil {
		t.Fatal(err)
	}
	if shown, err := tr.Resolve(kept); err != nil || !plain(shown) || !value.Equal(shown, final) {
		t.Errorf("what was kept resolves to %s, %v", value.Repr(shown), err)
	}
	check(t, tr.With(value.MapOf("kept", kept)), `
		[kept[s][0], kept[s][2][marked][0]] | select('vault_encrypted') | length  ==>  2
		kept[s][1] is escaped  ==>  False
	`)
}
