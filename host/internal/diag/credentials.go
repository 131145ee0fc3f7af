package diag

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// credential matches a key whose name suggests a secret, with its value in YAML, in JSON or as key=value.
var credential = regexp.MustCompile(`(?i)(\w*(?:pass(?:wd|word|phrase)?|secret|token|(?:private|api|secret)_key))["']?` +
	`(?:\s*=\s*((?:"(?:[^"\\]|\\.)*"?|'[^']*'?|\S)+)|\s*:\s*("(?:[^"\\]|\\.)*"|\S.*))`)

// withoutCredentials masks the passwords in a source line, which may be quoted before anyone knows them for secrets.
// A template stays. It also returns where the character at an index has gone.
func withoutCredentials(line string, col int) (string, int) {
	const mask = "********"
	found := credential.FindAllStringSubmatchIndex(line, -1)
	for i := len(found) - 1; i >= 0; i-- {
		at := found[i]
		from, to := max(at[4], at[6]), max(at[5], at[7])
		if strings.HasPrefix(strings.TrimLeft(line[from:to], `"'`), "{{") || line[at[2]:at[3]] == "update_password" {
			continue
		}
		if start, size := utf8.RuneCountInString(line[:from]), utf8.RuneCountInString(line[from:to]); col >= start+size {
			col += len(mask) - size
		} else {
			col = min(col, start)
		}
		line = line[:from] + mask + line[to:]
	}
	return line, col
}
