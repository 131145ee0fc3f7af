package pyre

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxOctal = 0o377

// categoryLetters are the escapes that stand for a kind of character. The tables give their members in that order.
const categoryLetters = "dDsSwW"

var (
	asciiCategories = [...]string{
		`0-9`, `\x00-/:-\x{10ffff}`,
		`\t-\r\x20`, `\x00-\x08\x0e-\x1f!-\x{10ffff}`,
		`0-9A-Z_a-z`, `\x00-/:-@\x5b-\x5e\x60\x7b-\x{10ffff}`,
	}
	unicodeCategories = [...]string{
		`\d`, `\D`,
		`\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000`,
		`\x00-\x08\x0e-\x1b!-\x84\x86-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e` +
			`\u2060-\u2fff\u3001-\x{10ffff}`,
		`\p{L}\p{N}_`,
		`\p{Z}\p{Po}\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{S}\p{M}\p{C}\u203f\u2040\u2054\ufe33\ufe34\ufe4d-\ufe4f\uff3f`,
	}
)

// category returns the members of a kind of character for use between brackets, or "" if letter names none.
func (t *translator) category(letter rune) string {
	switch i := strings.IndexRune(categoryLetters, letter); {
	case i < 0:
		return ""
	case t.has(ASCII):
		return asciiCategories[i]
	default:
		return unicodeCategories[i]
	}
}

func isDigit(r rune) bool  { return r >= '0' && r <= '9' }
func isLetter(r rune) bool { return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' }

func quote(r rune) string {
	if isLetter(r) || isDigit(r) {
		return string(r)
	}
	return `\x{` + strconv.FormatInt(int64(r), 16) + `}`
}

func (t *translator) literal(r rune) string {
	if others := t.otherCases(r, r); others != "" {
		return "[" + quote(r) + others + "]"
	}
	return quote(r)
}

// otherCases lists, under IgnoreCase, the characters outside a range that are another case of one inside it.
func (t *translator) otherCases(low, high rune) string {
	if !t.has(IgnoreCase) {
		return ""
	}
	lastCased := rune(unicode.CaseRanges[len(unicode.CaseRanges)-1].Hi)
	if t.has(ASCII) {
		lastCased = 'z'
	}
	var others strings.Builder
	for r := low; r <= min(high, lastCased); r++ {
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			if (other < low || other > high) && other <= lastCased {
				others.WriteString(quote(other))
			}
		}
	}
	return others.String()
}

// escape reads what follows a backslash outside brackets.
func (t *translator) escape() (string, error) {
	if len(t.rest) > 0 && isDigit(t.rest[0]) {
		if n, size, octal := digitEscape(t.rest); !octal {
			t.rest = t.rest[size:]
			return t.backreference(n)
		}
	}
	r, members, err := t.characterEscape()
	if members != "" {
		return "[" + members + "]", nil
	}
	return t.literal(r), err
}

// characterEscape reads an escape that stands for one character, or for the members of a category.
func (t *translator) characterEscape() (r rune, members string, err error) {
	if len(t.rest) == 0 {
		return 0, "", errors.New("it ends in a backslash")
	}
	if n, size := octalPrefix(t.rest); size > 0 && n <= maxOctal {
		t.rest = t.rest[size:]
		return rune(n), "", nil
	}
	r = t.next()
	if control, ok := controlEscape(r); ok {
		return control, "", nil
	}
	switch members = t.category(r); {
	case r == 'x' || r == 'u' || r == 'U':
		r, err = t.hexEscape(2 << strings.IndexRune("xuU", r))
	case r == 'N':
		err = errors.New(`\N{name} is not supported: write the character, or its code after \u`)
	case members == "" && (isLetter(r) || isDigit(r)):
		err = fmt.Errorf(`\%c does not start a valid escape sequence`, r)
	}
	return r, members, err
}

func (t *translator) hexEscape(size int) (rune, error) {
	digits := string(t.rest[:min(size, len(t.rest))])
	n, err := strconv.ParseUint(digits, 16, 32)
	if err != nil || len(digits) < size || n > utf8.MaxRune {
		return 0, fmt.Errorf("an escape needs a character's code as %d hexadecimal digits, not %q", size, digits)
	}
	t.rest = t.rest[size:]
	return rune(n), nil
}

func controlEscape(letter rune) (rune, bool) {
	i := strings.IndexRune("abtnvfr", letter)
	return '\a' + rune(i), i >= 0
}

// octalPrefix reads up to three octal digits.
func octalPrefix(text []rune) (n, size int) {
	for ; size < min(len(text), 3) && text[size] >= '0' && text[size] <= '7'; size++ {
		n = n*8 + int(text[size]-'0')
	}
	return n, size
}

// digitEscape reads the digits after a backslash. They are a character's code if they start with 0 or are three
// octal ones, and otherwise up to two of them are a group's number.
func digitEscape(text []rune) (n, size int, octal bool) {
	if n, size = octalPrefix(text); text[0] == '0' || size == 3 {
		return n, size, true
	}
	if len(text) > 1 && isDigit(text[1]) {
		return int(text[0]-'0')*10 + int(text[1]-'0'), 2, false
	}
	return int(text[0] - '0'), 1, false
}

// class reads what follows an opening square bracket.
func (t *translator) class() (string, error) {
	out := []byte{'['}
	if t.accept("^") {
		out = append(out, '^')
	}
	for first := true; first || !t.accept("]"); first = false {
		low, members, err := t.classMember()
		high := low
		if err == nil && !t.sees("-]") && t.accept("-") {
			var more string
			if high, more, err = t.classMember(); err == nil && (members+more != "" || high < low) {
				err = errors.New("a range in [] must go from a character up to another")
			}
		}
		if err != nil {
			return "", err
		}
		if members == "" {
			members = quote(low) + "-" + quote(high) + t.otherCases(low, high)
		}
		out = append(out, members...)
	}
	return string(out) + "]", nil
}

func (t *translator) classMember() (r rune, members string, err error) {
	switch {
	case len(t.rest) == 0:
		return 0, "", errors.New("a [ is not closed")
	case t.accept(`\`):
		return t.characterEscape()
	}
	return t.next(), "", nil
}
