package wasmfile

import (
	"cmp"
	"errors"
	"maps"
	"slices"
)

// NewSignature returns the signature with these value types, as the binary format writes them.
func NewSignature(params, results []byte) Signature {
	return Signature{string(params), string(results)}
}

// Linker adds functions and data to a module, for tools that make a plugin of a library. All that the module has keeps
// its index and its address.
type Linker struct {
	module   *Module
	exported map[string]uint32

	imports   []Import
	functions []Function
	exports   map[string]uint32
	// tableSize is that of the module's own table, which slots follow.
	tableSize uint32
	slots     []uint32
	// data follows the module's own initial memory.
	data []byte
}

// NewLinker starts from a module that has one table.
func (m *Module) NewLinker() (*Linker, error) {
	l := &Linker{module: m, exported: map[string]uint32{}, imports: slices.Clone(m.Imports), exports: map[string]uint32{}}
	tables := 0
	tableErr := m.parts.each(sectionTable, func(r *reader) {
		r.valueType()
		l.tableSize, _ = limits(r)
		tables++
	})
	exportErr := m.parts.each(sectionExport, func(r *reader) {
		name, kind, index := string(r.sized()), r.byte(), r.u32()
		if kind == externFunction {
			l.exported[name] = index
		}
	})
	if tables != 1 {
		return nil, errors.New("it must have exactly one table")
	}
	return l, cmp.Or(tableErr, exportErr)
}

// Exported returns the index of a function that the module exports.
func (l *Linker) Exported(name string) (index uint32, found bool) {
	index, found = l.exported[name]
	return index, found
}

// ReplaceImport gives an import's index to another. The module's calls of the old one must be edited.
func (l *Linker) ReplaceImport(index uint32, replacement Import) { l.imports[index] = replacement }

// AddFunction returns the new function's index.
func (l *Linker) AddFunction(f Function) uint32 {
	l.functions = append(l.functions, f)
	return uint32(len(l.module.functions) + len(l.functions) - 1)
}

// AddToTable returns what C would take for a pointer to the function.
func (l *Linker) AddToTable(function uint32) uint32 {
	l.slots = append(l.slots, function)
	return l.tableSize + uint32(len(l.slots)) - 1
}

// AddData returns the address of a copy of data, which is a multiple of eight. The module's allocator must not take
// all of the initial memory for its own, whatever its size.
func (l *Linker) AddData(data []byte) uint32 {
	address := l.module.MemoryPages*PageSize + uint32(len(l.data))
	l.data = append(l.data, data...)
	l.data = append(l.data, make([]byte, -len(data)&7)...)
	return address
}

// Export names a function. The module's own exports are dropped, except for its memory.
func (l *Linker) Export(name string, function uint32) { l.exports[name] = function }

// Link returns the new file, without custom sections, and with each of the module's own functions as edit leaves it.
func (l *Linker) Link(edit func(*Function)) ([]byte, error) {
	edited, err := l.module.EditFunctions(edit)
	if err != nil {
		return nil, err
	}
	m, err := Parse(edited)
	if err != nil {
		return nil, err
	}
	out := *m.parts
	l.linkFunctions(&out)
	l.linkTable(&out)
	l.linkData(&out)

	var exports vector
	exports.add(append(appendSized(nil, "memory"), externMemory, 0))
	for _, name := range slices.Sorted(maps.Keys(l.exports)) {
		exports.add(appendU32(append(appendSized(nil, name), externFunction), l.exports[name]))
	}
	out[sectionExport] = exports.bytes()
	return out.join(), nil
}

func (l *Linker) linkFunctions(out *sections) {
	var imports vector
	for _, wanted := range l.imports {
		entry := append(appendSized(appendSized(nil, wanted.Module), wanted.Name), externFunction)
		imports.add(appendU32(entry, out.addEntry(sectionType, wanted.Signature.encode())))
	}
	out[sectionImport] = imports.bytes()
	for _, f := range l.functions {
		out.addEntry(sectionFunction, appendU32(nil, out.addEntry(sectionType, f.Signature.encode())))
		out.addEntry(sectionCode, appendSized(nil, f.encode()))
	}
}

func (l *Linker) linkTable(out *sections) {
	out[sectionTable] = appendU32([]byte{1, typeFuncRef, 0}, l.tableSize+uint32(len(l.slots)))
	segment := appendU32(segmentAt(l.tableSize), uint32(len(l.slots)))
	for _, function := range l.slots {
		segment = appendU32(segment, function)
	}
	out.addEntry(sectionElement, segment)
}

func (l *Linker) linkData(out *sections) {
	pages := l.module.MemoryPages
	out[sectionMemory] = appendU32([]byte{1, 0}, pages+uint32((len(l.data)+PageSize-1)/PageSize))
	index := out.addEntry(sectionData, appendSized(segmentAt(pages*PageSize), l.data))
	if out[sectionDataCount] != nil {
		out[sectionDataCount] = appendU32(nil, index+1)
	}
}

// segmentAt returns the head of an active segment, of elements or of data.
func segmentAt(offset uint32) []byte { return append(appendI32([]byte{0, opI32Const}, offset), opEnd) }

// addEntry appends to a section that is a vector, and returns the entry's index there.
func (s *sections) addEntry(id byte, entry []byte) uint32 {
	r := reader{data: s[id]}
	index := r.u32() // An absent section reads as zero.
	s[id] = slices.Concat(appendU32(nil, index+1), r.data[r.pos:], entry)
	return index
}
