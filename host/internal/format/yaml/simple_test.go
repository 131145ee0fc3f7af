package yaml

import (
	"fmt"
	"strings"
	"testing"

	goyaml "gopkg.in/yaml.v3"
	"pgregory.net/rapid"

	"github.com/playwarden/playwarden/internal/testing/testfuzz"
)

const simpleInventory = `# hosts
---
all:
  vars:
    ntp: [a.example, 'b c', {é: "{{ x }}"}]   # three
    empty: {}
  children:
    web:
      hosts:
        w[1:3]:
        "w4":   # bare

        w5: {ansible_host: 10.0.0.5, url: http://w5:80/, offset: -1}
        w6:
          motd: it's a b#c, d
          disks:
          - sda
          - name: sdb
            parts:
              - 1
          last: ~
`

// outline writes all that the builder takes from a node.
func outline(node *goyaml.Node) string {
	text := fmt.Sprintf("%d:%d kind %d style %d anchor %q merge %v %q (", node.Line, node.Column, node.Kind, node.Style, node.Anchor, node.Tag == "!!merge", node.Value)
	for _, child := range node.Content {
		text += "\n" + outline(child)
	}
	return text + ")"
}

// agreeWithLibrary reports whether the text is simple.
func agreeWithLibrary(t interface{ Fatalf(string, ...any) }, text string) bool {
	simple := readSimple(text)
	if simple == nil {
		return false
	}
	nodes, problem := readNodes(text)
	if problem != nil || len(nodes) != 1 {
		t.Fatalf("%q passes as simple, but the library finds %d documents and the problem %v", text, len(nodes), problem)
	}
	if got, want := outline(simple.Content[0]), outline(nodes[0].Content[0]); got != want {
		t.Fatalf("%q is read as\n%s\nwant\n%s", text, got, want)
	}
	return true
}

func TestSimpleYAMLIsReadAsTheLibraryReadsIt(t *testing.T) {
	if !agreeWithLibrary(t, simpleInventory) {
		t.Fatal("an ordinary inventory is not taken for simple")
	}
	pieces := append(strings.Split(" \n:-#'\"[]{},?&*!|>\\.~%<aé\t\r\u2028", ""), "", ": ", "- ", " #", "\n  ", "\n---", "\n...", "<<: ", "a: b")
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			text := simpleInventory
			for range rapid.IntRange(1, 3).Draw(t, "edits") {
				at := int(rapid.Uint32().Draw(t, "at")*2654435761>>8) % len(text)
				cut := min(len(text), at+rapid.IntRange(0, 3).Draw(t, "cut"))
				text = text[:at] + rapid.SampledFrom(pieces).Draw(t, "piece") + text[cut:]
			}
			agreeWithLibrary(t, text)
		}
	})
}

func FuzzSimple(f *testing.F) {
	testfuzz.Seed(f, simpleInventory, "- a: [b, {c: d}]\n  e:\n- 'f'", "a:\n  b: c # d")
	f.Fuzz(func(t *testing.T, text []byte) { agreeWithLibrary(t, string(text)) })
}
