package wasmfile

// The opcodes that the rewriter acts on or emits.
const (
	opUnreachable        = 0x00
	opBlock              = 0x02
	opLoop               = 0x03
	opIf                 = 0x04
	opElse               = 0x05
	opTry                = 0x06
	opCatch              = 0x07
	opThrow              = 0x08
	opRethrow            = 0x09
	opThrowRef           = 0x0a
	opEnd                = 0x0b
	opBr                 = 0x0c
	opBrIf               = 0x0d
	opBrTable            = 0x0e
	opReturn             = 0x0f
	opCall               = 0x10
	opCallIndirect       = 0x11
	opReturnCall         = 0x12
	opReturnCallIndirect = 0x13
	opDelegate           = 0x18
	opCatchAll           = 0x19
	opSelectTyped        = 0x1c
	opTryTable           = 0x1f
	opLocalGet           = 0x20
	opLocalSet           = 0x21
	opLocalTee           = 0x22
	opGlobalGet          = 0x23
	opGlobalSet          = 0x24
	opI32Const           = 0x41
	opI64Const           = 0x42
	opF32Const           = 0x43
	opF64Const           = 0x44
	opI32Equal           = 0x46
	opI32LessThan        = 0x48
	opI32Add             = 0x6a
	opI32Sub             = 0x6b
	opI32Mul             = 0x6c
	opI32ShiftRight      = 0x76
	opI64Add             = 0x7c
	opI64Sub             = 0x7d
	opI64Mul             = 0x7e
	opRefNull            = 0xd0
	opRefFunc            = 0xd2
	opExtended           = 0xfc
	opVector             = 0xfd

	// vectorConst follows opVector.
	vectorConst = 12
)

// operands says what follows an opcode.
type operands uint8

const (
	unknownOpcode operands = iota
	noOperands
	oneIndex
	memoryArgument
	blockType
	branchTable
	indirectCall
	typeList
	globalIndex
	tableWrite
	signed32
	signed64
	fourBytes
	eightBytes
	referenceType
	vectorOpcode
	// exceptionOpcode has operands that only the lowering reads.
	exceptionOpcode
)

// operandsOf covers what the engine supports, but for the opcodes that rewriter.body reads itself.
var operandsOf = func() (table [256]operands) {
	for _, row := range []struct {
		first, last int
		operands    operands
	}{
		{0x00, 0x01, noOperands}, {opBlock, opIf, blockType}, {opElse, opElse, noOperands}, {opEnd, opEnd, noOperands},
		{0x0c, 0x0d, oneIndex}, {0x0e, 0x0e, branchTable}, {0x0f, 0x0f, noOperands}, {0x11, 0x11, indirectCall},
		{0x1a, 0x1b, noOperands}, {0x1c, 0x1c, typeList}, {opLocalGet, opLocalTee, oneIndex},
		{opGlobalGet, opGlobalSet, globalIndex}, {0x25, 0x25, oneIndex}, {0x26, 0x26, tableWrite},
		{0x28, 0x3e, memoryArgument}, {0x3f, 0x40, oneIndex},
		{opI32Const, opI32Const, signed32}, {opI64Const, opI64Const, signed64},
		{opF32Const, opF32Const, fourBytes}, {opF64Const, opF64Const, eightBytes},
		{0x45, 0xc4, noOperands}, {opRefNull, opRefNull, referenceType}, {0xd1, 0xd1, noOperands},
		{opVector, opVector, vectorOpcode}, {opReturnCallIndirect, opReturnCallIndirect, indirectCall},
		{opTry, opThrowRef, exceptionOpcode}, {opDelegate, opCatchAll, exceptionOpcode}, {opTryTable, opTryTable, exceptionOpcode},
	} {
		for op := row.first; op <= row.last; op++ {
			table[op] = row.operands
		}
	}
	return table
}()

func (w *rewriter) skipOperands(op byte, r *reader) {
	switch operandsOf[op] {
	case unknownOpcode:
		r.fail(instructionCodes.refusal(uint32(op)))
	case exceptionOpcode:
		r.fail(errExceptions)
	case noOperands:
	case oneIndex:
		r.u32()
	case memoryArgument:
		skipMemoryArgument(r)
	case blockType:
		r.blockType(len(w.types))
	case branchTable:
		for range r.count() + 1 {
			r.u32()
		}
	case indirectCall:
		r.index("type", len(w.types))
		r.u32()
	case typeList:
		r.selectType()
	case globalIndex:
		r.index("global", w.globals)
	case tableWrite:
		w.result.Cloneable = false
		r.u32()
	case signed32:
		r.signed(32)
	case signed64:
		r.signed(64)
	case fourBytes:
		r.take(4)
	case eightBytes:
		r.take(8)
	case referenceType:
		r.heapType()
	case vectorOpcode:
		skipVector(r)
	}
}

func skipMemoryArgument(r *reader) {
	const widestAlignment, namesMemory = 4, 0x40
	switch alignment := r.u32(); {
	case alignment&namesMemory != 0:
		r.fail(multiMemory)
	case alignment > widestAlignment:
		r.failf("a memory access has an impossible alignment")
	}
	r.u32()
}

// extendedOps describes the instructions after opExtended, from memory.init on. Those before it are conversions.
var extendedOps = [...]struct {
	indexes int
	// bulk says that the last operand on the stack is a length. stateful says that a table or a segment changes.
	bulk, stateful bool
}{
	8:  {indexes: 2, bulk: true},                 // memory.init
	9:  {indexes: 1, stateful: true},             // data.drop
	10: {indexes: 2, bulk: true},                 // memory.copy
	11: {indexes: 1, bulk: true},                 // memory.fill
	12: {indexes: 2, bulk: true, stateful: true}, // table.init
	13: {indexes: 1, stateful: true},             // elem.drop
	14: {indexes: 2, bulk: true, stateful: true}, // table.copy
	15: {indexes: 1, bulk: true, stateful: true}, // table.grow
	16: {indexes: 1},                             // table.size
	17: {indexes: 1, bulk: true, stateful: true}, // table.fill
}

// skipExtended reads the rest of an instruction after opExtended, and reports whether it is a bulk operation.
func (w *rewriter) skipExtended(r *reader) bool {
	op := r.byte()
	if int(op) >= len(extendedOps) {
		r.fail(extendedCodes.refusal(uint32(op)))
		return false
	}
	for range extendedOps[op].indexes {
		r.u32()
	}
	if extendedOps[op].stateful {
		w.result.Cloneable = false
	}
	return extendedOps[op].bulk
}

// skipVector reads the rest of an instruction after opVector.
func skipVector(r *reader) {
	start := r.pos
	op := r.u32()
	// wazero goes by the first byte alone, so a padded number would mean something else to it.
	if op > 0xff || r.pos-start != 1+int(op>>7) {
		r.fail(vectorCodes.refusal(op))
	}
	switch {
	case op <= 11 || op == 92 || op == 93: // loads and stores
		skipMemoryArgument(r)
	case op <= 13: // constant and shuffle
		r.take(16)
	case op >= 21 && op <= 34: // lanes
		r.byte()
	case op >= 84 && op <= 91: // loads and stores of a lane
		skipMemoryArgument(r)
		r.byte()
	}
}
