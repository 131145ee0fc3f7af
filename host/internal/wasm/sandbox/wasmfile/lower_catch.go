package wasmfile

import (
	"bytes"
	"slices"
)

// The bits in the kind of a try_table's clause.
const (
	clauseRef = 1
	clauseAll = 2
)

// clause is one way out of a try_table.
type clause struct {
	kind byte
	tag  uint32
	// label is the level that it branches to.
	label int
}

// readClauses must be called before the try_table's scope begins, since their labels don't count it.
func (f *functionLowering) readClauses() []clause {
	var clauses []clause
	for n := f.r.count(); n > 0 && f.r.err == nil; n-- {
		c := clause{kind: f.r.byte()}
		if c.kind > clauseRef|clauseAll {
			f.r.failf("a try_table has the unknown kind of clause %d", c.kind)
		}
		if c.kind&clauseAll == 0 {
			c.tag = f.r.index("tag", len(f.tags))
		}
		// The engine can read only half of a vector global.
		if c.kind&clauseRef != 0 && bytes.Contains(f.globalTypes, []byte{typeV128}) {
			f.r.failf("its exceptions carry vectors, which an exnref cannot hold here")
		}
		c.label = f.target().label
		clauses = append(clauses, c)
	}
	return clauses
}

// propagate follows a call.
func (f *functionLowering) propagate() {
	f.emitIndex(opGlobalGet, f.thrown())
	f.branch(opBrIf, f.innermost().pad)
}

func (f *functionLowering) throw(tag uint32) {
	if f.r.err != nil {
		return
	}
	for _, slot := range slices.Backward(f.slots[tag]) {
		f.emitIndex(opGlobalSet, slot)
	}
	f.setThrown(tag + 1)
	f.branch(opBr, f.innermost().pad)
}

func (f *functionLowering) setThrown(value uint32) {
	f.code = appendI32(append(f.code, opI32Const), value)
	f.emitIndex(opGlobalSet, f.thrown())
}

// endPart ends a try's body, or a legacy handler. The code after it runs only with an exception in flight.
func (f *functionLowering) endPart(s scope) {
	f.branch(opBr, s.label)
	f.close()
}

// match opens a block that runs if the clause takes the exception in flight, and pushes the values that it gets.
func (f *functionLowering) match(c clause) {
	if c.kind&clauseAll != 0 || f.r.err != nil {
		f.open(opBlock)
		return
	}
	f.emitIndex(opGlobalGet, f.thrown())
	f.code = append(appendI32(append(f.code, opI32Const), c.tag+1), opI32Equal)
	f.open(opIf)
	for _, slot := range f.slots[c.tag] {
		f.emitIndex(opGlobalGet, slot)
	}
	f.checkRoom()
}

// catch writes a clause of a try_table.
func (f *functionLowering) catch(c clause) {
	f.match(c)
	if c.kind&clauseRef != 0 {
		f.emitIndex(opCall, f.keepFunction())
	}
	f.setThrown(0)
	f.branch(opBr, c.label)
	f.close()
}

// beginHandler begins a catch or catch_all of the legacy form. It copies the exception to locals, for a rethrow.
func (f *functionLowering) beginHandler(op byte) {
	if part := f.innermost().op; part != opTry && part != opCatch {
		f.r.fail(errNesting)
		return
	}
	c := clause{kind: clauseAll}
	if op == opCatch {
		c = clause{tag: f.r.index("tag", len(f.tags))}
	}
	try := f.leaveScope()
	f.endPart(try)
	outer := f.innermost()
	handler := scope{op: op, label: try.label, pad: outer.pad, handlers: outer.handlers + 1}
	f.scopes = append(f.scopes, handler)
	f.copies = max(f.copies, handler.handlers)

	f.match(c)
	for i := range f.globalTypes {
		f.emitIndex(opGlobalGet, f.thrown()+uint32(i))
		f.emitIndex(opLocalSet, f.copyOf(handler, i))
	}
	f.setThrown(0)
}

// copyOf returns the local in which a handler keeps one of the added globals.
func (f *functionLowering) copyOf(handler scope, global int) uint32 {
	return uint32(f.locals + (handler.handlers-1)*len(f.globalTypes) + global)
}

func (f *functionLowering) rethrow(handler scope) {
	if handler.op != opCatch && handler.op != opCatchAll {
		f.r.failf("a rethrow names a block that is not a catch")
		return
	}
	for i := range f.globalTypes {
		f.emitIndex(opLocalGet, f.copyOf(handler, i))
		f.emitIndex(opGlobalSet, f.thrown()+uint32(i))
	}
	f.branch(opBr, f.innermost().pad)
}

// delegate ends a legacy try, whose exceptions go on as if they had been thrown directly in an outer block.
func (f *functionLowering) delegate() {
	if f.innermost().op != opTry {
		f.r.fail(errNesting)
		return
	}
	f.endPart(f.leaveScope())
	f.branch(opBr, f.target().pad)
	f.close()
}
