package gowasm

import (
	"math"
	"slices"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// simplify turns the sums that name a place in the stack frame into offsets, and drops needless conversions.
func simplify(code []instruction) []instruction {
	out := make([]instruction, 0, len(code))
	for at := range code {
		out = append(out, code[at])
		if endsWith(out, op(opExtend), op(opI64IsZero)) {
			out = append(out[:len(out)-2], op(opI32IsZero)) // A case below may take this further.
		}
		switch n := len(out); {
		case endsWith(out, op(opExtend), op(opWrap)):
			out = out[:n-2]
		case endsWith(out, with(opI64Const, anyArg), op(opWrap)):
			out = append(out[:n-2], with(opI32Const, int64(int32(out[n-2].Arg))))
		case endsWith(out, op(opI64IsZero), op(opI32IsZero)):
			out = append(out[:n-2], with(opI64Const, 0), op(opI64Unequal))
		case n > 1 && out[n-1].Op == opI32IsZero && opposite[out[n-2].Op] != 0:
			out = append(out[:n-2], op(opposite[out[n-2].Op]))
		case endsWith(out, op(opI32IsZero), op(opI32IsZero), with(opBrIf, anyArg)):
			out = append(out[:n-3], code[at])
		case endsWith(out, raiseSP...) && endsWith(out[:n-len(raiseSP)], raiseSP...):
			second := n - len(raiseSP)
			out[second-len(raiseSP)+1].Arg += out[second+1].Arg
			out = out[:second]
		case endsWith(out, getSP, op(opExtend), with(opI64Const, anyArg), op(opI64Add), op(opWrap)):
			offset, user := out[n-3].Arg, accessAt(code, at)
			if user >= 0 && offset >= 0 && offset+code[user].Arg < math.MaxInt32 {
				code[user].Arg += offset
				out = out[:n-4]
			}
		}
	}
	return out
}

// accessAt returns the load or store whose address is the value that code[at] leaves, or -1 if there is none.
func accessAt(code []instruction, at int) int {
	above := 0
	for user := at + 1; user < len(code); user++ {
		next := code[user].Op
		counts := operandCounts[next]
		if isLoad(next) && above == 0 || isStore(next) && above == 1 {
			return user
		}
		if !counts.known || counts.takes > above {
			break
		}
		above += counts.leaves - counts.takes
	}
	return -1
}

// shareChecks opens each stretch of code by touching the furthest byte of the stack that it uses. The compiler
// remembers how far from an address it has checked, and so checks nothing more there.
func shareChecks(f *wasmfile.Function, code []instruction) []instruction {
	localSlot := int64(1 + len(f.Locals))
	f.Locals = append(f.Locals, typeI32)
	out := make([]instruction, 0, len(code)+len(code)/8)
	for len(code) > 0 {
		s := nextStretch(code)
		code = code[len(s.code):]
		out = s.appendTo(out, localSlot)
	}
	return out
}

// stretch is code that is reached only through its first instruction, and has one stack pointer.
type stretch struct {
	code []instruction
	uses []frameUse
	// calls holds the places of pushReturn.
	calls []int
}

// frameUse is where code pushes the stack pointer, and the load or store whose address that is.
type frameUse struct{ address, access int }

func nextStretch(code []instruction) (s stretch) {
	at := 0
	for depth, ended := 0, false; at < len(code) && !ended; at++ {
		switch i, rest := code[at], code[at:]; {
		case matches(rest, abort...) && matches(rest[len(abort):], with(opBrIf, anyArg), op(opUnreachable), op(opEnd)):
			s.calls = append(s.calls, at+1)
			at += len(abort) + 2
		case matches(rest, pushReturn...):
			s.calls = append(s.calls, at)
		case matches(rest, getSP):
			if access := accessAt(code, at); access >= 0 && code[access].Arg < math.MaxInt32 {
				s.uses = append(s.uses, frameUse{at, access})
			}
		case i.Op == opIf:
			depth++
		case i.Op == opEnd && depth > 0:
			depth--
		default:
			ended = endsStretch(i)
		}
	}
	s.code = code[:at]
	s.uses = slices.DeleteFunc(s.uses, func(use frameUse) bool { return use.access >= at })
	return s
}

func endsStretch(i instruction) bool {
	switch i.Op {
	case opLocalSet, opLocalTee:
		return i.Arg == localSP
	case opEnd, opElse, opBlock, opLoop, opCall, opCallIndirect:
		return true
	}
	return i.Op == opUnreachable // A dispatcher ends so, and runs before the stack pointer is read.
}

// appendTo writes the stretch. One with a call counts from that call's return slot, which it keeps in localSlot.
func (s stretch) appendTo(out []instruction, localSlot int64) []instruction {
	base, shift := getSP, int64(0)
	if len(s.calls) == 0 || len(s.uses)+len(s.calls) == 1 {
		s.calls = nil
	} else {
		base, shift = with(opLocalGet, localSlot), returnSlot
		out = append(append(out, pushReturn[:3]...), with(opLocalSet, localSlot))
	}
	furthest := shift
	for _, use := range s.uses {
		access := &s.code[use.access]
		s.code[use.address], access.Arg = base, access.Arg+shift
		furthest = max(furthest, access.Arg+width[access.Op-opFirstLoad])
	}
	if len(s.uses)+len(s.calls) > 1 {
		out = append(out, base, instruction{Op: opI32Load8, Rest: []byte{0}, Arg: furthest - 1}, op(opDrop))
	}
	copied := 0
	for _, call := range s.calls {
		out = append(append(out, s.code[copied:call]...), base)
		copied = call + len(pushReturn) - 1
	}
	return append(out, s.code[copied:]...)
}
