package printable

import (
	"strings"
	"unicode"
)

// Blank returns text with a space for each character that does not print, tabs and line endings included. It suits
// prose that a stranger wrote, where Text suits output in which every character counts.
func Blank(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text)
}

// Line is Blank with one space between words, and none around them.
func Line(text string) string { return strings.Join(strings.Fields(Blank(text)), " ") }
