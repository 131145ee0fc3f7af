package pyre

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// parser reads Python's syntax.
type parser struct {
	rest  []rune
	flags Flags
	// names and groups are by number. A group is nil while it is being read.
	names  []string
	groups []*node
	depth  int
	// firstBehind is the number of the first group within the look-behind that is being read, or zero outside any.
	firstBehind int
	// lastCondition is the highest group that a condition asks about. It may come later in the pattern.
	lastCondition int
}

// parse returns a pattern's tree.
func (p *parser) parse() (*node, error) {
	p.globalFlags()
	branches, err := p.branches()
	switch {
	case err != nil:
		return nil, err
	case len(p.rest) > 0:
		return nil, errors.New("a ) closes nothing")
	case p.lastCondition >= len(p.names):
		return nil, fmt.Errorf("there is no group %d", p.lastCondition)
	}
	return anyOf(branches), nil
}

func anyOf(branches []*node) *node {
	if len(branches) == 1 {
		return branches[0]
	}
	return parent(choice, branches...)
}

func (p *parser) has(flag Flags) bool { return p.flags&flag != 0 }

// sees reports whether a prefix in ASCII comes next.
func (p *parser) sees(prefix string) bool {
	for i := range len(prefix) {
		if i == len(p.rest) || p.rest[i] != rune(prefix[i]) {
			return false
		}
	}
	return true
}

func (p *parser) accept(prefix string) bool {
	if !p.sees(prefix) {
		return false
	}
	p.rest = p.rest[len(prefix):]
	return true
}

func (p *parser) next() rune {
	r := p.rest[0]
	p.rest = p.rest[1:]
	return r
}

// until returns the text before end and moves past end, if there is one.
func (p *parser) until(end rune) (string, bool) {
	i := slices.Index(p.rest, end)
	if i < 0 {
		return "", false
	}
	text := string(p.rest[:i])
	p.rest = p.rest[i+1:]
	return text, true
}

func (p *parser) skipComments() {
	for len(p.rest) > 0 {
		switch {
		case p.sees("(?#") && slices.Contains(p.rest, ')'):
			p.until(')')
		case p.has(Verbose) && strings.ContainsRune(" \t\n\r\v\f", p.rest[0]):
			p.next()
		case p.has(Verbose) && p.rest[0] == '#':
			if _, ok := p.until('\n'); !ok {
				p.rest = nil
			}
		default:
			return
		}
	}
}

func (p *parser) flagLetters() (flags Flags) {
	const letters = "imsxau" // in the order of the flags; u is the default
	for len(p.rest) > 0 && strings.ContainsRune(letters, p.rest[0]) {
		flags |= 1 << strings.IndexRune(letters, p.next())
	}
	return flags
}

func (p *parser) globalFlags() {
	for {
		p.skipComments()
		start := p.rest
		if !p.accept("(?") {
			return
		}
		flags := p.flagLetters()
		if flags == 0 || !p.accept(")") {
			p.rest = start
			return
		}
		p.flags |= flags
	}
}

// branches reads alternatives up to a closing bracket or the end.
func (p *parser) branches() ([]*node, error) {
	branch := parent(sequence)
	branches := []*node{branch}
	for p.skipComments(); len(p.rest) > 0 && p.rest[0] != ')'; p.skipComments() {
		if p.accept("|") {
			branch = parent(sequence)
			branches = append(branches, branch)
			continue
		}
		term, err := p.term()
		if err != nil {
			return nil, err
		}
		if last := len(branch.children) - 1; last >= 0 && term.kind == literal && branch.children[last].kind == literal {
			branch.children[last].text = append(branch.children[last].text, term.text...)
		} else {
			branch.children = append(branch.children, term)
		}
	}
	return branches, nil
}

// term reads an anchor, or an atom with its repetition.
func (p *parser) term() (*node, error) {
	if anchor, found := p.anchor(); found {
		return &node{kind: anchor, flags: p.flags}, nil
	}
	before := p.rest
	if repeated, _ := p.repetition(); repeated != nil {
		return nil, fmt.Errorf("%s follows nothing that it can repeat", string(before[:len(before)-len(p.rest)]))
	}
	atom, err := p.atom()
	if err != nil {
		return nil, err
	}
	p.skipComments()
	repeated, err := p.repetition()
	switch {
	case repeated == nil:
		return atom, nil
	case p.accept("?"):
		repeated.greed = lazy
	case p.accept("+"):
		repeated.greed = possessive
	}
	repeated.children = []*node{atom}
	return repeated, err
}

func (p *parser) anchor() (anchor kind, found bool) {
	switch {
	case p.has(Multiline) && p.accept("^"):
		return lineStart, true
	case p.has(Multiline) && p.accept("$"):
		return lineEnd, true
	case p.accept("^"), p.accept(`\A`):
		return textStart, true
	case p.accept("$"):
		return textEndOrLastLineFeed, true
	case p.accept(`\Z`):
		return textEnd, true
	case p.accept(`\b`):
		return boundary, true
	case p.accept(`\B`):
		return noBoundary, true
	}
	return 0, false
}

// repetition reads *, +, ? or a count in braces. It returns nil if none comes next.
func (p *parser) repetition() (*node, error) {
	start := p.rest
	switch {
	case p.accept("*"):
		return &node{kind: repeat, most: unbounded}, nil
	case p.accept("+"):
		return &node{kind: repeat, least: 1, most: unbounded}, nil
	case p.accept("?"):
		return &node{kind: repeat, most: 1}, nil
	case !p.accept("{"):
		return nil, nil
	}
	counts, _ := p.until('}')
	low, high, ranged := strings.Cut(counts, ",")
	if counts == "" || strings.Trim(low+high, "0123456789") != "" {
		p.rest = start
		return nil, nil
	}
	least, err := strconv.ParseInt("0"+low, 10, 32)
	most, highErr := strconv.ParseInt("0"+high, 10, 32)
	if !ranged {
		most = least
	} else if high == "" {
		most = unbounded
	}
	if err != nil || highErr != nil || most < least {
		err = fmt.Errorf("{%s} is not a valid count", counts)
	}
	return &node{kind: repeat, least: int(least), most: int(most)}, err
}

func (p *parser) atom() (*node, error) {
	switch r := p.next(); {
	case r == '.' && p.has(DotAll):
		return &node{kind: oneOf, set: dotAll}, nil
	case r == '.':
		return &node{kind: oneOf, set: dot}, nil
	case r == '[':
		return p.class()
	case r == '(':
		return p.group()
	case r == '\\':
		return p.escape()
	default:
		return p.literal(r), nil
	}
}
