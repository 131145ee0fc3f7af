// Package yamltext knows how YAML 1.1 is spelled: which plain scalars have which type, and how PyYAML lays a document
// out. It works on text alone, so that plugins can use it too.
package yamltext

import (
	"math"
	"strings"
	"unicode/utf8"
)

// Kind says what a node is.
type Kind uint8

// The kinds of node.
const (
	Scalar Kind = iota
	Sequence
	Mapping
)

// Node is a piece of a document.
type Node struct {
	Kind Kind
	// Tag is a scalar's type, such as "!!int" or "!vault". A string has none.
	Tag  string
	Text string
	// Style is the wish for a scalar: one of ' " | >, or zero for plain. A style that cannot hold the text gives way.
	Style byte
	// Flow writes a collection in brackets.
	Flow bool
	// Items are a sequence's items, or a mapping's keys and values in turn.
	Items []Node
}

// Layout holds the choices that apply to a whole document.
type Layout struct {
	// Indent is from 2 to 9, and defaults to 2. Width defaults to 80; a negative one means no limit.
	Indent, Width int
	// ExplicitStart and ExplicitEnd write the markers --- and ...
	ExplicitStart, ExplicitEnd bool
	// ASCII escapes all other characters.
	ASCII bool
}

// longestKey is the size of the longest key that is written without a question mark.
const longestKey = 128

type emitter struct {
	Layout
	out            strings.Builder
	column, indent int
	flowLevel      int
	// spaced says that the last thing written separates tokens, and indenting that the line holds only indentation.
	spaced, indenting bool
	// keepsBreaks says that the last block scalar ends in blank lines that are part of it.
	keepsBreaks bool
}

// place is where in its parent a node stands.
type place int

const (
	elsewhere place = iota
	inMapping
	asSimpleKey
)

// Emit returns one document.
func Emit(root Node, l Layout) string {
	e := start(l)
	e.node(&root, elsewhere)
	return e.end()
}

func start(l Layout) *emitter {
	if l.Indent < 2 || l.Indent > 9 {
		l.Indent = 2
	}
	if l.Width < 0 {
		l.Width = math.MaxInt
	} else if l.Width <= 2*l.Indent {
		l.Width = 80
	}
	e := &emitter{Layout: l, indent: -1, spaced: true, indenting: true}
	if l.ExplicitStart {
		e.token("---")
	}
	return e
}

func (e *emitter) end() string {
	e.freshLine()
	if e.ExplicitEnd || e.keepsBreaks {
		e.token("...")
		e.freshLine()
	}
	return e.out.String()
}

func (e *emitter) write(text string) {
	e.out.WriteString(text)
	e.column += utf8.RuneCountInString(text)
}

func (e *emitter) newline() {
	e.out.WriteByte('\n')
	e.column = 0
}

// attach writes an indicator right after what is there.
func (e *emitter) attach(text string) {
	e.write(text)
	e.spaced, e.indenting = false, false
}

// token writes an indicator, apart from what is there.
func (e *emitter) token(text string) {
	if !e.spaced {
		e.write(" ")
	}
	e.attach(text)
}

// lead starts a line with an indicator that counts as indentation, so that a collection may follow on the same line.
func (e *emitter) lead(text string) {
	e.freshLine()
	e.token(text)
	e.indenting = true
}

// freshLine moves to the current indentation, on a new line unless this one is still empty.
func (e *emitter) freshLine() {
	indent := max(e.indent, 0)
	if !e.indenting || e.column > indent || e.column == indent && !e.spaced {
		e.newline()
	}
	for e.column < indent {
		e.write(" ")
	}
	e.spaced, e.indenting = true, true
}

func (e *emitter) node(n *Node, at place) {
	outer := e.indent
	defer func() { e.indent = outer }()
	flow := n.Flow || e.flowLevel > 0 || len(n.Items) == 0
	switch {
	case e.indent < 0 && !flow:
		e.indent = 0
	case flow || n.Kind == Mapping || at != inMapping || e.indenting:
		e.indent = max(e.indent, 0) + e.Indent
	}
	switch {
	case n.Kind == Scalar:
		e.scalar(n, at == asSimpleKey)
	case flow:
		e.flowCollection(n)
	case n.Kind == Sequence:
		for i := range n.Items {
			e.lead("-")
			e.node(&n.Items[i], elsewhere)
		}
	default:
		for i := 0; i < len(n.Items); i += 2 {
			e.blockEntry(&n.Items[i], &n.Items[i+1])
		}
	}
}

func (e *emitter) blockEntry(key, v *Node) {
	if isSimpleKey(key) {
		e.freshLine()
		e.node(key, asSimpleKey)
		e.attach(":")
	} else {
		e.lead("?")
		e.node(key, inMapping)
		e.lead(":")
	}
	e.node(v, inMapping)
}

func isSimpleKey(n *Node) bool {
	return len(n.Items) == 0 && len(n.Text) <= longestKey && !strings.ContainsFunc(n.Text, isBreak)
}

func (e *emitter) flowCollection(n *Node) {
	brackets, step := "[]", 1
	if n.Kind == Mapping {
		brackets, step = "{}", 2
	}
	e.token(brackets[:1])
	e.spaced = true
	e.flowLevel++
	for i := 0; i < len(n.Items); i += step {
		if i > 0 {
			e.attach(",")
		}
		e.wrap()
		if n.Kind == Mapping {
			e.flowKey(&n.Items[i])
		}
		e.node(&n.Items[i+step-1], elsewhere)
	}
	e.flowLevel--
	e.attach(brackets[1:])
}

func (e *emitter) flowKey(key *Node) {
	if isSimpleKey(key) {
		e.node(key, asSimpleKey)
		e.attach(":")
		return
	}
	e.token("?")
	e.node(key, elsewhere)
	e.wrap()
	e.token(":")
}

func (e *emitter) wrap() {
	if e.column > e.Width {
		e.freshLine()
	}
}
