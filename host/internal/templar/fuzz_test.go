package templar_test

import (
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/diag"
	"github.com/playwarden/playwarden/host/internal/value"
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
