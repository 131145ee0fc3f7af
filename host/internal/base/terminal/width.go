package terminal

import (
	"unicode"

	"golang.org/x/text/width"
)

// Width returns how many columns a line of printable text takes.
func Width(text string) (columns int) {
	for _, r := range text {
		columns += runeWidth(r)
	}
	return columns
}

// Shorten returns text if it fits so many columns, and otherwise its start and two dots.
func Shorten(text string, columns int) string {
	const dots = ".."
	if Width(text) <= columns {
		return text
	}
	room := columns - len(dots)
	for i, r := range text {
		if room -= runeWidth(r); room < 0 {
			return text[:i] + dots[:min(max(columns, 0), len(dots))]
		}
	}
	return ""
}

func runeWidth(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}
