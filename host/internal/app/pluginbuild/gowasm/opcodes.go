package gowasm

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

type instruction = wasmfile.Instruction

const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opSelect       = 0x1b
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opFirstLoad    = 0x28
	opI32Load8     = 0x2d
	opFirstStore   = 0x36
	opI64Store     = 0x37
	opLastStore    = 0x3e
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF64Const     = 0x44
	opI32IsZero    = 0x45
	opI32Equal     = 0x46
	opI32Unequal   = 0x47
	opI32Below     = 0x49
	opI32NotBelow  = 0x4f
	opI64IsZero    = 0x50
	opI64Unequal   = 0x52
	opI32Add       = 0x6a
	opI32Sub       = 0x6b
	opI64Add       = 0x7c
	opWrap         = 0xa7
	opExtend       = 0xad

	blockEmpty = 0x40
	typeI32    = 0x7f
	typeI64    = 0x7e
)

// What Go keeps where.
const (
	localPC  = 0
	localSP  = 1
	globalSP = 0
	// returnSlot is the room that a call takes below the stack pointer.
	returnSlot = 8
)

// anyArg in a pattern matches each operand.
const anyArg = -1 << 63

func op(code byte) instruction              { return instruction{Op: code} }
func with(code byte, arg int64) instruction { return instruction{Op: code, Arg: arg} }
func opening(code byte) instruction         { return instruction{Op: code, Rest: []byte{blockEmpty}} }

var (
	getSP  = with(opLocalGet, localSP)
	setPC  = with(opLocalSet, localPC)
	getPC  = with(opLocalGet, localPC)
	loadSP = []instruction{with(opGlobalGet, globalSP), with(opLocalSet, localSP)}
	// afterCall is what follows a call that may unwind.
	afterCall = append(slices.Clone(loadSP), op(opUnwindIf))
	// pushReturn begins each call.
	pushReturn = []instruction{getSP, with(opI32Const, returnSlot), op(opI32Sub), with(opLocalTee, localSP)}
	// raiseSP gives a frame, or a return slot, back.
	raiseSP = []instruction{getSP, with(opI32Const, anyArg), op(opI32Add), with(opLocalTee, localSP), with(opGlobalSet, globalSP)}
	// abort begins the calls of morestack and sigpanic, which never come back to the place that they left.
	abort = slices.Concat([]instruction{op(opIf)}, pushReturn, []instruction{
		with(opGlobalSet, globalSP), getSP, with(opI64Const, anyArg), op(opI64Store), with(opI32Const, 0), with(opCall, anyArg),
	})
)

// matches reports whether code begins with the pattern.
func matches(code []instruction, pattern ...instruction) bool {
	if len(code) < len(pattern) {
		return false
	}
	for i, want := range pattern {
		if code[i].Op != want.Op || want.Arg != anyArg && code[i].Arg != want.Arg {
			return false
		}
	}
	return true
}

// endsWith reports whether code ends with the pattern.
func endsWith(code []instruction, pattern ...instruction) bool {
	return len(code) >= len(pattern) && matches(code[len(code)-len(pattern):], pattern...)
}

func opens(code byte) bool  { return code >= opBlock && code <= opIf }
func isLoad(code byte) bool { return code >= opFirstLoad && code < opFirstStore }

func isStore(code byte) bool { return code >= opFirstStore && code <= opLastStore }

// width is how many bytes each load and store touches.
var width = [...]int64{4, 8, 4, 8, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4, 4, 8, 4, 8, 1, 2, 1, 2, 4}

// opposite pairs the comparisons of integers.
var opposite = func() map[byte]byte {
	pairs := map[byte]byte{}
	for _, equal := range []byte{opI32Equal, opI64IsZero + 1} {
		// From equal on: eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u.
		for from, to := range []byte{1, 0, 8, 9, 6, 7, 4, 5, 2, 3} {
			pairs[equal+byte(from)] = equal + to
		}
	}
	return pairs
}()

// operandCounts has, for the instructions that neither branch nor call, how many values each takes and leaves.
var operandCounts = func() (table [256]struct {
	known         bool
	takes, leaves int
},
) {
	for _, row := range [][4]int{
		{opDrop, opDrop, 1, 0}, {opSelect, opSelect, 3, 1}, {opLocalGet, opLocalGet, 0, 1}, {opLocalSet, opLocalSet, 1, 0},
		{opLocalTee, opLocalTee, 1, 1}, {opGlobalGet, opGlobalGet, 0, 1}, {opGlobalSet, opGlobalSet, 1, 0},
		{opFirstLoad, opFirstStore - 1, 1, 1}, {opFirstStore, opLastStore, 2, 0}, {opI32Const, opF64Const, 0, 1},
		{opI32IsZero, opI32IsZero, 1, 1}, {0x46, 0x4f, 2, 1}, {opI64IsZero, opI64IsZero, 1, 1}, {0x51, 0x66, 2, 1},
		{0x67, 0x69, 1, 1}, {0x6a, 0x78, 2, 1}, {0x79, 0x7b, 1, 1}, {0x7c, 0x8a, 2, 1},
		{0x8b, 0x91, 1, 1}, {0x92, 0x98, 2, 1}, {0x99, 0x9f, 1, 1}, {0xa0, 0xa6, 2, 1}, {opWrap, 0xc4, 1, 1},
	} {
		for code := row[0]; code <= row[1]; code++ {
			table[code].known, table[code].takes, table[code].leaves = true, row[2], row[3]
		}
	}
	return table
}()
