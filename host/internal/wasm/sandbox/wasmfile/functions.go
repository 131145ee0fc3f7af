package wasmfile

import (
	"bytes"
	"slices"
)

// Function is the decoded code of a function, for tools that work on a compiler's output.
type Function struct {
	Signature Signature
	// Locals has the type of each local variable after the parameters.
	Locals []byte
	// Code includes the final end.
	Code []Instruction
}

// Instruction is an opcode with its operands.
type Instruction struct {
	Op byte
	// Arg is a label, an index, an integer constant or the offset of a memory access.
	Arg int64
	// Rest is any other operand, encoded: a memory access's alignment, or all operands that Arg has no room for.
	Rest []byte
}

// Labels returns the operands of a br_table, whose last is the default.
func (i Instruction) Labels() []uint32 {
	r := reader{data: i.Rest}
	labels := make([]uint32, r.count()+1)
	for n := range labels {
		labels[n] = r.u32()
	}
	return labels
}

// EditFunctions returns the file with each of its functions as edit leaves it.
func (m *Module) EditFunctions(edit func(*Function)) ([]byte, error) {
	w, types := m.newRewriter(), m.functions[len(m.Imports):]
	if err := w.globalSection(); err != nil {
		return nil, err
	}
	var code vector
	err := m.parts.each(sectionCode, func(r *reader) {
		if int(code.count) == len(types) {
			r.fail(errBodies)
			return
		}
		body := &reader{data: r.sized(), refuseExceptions: true}
		f := w.decodeFunction(body)
		if body.err != nil {
			r.fail(body.err)
			return
		}
		f.Signature = m.types[types[code.count]]
		edit(f)
		code.add(appendSized(nil, f.encode()))
	})
	if err != nil {
		return nil, err
	}
	return m.withSection(sectionCode, code.bytes())
}

func (w *rewriter) decodeFunction(r *reader) *Function {
	f := &Function{}
	for range r.count() {
		count, valueType := r.u32(), r.valueType()
		if uint64(len(f.Locals))+uint64(count) > maxLocals {
			r.failf("its functions have too many local variables")
			return f
		}
		f.Locals = append(f.Locals, slices.Repeat([]byte{valueType}, int(count))...)
	}
	for r.more() {
		i := Instruction{Op: r.byte()}
		switch start, kind := r.pos, operandsOf[i.Op]; {
		case takesIndex(i.Op):
			i.Arg = int64(r.u32())
		case kind == signed32 || kind == signed64:
			i.Arg = r.signed(64)
		case kind == memoryArgument:
			i.Rest, i.Arg = r.take(1), int64(r.u32())
		case i.Op == opExtended:
			w.skipExtended(r)
			i.Rest = r.since(start)
		default:
			w.skipOperands(i.Op, r)
			i.Rest = r.since(start)
		}
		f.Code = append(f.Code, i)
	}
	return f
}

func takesIndex(op byte) bool {
	return op == opCall || op == opReturnCall || op == opRefFunc || operandsOf[op] == oneIndex || operandsOf[op] == globalIndex
}

func (f *Function) encode() []byte {
	var locals vector
	for rest := f.Locals; len(rest) > 0; {
		after := bytes.TrimLeft(rest, string(rest[:1]))
		locals.add(append(appendU32(nil, uint32(len(rest)-len(after))), rest[0]))
		rest = after
	}
	body := locals.bytes()
	for _, i := range f.Code {
		body = append(append(body, i.Op), i.Rest...)
		switch kind := operandsOf[i.Op]; {
		case takesIndex(i.Op) || kind == memoryArgument:
			body = appendU32(body, uint32(i.Arg))
		case kind == signed32 || kind == signed64:
			body = appendSigned(body, i.Arg)
		}
	}
	return body
}
