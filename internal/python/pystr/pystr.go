// Package pystr holds the operations on Python's strings that differ from Go's, for methods and filters to share.
package pystr

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Lower is str.lower, which may change the number of characters.
func Lower(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

// Upper is str.upper, which may change the number of characters.
func Upper(s string) string {
	if isASCII(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

// Capitalize is str.capitalize.
func Capitalize(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	if isASCII(s[:size]) {
		return Upper(s[:size]) + Lower(s[size:])
	}
	return cases.Title(language.Und).String(s[:size]) + Lower(s[size:])
}

// IsLower is str.islower: there are cased characters, and all are lower case.
func IsLower(s string) bool { return onlyCase(s, unicode.IsLower, unicode.IsUpper) }

// IsUpper is str.isupper.
func IsUpper(s string) bool { return onlyCase(s, unicode.IsUpper, unicode.IsLower) }

func onlyCase(s string, wanted, other func(rune) bool) bool {
	return strings.ContainsFunc(s, wanted) && !strings.ContainsFunc(s, other) && !strings.ContainsFunc(s, unicode.IsTitle)
}

// IsSpace reports whether Python counts r as white space.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

// Strip is str.strip without an argument.
func Strip(s string) string { return strings.TrimFunc(s, IsSpace) }

// Split is str.split. An empty separator means runs of white space, and a negative limit on the cuts means none.
func Split(s, separator string, limit int) []string {
	if limit < 0 || limit > len(s) {
		limit = len(s)
	}
	if separator != "" {
		return strings.SplitN(s, separator, min(limit, strings.Count(s, separator))+1)
	}
	var parts []string
	for {
		if s = strings.TrimLeftFunc(s, IsSpace); s == "" {
			return parts
		}
		end := strings.IndexFunc(s, IsSpace)
		if end < 0 || len(parts) == limit {
			return append(parts, s)
		}
		parts, s = append(parts, s[:end]), s[end:]
	}
}

// SplitLines is str.splitlines.
func SplitLines(s string, keepEnds bool) []string {
	if s == "" {
		return nil
	}
	lines := make([]string, 0, strings.Count(s, "\n")+1)
	for s != "" {
		end := strings.IndexAny(s, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if end < 0 {
			return append(lines, s)
		}
		_, size := utf8.DecodeRuneInString(s[end:])
		if strings.HasPrefix(s[end:], "\r\n") {
			size = 2
		}
		next := end + size
		if keepEnds {
			end = next
		}
		lines, s = append(lines, s[:end]), s[next:]
	}
	return lines
}

// Center is str.center. The fill is one character.
func Center(s string, width int, fill string) string {
	margin := max(width-utf8.RuneCountInString(s), 0)
	left := margin/2 + margin&width&1
	return strings.Repeat(fill, left) + s + strings.Repeat(fill, margin-left)
}
