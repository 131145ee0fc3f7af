// Package wasmfile reads and rewrites the binary format of WebAssembly 2.0, with exceptions, tail calls and extended
// constants.
//
// It checks as much as it takes to rewrite a file safely, and to keep a small file from claiming much memory. The
// runtime validates the rest.
package wasmfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	magic  = "\x00asm"
	header = magic + "\x01\x00\x00\x00"
	// componentLayer ends the header of a component, of any version.
	componentLayer = "\x01\x00"
)

// The ids of the sections.
const (
	sectionCustom = iota
	sectionType
	sectionImport
	sectionFunction
	sectionTable
	sectionMemory
	sectionGlobal
	sectionExport
	sectionStart
	sectionElement
	sectionCode
	sectionData
	sectionDataCount
	sectionTag
	sectionKinds
)

// sectionOrder is the order that sections have in a file.
var sectionOrder = []byte{
	sectionType, sectionImport, sectionFunction, sectionTable, sectionMemory, sectionTag, sectionGlobal,
	sectionExport, sectionStart, sectionElement, sectionDataCount, sectionCode, sectionData,
}

// Source is a file whose parts can be read without reading the whole, such as a *bytes.Reader.
type Source interface {
	io.ReaderAt
	Size() int64
}

// span is the place of a section's content.
type span struct {
	id          byte
	start, size int64
}

// spans finds the sections from their headers alone.
func spans(file Source) ([]span, error) {
	var buf [len(header)]byte
	n, _ := file.ReadAt(buf[:], 0) // What is too short is not a module either.
	switch start := string(buf[:n]); {
	case start == header:
	case n == len(header) && strings.HasPrefix(start, magic) && strings.HasSuffix(start, componentLayer):
		return nil, components
	default:
		return nil, errors.New("it is not a core WebAssembly module")
	}
	var found []span
	for pos := int64(len(header)); pos < file.Size(); {
		n, _ := file.ReadAt(buf[:], pos)
		r := reader{data: buf[:n]}
		s := span{id: r.byte(), size: int64(r.u32())}
		s.start = pos + int64(r.pos)
		pos = s.start + s.size
		if r.err != nil || pos > file.Size() {
			return nil, errTruncated
		}
		found = append(found, s)
	}
	return found, nil
}

// Custom returns the content of the last custom section of that name, or nil if there is none.
func Custom(file Source, name string) ([]byte, error) {
	all, err := spans(file)
	if err != nil {
		return nil, err
	}
	for _, s := range slices.Backward(all) {
		if s.id != sectionCustom {
			continue
		}
		r := reader{data: make([]byte, min(s.size, int64(binary.MaxVarintLen32+len(name))))}
		if _, err := io.ReadFull(io.NewSectionReader(file, s.start, s.size), r.data); err != nil {
			return nil, err
		}
		if string(r.sized()) == name {
			content := make([]byte, s.size-int64(r.pos))
			_, err := io.ReadFull(io.NewSectionReader(file, s.start+int64(r.pos), s.size), content)
			return content, err
		}
	}
	return nil, nil
}

// Empty returns a file without sections.
func Empty() []byte { return []byte(header) }

// AppendCustom adds a custom section to the end of a file.
func AppendCustom(file []byte, name string, content []byte) []byte {
	return appendSized(append(file, sectionCustom), append(appendSized(nil, name), content...))
}

// sections holds the content of each section but the custom ones, by id. One that is absent is nil.
type sections [sectionKinds][]byte

func split(file []byte, all []span) (*sections, error) {
	var parts sections
	last := -1
	for _, s := range all {
		if s.id == sectionCustom {
			continue
		}
		place := slices.Index(sectionOrder, s.id)
		if place < 0 {
			return nil, sectionCodes.refusal(uint32(s.id))
		}
		if place <= last {
			return nil, fmt.Errorf("section %d is out of order", s.id)
		}
		last = place
		parts[s.id] = file[s.start : s.start+s.size]
	}
	return &parts, nil
}

func (s *sections) join() []byte {
	size := len(header)
	for _, content := range s {
		size += 1 + binary.MaxVarintLen32 + len(content)
	}
	file := append(make([]byte, 0, size), header...)
	for _, id := range sectionOrder {
		if s[id] != nil {
			file = appendSized(append(file, id), s[id])
		}
	}
	return file
}

// each calls visit for each entry of a section that is a vector.
func (s *sections) each(id byte, visit func(r *reader)) error {
	if s[id] == nil {
		return nil
	}
	r := &reader{data: s[id]}
	for n := r.count(); n > 0 && r.err == nil; n-- {
		visit(r)
	}
	return r.finish()
}
