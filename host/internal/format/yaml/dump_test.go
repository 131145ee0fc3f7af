package yaml

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// The file holds random values and options, each with what PyYAML 6.0.3 on libyaml 0.2.5 wrote for them.
func TestDumpEqualsPyYAML(t *testing.T) {
	data, err := os.ReadFile("testdata/pyyaml.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var c struct {
			Value   json.RawMessage
			Options DumpOptions
			Want    string
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		v, err := value.ParseJSON(c.Value)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Dump(v, c.Options); got != c.Want {
			t.Errorf("%+v: %v\n got %q\nwant %q", c.Options, err, got, c.Want)
		}
		if c.Options.Style != 0 {
			continue // a number in quotes gets the tag "!", which the library drops
		}
		if back, err := Parse("dumped", []byte(c.Want), Options{OnlyYAML: true}); !value.Equal(back, v) {
			t.Errorf("%q reads back as %s: %v", c.Want, value.Repr(back), err)
		}
	}
}

func TestDumpTypesBeyondJSON(t *testing.T) {
	const text = "1: 2024-02-29\nat: 2001-12-14 21:59:43.100000-05:00\ndata: !!binary |\n  aGk=\nfar: -.inf\nkey: !vault |\n  abc\n"
	v, err := Parse("in", []byte(text), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Dump(v, DumpOptions{SortKeys: true}); got != text {
		t.Errorf("got %q, %v", got, err)
	}
}
