package quickjs

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// code is a run of instructions. The functions here nest, so that the glue reads like the C that it stands for.
type code = []wasmfile.Instruction

// The value types. A JSValue is an i64, with its tag in the upper half, and an integer or a pointer in the lower.
const (
	i32     = 0x7f
	jsValue = 0x7e
)

// The tags of a JSValue. That of an integer is zero.
const (
	tagUndefined = 3
	tagException = 6
)

const (
	opUnreachable = 0x00
	opIf          = 0x04
	opEnd         = 0x0b
	opCall        = 0x10
	opDrop        = 0x1a
	opLocalGet    = 0x20
	opLocalSet    = 0x21
	opI32Load     = 0x28
	opI64Load     = 0x29
	opI32Store    = 0x36
	opI64Store    = 0x37
	opMemoryGrow  = 0x40
	opI32Const    = 0x41
	opI64Const    = 0x42
	opI32Equal    = 0x46
	opI64Equal    = 0x51
	opI32Add      = 0x6a
	opI64Extend   = 0xad
)

var (
	undefined = withArg(opI64Const, tagUndefined<<32)
	exception = withArg(opI64Const, tagException<<32)
	trap      = apply(opUnreachable)
)

func seq(parts ...code) code { return slices.Concat(parts...) }

func apply(op byte, operands ...code) code { return withArg(op, 0, operands...) }

func withArg(op byte, arg int64, operands ...code) code {
	return append(seq(operands...), wasmfile.Instruction{Op: op, Arg: arg})
}

func number[N int | uint32](n N) code { return withArg(opI32Const, int64(n)) }

func local(index int64) code { return withArg(opLocalGet, index) }

func setLocal(index int64, value code) code { return withArg(opLocalSet, index, value) }

func call(function uint32, args ...code) code { return withArg(opCall, int64(function), args...) }

func drop(value code) code { return apply(opDrop, value) }

// jsInteger makes a JSValue of an i32.
func jsInteger(n code) code { return apply(opI64Extend, n) }

// access loads from or stores to an address plus an offset. A store's value is the second operand.
func access(op byte, offset int64, operands ...code) code {
	const unaligned = 0
	return append(seq(operands...), wasmfile.Instruction{Op: op, Arg: offset, Rest: []byte{unaligned}})
}

func when(condition code, body ...code) code {
	const noResult = 0x40
	return seq(condition, code{{Op: opIf, Rest: []byte{noResult}}}, seq(body...), apply(opEnd))
}

func function(signature wasmfile.Signature, locals []byte, body ...code) wasmfile.Function {
	return wasmfile.Function{Signature: signature, Locals: locals, Code: apply(opEnd, body...)}
}
