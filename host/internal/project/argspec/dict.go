package argspec

import (
	"regexp"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// toDict takes a dictionary, or a string that spells one as JSON, as Python prints it, or as key=value pairs.
func toDict(v any) (any, bool) {
	text, isText := v.(string)
	switch {
	case !isText:
		return value.AsMap(v)
	case !strings.HasPrefix(text, "{"):
		return parsePairs(text)
	}
	parsed, err := value.ParseJSON([]byte(text))
	if err != nil {
		parsed, err = value.ParseJSON([]byte(pythonToken.ReplaceAllStringFunc(text, jsonToken)))
	}
	return parsed, err == nil
}

// pythonToken matches the parts of a Python literal that JSON writes differently, and strings, which may hold those.
var pythonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\b(?:True|False|None)\b|,\s*[\]})]|[()]`)

var (
	jsonWords   = map[string]string{"True": "true", "False": "false", "None": "null", "(": "[", ")": "]", "]": "]", "}": "}"}
	jsonEscapes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`, `\x`, `\u00`)
)

func jsonToken(token string) string {
	switch last := len(token) - 1; token[0] {
	case '"', '\'':
		return `"` + jsonEscapes.Replace(token[1:last]) + `"`
	case ',':
		return jsonWords[token[last:]]
	}
	return jsonWords[token]
}

func parsePairs(text string) (any, bool) {
	pairs := value.NewMap(0)
	for _, field := range splitFields(strings.TrimSpace(text)) {
		key, v, ok := strings.Cut(field, "=")
		if !ok {
			return nil, false
		}
		pairs.Set(key, v)
	}
	return pairs, pairs.Len() > 0
}

// splitFields splits text at the spaces and commas that no quote or backslash protects.
func splitFields(text string) []string {
	var (
		fields  []string
		field   strings.Builder
		quote   rune
		escaped bool
	)
	end := func() {
		if field.Len() > 0 {
			fields = append(fields, field.String())
			field.Reset()
		}
	}
	for _, r := range text {
		switch {
		case escaped:
			field.WriteRune(r)
			escaped = false
		case r == '\\':
			escaped = true
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == ' ' || r == ','):
			end()
		default:
			field.WriteRune(r)
		}
	}
	end()
	return fields
}
