package secrets

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// forms returns the spellings under which a secret may turn up.
func forms(text string) []string {
	trimmed := strings.TrimSpace(text)
	if len(trimmed) < Shortest {
		return nil
	}
	all := quotings(trimmed)
	for _, once := range all[1:] {
		all = append(all, quotings(once)...)
	}
	escaped := url.QueryEscape(trimmed)
	percent := strings.ReplaceAll(escaped, "+", "%20")
	all = append(all, escaped, percent, strings.ReplaceAll(percent, "%2F", "/"), html.EscapeString(trimmed),
		unquoted.Replace(trimmed), strings.TrimRight(trimmed, `\`))
	all = append(all, inBase64(text)...)
	if strings.Contains(trimmed, "\n") {
		for line := range strings.Lines(trimmed) {
			line = strings.TrimSpace(line)
			if utf8.RuneCountInString(line) >= shortestPart {
				all = append(all, quotings(line)...)
			}
		}
	}
	return all
}

// unquoted does roughly what splitting a command line does to a secret in it.
var unquoted = strings.NewReplacer(`'`, "", `"`, "", `\`, "")

// quotings returns text, and what stands between the quotes in Python, Go, JSON, YAML and the shell.
func quotings(text string) []string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`'"\<>&`, r) }) {
		return []string{text}
	}
	ascii, _ := value.AppendJSON(nil, text, value.JSONOptions{ASCII: true})
	unicode, _ := value.AppendJSON(nil, text, value.JSONOptions{})
	forHTML, _ := json.Marshal(text)
	// Python escapes a single quote only in a text that also has a double one.
	amongQuotes := value.Repr(text + `"`)
	all := []string{amongQuotes[1 : len(amongQuotes)-2], strings.ReplaceAll(text, "'", `'"'"'`), strings.ReplaceAll(text, "'", "''")}
	for _, quoted := range []string{value.Repr(text), strconv.Quote(text), string(ascii), string(unicode), string(forHTML)} {
		all = append(all, quoted[1:len(quoted)-1])
	}
	slices.Sort(all)
	return append([]string{text}, slices.Compact(all)...)
}

// inBase64 returns text in base64, and for each of the three places where it may start in longer data, the characters
// that depend on it alone.
func inBase64(text string) []string {
	all := []string{base64.StdEncoding.EncodeToString([]byte(text))}
	text = strings.TrimSpace(text)
	for before := 0; before < 3 && len(text) >= shortestPart; before++ {
		encoded := base64.StdEncoding.EncodeToString(append(make([]byte, before), text...))
		all = append(all, encoded[(8*before+5)/6:8*(before+len(text))/6])
	}
	return all
}
