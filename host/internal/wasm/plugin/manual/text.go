// Package manual describes a plugin to people and to tools, from its manifest alone.
package manual

import (
	"strings"

	"github.com/playwarden/playwarden/internal/printable"
)

const (
	width  = 100
	indent = "    "
)

// page is a text in the making.
type page struct{ strings.Builder }

// verbatim adds lines as they are, but for characters that do not print.
func (p *page) verbatim(margin, text string) {
	for line := range strings.Lines(text) {
		p.WriteString(strings.TrimRight(margin+printable.Blank(line), " ") + "\n")
	}
}

// wrapped adds each line of the text as a paragraph.
func (p *page) wrapped(margin, text string) {
	for paragraph := range strings.Lines(text) {
		line := margin
		for word := range strings.FieldsSeq(printable.Line(paragraph)) {
			if line != margin && len(line)+len(word) > width {
				p.verbatim("", line)
				line = margin
			}
			line += word + " "
		}
		p.verbatim("", line+"\n")
	}
}

// list adds a labelled list, unless it is empty.
func list[T ~string | ~[]byte](p *page, margin, label string, items []T) {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	if len(words) > 0 {
		p.wrapped(margin, printable.Line(label+": "+strings.Join(words, ", ")))
	}
}

func (p *page) heading(title string) { p.WriteString("\n" + title + "\n") }

// Wrap returns a text as pages show it: each line a paragraph behind a margin, without characters that do not print.
func Wrap(margin, text string) string {
	var p page
	p.wrapped(margin, text)
	return p.String()
}
