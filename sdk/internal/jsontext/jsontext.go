// Package jsontext writes and reads JSON's strings, and finds where its values end, for all kinds of plugin. It
// stands in for encoding/json, which is slow in Wasm, and which the strategies and callbacks that every run compiles
// must not carry.
package jsontext

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The characters that have a short escape, and the letters of those.
const shortCharacters, shortLetters = "\"\\\b\f\n\r\t/", `"\bfnrt/`

// AppendQuoted appends text as a JSON string. A byte that is not UTF-8 becomes U+FFFD.
func AppendQuoted(out []byte, text string) []byte {
	const digits = "0123456789abcdef"
	out = append(out, '"')
	done := 0
	for i, r := range text {
		if r >= ' ' && r != '"' && r != '\\' && r != utf8.RuneError {
			continue
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		out, done = append(out, text[done:i]...), i+size
		if r == utf8.RuneError {
			out = utf8.AppendRune(out, r)
		} else if short := strings.IndexByte(shortCharacters, byte(r)); short >= 0 {
			out = append(out, '\\', shortLetters[short])
		} else {
			out = append(out, '\\', 'u', '0', '0', digits[r>>4], digits[r&15])
		}
	}
	return append(append(out, text[done:]...), '"')
}

const unitSize = len(`\u0000`)

// Unescape returns the text that stands between the quotes of a valid JSON string. Half a surrogate pair becomes U+FFFD.
func Unescape(text string) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	out := make([]byte, 0, len(text))
	for {
		at := strings.IndexByte(text, '\\')
		if at < 0 || at == len(text)-1 {
			return string(append(out, text...))
		}
		out, text = append(out, text[:at]...), text[at:]
		if short := strings.IndexByte(shortLetters, text[1]); short >= 0 {
			out, text = append(out, shortCharacters[short]), text[2:]
			continue
		}
		r := codeUnit(text)
		text = text[min(unitSize, len(text)):]
		if pair := utf16.DecodeRune(r, codeUnit(text)); pair != utf8.RuneError {
			r, text = pair, text[unitSize:]
		}
		out = utf8.AppendRune(out, r)
	}
}

// codeUnit returns the number in the \u escape that text starts with, if it does.
func codeUnit(text string) rune {
	if len(text) < unitSize || !strings.HasPrefix(text, `\u`) {
		return utf8.RuneError
	}
	n, _ := strconv.ParseUint(text[2:unitSize], 16, 16) // the JSON is valid
	return rune(n)
}
