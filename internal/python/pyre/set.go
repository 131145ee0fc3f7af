package pyre

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// byteSet has a bit for each byte.
type byteSet [4]uint64

const fullWord = ^uint64(0)

var everyByte = byteSet{fullWord, fullWord, fullWord, fullWord}

func (s *byteSet) has(c byte) bool { return s[c>>6]>>(c&63)&1 != 0 }
func (s *byteSet) add(c byte)      { s[c>>6] |= 1 << (c & 63) }

func (s *byteSet) addAll(other *byteSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s *byteSet) meets(other *byteSet) bool {
	return s[0]&other[0]|s[1]&other[1]|s[2]&other[2]|s[3]&other[3] != 0
}

// allows reports whether a match whose first byte is in the set may start at an offset.
func (s *byteSet) allows(text string, at int) bool { return at >= len(text) || s.has(text[at]) }

// categoryLetters are the escapes that stand for a kind of character. An upper-case one stands for all others.
const categoryLetters = "dswDSW"

// asciiCategories holds the ASCII members of \d, \s and \w.
var asciiCategories = [...]byteSet{{0x3ff << '0'}, {0x1f<<'\t' | 1<<' '}, {0x3ff << '0', 0x07fffffe_87fffffe}}

// separators are the control characters that \s takes only without the flag ASCII.
const separators = 0xf << 0x1c

func isWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }

// wideCategories tells the other members of \d, \s and \w.
var wideCategories = [...]func(rune) bool{unicode.IsDigit, unicode.IsSpace, isWord}

// charSet is what one character of a match may be.
type charSet struct {
	ranges [][2]rune
	// categories holds indexes of categoryLetters.
	categories []int
	negated    bool
	flags      Flags

	// ascii has the members below 128. Finish fills it in.
	ascii byteSet
	// rest is set for a set that takes all up to the end of the line, or of the text.
	rest extent
}

type extent uint8

const (
	restOfLine extent = iota + 1
	restOfText
)

var (
	dot    = &charSet{negated: true, ascii: byteSet{fullWord &^ (1 << '\n'), fullWord}, rest: restOfLine}
	dotAll = &charSet{negated: true, ascii: byteSet{fullWord, fullWord}, rest: restOfText}
)

// finish makes the set ready for use, and returns it.
func (s *charSet) finish() *charSet {
	for _, r := range s.ranges {
		for c := r[0]; c <= min(r[1], unicode.MaxASCII); c++ {
			s.ascii.add(byte(c))
		}
	}
	for c := 'a'; c <= 'z' && s.flags&IgnoreCase != 0; c++ {
		if s.hasInRanges(c) {
			s.ascii.add(byte(c))
			s.ascii.add(byte(unicode.ToUpper(c)))
		}
	}
	for _, i := range s.categories {
		kind := i % len(asciiCategories)
		members := asciiCategories[kind]
		if categoryLetters[kind] == 's' && s.flags&ASCII == 0 {
			members[0] |= separators
		}
		if i != kind {
			members = byteSet{^members[0], ^members[1]}
		}
		s.ascii.addAll(&members)
	}
	if s.negated {
		s.ascii = byteSet{^s.ascii[0], ^s.ascii[1]}
	}
	return s
}

// extraCases are letters that Python takes for cases of each other, and Unicode's simple folding does not.
var extraCases = [...]string{"iI\u0130\u0131", "\u0390\u1fd3", "\u03b0\u1fe3", "\ufb05\ufb06"}

// hasInRanges reports whether the ranges have a character, or under IgnoreCase another case of it.
func (s *charSet) hasInRanges(r rune) bool {
	asciiOnly := s.flags&ASCII != 0
	has := func(c rune) bool {
		if c != r && asciiOnly && max(c, r) > unicode.MaxASCII {
			return false
		}
		return slices.ContainsFunc(s.ranges, func(span [2]rune) bool { return span[0] <= c && c <= span[1] })
	}
	if found := has(r); found || s.flags&IgnoreCase == 0 {
		return found
	}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if has(other) {
			return true
		}
	}
	for _, cases := range extraCases {
		if strings.ContainsRune(cases, r) {
			return strings.ContainsFunc(cases, has)
		}
	}
	return false
}

// hasWide reports whether the set has a character beyond ASCII.
func (s *charSet) hasWide(r rune) bool {
	for _, i := range s.categories {
		kind := i % len(wideCategories)
		if isMember := s.flags&ASCII == 0 && wideCategories[kind](r); isMember == (i == kind) {
			return !s.negated
		}
	}
	return s.hasInRanges(r) != s.negated
}

// firstBytes returns the bytes that a member may start with.
func (s *charSet) firstBytes() *byteSet { return &byteSet{s.ascii[0], s.ascii[1], fullWord, fullWord} }

// step returns the size of the character at an offset if that is a member, and otherwise zero.
func (s *charSet) step(text string, at int) int {
	switch {
	case at >= len(text):
		return 0
	case s.ascii.has(text[at]):
		return 1
	case text[at] < utf8.RuneSelf:
		return 0
	}
	if r, size := firstRune(text[at:]); s.hasWide(r) {
		return size
	}
	return 0
}

// skip passes at most so many members from an offset on, and returns where they end and how many they are.
func (s *charSet) skip(text string, at, most int) (end, count int) {
	for ; count < most && at < len(text); count++ {
		if c := text[at]; s.ascii.has(c) {
			at++
		} else if c < utf8.RuneSelf {
			break
		} else if size := s.step(text, at); size > 0 {
			at += size
		} else {
			break
		}
	}
	return at, count
}

// skipAll returns where the members from an offset on end.
func (s *charSet) skipAll(text string, at int) int {
	switch s.rest {
	case restOfLine:
		if distance := strings.IndexByte(text[at:], '\n'); distance >= 0 {
			return at + distance
		}
		return len(text)
	case restOfText:
		return len(text)
	}
	end, _ := s.skip(text, at, unbounded)
	return end
}
