package debian

import (
	"slices"
	"strings"
	"unicode"
)

const (
	mainSources   = "/etc/apt/sources.list"
	sourcesFolder = "/etc/apt/sources.list.d"
)

var sourceTypes = []string{"deb", "deb-src", "rpm", "rpm-src"}

// parseSource reads a line of a .list file. Its source has single spaces and no comment, and is "" if there is none.
func parseSource(line string) (source string, enabled bool) {
	line, disabled := strings.CutPrefix(strings.TrimSpace(line), "#")
	line, _, _ = strings.Cut(line, "#")
	if words := strings.Fields(line); len(words) > 0 && slices.Contains(sourceTypes, words[0]) {
		return strings.Join(words, " "), !disabled
	}
	return "", false
}

// editSources enables or drops the lines that have a source, and reports whether it is now enabled there.
func editSources(text, source string, wanted bool) (edited string, has bool) {
	var b strings.Builder
	for line := range strings.Lines(text) {
		switch found, enabled := parseSource(line); {
		case found != source, !wanted && !enabled:
			b.WriteString(line)
		case wanted && enabled:
			b.WriteString(line)
			has = true
		case wanted:
			b.WriteString(strings.TrimLeft(line, "# \t"))
			has = true
		}
	}
	return b.String(), has
}

// listName makes a file's name from a source's address, without its options, scheme or credentials.
func listName(source string) string {
	if before, rest, found := strings.Cut(source, "["); found {
		_, after, _ := strings.Cut(rest, "]")
		source = before + after
	}
	words := slices.DeleteFunc(strings.Fields(source), func(word string) bool { return slices.Contains(sourceTypes, word) })
	if len(words) == 0 {
		return ""
	}
	address := words[0]
	for _, mark := range []string{"://", "@"} {
		if _, rest, found := strings.Cut(address, mark); found {
			address = rest
		}
	}
	return strings.Join(strings.FieldsFunc(address, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), "_")
}
