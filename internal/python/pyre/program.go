package pyre

import "slices"

// instruction is one step of a program. Unless it says otherwise, the one after it follows.
type instruction struct {
	kind  kind
	greed greed
	flags Flags
	text  string
	set   *charSet
	// target is where a jump leads, the second way of a split or a condition, and what follows a loop, a look or an
	// atomic group.
	target int
	// register is the one that is saved, the first of a group's two offsets, or the first of a loop's two: its rounds so
	// far, and where the last one began.
	register    int
	least, most int
	// next has the bytes at which what follows a run or a split may match. other is the same for a split's target.
	next, other *byteSet
}

// program is a compiled pattern, with what lets a search pass over most of a text.
type program struct {
	code      []instruction
	registers int
	// lead is the first instruction that looks at the text, and first has the bytes that a match may start with.
	lead  *instruction
	first *byteSet
	// needle is in every match, and withinLine says that no line feed is.
	needle     string
	withinLine bool
	// skipsRun says that the lead is a run within which no match starts, if none does at its start.
	skipsRun bool
}

type compiler struct {
	program
	groups []*node
}

func compileTree(root *node, groups []*node) program {
	c := compiler{program{registers: 2 * len(groups)}, groups}
	c.emit(root)
	c.add(instruction{kind: matched})
	// The first bytes of a whole pattern are worth a longer look than those of each of its parts.
	const nearby, far = 32, 4096
	for i := range c.code {
		in := &c.code[i]
		switch in.kind {
		case split:
			in.next, in.other = c.firstBytes(i+1, nearby), c.firstBytes(in.target, nearby)
		case run:
			in.next = c.firstBytes(i+1, nearby)
			// Giving characters back is in vain if what follows can take none of them.
			if in.greed == greedy && !in.set.firstBytes().meets(in.next) {
				in.greed = possessive
			}
		}
	}
	c.first = c.firstBytes(0, far)
	c.lead = &c.code[slices.IndexFunc(c.code, func(in instruction) bool { return in.kind != save })]
	c.withinLine = !root.mayTakeLineFeed()
	if needle := string(root.needle()); needle != c.lead.text {
		c.needle = needle
	}
	c.skipsRun = c.lead.kind == run && c.lead.most == unbounded &&
		!slices.ContainsFunc(c.code, func(in instruction) bool { return in.kind == reference })
	return c.program
}

func (c *compiler) add(in instruction) (index int) {
	c.code = append(c.code, in)
	return len(c.code) - 1
}

// land makes the next instruction the target of an earlier one.
func (c *compiler) land(from int) { c.code[from].target = len(c.code) }

func (c *compiler) emit(n *node) {
	switch n.kind {
	case sequence:
		for _, child := range n.children {
			c.emit(child)
		}
	case capture:
		c.add(instruction{kind: save, register: 2 * n.group})
		c.emit(n.children[0])
		c.add(instruction{kind: save, register: 2*n.group + 1})
	case choice:
		c.emitBranches(instruction{kind: split}, n.children)
	case condition:
		c.emitBranches(instruction{kind: condition, register: 2 * n.group}, n.children)
	case atomic, look, lookNot:
		start := c.add(instruction{kind: n.kind, least: n.least})
		c.emit(n.children[0])
		c.add(instruction{kind: partMatched})
		c.land(start)
	case repeat:
		c.emitRepeat(n)
	default:
		c.add(instruction{kind: n.kind, flags: n.flags, text: string(n.text), set: n.set, register: 2 * n.group})
	}
}

// emitBranches puts a fork, whose target is the next branch, before each but the last.
func (c *compiler) emitBranches(fork instruction, branches []*node) {
	var exits []int
	for _, branch := range branches[:len(branches)-1] {
		start := c.add(fork)
		c.emit(branch)
		exits = append(exits, c.add(instruction{kind: jump}))
		c.land(start)
	}
	c.emit(branches[len(branches)-1])
	for _, exit := range exits {
		c.land(exit)
	}
}

func (c *compiler) emitRepeat(n *node) {
	body := n.children[0]
	shortest, _ := body.width(c.groups)
	switch set := body.character(); {
	case set != nil:
		c.add(instruction{kind: run, set: set, least: n.least, most: n.most, greed: n.greed})
	case body.kind == capture && body.children[0].character() != nil && n.most == unbounded && n.greed != possessive:
		// Only the last round's capture counts, so the others of (.|\n)* can be a run, which needs no memory.
		earlier := &node{kind: repeat, greed: n.greed, least: max(n.least-1, 0), most: unbounded, children: body.children}
		c.emit(&node{kind: repeat, greed: n.greed, least: min(n.least, 1), most: 1, children: []*node{parent(sequence, earlier, body)}})
	case n.greed == possessive:
		c.emit(parent(atomic, &node{kind: repeat, least: n.least, most: n.most, children: []*node{parent(atomic, body)}}))
	case n.greed == greedy && n.least == 0 && (n.most == 1 || n.most == unbounded && shortest > 0):
		// These need neither a count, nor a guard against rounds that take nothing.
		start := c.add(instruction{kind: split})
		c.emit(body)
		if n.most > 1 {
			c.add(instruction{kind: jump, target: start})
		}
		c.land(start)
	default:
		register := c.registers
		c.registers += 2
		c.add(instruction{kind: enterLoop, register: register, least: n.least})
		start := c.add(instruction{kind: loop, register: register, least: n.least, most: n.most, greed: n.greed})
		c.add(instruction{kind: nextRound, register: register, least: n.least})
		c.emit(body)
		c.add(instruction{kind: jump, target: start})
		c.land(start)
	}
}

// firstBytes returns the bytes at which the program may match from an instruction on, besides the end of the text.
// It gives up after so many instructions, and then returns all.
func (c *compiler) firstBytes(from, budget int) *byteSet {
	bytes := new(byteSet)
	for pending := append(make([]int, 0, 8), from); len(pending) > 0; budget-- {
		at := pending[len(pending)-1]
		in := &c.code[at]
		pending = pending[:len(pending)-1]
		switch {
		case budget == 0 || in.kind == matched || in.kind == partMatched || in.kind == reference:
			return &everyByte
		case in.kind == literal:
			bytes.add(in.text[0])
		case in.kind == lineEnd || in.kind == textEndOrLastLineFeed || in.kind == textEnd:
			bytes.add('\n')
		case in.kind == oneOf || in.kind == run:
			bytes.addAll(in.set.firstBytes())
			if in.kind == run && in.least == 0 {
				pending = append(pending, at+1)
			}
		case in.kind == jump || in.kind == look || in.kind == lookNot:
			pending = append(pending, in.target)
		case in.kind == split || in.kind == condition || in.kind == loop:
			pending = append(pending, at+1, in.target)
		case in.kind == enterLoop && in.least > 0: // The first round is not optional.
			pending = append(pending, at+2)
		default:
			pending = append(pending, at+1)
		}
	}
	return bytes
}
