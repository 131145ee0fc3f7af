package gowasm

import "slices"

// These stand in a segment's code for the branches that leave it. WebAssembly has no such opcodes.
const (
	// opJump and opJumpIf go to the segment Arg.
	opJump   = 0xf0
	opJumpIf = 0xf1
	// opUnwindIf leaves the function for Go's scheduler.
	opUnwindIf = 0xf2
	// opAbortIf goes to the shared call of the function Arg.
	opAbortIf = 0xf3
)

// segment is code that is entered only at its start.
type segment struct {
	code []instruction
	// firstPC and lastPC are the values of the program counter that stand for it.
	firstPC, lastPC int64
	// resumed says that the function may be entered here. The segment then begins by reading the stack pointer.
	resumed bool
}

// body is a function, less its reading of the stack pointer. Go writes it as:
//
//	block                       if a call may unwind
//	  loop                      if anything jumps
//	    block ... block  local.get PC  br_table  end
//	    segment 0  end  segment 1  end ... last segment
//	  end
//	  unreachable
//	end  i32.const 1
type body struct {
	segments         []*segment
	unwinds, jumping bool
	table            []uint32
	// aborts holds the functions whose calls are shared, and localAddress is the local with their return address.
	aborts       []int64
	localAddress int64
}

// cut returns nil for code of another shape.
func cut(code []instruction) *body {
	b := &body{}
	if b.unwinds = endsWith(code, op(opUnreachable), op(opEnd), with(opI32Const, 1), op(opEnd)); b.unwinds {
		if !matches(code, op(opBlock)) {
			return nil
		}
		code = code[1 : len(code)-2]
	}
	if !endsWith(code, op(opUnreachable), op(opEnd)) {
		return nil
	}
	code = code[:len(code)-2]
	if b.jumping = matches(code, op(opLoop)) && endsWith(code, op(opEnd)); b.jumping {
		code = code[1 : len(code)-1]
	}
	blocks := slices.IndexFunc(code, func(i instruction) bool { return i.Op != opBlock })
	if blocks < 1 || !matches(code[blocks:], getPC, op(opBrTable), op(opEnd)) {
		return nil
	}
	if b.table = code[blocks+1].Labels(); !b.number(blocks) || !b.fill(code[blocks+3:]) {
		return nil
	}
	b.markResumed()
	return b
}

// number makes the segments. Each must have a range of its own in the table, in order.
func (b *body) number(count int) bool {
	for pc, index := range b.table {
		if int(index) == len(b.segments) {
			b.segments = append(b.segments, &segment{firstPC: int64(pc)})
		} else if int(index) != len(b.segments)-1 {
			return false
		}
		b.segments[index].lastPC = int64(pc)
	}
	// The last segment is the table's default.
	b.segments[len(b.segments)-1].lastPC = 1<<16 - 1
	return len(b.segments) == count
}

// fill shares the code out among the segments.
func (b *body) fill(code []instruction) bool {
	index, depth := 0, int64(0)
	for _, i := range code {
		s := b.segments[index]
		switch {
		case i.Op == opNop:
			continue
		case opens(i.Op):
			depth++
		case i.Op == opEnd && depth == 0:
			if index++; index == len(b.segments) {
				return false
			}
			continue
		case i.Op == opEnd:
			if depth--; endsWith(s.code, op(opIf), with(opJump, anyArg)) {
				last := len(s.code) - 1
				s.code = append(s.code[:last-1], with(opJumpIf, s.code[last].Arg))
				continue
			}
			if call := len(s.code) - len(afterCall); endsWith(s.code, afterCall...) && endsWith(s.code[:call], abort...) {
				s.code = append(s.code[:call], op(opUnwindIf), op(opUnreachable))
			}
		case i.Op == opBrTable, matches([]instruction{i}, getPC) && !endsWith(s.code, setPC, with(opI32Const, 0)):
			return false // An indirect call borrows the counter for a moment, and nothing else may read it.
		case (i.Op == opBr || i.Op == opBrIf) && i.Arg >= depth:
			if !b.leave(s, i.Op, i.Arg-depth-int64(len(b.segments)-1-index)) {
				return false
			}
			continue
		}
		s.code = append(s.code, i)
	}
	return index == len(b.segments)-1 && depth == 0
}

// leave adds a branch out of a segment. Its label counts from the outside of the segments' own blocks.
func (b *body) leave(s *segment, branch byte, label int64) bool {
	unwind := int64(0)
	if b.jumping {
		unwind++
	}
	switch {
	case b.unwinds && label == unwind && branch == opBrIf:
		s.code = append(s.code, op(opUnwindIf))
	case b.jumping && label == 0 && branch == opBr && endsWith(s.code, with(opI32Const, anyArg), setPC):
		at := len(s.code) - 2
		pc := min(uint64(s.code[at].Arg), uint64(len(b.table)-1))
		s.code = append(s.code[:at], with(opJump, int64(b.table[pc])))
	default:
		return false
	}
	return true
}

// markResumed finds where Go's runtime may enter the function: at its start, after a call, and, once a panic has been
// recovered, at the call of deferreturn, which opens a segment.
func (b *body) markResumed() {
	b.segments[0].resumed = true
	for index, s := range b.segments {
		if matches(s.code, pushReturn...) {
			s.resumed = true
		}
		if index+1 == len(b.segments) || !endsWith(s.code, afterCall...) {
			continue
		}
		s.code = s.code[:len(s.code)-len(afterCall)]
		if next := b.segments[index+1]; matches(next.code, op(opUnreachable)) {
			// Go knows that the call, such as one that panics, never comes back. All that it can do is unwind.
			s.code = append(s.code, op(opReturn))
		} else {
			s.code = append(s.code, op(opUnwindIf))
			next.resumed = true
		}
	}
}
