package wasmfile

import (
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
	// Exceptions is to be bound to each instance.
	Exceptions ExceptionGlobals
	// Attached says that it is a piece of a Split, and imports only from the main one.
	Attached bool
}

// rewriter adds its imports, which move the module's own functions up, and then appends its types, functions and
// globals. It refuses an index beyond the original's, so the module cannot name what was added.
type rewriter struct {
	*Module
	result  Rewritten
	out     sections
	exports vector
	globals int
	locals  uint64
	// initial has the value of each global that has been read.
	initial []constant
	// addedImports begins with the poll.
	addedImports []Import
	// addedGlobals begins with the counter. references has the added global that holds each function's reference.
	addedGlobals [][]byte
	references   map[uint32]uint32
	// moved, if set, is told the old and the new offset in the code section of each instruction.
	moved func(from, to int)
	moves []move
}

// move is an instruction's old and new offset in its function.
type move struct{ from, to int }

// Rewrite returns the module with a counter injected and without its custom sections.
func (m *Module) Rewrite() (*Rewritten, error) {
	w, err := m.rewritten(nil)
	if err != nil {
		return nil, err
	}
	w.result.Code = w.out.join()
	w.result.Outline = w.out.outline()
	if m.debugSection(debugLine) != nil {
		w.result.Code, w.result.Outline = withStandIn(w.result.Code), withStandIn(w.result.Outline)
	}
	return &w.result, nil
}

// Check returns the error that Rewrite would. Unlike Parse, it reads all the code.
func (m *Module) Check() error {
	_, err := m.rewritten(nil)
	return err
}

// rewritten lowers the module's exceptions only if it has some, which a file without tags shows only in its code.
func (m *Module) rewritten(moved func(from, to int)) (*rewriter, error) {
	if len(m.tags) == 0 {
		w, err := m.rewrite(moved)
		if !errors.Is(err, errExceptions) {
			return w, err
		}
	}
	lowered, err := m.lowerExceptions(nil)
	if err != nil {
		return nil, err
	}
	return lowered.rewrite(moved)
}

func (m *Module) lowered() bool { return m.exceptions.Thrown != "" }

func (m *Module) newRewriter() *rewriter {
	w := &rewriter{Module: m, out: *m.parts, result: Rewritten{Cloneable: true, Exceptions: m.exceptions}}
	w.references = map[uint32]uint32{}
	w.addedGlobals = [][]byte{constant{op: opI32Const, number: stretch}.appendTo([]byte{typeI32, 1})}
	w.addedImports = []Import{{PollModule, PollName, Signature{}}}
	if m.lowered() {
		reference := string([]byte{typeExternRef})
		w.addedImports = append(w.addedImports,
			Import{PollModule, KeepName, Signature{results: reference}}, Import{PollModule, RestoreName, Signature{params: reference}})
	}
	return w
}

func (m *Module) rewrite(moved func(from, to int)) (*rewriter, error) {
	w := m.newRewriter()
	w.moved = moved
	w.declarations()
	err := cmp.Or(w.tables(), w.globalSection(), w.start(), w.exportSection(), w.elements(), w.code(), w.data())
	w.out[sectionGlobal] = extended(w.out[sectionGlobal], w.addedGlobals...)
	return w, err
}

// declarations writes the types, the imports and the list of functions, with neither exnrefs nor tags.
func (w *rewriter) declarations() {
	var types, imports vector
	for _, signature := range w.types {
		types.add(signature.encode())
	}
	addType := func(signature Signature) []byte {
		types.add(signature.encode())
		return appendU32(nil, types.count-1)
	}
	addImport := func(function Import, typeIndex []byte) {
		names := appendSized(appendSized(nil, function.Module), function.Name)
		imports.add(append(append(names, externFunction), typeIndex...))
	}
	for i, function := range w.Imports {
		addImport(function, appendU32(nil, w.functions[i]))
	}
	for _, function := range w.addedImports {
		addImport(function, addType(function.Signature))
	}
	w.out[sectionFunction] = extended(w.parts[sectionFunction], addType(I32(0, 0)), addType(I32(1, 1)))
	w.out[sectionType], w.out[sectionImport], w.out[sectionTag] = types.bytes(), imports.bytes(), nil
}

// function reads a function's index and appends its new one.
func (w *rewriter) function(buf []byte, r *reader) []byte {
	return appendU32(buf, w.renumbered(r.index("function", len(w.functions))))
}

func (w *rewriter) renumbered(function uint32) uint32 {
	switch {
	case int(function) < len(w.Imports):
		return function
	case int(function) < len(w.functions):
		return function + uint32(len(w.addedImports))
	}
	// Lowered code calls the imports after the poll by the indexes after the last function.
	return w.pollFunction() + 1 + function - uint32(len(w.functions))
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

// globalSection exports the mutable globals.
func (w *rewriter) globalSection() error {
	var v vector
	err := w.parts.each(sectionGlobal, func(r *reader) {
		valueType, mutable := r.valueType(), r.byte()
		if mutable > 1 {
			r.fail(mutabilityCodes.refusal(uint32(mutable)))
		}
		value := w.constant(r)
		if mutable == 0 {
			w.initial = append(w.initial, value)
		} else {
			w.initial = append(w.initial, constant{})
			w.exportGlobal(v.count, valueType)
		}
		v.add(value.appendTo([]byte{valueType, mutable}))
	})
	w.globals = int(v.count)
	w.out[sectionGlobal] = v.bytes()
	return err
}

func (w *rewriter) exportGlobal(index uint32, valueType byte) {
	name := globalName(index)
	w.exports.add(appendU32(append(appendSized(nil, name), externGlobal), index))
	if valueType < typeF64 { // A snapshot can hold neither a vector nor a reference.
		w.result.Cloneable = false
	} else {
		w.result.Globals = append(w.result.Globals, name)
	}
}

func globalName(index uint32) string { return reservedPrefix + strconv.Itoa(int(index)) }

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
			entry = w.constant(r).appendTo(entry)
		}
		if flags&(inactive|explicit) != 0 {
			entry = append(entry, w.elementType(r, flags&expressions != 0))
		}
		n := r.count()
		entry = appendU32(entry, n)
		for range n {
			if flags&expressions != 0 {
				entry = w.constant(r).appendTo(entry)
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
	address := w.constant(r)
	if address.op != opI32Const {
		r.fail(errConstant)
	}
	offset := uint32(address.number)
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
