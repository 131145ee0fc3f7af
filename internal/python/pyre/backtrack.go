package pyre

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// frame is an entry of the backtracking stack. It is one of three things:
//
//	at < 0          the register ^at had the value offset
//	bound == resume another way goes on with the instruction at, from offset
//	otherwise       the run at has stopped at offset. If it is greedy it may go back as far as bound, and if it is lazy it may
//	                take bound more characters
type frame struct{ at, offset, bound int32 }

const (
	resume = -1
	// maxFrames take 200 MB.
	maxFrames = 1 << 24
	// failed is the offset at which a failed match ends.
	failed = -1
)

func (m *Matcher) push(at, offset, bound int) {
	m.stack = append(m.stack, frame{int32(at), int32(offset), int32(bound)})
}

// set changes a register until the match backtracks.
func (m *Matcher) set(register, value int) {
	m.push(^register, m.registers[register], 0)
	m.registers[register] = value
}

// execute runs the program from an instruction and an offset, and returns where the match ends. If it fails, the stack
// and the registers are as they were.
func (m *Matcher) execute(at, offset int) int {
	code, text, base := m.re.code, m.text, len(m.stack)
	for {
		in := &code[at]
		at++
		switch in.kind {
		case literal:
			if strings.HasPrefix(text[offset:], in.text) {
				offset += len(in.text)
				continue
			}
		case oneOf:
			if size := in.set.step(text, offset); size > 0 {
				offset += size
				continue
			}
		case run:
			offset = m.startRun(in, at-1, offset)
			if offset != failed {
				continue
			}
		case save:
			m.set(in.register, offset)
			continue
		case split:
			if !in.next.allows(text, offset) {
				at = in.target
			} else if in.other.allows(text, offset) {
				m.push(in.target, offset, resume)
			}
			continue
		case jump:
			at = in.target
			if m.goesOn(1) {
				continue
			}
		case partMatched:
			return offset
		case matched:
			if offset >= m.leastEnd {
				return offset
			}
		default:
			at, offset = m.executeOther(in, at, offset)
			if offset != failed {
				continue
			}
		}
		at, offset = m.backtrack(base)
		if offset == failed {
			return failed
		}
	}
}

// executeOther carries out one of the rarer instructions. Next is the index of the one after it.
func (m *Matcher) executeOther(in *instruction, next, offset int) (at, end int) {
	switch in.kind {
	case enterLoop:
		m.set(in.register, 0)
		m.set(in.register+1, failed)
	case loop:
		return m.chooseRound(in, next, offset), offset
	case nextRound:
		if m.registers[in.register] >= in.least {
			m.set(in.register+1, offset)
		}
		m.set(in.register, m.registers[in.register]+1)
	case condition:
		if start, end := m.registers[in.register], m.registers[in.register+1]; start < 0 || end < start {
			return in.target, offset
		}
	case reference:
		return next, m.repeatGroup(in, offset)
	case atomic, look, lookNot:
		return in.target, m.executePart(in, next, offset)
	default:
		if !isAt(in, m.text, offset) {
			return next, failed
		}
	}
	return next, offset
}

// chooseRound returns where a loop goes on. As in Python, a round that has taken nothing is the last.
func (m *Matcher) chooseRound(in *instruction, round, offset int) int {
	switch rounds := m.registers[in.register]; {
	case rounds < in.least:
		return round
	case rounds >= in.most || offset == m.registers[in.register+1]:
		return in.target
	case in.greed == lazy:
		m.push(round, offset, resume)
		return in.target
	}
	m.push(in.target, offset, resume)
	return round
}

// executePart matches the body of a look or an atomic group, which is never backtracked into.
func (m *Matcher) executePart(in *instruction, body, offset int) int {
	start, back, end, base := offset, 0, failed, len(m.stack)
	for ; back < in.least && start > 0; back++ {
		start = stepBack(m.text, start)
	}
	if m.goesOn(back) && back == in.least {
		end = m.execute(body, start)
	}
	kept := m.stack[:base]
	for _, f := range m.stack[base:] {
		if f.at < 0 {
			kept = append(kept, f)
		}
	}
	m.stack = kept
	switch {
	case m.err != nil:
		return failed
	case in.kind == atomic:
		return end
	case (end != failed) == (in.kind == look):
		return offset
	}
	return failed
}

