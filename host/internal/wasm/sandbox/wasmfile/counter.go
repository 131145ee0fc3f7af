package wasmfile

import (
	"errors"
	"strings"
)

// The counter is a global that each function entry, loop header and bulk operation takes from, in proportion to the
// work that may follow. When it is used up, the module calls the poll import and sets it back to stretch.
const (
	stretch = 1 << 16
	// One unit pays for 1<<unitShift bytes of code or of bulk memory.
	unitShift = 8
	// addedFunctions counts refillFunction and bulkFunction.
	addedFunctions = 2
)

// The indexes of what the rewriter adds.
func (w *rewriter) counter() uint32        { return uint32(w.globals) }
func (w *rewriter) pollFunction() uint32   { return uint32(len(w.Imports)) }
func (w *rewriter) refillFunction() uint32 { return uint32(len(w.functions) + len(w.addedImports)) }
func (w *rewriter) bulkFunction() uint32   { return w.refillFunction() + 1 }

// charge appends code that takes from the counter the amount that the code cost pushes.
func (w *rewriter) charge(buf, cost []byte) []byte {
	buf = appendU32(append(buf, opGlobalGet), w.counter())
	buf = append(append(buf, cost...), opI32Sub)
	buf = appendU32(append(buf, opGlobalSet), w.counter())
	buf = appendU32(append(buf, opGlobalGet), w.counter())
	buf = append(buf, opI32Const, 0, opI32LessThan, opIf, blockEmpty)
	return append(appendU32(append(buf, opCall), w.refillFunction()), opEnd)
}

// refillBody polls, and sets the counter back.
func (w *rewriter) refillBody() []byte {
	body := appendU32([]byte{0, opCall}, w.pollFunction())
	body = appendI32(append(body, opI32Const), stretch)
	return append(appendU32(append(body, opGlobalSet), w.counter()), opEnd)
}

// bulkBody charges for the length of a bulk operation, and returns that length.
func (w *rewriter) bulkBody() []byte {
	body := w.charge([]byte{0}, []byte{opLocalGet, 0, opI32Const, unitShift, opI32ShiftRight})
	return append(body, opLocalGet, 0, opEnd)
}

func (w *rewriter) code() error {
	section, err := w.codeSection(addedFunctions, w.body)
	w.out[sectionCode] = appendSized(appendSized(section, w.refillBody()), w.bulkBody())
	return err
}

var errBodies = errors.New("its functions and their code differ in number")

// codeSection returns the section with each function as edit appends it. The caller appends so many added ones.
func (w *rewriter) codeSection(added int, edit func(buf []byte, index int, r *reader) []byte) ([]byte, error) {
	original := w.parts[sectionCode]
	index := len(w.Imports)
	section := appendU32(make([]byte, 0, len(original)+len(original)/4), uint32(len(w.functions)-index+added))
	var body []byte
	err := w.parts.each(sectionCode, func(r *reader) {
		if index == len(w.functions) {
			r.fail(errBodies)
			return
		}
		function := &reader{data: r.sized()}
		body = edit(body[:0], index, function)
		if err := function.finish(); err != nil {
			r.fail(err)
		}
		section = appendSized(section, body)
		for _, move := range w.moves {
			w.moved(r.pos-len(function.data)+move.from, len(section)-len(body)+move.to)
		}
		w.moves = w.moves[:0]
		index++
	})
	if err == nil && index != len(w.functions) {
		err = errBodies
	}
	return section, err
}

// body appends a function's new code.
func (w *rewriter) body(buf []byte, _ int, r *reader) []byte {
	r.refuseExceptions = true
	w.skipLocals(r)
	buf = append(buf, r.since(0)...)
	check := w.charge(nil, appendI32([]byte{opI32Const}, 1+uint32(len(r.data))>>unitShift))
	if !w.opensWithLoop(*r) {
		buf = append(buf, check...)
	}
	copied := r.pos
	for r.more() {
		start, to := r.pos, len(buf)+r.pos-copied
		switch op := r.byte(); op {
		case opCall, opReturnCall:
			buf = append(buf, r.since(copied)...)
			buf = appendU32(buf, w.renumbered(r.index("function", len(w.functions)+len(w.addedImports)-1)))
			copied = r.pos
		case opReturnCallIndirect:
			buf = w.indirectTailCall(append(buf, r.data[copied:start]...), r)
			copied = r.pos
		case opRefFunc:
			buf = w.reference(append(buf, r.data[copied:start]...), r)
			copied = r.pos
		case opLoop:
			w.skipOperands(op, r)
			buf = append(append(buf, r.since(copied)...), check...)
			copied = r.pos
		case opExtended:
			if w.skipExtended(r) {
				buf = appendU32(append(append(buf, r.data[copied:start]...), opCall), w.bulkFunction())
				copied = start
			}
		default:
			w.skipOperands(op, r)
		}
		if w.moved != nil {
			if copied == start { // What was added comes before it.
				to = len(buf)
			}
			w.moves = append(w.moves, move{start, to})
		}
	}
	return append(buf, r.since(copied)...)
}

// maxTailIntegers is how many integers and references wazero can pass in an indirect tail call. On amd64 it overwrites
// a seventh with the callee's address. With more, it makes a plain call by itself.
const maxTailIntegers = 6

// indirectTailCall reads the rest of that instruction, and appends it, or a plain call if wazero would get it wrong.
func (w *rewriter) indirectTailCall(buf []byte, r *reader) []byte {
	start := r.pos
	index := r.index("type", len(w.types))
	r.u32()
	if r.err != nil {
		return buf
	}
	integers := 0
	for _, valueType := range []byte{typeI32, typeI64, typeFuncRef, typeExternRef} {
		integers += strings.Count(w.types[index].params, string(valueType))
	}
	if integers <= maxTailIntegers {
		return append(append(buf, opReturnCallIndirect), r.since(start)...)
	}
	return append(append(append(buf, opCallIndirect), r.since(start)...), opReturn)
}

// reference reads the rest of a ref.func, and appends a read of a global with that value. wazero allocates each time
// that it runs the instruction, and frees nothing before the instance ends.
func (w *rewriter) reference(buf []byte, r *reader) []byte {
	function := w.renumbered(r.index("function", len(w.functions)))
	global, known := w.references[function]
	if !known {
		global = uint32(w.globals + len(w.addedGlobals))
		w.references[function] = global
		value := constant{op: opRefFunc, operands: appendU32(nil, function)}
		w.addedGlobals = append(w.addedGlobals, value.appendTo([]byte{typeFuncRef, 0}))
	}
	return appendU32(append(buf, opGlobalGet), global)
}

func (w *rewriter) skipLocals(r *reader) {
	var locals uint64
	for range r.count() {
		locals += uint64(r.u32())
		r.valueType()
	}
	if w.locals += locals; locals > maxLocals || w.locals > maxAllLocals {
		r.failf("its functions have too many local variables")
	}
}

// opensWithLoop reports whether a function is sure to reach a loop header, and so a check, at once. Most of the
// functions that Go compiles do.
func (w *rewriter) opensWithLoop(r reader) bool {
	for r.more() {
		switch op := r.byte(); op {
		case opLoop:
			return true
		case opBlock, opLocalGet, opLocalSet, opGlobalGet:
			w.skipOperands(op, &r)
		default:
			return false
		}
	}
	return false
}
