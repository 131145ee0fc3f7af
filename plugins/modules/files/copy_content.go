package main

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/shared/pytext"
)

// contentText is the option content. A list or a mapping becomes JSON as Python writes it.
type contentText string

func (c *contentText) UnmarshalJSON(data []byte) error {
	switch text := string(data); {
	case data[0] == '"':
		content, err := unquoteBytes(text[1 : len(text)-1])
		*c = contentText(content)
		return err
	case text == "true" || text == "false":
		*c = contentText(strings.ToUpper(text[:1]) + text[1:])
	default:
		*c = contentText(pytext.Dumps(data))
	}
	return nil
}

// unquoteBytes decodes the inside of a JSON string in which a lone escape from \udc80 to \udcff stands for a byte.
func unquoteBytes(text string) (string, error) {
	const escapeLength = len(`\udc80`)
	var out strings.Builder
	start := 0
	flush := func(end int) error {
		var part string
		err := json.Unmarshal([]byte(`"`+text[start:end]+`"`), &part)
		out.WriteString(part)
		return err
	}
	for i := 0; i+escapeLength <= len(text); i++ {
		if text[i] != '\\' {
			continue
		}
		unit, err := strconv.ParseUint(text[i+2:i+escapeLength], 16, 16)
		switch {
		case text[i+1] != 'u' || err != nil:
			i++
		case unit >= 0xd800 && unit < 0xdc00:
			i += 2*escapeLength - 1
		case unit >= 0xdc80 && unit <= 0xdcff:
			if err := flush(i); err != nil {
				return "", err
			}
			out.WriteByte(byte(unit))
			start = i + escapeLength
		}
	}
	err := flush(len(text))
	return out.String(), err
}
