package events

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/playwarden/playwarden/abi"
)

// The archive's first file holds events. Each other file is named for some settings, and holds what is printed under
// them, with a $ after each space that ends a line.
func TestOutput(t *testing.T) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "output.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range archive.Files[1:] {
		t.Run(want.Name, func(t *testing.T) {
			settings := env{}
			for word := range strings.FieldsSeq(want.Name) {
				name, text, _ := strings.Cut(word, "=")
				settings["ANSIBLE_"+name] = text
			}
			o := options(t, settings)
			o.Verbosity = len(settings["ANSIBLE_V"])
			r := open(t, o)
			for line := range bytes.Lines(archive.Files[0].Data) {
				var e abi.Event
				if err := json.Unmarshal(line, &e); err != nil {
					t.Fatal(err)
				}
				r.Emit(Event{Event: e, ShowDiff: true})
			}
			stdout, stderr := r.finish(t)
			got := strings.NewReplacer(" \n", " $\n", "\x1b", "␛").Replace(stdout + "(stderr)\n" + stderr)
			if diff := udiff.Unified("want", "got", string(want.Data), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
