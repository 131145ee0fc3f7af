package pyre

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2/syntax"
)

// Needles are texts without line ends, one of which is in every match. Without Texts, nothing is known.
type Needles struct {
	Texts []string
	// AnyCase says that their ASCII letters stand for both cases.
	AnyCase bool
}

const maxNeedles = 16

// Needles returns what a text must have for the pattern to match.
func (re *Regexp) Needles() Needles { return re.shape().needles }

// MayMatch is a quick look at a text. If it reports false, nothing in the text matches.
func (re *Regexp) MayMatch(text string) bool {
	n := re.Needles()
	return n.Texts == nil || slices.ContainsFunc(n.Texts, func(needle string) bool { return n.index(text, needle) >= 0 })
}

func (n Needles) index(text, needle string) int {
	if !n.AnyCase {
		return strings.Index(text, needle)
	}
	// The bit 0x20 tells a letter's cases apart. That it also confuses other bytes only lets more text through.
	for at := 0; at+len(needle) <= len(text); at++ {
		same := 0
		for same < len(needle) && text[at+same]|0x20 == needle[same]|0x20 {
			same++
		}
		if same == len(needle) {
			return at
		}
	}
	return -1
}

// worth is the length of the shortest text.
func (n Needles) worth() int {
	if n.Texts == nil {
		return 0
	}
	return len(slices.MinFunc(n.Texts, func(a, b string) int { return len(a) - len(b) }))
}

func needlesOf(n *syntax.RegexNode) (all Needles) {
	switch n.T {
	case syntax.NtCapture, syntax.NtGroup, syntax.NtAtomic:
		return needlesOf(n.Children[0])
	case syntax.NtLoop, syntax.NtLazyloop:
		if n.M > 0 {
			return needlesOf(n.Children[0])
		}
	case syntax.NtConcatenate:
		return needlesOfSequence(n.Children)
	case syntax.NtAlternate:
		for _, child := range n.Children {
			found := needlesOf(child)
			all.Texts, all.AnyCase = append(all.Texts, found.Texts...), all.AnyCase || found.AnyCase
			if found.Texts == nil || len(all.Texts) > maxNeedles {
				return Needles{}
			}
		}
	default:
		literal, anyCase, _ := literalOf(n)
		return needleIn(literal, anyCase)
	}
	return all
}

// needlesOfSequence returns the best of the nodes' needles, and of those that neighbours make together.
func needlesOfSequence(nodes []*syntax.RegexNode) (best Needles) {
	var run string
	var runAnyCase bool
	for _, n := range nodes {
		literal, anyCase, whole := literalOf(n)
		run, runAnyCase = run+literal, runAnyCase || anyCase
		for _, found := range []Needles{needlesOf(n), needleIn(run, runAnyCase)} {
			if found.worth() > best.worth() {
				best = found
			}
		}
		if !whole {
			run, runAnyCase = "", false
		}
	}
	return best
}

// literalOf returns what a node's matches start with, and whether that is all of them.
func literalOf(n *syntax.RegexNode) (literal string, anyCase, whole bool) {
	if n.Options&syntax.IgnoreCase != 0 {
		return "", false, false
	}
	const mostRepeats = 8
	switch n.T {
	case syntax.NtMulti:
		return string(n.Str), false, true
	case syntax.NtOne:
		return string(n.Ch), false, true
	case syntax.NtOneloop, syntax.NtOnelazy, syntax.NtOneloopatomic:
		return strings.Repeat(string(n.Ch), min(n.M, mostRepeats)), false, n.M == n.N && n.M <= mostRepeats
	case syntax.NtSet:
		letter := letterOf(n.Set)
		return letter, letter != "", letter != ""
	case syntax.NtSetloop, syntax.NtSetlazy, syntax.NtSetloopatomic:
		letter := letterOf(n.Set)
		return strings.Repeat(letter, min(n.M, mostRepeats)), letter != "", letter != "" && n.M == n.N && n.M <= mostRepeats
	}
	return "", false, false
}

// letterOf returns the ASCII letter whose two cases are all that a set has, or "".
func letterOf(set *syntax.CharSet) string {
	if set.IsNegated() {
		return ""
	}
	both := set.GetSetChars(2)
	if len(both) != 2 || both[0]|0x20 != both[1]|0x20 || both[0]|0x20 < 'a' || both[0]|0x20 > 'z' {
		return ""
	}
	return string(both[0] | 0x20)
}

// needleIn returns the longest stretch of a literal that can be looked for as it is.
func needleIn(literal string, anyCase bool) Needles {
	var longest string
	for piece := range strings.FieldsFuncSeq(literal, breaksNeedle) {
		if len(piece) > len(longest) {
			longest = piece
		}
	}
	if longest == "" {
		return Needles{}
	}
	return Needles{[]string{longest}, anyCase}
}

func breaksNeedle(r rune) bool {
	return r == '\n' || r == '\r' || r == utf8.RuneError || r >= strayBytes
}
