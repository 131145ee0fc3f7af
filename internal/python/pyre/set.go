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

// wideCategories tells the other members of \d, \s and \w. Each settles common scripts without searching a table.
var wideCategories = [...]func(rune) bool{isWideDigit, isWideSpace, isWideWord}

func isWideDigit(r rune) bool { return r >= '\u0660' && unicode.IsDigit(r) }

func isWideSpace(r rune) bool {
	return r == '\u0085' || r == '\u00a0' || r >= '\u1680' && r <= '\u3000' && unicode.IsSpace(r)
}

func isWideWord(r rune) bool {
	isCyrillic, isHan := r >= '\u0400' && r <= '\u0481', r >= '\u4e00' && r <= '\u9fff'
	return isCyrillic || isHan || unicode.IsLetter(r) || unicode.IsNumber(r)
}

// charSet is what one character of a match may be.
type charSet struct {
	ranges [][2]rune
	// categories holds indexes of categoryLetters.
	categories []int
	negated    bool
	flags      Flags
	// united, if set, takes the place of all those.
	united []*charSet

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
	if s.flags&IgnoreCase != 0 {
		s.addOtherCases()
	}
	for _, r := range s.ranges {
		for c := r[0]; c <= min(r[1], unicode.MaxASCII); c++ {
			s.ascii.add(byte(c))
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

func (s *charSet) addOtherCases() {
	lastCased := rune(unicode.CaseRanges[len(unicode.CaseRanges)-1].Hi)
	if s.flags&ASCII != 0 {
		lastCased = 'z'
	}
	var others []rune
	for _, span := range s.ranges {
		for r := span[0]; r <= min(span[1], lastCased); r++ {
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				others = append(others, other)
			}
		}
	}
	for _, cases := range extraCases {
		if s.flags&ASCII == 0 && strings.ContainsFunc(cases, s.hasInRanges) {
			others = append(others, []rune(cases)...)
		}
	}
	slices.Sort(others)
	for _, r := range others {
		switch last := &s.ranges[len(s.ranges)-1]; {
		case r > lastCased || s.hasInRanges(r):
		case r == last[1]+1:
			last[1] = r
		default:
			s.ranges = append(s.ranges, [2]rune{r, r})
		}
	}
}

func (s *charSet) hasInRanges(r rune) bool {
	return slices.ContainsFunc(s.ranges, func(span [2]rune) bool { return span[0] <= r && r <= span[1] })
}

// union returns a set that has the members of all these.
func union(sets []*charSet) *charSet {
	all := &charSet{united: sets}
	for _, s := range sets {
		all.ascii.addAll(&s.ascii)
	}
	return all
}

// hasWide reports whether the set has a character beyond ASCII.
func (s *charSet) hasWide(r rune) bool {
	if s.united != nil {
		return slices.ContainsFunc(s.united, func(part *charSet) bool { return part.hasWide(r) })
	}
	for _, i := range s.categories {
		kind := i % len(wideCategories)
		if isMember := s.flags&ASCII == 0 && wideCategories[kind](r); isMember == (i == kind) {
			return !s.negated
		}
	}
	return s.hasInRanges(r) != s.negated
}

// firstBytes returns the bytes that a member may start with.
func (s *charSet) firstBytes() *byteSet {
	first := s.ascii
	anyWide := s.negated || s.categories != nil || s.united != nil
	for _, span := range s.ranges {
		anyWide = anyWide || span[1] >= firstSurrogate
		for c := leadByte(max(span[0], utf8.RuneSelf)); !anyWide && c <= leadByte(span[1]); c++ {
			first.add(c)
		}
	}
	if anyWide {
		first[2], first[3] = fullWord, fullWord
	}
	return &first
}

// firstSurrogate starts the characters that may have no UTF-8 of their own, as stray bytes do not.
const firstSurrogate = 0xd800

func leadByte(r rune) byte { return string(r)[0] }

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
