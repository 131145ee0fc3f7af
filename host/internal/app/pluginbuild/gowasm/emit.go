package gowasm

import (
	"maps"
	"slices"
)

// label names an open block or loop, which a branch can go to.
type label struct {
	scope *scope
	// before is the segment that follows a block's end, or one of the constants below.
	before int
}

const (
	loopHead = -1 - iota
	unwinding
	// private is a block that only a segment's own code branches to.
	private
)

type emitter struct {
	*body
	innermost []*scope
	code      []instruction
	open      []label
}

// emit returns the function's new code.
func (b *body) emit() []instruction {
	whole, innermost := b.nest()
	e := &emitter{body: b, innermost: innermost}
	e.begin(opBlock, label{nil, unwinding})
	for _, callee := range slices.Backward(b.aborts) {
		e.begin(opBlock, abortLabel(callee))
	}
	e.scope(whole)
	e.add(op(opUnreachable))
	for _, callee := range b.aborts {
		e.end()
		e.sharedAbort(callee)
	}
	e.end()
	e.add(with(opI32Const, 1), op(opEnd))
	return e.code
}

func (e *emitter) add(code ...instruction) { e.code = append(e.code, code...) }

func (e *emitter) begin(code byte, l label) {
	e.add(opening(code))
	e.open = append(e.open, l)
}

func (e *emitter) end() {
	e.add(op(opEnd))
	e.open = e.open[:len(e.open)-1]
}

func (e *emitter) branch(code byte, to label) {
	e.add(with(code, int64(len(e.open)-1-slices.Index(e.open, to))))
}

// aim sets the program counter to a segment.
func (e *emitter) aim(index int) { e.add(with(opI32Const, e.segments[index].firstPC), setPC) }

func (e *emitter) scope(s *scope) {
	for _, first := range slices.Backward(slices.Sorted(maps.Keys(s.labelled))) {
		if first != s.first {
			e.begin(opBlock, label{s, first})
		}
	}
	if s.dispatches() {
		e.dispatcher(s)
	}
	for index := s.first; index <= s.last; index++ {
		loop := s.inner[index]
		if index != s.first {
			if loop != nil && loop.dispatches() {
				e.aim(index)
			}
			if s.labelled[index] {
				e.end()
			}
		}
		if loop == nil {
			e.segment(index)
			continue
		}
		e.begin(opLoop, label{loop, loopHead})
		e.scope(loop)
		e.end()
		index = loop.last
	}
}

// dispatcher goes on to the part of the scope that the program counter names. The first part is the common case.
func (e *emitter) dispatcher(s *scope) {
	e.compare(s, s.first)
	e.add(op(opI32IsZero))
	e.begin(opIf, label{s, private})
	done := s.first
	for _, index := range slices.Sorted(maps.Keys(s.entered)) {
		if first, _ := s.part(index, e.innermost); first != done {
			done = first
			e.compare(s, first)
			e.branch(opBrIf, label{s, first})
		}
	}
	e.add(op(opUnreachable))
	e.end()
}

// compare pushes whether the program counter is in the part of the scope that begins with a segment.
func (e *emitter) compare(s *scope, first int) {
	last := first
	if loop := s.inner[first]; loop != nil {
		last = loop.last
	}
	switch low, high := e.segments[first].firstPC, e.segments[last].lastPC; low {
	case high:
		e.add(getPC, with(opI32Const, low), op(opI32Equal))
	case 0:
		e.add(getPC, with(opI32Const, high+1), op(opI32Below))
	default:
		e.add(getPC, with(opI32Const, low), op(opI32Sub), with(opI32Const, high-low+1), op(opI32Below))
	}
}

func (e *emitter) segment(index int) {
	s := e.segments[index]
	if s.resumed {
		e.add(loadSP...)
	}
	for _, i := range s.code {
		switch {
		case i.Op == opJump:
			e.jump(opBr, index, int(i.Arg))
		case i.Op == opJumpIf:
			e.jump(opBrIf, index, int(i.Arg))
		case i.Op == opUnwindIf:
			e.branch(opBrIf, label{nil, unwinding})
		case i.Op == opAbortIf:
			e.branch(opBrIf, abortLabel(i.Arg))
		case i.Op == opEnd:
			e.end()
		case opens(i.Op):
			e.add(i)
			e.open = append(e.open, label{nil, private})
		default:
			e.add(i)
		}
	}
}

func (e *emitter) jump(code byte, from, to int) {
	// A backward jump's target is the head of its own innermost scope.
	loop, way := e.innermost[to], label{e.innermost[to], loopHead}
	if to > from {
		way.scope = around(e.innermost[from], to)
		way.before, loop = way.scope.part(to, e.innermost)
	}
	if loop != nil && loop.dispatches() {
		e.aim(to)
	}
	e.branch(code, way)
}
