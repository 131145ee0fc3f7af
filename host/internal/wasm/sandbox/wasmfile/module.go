package wasmfile

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
)

// PageSize is the unit that memory comes in.
const PageSize = 1 << 16

// Bounds on what a file may declare, far above what compilers emit.
const (
	maxTables       = 8
	maxTableEntries = 1 << 20
	maxLocals       = 50_000
	maxAllLocals    = 1 << 24
	maxDataEnd      = 256 << 20
	maxSignature    = 1000
)

// The kinds of import and export.
const (
	externFunction = 0
	externMemory   = 2
	externGlobal   = 3
	externTag      = 4
)

// Signature is a function's type.
type Signature struct{ params, results string }

// I32 returns the signature with so many parameters and results, all of type i32.
func I32(params, results int) Signature {
	one := []byte{typeI32}
	return Signature{string(bytes.Repeat(one, params)), string(bytes.Repeat(one, results))}
}

func (s Signature) encode() []byte {
	return appendSized(appendSized([]byte{functionType}, s.params), s.results)
}

const functionType = 0x60

// Import is a function that a module needs.
type Import struct {
	Module, Name string
	Signature    Signature
}

// Module is a file's outline.
type Module struct {
	Imports []Import
	// Exports holds the exported functions.
	Exports map[string]Signature
	// MemoryPages is the size that the memory starts with.
	MemoryPages uint32

	file  []byte
	parts *sections
	types []Signature
	// functions holds the type of each function, the imported ones first.
	functions []uint32
	memories  int
	// tags holds the type of each tag, the imported ones first.
	tags         []Signature
	importedTags []Import
	// exceptions is set in a module that lowerExceptions made.
	exceptions ExceptionGlobals
}

// Parse reads a module's outline. The module may import only functions and tags, and has one memory of its own.
func Parse(file []byte) (*Module, error) {
	all, err := spans(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	parts, err := split(file, all)
	if err != nil {
		return nil, err
	}
	m := &Module{file: file, parts: parts, Exports: map[string]Signature{}}
	err = cmp.Or(
		parts.each(sectionType, m.readType),
		parts.each(sectionImport, m.readImport),
		parts.each(sectionFunction, m.readFunction),
		parts.each(sectionMemory, m.readMemory),
		parts.each(sectionTag, m.readTag),
		parts.each(sectionExport, m.readExport),
	)
	if err == nil && m.memories == 0 {
		err = errors.New("it must have exactly one memory")
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Module) readType(r *reader) {
	if form := r.byte(); form != functionType {
		r.fail(formCodes.refusal(uint32(form)))
	}
	m.types = append(m.types, Signature{valueTypes(r), valueTypes(r)})
}

func valueTypes(r *reader) string {
	n := r.count()
	if n > maxSignature {
		r.failf("a function has %d parameters or results", n)
	}
	var types []byte
	for ; n > 0 && r.err == nil; n-- {
		types = append(types, r.valueType())
	}
	return string(types)
}

func (m *Module) readImport(r *reader) {
	module, name := string(r.sized()), string(r.sized())
	switch kind := r.byte(); {
	case kind == externFunction:
		m.readFunction(r)
		if r.err == nil {
			m.Imports = append(m.Imports, Import{module, name, m.types[m.functions[len(m.functions)-1]]})
		}
	case kind == externTag:
		// Linkers leave the tags of C++ and longjmp to the host. Nothing else here throws, so they are the module's own.
		m.readTag(r)
		if slices.Contains(m.importedTags, Import{Module: module, Name: name}) {
			r.failf("it imports the tag %q twice", name) // The two would have to be one.
		}
		m.importedTags = append(m.importedTags, Import{Module: module, Name: name})
	case kind > externTag:
		r.fail(importCodes.refusal(uint32(kind)))
	default:
		if kind == externMemory {
			limits(r) // A file for threads imports its memory, and is better refused for its threads.
		}
		r.failf("it imports %q from %q, which is not a function", name, module)
	}
}

func (m *Module) readTag(r *reader) {
	attribute, index := r.byte(), r.index("type", len(m.types))
	switch {
	case r.err != nil:
	case attribute != 0:
		r.failf("a tag has the unknown attribute %d", attribute)
	case m.types[index].results != "":
		r.fail(stackSwitching)
	case len(m.tags) == maxTags:
		r.failf("it has more than %d tags", maxTags)
	default:
		m.tags = append(m.tags, m.types[index])
	}
}

func (m *Module) readFunction(r *reader) {
	if index := r.index("type", len(m.types)); r.err == nil {
		m.functions = append(m.functions, index)
	}
}

func (m *Module) readMemory(r *reader) {
	m.memories++
	if m.memories > 1 {
		r.fail(multiMemory)
	}
	m.MemoryPages, _ = limits(r)
}

// limits reads the least and the greatest size of a memory or a table.
func limits(r *reader) (least, most uint32) {
	form := r.byte()
	switch form {
	case 0:
		return r.u32(), ^uint32(0)
	case 1:
		return r.u32(), r.u32()
	}
	r.fail(limitCodes.refusal(uint32(form)))
	return 0, 0
}

func (m *Module) readExport(r *reader) {
	name := string(r.sized())
	if r.byte() != externFunction {
		r.u32()
	} else if index := r.index("function", len(m.functions)); r.err == nil {
		m.Exports[name] = m.types[m.functions[index]]
	}
}
