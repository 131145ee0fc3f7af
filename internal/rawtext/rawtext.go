// Package rawtext carries bytes that are not UTF-8, as old file names have, through JSON, which would replace them.
//
// Each such byte is written as two of the code points that Unicode sets aside for a program's own use: U+FDD0 plus its
// upper four bits, then U+FDE0 plus its lower four. Text stays as it is, so modules split and join escaped paths as
// they do any other.
package rawtext

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	upperBase, lowerBase = 0xfdd0, 0xfde0
	// lead starts the UTF-8 form of every code point that is used here.
	lead = "\xef\xb7"
)

// Escape returns valid UTF-8, from which Unescape restores every byte.
func Escape(raw string) string {
	if utf8.ValidString(raw) && !strings.Contains(raw, lead) {
		return raw
	}
	var out strings.Builder
	for raw != "" {
		r, size := utf8.DecodeRuneInString(raw)
		if r == utf8.RuneError && size == 1 || upperBase <= r && r < lowerBase+16 {
			for _, b := range []byte(raw[:size]) {
				out.WriteRune(upperBase + rune(b>>4))
				out.WriteRune(lowerBase + rune(b&15))
			}
		} else {
			out.WriteString(raw[:size])
		}
		raw = raw[size:]
	}
	return out.String()
}

// Unescape undoes Escape.
func Unescape(text string) string {
	return replace(text, func(out *strings.Builder, b byte) { out.WriteByte(b) })
}

// UnescapeJSON rewrites the escaped bytes in a JSON text as \udc80 to \udcff, which is how Python writes them.
func UnescapeJSON(text string) string {
	return replace(text, func(out *strings.Builder, b byte) { fmt.Fprintf(out, `\udc%02x`, b) })
}

func replace(text string, write func(*strings.Builder, byte)) string {
	if !strings.Contains(text, lead) {
		return text
	}
	var out strings.Builder
	for text != "" {
		upper, size := utf8.DecodeRuneInString(text)
		lower, more := utf8.DecodeRuneInString(text[size:])
		// ASCII is never escaped. Accepting it would give a slash a second spelling, which checks of paths would miss.
		if upperBase+8 <= upper && upper < upperBase+16 && lowerBase <= lower && lower < lowerBase+16 {
			write(&out, byte(upper-upperBase)<<4|byte(lower-lowerBase))
			size += more
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}
