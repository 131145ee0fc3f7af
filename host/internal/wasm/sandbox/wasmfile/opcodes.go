package wasmfile

// The opcodes that the rewriter acts on or emits.
const (
	opUnreachable   = 0x00
	opBlock         = 0x02
	opLoop          = 0x03
	opIf            = 0x04
	opEnd           = 0x0b
	opCall          = 0x10
	opLocalGet      = 0x20
	opLocalSet      = 0x21
	opGlobalGet     = 0x23
	opGlobalSet     = 0x24
	opI32Const      = 0x41
	opI64Const      = 0x42
	opF32Const      = 0x43
	opF64Const      = 0x44
	opI32LessThan   = 0x48
	opI32Sub        = 0x6b
	opI32ShiftRight = 0x76
	opRefNull       = 0xd0
	opRefFunc       = 0xd2
	opExtended      = 0xfc
	opVector        = 0xfd

	blockEmpty = 0x40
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
)

// operandsOf covers WebAssembly 2.0, but for the opcodes that rewriter.body reads itself.
var operandsOf = func() (table [256]operands) {
	for _, row := range []struct {
		first, last int
		operands    operands
	}{
		{0x00, 0x01, noOperands}, {opBlock, opIf, blockType}, {0x05, 0x05, noOperands}, {opEnd, opEnd, noOperands},
		{0x0c, 0x0d, oneIndex}, {0x0e, 0x0e, branchTable}, {0x0f, 0x0f, noOperands}, {0x11, 0x11, indirectCall},
		{0x1a, 0x1b, noOperands}, {0x1c, 0x1c, typeList}, {opLocalGet, 0x22, oneIndex},
		{opGlobalGet, opGlobalSet, globalIndex}, {0x25, 0x25, oneIndex}, {0x26, 0x26, tableWrite},
		{0x28, 0x3e, memoryArgument}, {0x3f, 0x40, oneIndex},
		{opI32Const, opI32Const, signed32}, {opI64Const, opI64Const, signed64},
		{opF32Const, opF32Const, fourBytes}, {opF64Const, opF64Const, eightBytes},
		{0x45, 0xc4, noOperands}, {opRefNull, opRefNull, referenceType}, {0xd1, 0xd1, noOperands},
		{opVector, opVector, vectorOpcode},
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
		r.failf("the instruction 0x%02x is not part of WebAssembly 2.0", op)
	case noOperands:
	case oneIndex:
		r.u32()
	case memoryArgument:
		skipMemoryArgument(r)
	case blockType:
		w.skipBlockType(r)
	case branchTable:
		for range r.count() + 1 {
			r.u32()
		}
	case indirectCall:
		r.index("type", len(w.types))
		r.u32()
	case typeList:
		if r.byte() != 1 {
			r.failf("a select must have one type")
		}
		r.valueType()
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
		r.valueType()
	case vectorOpcode:
		skipVector(r)
	}
}

func skipMemoryArgument(r *reader) {
	const widestAlignment = 4
	if r.u32() > widestAlignment {
		r.failf("a memory access has an impossible alignment")
	}
	r.u32()
}

func (w *rewriter) skipBlockType(r *reader) {
	if r.more() && (r.data[r.pos] == blockEmpty || isValueType(r.data[r.pos])) {
		r.pos++
	} else if index := r.signed(33); index < 0 || index >= int64(len(w.types)) {
		r.failf("a block has the unknown type %d", index)
	}
}

// extended describes the instructions after opExtended, from memory.init on. Those before it are conversions.
var extended = [...]struct {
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
	if int(op) >= len(extended) {
		r.failf("the instruction 0xfc 0x%02x is not part of WebAssembly 2.0", op)
		return false
	}
	for range extended[op].indexes {
		r.u32()
	}
	if extended[op].stateful {
		w.result.Cloneable = false
	}
	return extended[op].bulk
}

// skipVector reads the rest of an instruction after opVector.
func skipVector(r *reader) {
	start := r.pos
	op := r.u32()
	// wazero goes by the first byte alone, so a padded number would mean something else to it.
	if op > 0xff || r.pos-start != 1+int(op>>7) {
		r.failf("the instruction 0xfd %d is not part of WebAssembly 2.0", op)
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
