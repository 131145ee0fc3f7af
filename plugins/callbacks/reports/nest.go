package main

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/playwarden/playwarden/plugins/callbacks/display"
	"github.com/playwarden/playwarden/sdk/callback"
)

// render returns JSON with sorted keys, in ASCII. With an indent of zero, it is on one line.
func render(v callback.Value, indent, depth int) string {
	text := display.JSON(v, cmp.Or(indent, display.Compact), depth)
	var out strings.Builder
	for {
		at := strings.IndexFunc(text, func(r rune) bool { return r > '~' })
		if at < 0 {
			return out.String() + text
		}
		rest := strings.TrimLeftFunc(text[at:], func(r rune) bool { return r > '~' })
		out.WriteString(text[:at])
		for _, unit := range utf16.Encode([]rune(text[at : len(text)-len(rest)])) {
			out.WriteString(`\u` + strconv.FormatUint(0x10000|uint64(unit), 16)[1:])
		}
		text = rest
	}
}

// nest prints a JSON document piece by piece, laid out as render would.
type nest struct {
	indent, depth int
	// filled says that the innermost container has something in it.
	filled bool
}

// rendered prints the next thing in a container. In an array, the key is empty.
func (w *nest) rendered(key, text string) {
	if w.filled {
		callback.Print(",")
	}
	if w.depth > 0 {
		w.newline()
	}
	if key != "" {
		callback.Print(render(callback.Quote(key), 0, 0) + ":" + strings.Repeat(" ", min(w.indent, 1)))
	}
	callback.Print(text)
	w.filled = true
}

func (w *nest) member(key string, v callback.Value) { w.rendered(key, render(v, w.indent, w.depth)) }

func (w *nest) open(key, bracket string) {
	w.rendered(key, bracket)
	w.depth, w.filled = w.depth+1, false
}

func (w *nest) close(bracket string) {
	w.depth--
	if w.filled {
		w.newline()
	}
	callback.Print(bracket)
	w.filled = true
}

func (w *nest) newline() {
	if w.indent > 0 {
		callback.Print("\n" + strings.Repeat(" ", w.depth*w.indent))
	}
}
