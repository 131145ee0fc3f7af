package wasmfile

import "errors"

// The blocks that are written are known by their level. The function's own is at 0. Its body is put in one more,
// whose end is the pad outside any try.
const unwindLevel = 1

var errNesting = errors.New("its blocks are not nested properly")

// scope is a block of the original code.
type scope struct {
	// op began the block, or the part of it that is being read: a try's becomes opCatch or opCatchAll.
	op byte
	// label is the level that a branch to the block goes to, and pad the one that an exception in it goes to.
	label, pad int
	// handlers counts the legacy handlers that the block is in, itself included.
	handlers int
	clauses  []clause
}

// functionLowering is the state of lowering one function.
type functionLowering struct {
	*lowering
	r      *reader
	code   []byte
	scopes []scope
	level  int
	// locals counts the original's parameters and locals. After them come copies of the added globals, one set for
	// each of the handlers that can be active at once.
	locals, copies int
}

// lowerFunction appends the new code of the function with that index.
func (l *lowering) lowerFunction(buf []byte, index int, r *reader) []byte {
	signature := l.types[l.functions[index]]
	f := &functionLowering{lowering: l, r: r, scopes: []scope{{op: opBlock, pad: unwindLevel}}, locals: len(signature.params)}
	var locals vector
	for range r.count() {
		count, valueType := r.u32(), r.valueType()
		locals.add(append(appendU32(nil, count), valueType))
		f.locals += int(count)
	}
	f.open(opBlock)
	for len(f.scopes) > 0 && r.err == nil {
		start, to := r.pos, len(f.code)
		f.instruction(r.byte())
		if l.moved != nil {
			l.moves = append(l.moves, move{start, to})
		}
		f.checkRoom()
	}
	for _, valueType := range []byte(signature.results) {
		f.code = appendZero(f.code, valueType)
	}
	f.emit(opEnd)
	for range f.copies {
		for _, valueType := range l.globalTypes {
			locals.add([]byte{1, valueType})
		}
	}
	buf = append(buf, locals.bytes()...)
	for i := range l.moves {
		l.moves[i].to += len(buf)
	}
	f.checkRoom()
	l.room -= len(f.code)
	return append(buf, f.code...)
}

func (f *functionLowering) checkRoom() {
	if len(f.code) > f.room {
		f.r.failf("its exceptions take too much code")
	}
}

func (f *functionLowering) instruction(op byte) {
	r, start := f.r, f.r.pos-1
	switch op {
	case opBlock, opLoop, opIf, opTry, opTryTable:
		f.beginScope(op)
	case opElse:
		if f.innermost().op != opIf {
			r.fail(errNesting)
		}
		f.emit(op)
	case opEnd:
		f.endScope()
	case opCatch, opCatchAll:
		f.beginHandler(op)
	case opDelegate:
		f.delegate()
	case opThrow:
		f.throw(r.index("tag", len(f.tags)))
	case opThrowRef:
		f.emitIndex(opCall, f.restoreFunction())
		f.branch(opBr, f.innermost().pad)
	case opRethrow:
		f.rethrow(f.target())
	case opBr, opBrIf:
		f.branch(op, f.target().label)
	case opBrTable:
		count := r.count()
		f.emitIndex(op, count)
		for range count + 1 {
			f.code = appendU32(f.code, uint32(f.level-f.target().label))
		}
	case opCall, opReturnCall:
		callee := r.index("function", len(f.functions))
		f.emitIndex(op, callee)
		if op == opCall && int(callee) >= len(f.Imports) { // Imports never throw.
			f.propagate()
		}
	case opCallIndirect:
		f.skipOperands(op, r)
		f.emit(r.since(start)...)
		f.propagate()
	case opLocalGet, opLocalSet, opLocalTee:
		f.emitIndex(op, r.index("local", f.locals))
	case opRefFunc:
		f.emitIndex(op, r.index("function", len(f.functions)))
	case opRefNull:
		f.emit(op, r.heapType())
	case opSelectTyped:
		f.emit(op, 1, r.selectType())
	case opExtended:
		f.skipExtended(r)
		f.emit(r.since(start)...)
	default:
		f.skipOperands(op, r)
		f.emit(r.since(start)...)
	}
}

// beginScope opens a block. A try is two blocks: the outer has its label, and the end of the inner is its pad.
func (f *functionLowering) beginScope(op byte) {
	encoded, params := f.readBlockType()
	outer := f.innermost()
	f.level++
	s := scope{op: op, label: f.level, pad: outer.pad, handlers: outer.handlers}
	if op == opTryTable {
		s.clauses = f.readClauses()
	}
	if op == opTry || op == opTryTable {
		f.emit(opBlock)
		f.emit(encoded...)
		f.code = f.appendPadType(append(f.code, opBlock), params)
		f.level++
		s.pad = f.level
	} else {
		f.emit(op)
		f.emit(encoded...)
	}
	f.scopes = append(f.scopes, s)
}

func (f *functionLowering) readBlockType() (encoded []byte, params string) {
	index, valueType := f.r.blockType(len(f.types))
	if index < 0 {
		return []byte{valueType}, ""
	}
	return appendSigned(nil, int64(index)), f.types[index].params
}

func (f *functionLowering) endScope() {
	s := f.leaveScope()
	switch {
	case len(f.scopes) == 0:
		f.emit(opReturn)
	case s.op != opBlock && s.op != opLoop && s.op != opIf:
		f.endPart(s)
		for _, c := range s.clauses {
			f.catch(c)
		}
		f.branch(opBr, f.innermost().pad)
	}
	f.close()
}

func (f *functionLowering) innermost() scope { return f.scopes[len(f.scopes)-1] }

func (f *functionLowering) leaveScope() scope {
	s := f.innermost()
	f.scopes = f.scopes[:len(f.scopes)-1]
	return s
}

// target reads a label, and returns its block.
func (f *functionLowering) target() scope {
	return f.scopes[len(f.scopes)-1-int(f.r.index("label", len(f.scopes)))]
}

func (f *functionLowering) emit(code ...byte) { f.code = append(f.code, code...) }

func (f *functionLowering) emitIndex(op byte, index uint32) {
	f.code = appendU32(append(f.code, op), index)
}

func (f *functionLowering) branch(op byte, level int) { f.emitIndex(op, uint32(f.level-level)) }

// open begins an added block, which has neither parameters nor results.
func (f *functionLowering) open(op byte) {
	f.emit(op, blockEmpty)
	f.level++
}

func (f *functionLowering) close() {
	f.emit(opEnd)
	f.level--
}
