// Package pytext writes an option's JSON value as Python would, where a server or a program gets to see it.
package pytext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"
)

// String returns a value's text, and whether it is a string.
func String(raw json.RawMessage) (text string, isString bool) {
	isString = bytes.HasPrefix(raw, []byte(`"`)) && json.Unmarshal(raw, &text) == nil
	return text, isString
}

// IsJSON reports whether json.loads takes a text. Unlike JSON itself, that knows NaN and Infinity.
func IsJSON(text string) bool {
	// Where a word may stand, null may too, and in a string the change does no harm.
	return json.Valid([]byte(strings.NewReplacer("-Infinity", " null", "Infinity", " null", "NaN", " null").Replace(text)))
}

// IsNone reports whether a value is null or absent.
func IsNone(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }

// Str returns a scalar as str does, and a list or dict as JSON.
func Str(raw json.RawMessage) string {
	if text, isString := String(raw); isString {
		return text
	}
	switch string(raw) {
	case "true":
		return "True"
	case "false":
		return "False"
	case "null", "":
		return "None"
	}
	return string(Dumps(raw))
}

// Items returns the items of a list, and any other value as the only item.
func Items(raw json.RawMessage) (items []json.RawMessage, isList bool) {
	if bytes.HasPrefix(raw, []byte("[")) && json.Unmarshal(raw, &items) == nil {
		return items, true
	}
	return []json.RawMessage{raw}, false
}

// withoutHTMLEscapes undoes what encoding/json does to raw JSON on its way here. Python writes these as they are. The
// first pair steps over an escaped backslash.
var withoutHTMLEscapes = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// Dumps lays out JSON as json.dumps does: in ASCII, with a space after each comma and colon.
func Dumps(raw json.RawMessage) (out []byte) {
	quoted, escaped := false, false
	for _, r := range withoutHTMLEscapes.Replace(string(raw)) {
		switch {
		case r > '~':
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		case !quoted && r <= ' ':
		case !quoted && (r == ',' || r == ':'):
			out = append(out, byte(r), ' ')
		default:
			out = append(out, byte(r))
		}
		quoted = quoted != (r == '"' && !escaped)
		escaped = r == '\\' && !escaped
	}
	return out
}