// startRun takes a run's first choice of characters.
func (m *Matcher) startRun(in *instruction, at, offset int) int {
	floor, count := in.set.skip(m.text, offset, in.least)
	m.steps += count
	switch {
	case count < in.least:
		return failed
	case in.least == in.most:
		return floor
	case in.greed == lazy:
		return m.lengthenRun(in, at, floor, in.most-in.least, false)
	case in.most == unbounded:
		offset = in.set.skipAll(m.text, floor)
	default:
		offset, _ = in.set.skip(m.text, floor, in.most-in.least)
	}
	m.steps += offset - floor
	if in.greed == greedy && offset > floor {
		m.push(at, offset, floor)
	}
	return offset
}

// lengthenRun lets a lazy run take characters, at least one if it must, until what follows may match.
func (m *Matcher) lengthenRun(in *instruction, at, offset, left int, must bool) int {
	for ; must || !in.next.allows(m.text, offset); must = false {
		size := in.set.step(m.text, offset)
		if size == 0 || left == 0 {
			return failed
		}
		offset, left, m.steps = offset+size, left-1, m.steps+1
	}
	m.push(at, offset, left)
	return offset
}

// shortenRun lets a greedy run give characters back until what follows may match.
func (m *Matcher) shortenRun(in *instruction, at, offset, floor int) int {
	for text, next, from := m.text, in.next, offset; offset > floor; {
		offset = stepBack(text, offset)
		if next.has(text[offset]) {
			m.steps += from - offset
			m.push(at, offset, floor)
			return offset
		}
	}
	return failed
}

// backtrack returns the next way to try, of those above base on the stack.
func (m *Matcher) backtrack(base int) (at, offset int) {
	goesOn := m.goesOn(1)
	for len(m.stack) > base && goesOn {
		f := m.stack[len(m.stack)-1]
		m.stack = m.stack[:len(m.stack)-1]
		at, offset = int(f.at), int(f.offset)
		switch {
		case at < 0:
			m.registers[^at] = offset
			continue
		case f.bound == resume:
			return at, offset
		case m.re.code[at].greed == lazy:
			offset = m.lengthenRun(&m.re.code[at], at, offset, int(f.bound), true)
		default:
			offset = m.shortenRun(&m.re.code[at], at, offset, int(f.bound))
		}
		if offset != failed {
			return at + 1, offset
		}
	}
	return 0, failed
}

// stepsBetweenChecks is about a millisecond's work.
const stepsBetweenChecks = 1 << 16

// goesOn counts work, and reports whether the search is within its time and memory. If not, m.err says why.
func (m *Matcher) goesOn(steps int) bool {
	m.steps += steps
	return m.steps < stepsBetweenChecks || m.check()
}

func (m *Matcher) check() bool {
	if m.err == nil && len(m.stack) > maxFrames {
		m.err = fmt.Errorf("the regular expression '%s' needs too much memory for this text", m.re.pattern)
	}
	if m.err == nil {
		m.err = m.interrupt()
	}
	if m.err == nil {
		m.steps = 0
	}
	return m.err == nil
}

// repeatGroup matches a group's text again.
func (m *Matcher) repeatGroup(in *instruction, offset int) int {
	start, end := m.registers[in.register], m.registers[in.register+1]
	if start < 0 || end < start {
		return failed
	}
	for start < end {
		want, wantSize := firstRune(m.text[start:])
		got, size := firstRune(m.text[offset:])
		folds := in.flags&IgnoreCase != 0 && (in.flags&ASCII == 0 || max(want, got) <= unicode.MaxASCII)
		if size == 0 || got != want && (!folds || unicode.ToLower(got) != unicode.ToLower(want)) {
			return failed
		}
		start, offset, m.steps = start+wantSize, offset+size, m.steps+1
	}
	return offset
}

// isAt reports whether an anchor holds at an offset.
func isAt(in *instruction, text string, offset int) bool {
	switch in.kind {
	case textStart:
		return offset == 0
	case textEnd:
		return offset == len(text)
	case textEndOrLastLineFeed:
		return offset == len(text) || text[offset:] == "\n"
	case lineStart:
		return offset == 0 || text[offset-1] == '\n'
	case lineEnd:
		return offset == len(text) || text[offset] == '\n'
	}
	before := offset > 0 && isWordAt(text, stepBack(text, offset), in.flags)
	after := offset < len(text) && isWordAt(text, offset, in.flags)
	return text != "" && (before != after) == (in.kind == boundary)
}

func isWordAt(text string, offset int, flags Flags) bool {
	if c := text[offset]; c < utf8.RuneSelf || flags&ASCII != 0 {
		return asciiCategories[2].has(c)
	}
	r, _ := firstRune(text[offset:])
	return isWideWord(r)
}
