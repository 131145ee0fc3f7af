package pyre

import "unicode/utf8"

// strayBytes is where a byte that is not UTF-8 goes, in a private plane, so that it equals only itself.
const strayBytes = 0x10fe00

// firstRune returns the character that a text starts with, and its size.
func firstRune(text string) (rune, int) {
	r, size := utf8.DecodeRuneInString(text)
	if r == utf8.RuneError && size == 1 {
		r = strayBytes + rune(text[0])
	}
	return r, size
}

func appendRunes(runes []rune, text string) []rune {
	for text != "" {
		r, size := firstRune(text)
		runes, text = append(runes, r), text[size:]
	}
	return runes
}

// stepBack returns the offset of the character that ends at an offset above zero.
func stepBack(text string, at int) int {
	if text[at-1] < utf8.RuneSelf {
		return at - 1
	}
	_, size := utf8.DecodeLastRuneInString(text[:at])
	return at - size
}
