// Package keyvalue reads the "key=value key=value" form of arguments and variables.
package keyvalue

import (
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Rest is the key under which Parse keeps the text that is not a pair.
const Rest = "_raw_params"

// Parse splits text that the user wrote into pairs. Each value is a string or a template. If isKey is not nil, only
// the keys that it accepts start a pair. The other words go under Rest, spaced as they were written.
func Parse(text string, pos diag.Pos, isKey func(string) bool) (*value.Map, error) {
	words, err := split(text)
	if err != nil {
		return nil, diag.At(pos, err).WithHint("close it, or write the arguments as a mapping")
	}
	pairs := value.NewMap(len(words))
	var rest strings.Builder
	for _, w := range words {
		key, v, ok := pair(w.text)
		switch {
		case ok && (isKey == nil || isKey(key)):
			pairs.SetAt(key, value.Trust(v, pos), pos, pos)
		case !ok && strings.Contains(w.text, `\=`):
			rest.WriteString(strings.ReplaceAll(w.text, `\=`, "=") + w.after)
		default:
			rest.WriteString(w.text + w.after)
		}
	}
	if remaining := strings.TrimRight(rest.String(), " "); strings.TrimSpace(remaining) != "" {
		pairs.SetAt(Rest, value.Trust(remaining, pos), pos, pos)
	}
	return pairs, nil
}

// pair cuts a word at its first equals sign that is neither escaped nor inside a template.
func pair(word string) (key, v string, ok bool) {
	for i := 1; i < len(word); i++ {
		if word[i] != '=' || word[i-1] == '\\' {
			continue
		}
		key = word[:i]
		if strings.Count(key, "{{")+strings.Count(key, "{%") > strings.Count(key, "}}")+strings.Count(key, "%}") {
			continue
		}
		return key, unquote(strings.TrimSpace(unescape(word[i+1:]))), true
	}
	return "", "", false
}

func unquote(text string) string {
	last := len(text) - 1
	if last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') && text[last-1] != '\\' {
		return text[1:last]
	}
	return text
}

// unescape replaces Python's backslash escapes. One that is unknown stays as it is.
func unescape(text string) string {
	const simple, meaning = `\'"abfnrtv`, "\\'\"\a\b\f\n\r\t\v"
	hexDigits := map[byte]int{'x': 2, 'u': 4, 'U': 8}
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			if k := strings.IndexByte(simple, text[i+1]); k >= 0 {
				out.WriteByte(meaning[k])
				i++
				continue
			}
			if end := i + 2 + hexDigits[text[i+1]]; end <= len(text) {
				if code, err := strconv.ParseUint(text[i+2:end], 16, 31); err == nil {
					out.WriteRune(rune(code))
					i = end - 1
					continue
				}
			}
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
