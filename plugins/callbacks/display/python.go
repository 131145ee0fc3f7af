package display

import (
	"strings"

	"github.com/playwarden/playwarden/sdk/callback"
)

// python returns a value as Python prints it.
func python(v callback.Value) string {
	var parts []string
	switch {
	case v == "true":
		return "True"
	case v == "false":
		return "False"
	case v == "null" || v == "":
		return "None"
	case v.IsArray():
		for item := range v.Items() {
			parts = append(parts, pythonItem(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case v.IsObject():
		for key, item := range v.Members() {
			parts = append(parts, pythonQuote(key)+": "+pythonItem(item))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return v.Text()
}

// pythonItem is python for a value inside a list or a mapping, where a string has quotes.
func pythonItem(v callback.Value) string {
	if v.IsString() {
		return pythonQuote(v.Text())
	}
	return python(v)
}

// pythonQuote leaves other control characters to the screen, which escapes them in all that it prints.
func pythonQuote(text string) string {
	quote := "'"
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		quote = `"`
	}
	for _, escape := range [][2]string{{`\`, `\\`}, {quote, `\` + quote}, {"\n", `\n`}, {"\r", `\r`}, {"\t", `\t`}} {
		text = strings.ReplaceAll(text, escape[0], escape[1])
	}
	return quote + text + quote
}
