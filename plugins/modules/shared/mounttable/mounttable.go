// Package mounttable reads and writes the lines of fstab, and of the kernel's list of mounts, which has the same form.
package mounttable

import (
	"slices"
	"strconv"
	"strings"
)

// Entry is one line, with its escapes undone. Dump and Passno are empty if it leaves them out.
type Entry struct{ Source, Point, Type, Options, Dump, Passno string }

// Parse reads a line, and reports whether it is an entry. A comment may follow one.
func Parse(line string) (e Entry, ok bool) {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) })
	if i := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); i >= 0 {
		words = words[:i]
	}
	const least = 4
	fields := []*string{&e.Source, &e.Point, &e.Type, &e.Options, &e.Dump, &e.Passno}
	if len(words) < least || len(words) > len(fields) {
		return e, false
	}
	for i, word := range words {
		*fields[i] = Unescape(word)
	}
	return e, true
}

var escapes = strings.NewReplacer(`\`, `\134`, " ", `\040`, "\t", `\011`, "\n", `\012`, "&", `\046`)

// String writes the entry as a line without an end.
func (e Entry) String() string {
	words := []string{e.Source, e.Point, e.Type, e.Options, e.Dump, e.Passno}
	for i, word := range words {
		if words[i] = escapes.Replace(word); strings.HasPrefix(word, "#") {
			words[i] = `\043` + words[i][1:]
		}
	}
	return strings.Join(words, " ")
}

// Unescape replaces each backslash and three octal digits by the byte that they stand for.
func Unescape(word string) string {
	const digits = 3
	parts := strings.Split(word, `\`)
	for i, part := range parts[1:] {
		parts[i+1] = `\` + part
		if code, err := strconv.ParseUint(part[:min(digits, len(part))], 8, 8); err == nil && len(part) >= digits {
			parts[i+1] = string([]byte{byte(code)}) + part[digits:]
		}
	}
	return strings.Join(parts, "")
}
