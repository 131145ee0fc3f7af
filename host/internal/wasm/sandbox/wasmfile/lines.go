package wasmfile

import (
	"bytes"
	"debug/dwarf"
	"slices"
)

// The runtime names the instructions on a trap's stack only if DWARF covers them. A file's own DWARF describes the code
// before the rewriting. So the rewritten file gets a stand-in that covers everything with one line, and SourceLines
// takes the offsets back to the original.

const (
	debugAbbrev = ".debug_abbrev"
	debugInfo   = ".debug_info"
	debugLine   = ".debug_line"
)

func (m *Module) debugSection(name string) []byte {
	content, _ := Custom(bytes.NewReader(m.file), name) // Parse has found the sections sound.
	return content
}

// withStandIn adds DWARF whose one row spans all offsets.
func withStandIn(file []byte) []byte {
	var table lineTable
	table.addRow(firstOffset, table.fileNumber("?"), 1)
	table.endSequence(lastOffset)
	return table.appendTo(file)
}

// Line is a place in a program's source.
type Line struct {
	File   string
	Number int
}

// SourceLines returns the lines of the instructions at some offsets in the rewritten code section, as far as the file's
// DWARF knows them. Code that was inlined is followed by the lines that it was inlined at.
func (m *Module) SourceLines(offsets []uint64) (lines []Line) {
	defer func() { _ = recover() }() // The DWARF is a stranger's, and debug/dwarf is not hardened against that.
	data, err := m.readDWARF()
	if err != nil {
		return nil
	}
	for _, offset := range m.originalOffsets(offsets) {
		lines = append(lines, linesAt(data, offset)...)
	}
	return lines
}

func (m *Module) readDWARF() (*dwarf.Data, error) {
	data, err := dwarf.New(m.debugSection(debugAbbrev), nil, nil, m.debugSection(debugInfo), m.debugSection(debugLine), nil,
		m.debugSection(".debug_ranges"), m.debugSection(".debug_str"))
	if err != nil {
		return nil, err
	}
	for _, name := range []string{".debug_addr", ".debug_line_str", ".debug_rnglists", ".debug_str_offsets"} {
		_ = data.AddSection(name, m.debugSection(name))
	}
	return data, nil
}

// originalOffsets rewrites the module again, to learn where instructions came from. One that was added gets zero.
func (m *Module) originalOffsets(offsets []uint64) []uint64 {
	originals := make([]uint64, len(offsets))
	note := func(from, to int) {
		for i, offset := range offsets {
			if uint64(to) == offset {
				originals[i] = uint64(from)
			}
		}
	}
	w, err := m.rewritten(note)
	if err == nil && w.lowered() {
		// Those are offsets in the lowered code, so go back one more step.
		offsets, originals = originals, make([]uint64, len(offsets))
		_, _ = m.lowerExceptions(note) // It has just worked.
	}
	return originals
}

func linesAt(data *dwarf.Data, offset uint64) []Line {
	entries := data.Reader()
	unit, err := entries.SeekPC(offset)
	if err != nil || offset == 0 {
		return nil
	}
	table, err := data.LineReader(unit)
	if err != nil || table == nil {
		return nil
	}
	// The sequences of a table are in no order, which its own SeekPC relies on.
	var lines []Line
	for before, row := (dwarf.LineEntry{EndSequence: true}), (dwarf.LineEntry{}); table.Next(&row) == nil; before = row {
		if !before.EndSequence && before.Address <= offset && offset < row.Address && before.File != nil {
			lines = []Line{{before.File.Name, before.Line}}
		}
	}
	innermost, files := len(lines), table.Files()
	for entry, err := entries.Next(); err == nil && entry != nil && entry.Tag != dwarf.TagCompileUnit; entry, err = entries.Next() {
		if entry.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		ranges, _ := data.Ranges(entry)
		file, _ := entry.Val(dwarf.AttrCallFile).(int64)
		number, _ := entry.Val(dwarf.AttrCallLine).(int64)
		inside := slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= offset && offset < r[1] })
		if inside && file >= 0 && file < int64(len(files)) && files[file] != nil {
			lines = slices.Insert(lines, innermost, Line{files[file].Name, int(number)})
		}
	}
	return lines
}
