package wasmfile

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
	"strings"
)

// Names that the rewriting adds.
const (
	// PollModule and PollName name an import without parameters or results. A rewritten module calls it after each
	// short stretch of work, whatever it is doing, and the import may stop the module by panicking.
	PollModule = "playwarden.sandbox"
	PollName   = "poll"
	// StartExport is the module's start function, if it had one.
	StartExport = reservedPrefix + "start"

	reservedPrefix = PollModule + "."
)

// Rewritten is a module that can be interrupted, and whose instances begin blank: instantiating it neither fills
// memory nor runs code.
type Rewritten struct {
	Code []byte
	// Outline is Code with functions that only trap. It is quick to decode, and describes Code in all else.
	Outline []byte
	// Data is what to copy to the start of a new instance's memory before calling StartExport.
	Data []byte
	// Globals names the exports of the mutable globals.
	Globals []string
	// Cloneable says that memory and Globals hold all of an instance's state. They don't if the code can change
	// tables or segments.
	Cloneable bool
}

// rewriter adds one import, which moves each of the module's own functions up by one, and then appends its types,
// functions and the counter. It refuses an index beyond the original's, so the module cannot name what was added.
type rewriter struct {
	*Module
	result  Rewritten
	out     sections
	exports vector
	globals int
	locals  uint64
	// moved, if set, is told the old and the new offset in the code section of each instruction.
	moved func(from, to int)
	moves []move
}

// move is an instruction's old and new offset in its function.
type move struct{ from, to int }

// Rewrite returns the module with a counter injected and without its custom sections.
func (m *Module) Rewrite() (*Rewritten, error) {
	w := m.newRewriter()
	if err := w.rewrite(); err != nil {
		return nil, err
	}
	w.result.Code = w.out.join()
	functions := len(m.functions) - len(m.Imports) + addedFunctions
	trap := appendSized(nil, []byte{0, opUnreachable, opEnd})
	w.out[sectionCode] = append(appendU32(nil, uint32(functions)), bytes.Repeat(trap, functions)...)
	w.result.Outline = w.out.join()
	if m.debugSection(debugLine) != nil {
		w.result.Code, w.result.Outline = withStandIn(w.result.Code), withStandIn(w.result.Outline)
	}
	return &w.result, nil
}

func (m *Module) newRewriter() *rewriter {
	return &rewriter{Module: m, out: *m.parts, result: Rewritten{Cloneable: true}}
}

func (w *rewriter) rewrite() error {
	w.extend(sectionType, I32(0, 0).encode(), I32(1, 1).encode())
	poll := appendSized(appendSized(nil, PollModule), PollName)
	w.extend(sectionImport, appendU32(append(poll, externFunction), uint32(len(w.types))))
	w.extend(sectionFunction, appendU32(nil, uint32(len(w.types))), appendU32(nil, uint32(len(w.types))+1))
	return cmp.Or(w.tables(), w.globalSection(), w.start(), w.exportSection(), w.elements(), w.code(), w.data())
}

// extend appends entries to a section that Parse has read.
func (w *rewriter) extend(id byte, entries ...[]byte) {
	r := reader{data: w.parts[id]}
	v := vector{count: r.u32()}
	v.entries = append(v.entries, r.data[r.pos:]...)
	for _, entry := range entries {
		v.add(entry)
	}
	w.out[id] = v.bytes()
}

// function reads a function's index and appends its new one.
func (w *rewriter) function(buf []byte, r *reader) []byte {
	index := r.index("function", len(w.functions))
	if int(index) >= len(w.Imports) {
		index++
	}
	return appendU32(buf, index)
}

// tables gives each table a greatest size.
func (w *rewriter) tables() error {
	var v vector
	err := w.parts.each(sectionTable, func(r *reader) {
		element := r.valueType()
		least, most := limits(r)
		if least > maxTableEntries || v.count == maxTables {
			r.failf("its tables are too large")
		}
		v.add(appendU32(appendU32([]byte{element, 1}, least), min(most, maxTableEntries)))
	})
	w.out[sectionTable] = v.bytes()
	return err
}

// globalSection exports the mutable globals, and adds the counter.
func (w *rewriter) globalSection() error {
	var v vector
	err := w.parts.each(sectionGlobal, func(r *reader) {
		valueType, mutable := r.valueType(), r.byte()
		switch {
		case mutable == 0:
		case valueType < typeF64:
			w.result.Cloneable = false
		default:
			name := reservedPrefix + strconv.Itoa(int(v.count))
			w.result.Globals = append(w.result.Globals, name)
			w.exports.add(appendU32(append(appendSized(nil, name), externGlobal), v.count))
		}
		v.add(w.constant([]byte{valueType, mutable}, r))
	})
	w.globals = int(v.count)
	v.add(append(appendI32([]byte{typeI32, 1, opI32Const}, stretch), opEnd))
	w.out[sectionGlobal] = v.bytes()
	return err
}

