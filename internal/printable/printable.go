// Package printable makes text from a target safe to show on a terminal.
package printable

import (
	"strings"
	"unicode/utf8"
)

// Text returns text with each control character written as JSON's escape for it, so that it cannot move the cursor or
// command the terminal. Tabs and line endings stay. A byte that is not UTF-8 becomes the replacement character.
func Text(text string) string {
	const digits = "0123456789abcdef"
	var out []byte
	from := 0
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c <= '~' || c == '\n' || c == '\t' || strings.HasPrefix(text[i:], "\r\n") {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if r < 0xa0 {
			out, from = append(append(out, text[from:i]...), '\\', 'u', '0', '0', digits[r>>4], digits[r&15]), i+size
		} else if size == 1 {
			out, from = utf8.AppendRune(append(out, text[from:i]...), r), i+size
		}
		i += size
	}
	if out == nil {
		return text
	}
	return string(append(out, text[from:]...))
}
