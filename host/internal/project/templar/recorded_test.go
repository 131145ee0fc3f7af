package templar_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// TestRecorded checks the tables in testdata, whose results were recorded from ansible-core 2.20.3.
//
// A line is an input, a tab, and the result as Python's repr, or one of ERROR, UNDEFINED and OMIT. The input is a
// template, unless it starts with "when: ", "var: " or "file: ". ⏎ stands for \n and ␍ for \r.
func TestRecorded(t *testing.T) {
	vars := read(t, filepath.Join(files, "vars.yml"))
	tables, _ := filepath.Glob("testdata/*.tsv")
	if len(tables) == 0 {
		t.Fatal("no tables")
	}
	shared := withVars(t, vars) // so a case that changed a variable would fail later ones
	for _, table := range tables {
		for line := range strings.Lines(read(t, table)) {
			at := strings.LastIndexByte(line, '\t')
			input, want := line[:at], strings.TrimSuffix(line[at+1:], "\n")
			v, err := evaluate(t, shared, strings.NewReplacer("⏎", "\n", "␍", "\r").Replace(input))
			if got := outcome(v, err); got != want {
				t.Errorf("%s\n got %s (%v)\nwant %s", input, got, err, want)
			}
		}
	}
}

func evaluate(t *testing.T, in *templar.Templar, input string) (any, error) {
	switch kind, text, _ := strings.Cut(input, ": "); kind {
	case "when":
		return in.Condition(value.Trust(text, diag.Pos{}), diag.Pos{})
	case "var":
		return in.Expression(value.Trust(text, diag.Pos{}), diag.Pos{})
	case "file":
		path := filepath.Join(t.TempDir(), "case.j2")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return in.RenderFileValue(templar.File{Path: path, SearchPath: []string{files}})
	}
	return in.Resolve(value.Trust(input, diag.Pos{}))
}
