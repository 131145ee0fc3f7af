package wasmfile

// The value types.
const (
	typeI32        = 0x7f
	typeI64        = 0x7e
	typeF32        = 0x7d
	typeF64        = 0x7c
	typeV128       = 0x7b
	typeNullExnRef = 0x74
	typeFuncRef    = 0x70
	typeExternRef  = 0x6f
	typeExnRef     = 0x69
	// These two are followed by a heap type.
	typeRef     = 0x64
	typeRefNull = 0x63

	blockEmpty = 0x40
)

// valueType returns an exnref as the externref that stands for it.
func (r *reader) valueType() byte {
	t := r.byte()
	switch {
	case t >= typeV128 && t <= typeI32, t == typeFuncRef, t == typeExternRef:
	case t == typeExnRef, t == typeNullExnRef:
		if r.refuseExceptions {
			r.fail(errExceptions)
		}
		return typeExternRef
	case t == typeRef, t == typeRefNull:
		return r.longType()
	default:
		r.fail(typeCodes.refusal(uint32(t)))
	}
	return t
}

// longType reads the rest of a reference type that is spelt with its heap type.
func (r *reader) longType() byte {
	const firstAbstract = 0x65
	if r.atShortType() && r.data[r.pos] >= firstAbstract {
		// This refuses the heap type of another proposal by that one's name.
		heap := r.data[r.pos]
		valueType := r.valueType()
		// wasm-opt says that a caught exception is never null, which changes nothing.
		if heap == typeExnRef || heap == typeNullExnRef {
			return valueType
		}
	}
	r.fail(functionReferences)
	return 0
}

// atShortType reports whether the next byte is a negative number by itself, and so no index of a type.
func (r *reader) atShortType() bool { return r.more() && r.data[r.pos]&0xc0 == 0x40 }

// heapType reads the operand of ref.null.
func (r *reader) heapType() byte {
	if r.more() && !r.atShortType() {
		r.fail(functionReferences)
	}
	return r.valueType()
}

// selectType reads the operand of a typed select.
func (r *reader) selectType() byte {
	if r.byte() != 1 {
		r.failf("a select must have one type")
	}
	return r.valueType()
}

// blockType returns the index of one of so many types, or else -1 with blockEmpty or a value type.
func (r *reader) blockType(types int) (index int, short byte) {
	switch {
	case r.atShortType() && r.data[r.pos] == blockEmpty:
		return -1, r.byte()
	case r.atShortType():
		return -1, r.valueType()
	}
	n := r.signed(33)
	if n < 0 || n >= int64(types) {
		r.failf("a block has the unknown type %d", n)
		return -1, blockEmpty
	}
	return int(n), 0
}
