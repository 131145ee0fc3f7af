package pyre

import "slices"

// Fnmatch reports whether name matches a shell pattern made of *, ?, [abc] and [!abc], as Python's fnmatchcase
// does. A slash, a leading dot and a backslash are all ordinary characters.
func Fnmatch(name, pattern string) bool {
	const usualLength = 64
	text, rest := appendRunes(make([]rune, 0, usualLength), name), appendRunes(make([]rune, 0, usualLength), pattern)
	// On a mismatch, only the last star needs to take one more character.
	var afterStar, starText []rune
	for len(text) > 0 {
		if len(rest) > 0 && rest[0] == '*' {
			rest = rest[1:]
			afterStar, starText = rest, text
		} else if size := matchOne(rest, text[0]); size > 0 {
			text, rest = text[1:], rest[size:]
		} else if len(starText) > 0 {
			starText = starText[1:]
			text, rest = starText, afterStar
		} else {
			return false
		}
	}
	return !slices.ContainsFunc(rest, func(r rune) bool { return r != '*' })
}

// matchOne returns the length of the pattern's first element if that matches r, and zero if not.
func matchOne(pattern []rune, r rune) int {
	if len(pattern) == 0 {
		return 0
	}
	if pattern[0] == '[' && len(pattern) > 2 {
		first := 1
		if pattern[1] == '!' {
			first = 2
		}
		if i := slices.Index(pattern[first+1:], ']'); i >= 0 {
			if end := first + 1 + i; inSet(pattern[first:end], r) == (first == 1) {
				return end + 1
			}
			return 0
		}
	}
	if pattern[0] == '?' || pattern[0] == r {
		return 1
	}
	return 0
}

func inSet(set []rune, r rune) bool {
	for len(set) > 0 {
		low, high := set[0], set[0]
		if set = set[1:]; len(set) > 1 && set[0] == '-' {
			high, set = set[1], set[2:]
		}
		if r >= low && r <= high {
			return true
		}
	}
	return false
}
