package secrets

import (
	"bytes"
	"strings"
)

// index finds many texts at once. Any run of white space matches any other, so that a text is found again after it has
// been indented or folded.
type index struct {
	root node
	// starts has a bit for the hash of each text's first bytes, which rules most places out. spacedStarts does that,
	// by the first byte alone, for the texts that have white space among those.
	starts       *[1 << hashBits / 8]byte
	spacedStarts [256]bool
	// spaced says that some text has white space in it.
	spaced bool
	// widest is the size of the longest text.
	widest int
}

const hashBits = 20

// node is part of a radix tree. firsts holds the first byte of each child's label.
type node struct {
	label    string
	ends     bool
	firsts   []byte
	children []*node
}

// span is a range of bytes.
type span struct{ from, to int }

func startBit(text string) (int, byte) {
	hash := (uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24) * 0x9e3779b1 >> (32 - hashBits)
	return int(hash / 8), 1 << (hash % 8)
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

// next returns the byte at a place as it is compared, and the place after it. White space counts as one space, and
// the fold of a YAML string in double quotes as nothing.
func next(text string, at int) (byte, int) {
	if text[at] == '\\' && strings.HasPrefix(text[at+1:], "\n ") {
		if rest := strings.TrimLeft(text[at+2:], " "); strings.HasPrefix(rest, `\ `) {
			at = len(text) - len(rest) + 1
		} else if rest != "" {
			at = len(text) - len(rest)
		}
	}
	if !isSpace(text[at]) {
		return text[at], at + 1
	}
	for at < len(text) && isSpace(text[at]) {
		at++
	}
	return ' ', at
}

func (x *index) insert(text string) {
	text = strings.TrimSpace(text)
	if len(text) < Shortest {
		return
	}
	if x.starts == nil {
		x.starts = new([1 << hashBits / 8]byte)
	}
	i, bit := startBit(text)
	x.starts[i] |= bit
	if strings.ContainsAny(text[:Shortest], " \n\t\r") {
		x.spacedStarts[text[0]] = true
	}
	key := make([]byte, 0, len(text))
	for at := 0; at < len(text); {
		var c byte
		c, at = next(text, at)
		key, x.spaced = append(key, c), x.spaced || c == ' '
	}
	x.widest = max(x.widest, len(key))
	x.root.insert(string(key))
}

func (n *node) insert(key string) {
	for key != "" {
		i := bytes.IndexByte(n.firsts, key[0])
		if i < 0 {
			i, n.firsts, n.children = len(n.firsts), append(n.firsts, key[0]), append(n.children, &node{label: key})
		}
		child, shared := n.children[i], 0
		for shared < min(len(key), len(child.label)) && key[shared] == child.label[shared] {
			shared++
		}
		if shared < len(child.label) {
			rest := *child
			rest.label = child.label[shared:]
			*child = node{label: child.label[:shared], firsts: []byte{rest.label[0]}, children: []*node{&rest}}
		}
		n, key = child, key[shared:]
	}
	n.ends = true
}

// longest returns where the longest text that starts at a place ends, or 0. open says that a longer one might, if
// there were more to read.
func (n *node) longest(text string, at int) (end int, open bool) {
	rest := ""
	for at < len(text) {
		var c byte
		c, at = next(text, at)
		if rest == "" {
			i := bytes.IndexByte(n.firsts, c)
			if i < 0 {
				return end, false
			}
			n, rest = n.children[i], n.children[i].label
		} else if c != rest[0] {
			return end, false
		}
		rest = rest[1:]
		if rest == "" && n.ends {
			end = at
		}
	}
	return end, rest != "" || n.children != nil
}

// find returns the places of the texts in order, with those that overlap joined.
func (x *index) find(text string) (found []span) {
	for from := 0; x.starts != nil && from+Shortest <= len(text); from++ {
		if i, bit := startBit(text[from:]); x.starts[i]&bit == 0 && !x.spacedStarts[text[from]] {
			continue
		}
		to, _ := x.root.longest(text, from)
		switch last := len(found) - 1; {
		case to == 0:
		case last >= 0 && from < found[last].to:
			found[last].to = max(found[last].to, to)
		default:
			found = append(found, span{from, to})
		}
	}
	return found
}
