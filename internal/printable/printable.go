// Package printable makes text from a target safe to show on a terminal.
package printable

import (
	"strings"
	"unicode/utf8"
)

// Text returns text with each control character written as JSON's escape for it, so that it cannot move the cursor or
// command the terminal. So is each character that reorders the rest of its line. Tabs and line endings stay. A byte
// that is not UTF-8 becomes the replacement character.
func Text(text string) string {
	const digits = "0123456789abcdef"
	var out []byte
	from := 0
	for i := plainPrefix(text); i < len(text); {
		if c := text[i]; c >= ' ' && c <= '~' || c == '\n' || c == '\t' || strings.HasPrefix(text[i:], "\r\n") {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if r < 0xa0 || reorders(r) {
			out = append(append(out, text[from:i]...), '\\', 'u', digits[r>>12], digits[r>>8&15], digits[r>>4&15], digits[r&15])
			from = i + size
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

// reorders reports whether r is one of Unicode's embeddings, overrides and isolates for right-to-left text.
func reorders(r rune) bool { return r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069 }

// plainPrefix returns the size of a start of text that is all printable ASCII. It tests eight bytes at a time, which
// matters under Wasm.
func plainPrefix(text string) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	i := 0
	for ; i+8 <= len(text); i += 8 {
		b := text[i : i+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		if (word|(word+ones)|(word-' '*ones))&tops != 0 {
			break
		}
	}
	return i
}
