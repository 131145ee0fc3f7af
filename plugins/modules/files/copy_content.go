package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"
)

// contentText is the option content. A list or a mapping becomes JSON as Python writes it.
type contentText string

func (c *contentText) UnmarshalJSON(data []byte) error {
	switch text := string(data); {
	case data[0] == '"':
		return json.Unmarshal(data, (*string)(c))
	case text == "true" || text == "false":
		*c = contentText(strings.ToUpper(text[:1]) + text[1:])
	default:
		*c = contentText(spacedASCII(text))
	}
	return nil
}

// spacedASCII rewrites compact JSON with a space after each comma and colon, and with all but ASCII escaped.
func spacedASCII(compact string) string {
	var (
		out             strings.Builder
		quoted, escaped bool
	)
	for _, r := range compact {
		if r <= '~' {
			out.WriteRune(r)
		} else {
			for _, unit := range utf16.Encode([]rune{r}) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		}
		switch {
		case escaped:
			escaped = false
		case r == '\\':
			escaped = true
		case r == '"':
			quoted = !quoted
		case !quoted && (r == ',' || r == ':'):
			out.WriteByte(' ')
		}
	}
	return out.String()
}
