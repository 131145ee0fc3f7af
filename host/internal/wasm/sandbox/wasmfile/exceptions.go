package wasmfile

import (
	"errors"
	"slices"
)

// Exceptions are lowered to WebAssembly 2.0 before the counter is added, so the runtime never sees one.
// docs/sandbox.md says why.
//
//   - The global "thrown" holds the tag of the exception in flight, plus one, or else zero. Other globals, the
//     slots, hold its values.
//   - A throw sets them, and branches to the nearest pad: the code that tests a try's clauses or, outside any try,
//     code that returns zeros. Each call is followed by a branch to that pad, which is taken if thrown is set.
//   - An exnref becomes an externref, which Exceptions makes and reads.

const (
	maxTags  = 10_000
	maxSlots = 64
	// A file's code may grow by this factor, and by loweringAllowance. Code made only of calls about triples.
	loweringGrowth    = 8
	loweringAllowance = 1 << 20
)

// errExceptions is what reading code as WebAssembly 2.0 gives where it must be lowered first.
var errExceptions = errors.New("its code uses exceptions")

// ExceptionGlobals names the exports that hold the exception in flight.
type ExceptionGlobals struct {
	// Thrown is empty for a file without exceptions.
	Thrown string
	// Tags has, for each tag, the globals that hold its values.
	Tags [][]string
}

// lowering turns a module with exceptions into one without.
type lowering struct {
	// rewriter reads the original, and so refuses an index of anything that is added here.
	*rewriter
	lowered Module
	// globalTypes has the types of the added globals: thrown, and then the slots.
	globalTypes []byte
	// slots has, for each tag, the globals that hold its values.
	slots    [][]uint32
	padTypes map[string]int
	// room is how many more bytes of code may be written.
	room int
}

// lowerExceptions returns a module that only the rewriter can use, since its code calls KeepName and RestoreName by
// the two indexes after its last function. moved is as in rewriter.
func (m *Module) lowerExceptions(moved func(from, to int)) (*Module, error) {
	l := &lowering{rewriter: m.newRewriter(), lowered: *m, globalTypes: []byte{typeI32}, padTypes: map[string]int{}}
	l.moved = moved
	l.room = loweringGrowth*len(m.parts[sectionCode]) + loweringAllowance
	parts := *m.parts
	l.lowered.parts, l.lowered.types = &parts, slices.Clone(m.types)
	if err := l.globalSection(); err != nil {
		return nil, err
	}
	if err := l.assignSlots(); err != nil {
		return nil, err
	}
	var globals [][]byte
	for _, valueType := range l.globalTypes {
		globals = append(globals, append(appendZero([]byte{valueType, 1}, valueType), opEnd))
	}
	parts[sectionGlobal] = extended(parts[sectionGlobal], globals...)
	var err error
	parts[sectionCode], err = l.codeSection(0, l.lowerFunction)
	return &l.lowered, err
}

func (l *lowering) thrown() uint32          { return uint32(l.globals) }
func (l *lowering) keepFunction() uint32    { return uint32(len(l.functions)) }
func (l *lowering) restoreFunction() uint32 { return uint32(len(l.functions)) + 1 }

// assignSlots lets tags share their slots, since only one exception is in flight at a time.
func (l *lowering) assignSlots() error {
	names := &l.lowered.exceptions
	names.Thrown = globalName(l.thrown())
	ofType := map[byte][]uint32{}
	for _, tag := range l.tags {
		var slots []uint32
		var exports []string
		used := map[byte]int{}
		for _, valueType := range []byte(tag.params) {
			if used[valueType] == len(ofType[valueType]) {
				ofType[valueType] = append(ofType[valueType], l.thrown()+uint32(len(l.globalTypes)))
				l.globalTypes = append(l.globalTypes, valueType)
			}
			slot := ofType[valueType][used[valueType]]
			slots, exports = append(slots, slot), append(exports, globalName(slot))
			used[valueType]++
		}
		if len(l.globalTypes) > 1+maxSlots {
			return errors.New("its exceptions carry too many values")
		}
		l.slots, names.Tags = append(l.slots, slots), append(names.Tags, exports)
	}
	return nil
}

// appendPadType appends the type of a block that takes these parameters and has no results.
func (l *lowering) appendPadType(buf []byte, params string) []byte {
	if params == "" {
		return append(buf, blockEmpty)
	}
	index, known := l.padTypes[params]
	if !known {
		index = len(l.lowered.types)
		l.padTypes[params] = index
		l.lowered.types = append(l.lowered.types, Signature{params: params})
	}
	return appendSigned(buf, int64(index))
}

// appendZero appends an instruction that pushes the default value of a type.
func appendZero(buf []byte, valueType byte) []byte {
	switch valueType {
	case typeI32:
		return append(buf, opI32Const, 0)
	case typeI64:
		return append(buf, opI64Const, 0)
	case typeF32:
		return append(append(buf, opF32Const), make([]byte, 4)...)
	case typeF64:
		return append(append(buf, opF64Const), make([]byte, 8)...)
	case typeV128:
		return append(append(buf, opVector, vectorConst), make([]byte, 16)...)
	}
	return append(buf, opRefNull, valueType)
}
