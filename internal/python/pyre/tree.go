package pyre

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf8"
)

// unbounded is the most repeats of *, and more than any text has characters.
const unbounded = math.MaxInt32

// kind says what a node of a pattern's tree is, or what an instruction does.
type kind uint8

const (
	// Both nodes and instructions.
	literal kind = iota
	oneOf
	textStart
	textEnd
	textEndOrLastLineFeed
	lineStart
	lineEnd
	boundary
	noBoundary
	reference
	condition
	atomic
	look
	lookNot

	// Only nodes.
	sequence
	choice
	capture
	repeat

	// Only instructions.
	run
	split
	jump
	save
	enterLoop
	loop
	nextRound
	partMatched
	matched
)

// greed says how many repeats are tried first, and whether others are.
type greed uint8

const (
	greedy greed = iota
	lazy
	possessive
)

// node is a part of a pattern. Its flags have been applied, except for a reference and a boundary.
type node struct {
	kind     kind
	greed    greed
	flags    Flags
	text     []byte
	set      *charSet
	children []*node
	// group is the number that a capture has, or a reference or a condition asks about.
	group int
	// least and most bound a repeat. A look starts least characters back.
	least, most int
}

func parent(k kind, children ...*node) *node { return &node{kind: k, children: children} }

// width returns the fewest and the most characters that a node takes. Groups holds the captures, by their numbers.
func (n *node) width(groups []*node) (least, most int) {
	switch n.kind {
	case literal:
		count := utf8.RuneCount(n.text)
		return count, count
	case oneOf:
		return 1, 1
	case reference:
		return groups[n.group].least, groups[n.group].most
	case capture: // The parser has measured it, so that references to references take no time.
		return n.least, n.most
	case choice, condition:
		least = unbounded
		for _, child := range n.children {
			low, high := child.width(groups)
			least, most = min(least, low), max(most, high)
		}
	case sequence, atomic, repeat:
		for _, child := range n.children {
			low, high := child.width(groups)
			least, most = least+low, most+high
		}
		if n.kind == repeat {
			least, most = least*n.least, most*n.most
		}
	}
	return min(least, unbounded), min(most, unbounded)
}

// character returns the set of a node that takes one character and captures nothing, and otherwise nil.
func (n *node) character() *charSet {
	switch {
	case n.kind == literal && utf8.RuneCount(n.text) == 1:
		r, _ := utf8.DecodeRune(n.text)
		return (&charSet{ranges: [][2]rune{{r, r}}}).finish()
	case n.kind == sequence && len(n.children) == 1:
		return n.children[0].character()
	case n.kind == choice:
		var sets []*charSet
		for _, child := range n.children {
			set := child.character()
			if set == nil {
				return nil
			}
			sets = append(sets, set)
		}
		return union(sets)
	}
	return n.set
}

// needle returns the longest text that is seen to be in each of a node's matches.
func (n *node) needle() (longest []byte) {
	if n.kind == sequence || n.kind == capture || n.kind == atomic || n.kind == repeat && n.least > 0 {
		for _, child := range n.children {
			if found := child.needle(); len(found) > len(longest) {
				longest = found
			}
		}
		return longest
	}
	return n.text
}

// mayTakeLineFeed reports whether a node's matches may hold one.
func (n *node) mayTakeLineFeed() bool {
	switch n.kind {
	case literal:
		return bytes.IndexByte(n.text, '\n') >= 0
	case oneOf:
		return n.set.ascii.has('\n')
	case reference:
		return true
	case look, lookNot:
		return false
	}
	return slices.ContainsFunc(n.children, (*node).mayTakeLineFeed)
}