// constant reads a constant expression and appends its new form.
func (w *rewriter) constant(buf []byte, r *reader) []byte {
	start := r.pos
	switch op := r.byte(); op {
	case opRefFunc:
		buf = w.function(append(buf, op), r)
	case opI32Const, opI64Const, opF32Const, opF64Const, opRefNull, opVector:
		w.skipOperands(op, r)
		buf = append(buf, r.since(start)...)
	default:
		r.fail(errConstant)
	}
	if r.byte() != opEnd {
		r.fail(errConstant)
	}
	return append(buf, opEnd)
}

var errConstant = errors.New("a constant expression is not a single constant")

func (w *rewriter) start() error {
	if w.parts[sectionStart] == nil {
		return nil
	}
	r := &reader{data: w.parts[sectionStart]}
	w.exports.add(w.function(append(appendSized(nil, StartExport), externFunction), r))
	w.out[sectionStart] = nil
	return r.finish()
}

// exportSection keeps the exported functions, which are all that the engine looks up by name.
func (w *rewriter) exportSection() error {
	err := w.parts.each(sectionExport, func(r *reader) {
		name := string(r.sized())
		if strings.HasPrefix(name, reservedPrefix) {
			r.failf("the export name %q is reserved", name)
		}
		if r.byte() == externFunction {
			w.exports.add(w.function(append(appendSized(nil, name), externFunction), r))
		} else {
			r.u32()
		}
	})
	w.out[sectionExport] = w.exports.bytes()
	return err
}

// elements renumbers the functions in the element segments.
func (w *rewriter) elements() error {
	const inactive, explicit, expressions = 1, 2, 4
	var v vector
	err := w.parts.each(sectionElement, func(r *reader) {
		flags := r.u32()
		if flags > inactive|explicit|expressions {
			r.failf("an element segment has the unknown form %d", flags)
		}
		entry := []byte{byte(flags)}
		if flags&(inactive|explicit) == explicit {
			entry = appendU32(entry, r.u32())
		}
		if flags&inactive == 0 {
			entry = w.constant(entry, r)
		}
		if flags&(inactive|explicit) != 0 {
			entry = append(entry, w.elementType(r, flags&expressions != 0))
		}
		n := r.count()
		entry = appendU32(entry, n)
		for range n {
			if flags&expressions != 0 {
				entry = w.constant(entry, r)
			} else {
				entry = w.function(entry, r)
			}
		}
		v.add(entry)
	})
	w.out[sectionElement] = v.bytes()
	return err
}

func (w *rewriter) elementType(r *reader, reference bool) byte {
	if reference {
		return r.valueType()
	}
	return r.byte()
}

// data takes the active segments out. Only a file with a data count can name segments in its code. There, an empty
// passive segment keeps each one's place, and is what an active segment becomes once it has been copied.
func (w *rewriter) data() error {
	const active, passive, activeWithMemory = 0, 1, 2
	var v vector
	err := w.parts.each(sectionData, func(r *reader) {
		start := r.pos
		switch form := r.u32(); form {
		case passive:
			r.sized()
			v.add(r.since(start))
		case activeWithMemory:
			r.index("memory", 1)
			fallthrough
		case active:
			w.activeSegment(r)
			v.add([]byte{passive, 0})
		default:
			r.failf("a data segment has the unknown form %d", form)
		}
	})
	w.out[sectionData] = nil
	if w.parts[sectionDataCount] != nil {
		w.out[sectionData] = v.bytes()
	}
	return err
}

func (w *rewriter) activeSegment(r *reader) {
	op, offset, end := r.byte(), uint32(r.signed(32)), r.byte()
	if op != opI32Const || end != opEnd {
		r.fail(errConstant)
	}
	content := r.sized()
	size := uint64(offset) + uint64(len(content))
	if size > min(uint64(w.MemoryPages)*PageSize, maxDataEnd) {
		r.failf("a data segment lies outside the memory, or beyond its first %d MiB", maxDataEnd>>20)
		return
	}
	if missing := int(size) - len(w.result.Data); missing > 0 {
		w.result.Data = append(w.result.Data, make([]byte, missing)...)
	}
	copy(w.result.Data[offset:], content)
}
