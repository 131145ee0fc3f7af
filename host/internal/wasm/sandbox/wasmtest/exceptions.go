package wasmtest

// Value types, which are also the types of blocks with that one result.
const (
	Void   = 0x40
	I32    = 0x7f
	I64    = 0x7e
	ExnRef = 0x69
)

// ThrowRef throws the exnref that it pops.
var ThrowRef = Code{0x0a}

// Block is a block of that type.
func Block(blockType byte, body ...Code) Code {
	return Seq(Code{0x02, blockType}, Seq(body...), Code{0x0b})
}

// Loop runs its body once, and again after each branch to it.
func Loop(body ...Code) Code { return Seq(Code{0x03, Void}, Seq(body...), Code{0x0b}) }

// Br branches to a label.
func Br(label int) Code { return Op(0x0c, label) }

// SetLocal pops into a local variable.
func SetLocal(index int) Code { return Op(0x21, index) }

// TailCall calls a function in place of the one that runs.
func TailCall(function int) Code { return Op(0x12, function) }

// TailCallIndirect is TailCall by way of the table.
func TailCallIndirect(function int) Code {
	return Seq(Const(int32(function)), Op(0x13, function), Code{0})
}

// Throw throws an exception with the values that it pops.
func Throw(tag int) Code { return Op(0x08, tag) }

// TryTable is a try_table without results. The clauses' labels don't count it.
func TryTable(clauses []Code, body ...Code) Code {
	return Seq(Code{0x1f, Void}, list(clauses...), Seq(body...), Code{0x0b})
}

// Catch is a clause of a TryTable, as are the next three.
func Catch(tag, label int) Code { return Seq(Op(0, tag), number(label)) }

// CatchRef passes the values and an exnref.
func CatchRef(tag, label int) Code { return Seq(Op(1, tag), number(label)) }

// CatchAll passes nothing.
func CatchAll(label int) Code { return Op(2, label) }

// CatchAllRef passes an exnref.
func CatchAllRef(label int) Code { return Op(3, label) }

// Try is a try of the legacy form, without results. Each On or OnAny among its parts begins a handler.
func Try(parts ...Code) Code { return Seq(Code{0x06, Void}, Seq(parts...), Code{0x0b}) }

// On begins a handler for a tag.
func On(tag int) Code { return Op(0x07, tag) }

// OnAny begins a handler for all exceptions.
var OnAny = Code{0x19}

// Rethrow throws the exception of the handler with that label.
func Rethrow(label int) Code { return Op(0x09, label) }

// Delegate is a try of the legacy form that passes its exceptions to a label, which doesn't count it.
func Delegate(label int, body ...Code) Code {
	return Seq(Code{0x06, Void}, Seq(body...), Op(0x18, label))
}
