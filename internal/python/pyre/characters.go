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

func isDigit(r rune) bool  { return r >= '0' && r <= '9' }
func isLetter(r rune) bool { return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' }

func (p *parser) oneOf(set *charSet) *node {
	set.flags = p.flags
	return &node{kind: oneOf, set: set.finish()}
}

func (p *parser) literal(r rune) *node {
	hasCases := p.has(IgnoreCase) && (isLetter(r) || r > unicode.MaxASCII)
	// As bytes, a stray one would also match within a character.
	if hasCases || r >= strayBytes || !utf8.ValidRune(r) {
		return p.oneOf(&charSet{ranges: [][2]rune{{r, r}}})
	}
	return &node{kind: literal, text: utf8.AppendRune(nil, r)}
}

// escape reads what follows a backslash outside brackets.
func (p *parser) escape() (*node, error) {
	if len(p.rest) > 0 && isDigit(p.rest[0]) {
		if n, size, octal := digitEscape(p.rest); !octal {
			p.rest = p.rest[size:]
			return p.backreference(n)
		}
	}
	r, category, err := p.characterEscape()
	if category != noCategory {
		return p.oneOf(&charSet{categories: []int{category}}), nil
	}
	return p.literal(r), err
}

const noCategory = -1

// characterEscape reads an escape that stands for one character, or for the category with an index in categoryLetters.
func (p *parser) characterEscape() (r rune, category int, err error) {
	if len(p.rest) == 0 {
		return 0, noCategory, errors.New("it ends in a backslash")
	}
	if n, size := octalPrefix(p.rest); size > 0 && n <= maxOctal {
		p.rest = p.rest[size:]
		return rune(n), noCategory, nil
	}
	r = p.next()
	if control, ok := controlEscape(r); ok {
		return control, noCategory, nil
	}
	switch category = strings.IndexRune(categoryLetters, r); {
	case r == 'x' || r == 'u' || r == 'U':
		r, err = p.hexEscape(2 << strings.IndexRune("xuU", r))
	case r == 'N':
		err = errors.New(`\N{name} is not supported: write the character, or its code after \u`)
	case category == noCategory && (isLetter(r) || isDigit(r)):
		err = fmt.Errorf(`\%c does not start a valid escape sequence`, r)
	}
	return r, category, err
}

func (p *parser) hexEscape(size int) (rune, error) {
	digits := string(p.rest[:min(size, len(p.rest))])
	n, err := strconv.ParseUint(digits, 16, 32)
	if err != nil || len(digits) < size || n > utf8.MaxRune {
		return 0, fmt.Errorf("an escape needs a character's code as %d hexadecimal digits, not %q", size, digits)
	}
	p.rest = p.rest[size:]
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
func (p *parser) class() (*node, error) {
	set := &charSet{negated: p.accept("^")}
	for first := true; first || !p.accept("]"); first = false {
		low, category, err := p.classMember()
		high := low
		if err == nil && !p.sees("-]") && p.accept("-") {
			var other int
			high, other, err = p.classMember()
			if err == nil && (category != noCategory || other != noCategory || high < low) {
				err = errors.New("a range in [] must go from a character up to another")
			}
		}
		switch {
		case err != nil:
			return nil, err
		case category == noCategory:
			set.ranges = append(set.ranges, [2]rune{low, high})
		default:
			set.categories = append(set.categories, category)
		}
	}
	return p.oneOf(set), nil
}

func (p *parser) classMember() (r rune, category int, err error) {
	switch {
	case len(p.rest) == 0:
		return 0, noCategory, errors.New("a [ is not closed")
	case p.accept(`\`):
		return p.characterEscape()
	}
	return p.next(), noCategory, nil
}
