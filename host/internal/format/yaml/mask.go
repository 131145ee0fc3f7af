package yaml

import (
	"strings"

	goyaml "gopkg.in/yaml.v3"
)

// masks are unused characters that stand in for two things that the library refuses although they are valid: the
// backslash of the escape \/, and a question mark inside a plain scalar in flow style. One character replaces one,
// so positions stay right.
type masks struct{ backslash, question string }

func mask(text string) (string, masks) {
	next := rune(0xf0000)
	unused := func() string {
		for next++; strings.ContainsRune(text, next); next++ {
			continue
		}
		return string(next)
	}
	m := masks{unused(), unused()}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], `\\`):
			out.WriteString(`\\`)
			i++
		case strings.HasPrefix(text[i:], `\/`):
			out.WriteString(m.backslash)
		case text[i] == '?' && !startsToken(text[:i]):
			out.WriteString(m.question)
		default:
			out.WriteByte(text[i])
		}
	}
	return out.String(), m
}

// startsToken reports whether a question mark after this text may be the indicator of a key.
func startsToken(before string) bool {
	trimmed := strings.TrimRight(before, " \t")
	if trimmed == "" {
		return true
	}
	last := trimmed[len(trimmed)-1:]
	return strings.ContainsAny(last, "\r\n[{,") || trimmed != before && strings.ContainsAny(last, "-:?")
}

func (m masks) restore(node *goyaml.Node) {
	backslash := `\`
	if node.Style&goyaml.DoubleQuotedStyle != 0 {
		backslash = ""
	}
	node.Value = strings.ReplaceAll(strings.ReplaceAll(node.Value, m.question, "?"), m.backslash, backslash)
	for _, child := range node.Content {
		m.restore(child)
	}
}
