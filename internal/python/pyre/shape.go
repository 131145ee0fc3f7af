package pyre

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2/syntax"
)

// shape is what can be told of a pattern's matches without a text. It lets most of a large text go unsearched, and the
// rest be searched in pieces: the engine is slow, and needs four bytes for each character.
type shape struct {
	needles Needles
	// plain is set for a pattern that is only this text.
	plain string
	// crossings counts the parts of the pattern that can pass a line end, those that only look around included.
	crossings int
	// runs holds, for each of those that repeats, the ASCII characters that it takes. It may take all others.
	runs []*[utf8.RuneSelf]bool
	// unbounded says that a match may reach any distance.
	unbounded bool
}

const maxCrossings = 64

func shapeOf(source string) *shape {
	// With nothing after the pattern, the parser would drop the branches that only a second try can reach.
	tree, err := syntax.Parse(fmt.Sprintf(wrappers[advancing], source), syntax.ParseOptions{})
	if err != nil { // Using the pattern reports it.
		return &shape{unbounded: true}
	}
	s := &shape{needles: needlesOf(tree.Root), plain: plainText(tree.Root)}
	hasReference := s.measure(tree.Root)
	s.unbounded = s.unbounded || hasReference && s.crossings > 0 || s.crossings > maxCrossings
	return s
}

// plainText returns the text that a pattern stands for, if it is no more than that. Otherwise it returns "".
func plainText(root *syntax.RegexNode) string {
	// The root captures the pattern and what shapeOf has put after it.
	all := root.Children[0]
	if all.T != syntax.NtConcatenate || len(all.Children) != 2 || all.Children[0].T != syntax.NtMulti {
		return ""
	}
	text, _, _ := literalOf(all.Children[0])
	if strings.ContainsFunc(text, breaksNeedle) {
		return ""
	}
	return text
}

// measure adds the crossings under a node, and reports whether it refers back to a group.
func (s *shape) measure(n *syntax.RegexNode) (hasReference bool) {
	var takes func(rune) bool
	switch n.T {
	case syntax.NtOne, syntax.NtOneloop, syntax.NtOnelazy, syntax.NtOneloopatomic:
		takes = func(r rune) bool { return r == n.Ch }
	case syntax.NtNotone, syntax.NtNotoneloop, syntax.NtNotonelazy, syntax.NtNotoneloopatomic:
		takes = func(r rune) bool { return r != n.Ch }
	case syntax.NtSet, syntax.NtSetloop, syntax.NtSetlazy, syntax.NtSetloopatomic:
		takes = n.Set.CharIn
	case syntax.NtMulti:
		s.crossings += strings.Count(string(n.Str), "\n")
	case syntax.NtRef:
		return true
	}
	if takes != nil && takes('\n') {
		s.crossings++
		if n.N > 1 {
			run := new([utf8.RuneSelf]bool)
			for c := range run {
				run[c] = takes(rune(c))
			}
			s.runs = append(s.runs, run)
		}
	}
	before := s.crossings
	for _, child := range n.Children {
		hasReference = s.measure(child) || hasReference
	}
	if (n.T == syntax.NtLoop || n.T == syntax.NtLazyloop) && n.N > 1 && s.crossings > before {
		s.unbounded = true
	}
	return hasReference
}

// spareLines lets a match see the line end at which it stops, and that the text goes on after it.
const spareLines = 2

// after returns an offset that no attempt to match can tell from the end of the text, if it also touches the offset at.
func (s *shape) after(text string, at int) int {
	for range s.crossings + spareLines {
		distance := strings.IndexByte(text[at:], '\n')
		if distance < 0 || s.unbounded {
			return len(text)
		}
		lineEnd := at + distance
		at = lineEnd + 1
		for _, run := range s.runs {
			stop := lineEnd
			for stop < len(text)-1 && (text[stop] >= utf8.RuneSelf || run[text[stop]]) {
				stop++
			}
			at = max(at, stop+1)
		}
	}
	return at
}

// before is after, towards the start of the text.
func (s *shape) before(text string, at int) int {
	for range s.crossings + spareLines {
		lineEnd := strings.LastIndexByte(text[:at], '\n')
		if lineEnd < 0 || s.unbounded {
			return 0
		}
		at = lineEnd
		for _, run := range s.runs {
			stop := lineEnd
			for stop > 0 && (text[stop] >= utf8.RuneSelf || run[text[stop]]) {
				stop--
			}
			at = min(at, stop)
		}
	}
	return at
}

// MayDependOn reports whether the matches in a text might differ if text[start:end], which is whole lines, were other
// lines that have none of the Needles.
func (re *Regexp) MayDependOn(text string, start, end int) bool {
	s := re.shape()
	return re.MayMatch(text[s.before(text, start):s.after(text, end)])
}
