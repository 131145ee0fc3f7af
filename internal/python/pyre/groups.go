package pyre

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode"
)

const maxNesting = 200

// group reads what follows an opening bracket.
func (p *parser) group() (*node, error) {
	switch {
	case p.accept("?:"):
		return p.body(sequence)
	case p.accept("?>"):
		return p.body(atomic)
	case p.accept("?="):
		return p.body(look)
	case p.accept("?!"):
		return p.body(lookNot)
	case p.accept("?<="):
		return p.lookBehind(look)
	case p.accept("?<!"):
		return p.lookBehind(lookNot)
	case p.accept("?P<"):
		name, _ := p.until('>')
		if !isIdentifier(name) || slices.Contains(p.names, name) {
			return nil, fmt.Errorf("a group's name must be an identifier that is used once, and %q is not", name)
		}
		return p.capturing(name)
	case p.accept("?P="):
		name, _ := p.until(')')
		if n := groupNumber(p.names, name); n > 0 {
			return p.backreference(n)
		}
		return nil, fmt.Errorf("there is no group named %q", name)
	case p.accept("?("):
		return p.conditional()
	case p.accept("?"):
		return p.scopedFlags()
	}
	return p.capturing("")
}

// body reads up to the end of a group, and returns a node of a kind with that as its child.
func (p *parser) body(k kind) (*node, error) {
	branches, err := p.enclosed()
	if err != nil {
		return nil, err
	}
	return parent(k, anyOf(branches)), nil
}

func (p *parser) enclosed() ([]*node, error) {
	if p.depth > maxNesting {
		return nil, errors.New("its groups are nested too deeply")
	}
	p.depth++
	branches, err := p.branches()
	p.depth--
	if err == nil && !p.accept(")") {
		err = errors.New("a ( is not closed")
	}
	return branches, err
}

func (p *parser) capturing(name string) (*node, error) {
	number := len(p.names)
	p.names, p.groups = append(p.names, name), append(p.groups, nil)
	n, err := p.body(capture)
	if err != nil {
		return nil, err
	}
	n.least, n.most = n.children[0].width(p.groups)
	n.group, p.groups[number] = number, n
	return n, nil
}

func (p *parser) lookBehind(k kind) (*node, error) {
	outer := p.firstBehind
	p.firstBehind = cmp.Or(outer, len(p.groups))
	n, err := p.body(k)
	p.firstBehind = outer
	if err != nil {
		return nil, err
	}
	n.least, n.most = n.children[0].width(p.groups)
	if n.least != n.most {
		return nil, errors.New("what (?<= or (?<! looks for must have a fixed length")
	}
	return n, nil
}

func (p *parser) conditional() (*node, error) {
	name, _ := p.until(')')
	n, err := groupReference(p.names, name)
	if err == nil && p.firstBehind > 0 {
		_, err = p.backreference(n)
	}
	if err != nil {
		return nil, err
	}
	p.lastCondition = max(p.lastCondition, n)
	branches, err := p.enclosed()
	if err != nil {
		return nil, err
	}
	if len(branches) > 2 || n == 0 {
		return nil, errors.New("a condition takes a group from 1 up, and at most two branches")
	}
	return &node{kind: condition, group: n, children: append(branches, parent(sequence))[:2]}, nil
}

func (p *parser) scopedFlags() (*node, error) {
	on, off := p.flagLetters(), Flags(0)
	if p.accept("-") {
		off = p.flagLetters()
	}
	switch {
	case on != 0 && p.sees(")"):
		return nil, errors.New("flags such as (?i) must come at the very start")
	case on|off == 0 || !p.accept(":"):
		return nil, errors.New("(? starts no kind of group that Python has")
	}
	outer := p.flags
	defer func() { p.flags = outer }()
	p.flags = (outer | on) &^ off
	return p.body(sequence)
}

func (p *parser) backreference(n int) (*node, error) {
	if n >= len(p.groups) || p.groups[n] == nil {
		return nil, fmt.Errorf("there is no finished group %d to refer to", n)
	}
	if p.firstBehind > 0 && n >= p.firstBehind {
		return nil, fmt.Errorf("the group %d cannot be referred to within its own look-behind", n)
	}
	return &node{kind: reference, group: n, flags: p.flags}, nil
}

func isIdentifier(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != ""
}
