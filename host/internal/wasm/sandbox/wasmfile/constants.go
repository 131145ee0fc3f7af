package wasmfile

import "errors"

var errConstant = errors.New("a constant expression is malformed")

// constant is the value of a constant expression.
type constant struct {
	// op is the one instruction that gives the value, or zero for the value of a mutable global.
	op byte
	// number is the operand of an integer constant, and operands the encoded ones of any other instruction.
	number   int64
	operands []byte
}

// appendTo appends an expression of one instruction, which WebAssembly 2.0 allows.
func (c constant) appendTo(buf []byte) []byte {
	buf = append(append(buf, c.op), c.operands...)
	if c.op == opI32Const || c.op == opI64Const {
		buf = appendSigned(buf, c.number)
	}
	return append(buf, opEnd)
}

// constant reads an expression and works out its value. It can, since a module imports no globals.
func (w *rewriter) constant(r *reader) constant {
	var stack []constant
	for op := r.byte(); op != opEnd && r.err == nil; op = r.byte() {
		value, start := constant{op: op}, r.pos
		switch op {
		case opI32Const:
			value.number = r.signed(32)
		case opI64Const:
			value.number = r.signed(64)
		case opF32Const, opF64Const, opVector:
			w.skipOperands(op, r)
			value.operands = r.since(start)
		case opRefNull:
			value.operands = []byte{r.heapType()}
		case opRefFunc:
			value.operands = w.function(nil, r)
		case opGlobalGet:
			if index := r.index("global", len(w.initial)); r.err == nil {
				value = w.initial[index]
			}
		case opI32Add, opI32Sub, opI32Mul, opI64Add, opI64Sub, opI64Mul:
			if len(stack) < 2 {
				r.fail(errConstant)
				break
			}
			rest := len(stack) - 2
			value, stack = calculate(op, stack[rest], stack[rest+1]), stack[:rest]
		default:
			if operandsOf[op] == unknownOpcode {
				r.fail(instructionCodes.refusal(uint32(op)))
			}
			r.fail(errConstant)
		}
		if len(stack) == maxSignature {
			r.failf("a constant expression is nested too deeply")
		}
		stack = append(stack, value)
	}
	if len(stack) != 1 || stack[0].op == 0 {
		r.fail(errConstant)
		return constant{}
	}
	return stack[0]
}

// calculate returns the zero constant if the operands have the wrong type.
func calculate(op byte, a, b constant) constant {
	result := constant{op: opI64Const}
	switch op {
	case opI32Add, opI64Add:
		result.number = a.number + b.number
	case opI32Sub, opI64Sub:
		result.number = a.number - b.number
	default:
		result.number = a.number * b.number
	}
	if op <= opI32Mul {
		result = constant{op: opI32Const, number: int64(int32(result.number))}
	}
	if a.op != result.op || b.op != result.op {
		return constant{}
	}
	return result
}
