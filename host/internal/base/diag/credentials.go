package diag

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// credential matches a key whose name suggests a secret, with its value in YAML, in JSON or as key=value.
var credential = regexp.MustCompile(`(?i)(\w*(?:pass(?:wd|word|phrase)?|secret|token|(?:private|api|secret)_key))["']?` +
	`(?:\s*=\s*((?:"(?:[^"\\]|\\.)*"?|'[^']*'?|\S)+)|\s*:\s*("(?:[^"\\]|\\.)*"|\S.*))`)

var login = regexp.MustCompile(`://([^\s"/?#:@]*:[^\s"/?#]+)@(sha256:)?`)

// Logins yields where the "user:password" of each URL in a text starts and ends. An image's tag and digest are none.
func Logins(text string) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		if !strings.Contains(text, "@") {
			return
		}
		for _, at := range login.FindAllStringSubmatchIndex(text, -1) {
			if at[4] < 0 && !yield(at[2], at[3]) {
				return
			}
		}
	}
}

// withoutCredentials masks the passwords in a source line, which may be quoted before anyone knows them for secrets.
// A template stays. It also returns where the character at an index has gone.
func withoutCredentials(line string, col int) (string, int) {
	var logins, values [][2]int
	for from, to := range Logins(line) {
		if !strings.Contains(line[from:to], "{{") {
			logins = append(logins, [2]int{from, to})
		}
	}
	line, col = masked(line, col, logins)
	for _, at := range credential.FindAllStringSubmatchIndex(line, -1) {
		from, to := max(at[4], at[6]), max(at[5], at[7])
		isTemplate, isComparison := strings.HasPrefix(strings.TrimLeft(line[from:to], `"'`), "{{"), line[from:to] == "="
		if !isTemplate && !isComparison && line[at[2]:at[3]] != "update_password" {
			values = append(values, [2]int{from, to})
		}
	}
	return masked(line, col, values)
}

// masked puts a mask in place of each range of bytes, and moves col along.
func masked(line string, col int, ranges [][2]int) (string, int) {
	const mask = "********"
	for _, at := range slices.Backward(ranges) {
		from, to := at[0], at[1]
		if start, size := utf8.RuneCountInString(line[:from]), utf8.RuneCountInString(line[from:to]); col >= start+size {
			col += len(mask) - size
		} else {
			col = min(col, start)
		}
		line = line[:from] + mask + line[to:]
	}
	return line, col
}
