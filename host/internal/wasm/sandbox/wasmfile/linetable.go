package wasmfile

import (
	"bytes"
	"debug/dwarf"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
)

// The offsets that code may have. The linker gives the lines of a function that it has dropped one outside them.
const firstOffset, lastOffset = 1, 1<<31 - 1

// The forms of attributes and the opcodes of line tables that are written here, from DWARF 4.
const (
	formAddress, formUnsigned, formOffset        = 0x01, 0x0f, 0x17
	lineCopy, lineAdvance, lineFile              = 1, 3, 4
	lineAdvanceOffset                            = 2
	lineExtended, lineEndSequence, lineSetOffset = 0, 1, 2
)

// lineTable writes DWARF 4 with one unit, which has just what SourceLines reads.
type lineTable struct {
	files []string
	// program makes the rows, and inlined has an entry for each stretch of inlined code.
	program, inlined []byte
	// The state of the program's machine. offset is zero between sequences.
	offset     uint64
	file, line int
}

// OnlyLines returns the file with its DWARF cut down to source lines, and each source's path passed through rename.
// Nothing is left of the old paths, not even their lengths.
func (m *Module) OnlyLines(rename func(path string) string) ([]byte, error) {
	if m.debugSection(debugInfo) == nil {
		return m.file, nil
	}
	data, err := m.readDWARF()
	if err != nil {
		return nil, err
	}
	var table lineTable
	var files []*dwarf.LineFile
	for entries := data.Reader(); ; {
		entry, err := entries.Next()
		switch {
		case err != nil:
		case entry == nil:
			return table.appendTo(m.withoutDWARF()), nil
		case entry.Tag == dwarf.TagCompileUnit:
			files, err = table.copyRows(data, entry, rename)
		case entry.Tag == dwarf.TagInlinedSubroutine:
			err = table.copyInlined(data, entry, files, rename)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (m *Module) withoutDWARF() []byte {
	all, _ := spans(bytes.NewReader(m.file)) // Parse has found the sections sound.
	file := Empty()
	for _, s := range all {
		content := m.file[s.start : s.start+s.size]
		name := reader{data: content}
		if s.id != sectionCustom || !strings.HasPrefix(string(name.sized()), ".debug_") {
			file = appendSized(append(file, s.id), content)
		}
	}
	return file
}

// copyRows adds a unit's rows, and returns its files.
func (t *lineTable) copyRows(data *dwarf.Data, unit *dwarf.Entry, rename func(string) string) ([]*dwarf.LineFile, error) {
	rows, err := data.LineReader(unit)
	if err != nil || rows == nil {
		return nil, err
	}
	dropped := false
	for {
		var row dwarf.LineEntry
		err := rows.Next(&row)
		if errors.Is(err, io.EOF) {
			return rows.Files(), nil
		}
		if err != nil {
			return nil, err
		}
		dropped = dropped || !isCode(row.Address)
		switch {
		case row.EndSequence && !dropped:
			t.endSequence(row.Address)
		case row.EndSequence:
			dropped = false
		case !dropped && row.File != nil:
			t.addRow(row.Address, t.fileNumber(rename(row.File.Name)), row.Line)
		}
	}
}

func isCode(offset uint64) bool { return firstOffset <= offset && offset <= lastOffset }

func (t *lineTable) copyInlined(data *dwarf.Data, entry *dwarf.Entry, files []*dwarf.LineFile, rename func(string) string) error {
	file, _ := entry.Val(dwarf.AttrCallFile).(int64)
	line, _ := entry.Val(dwarf.AttrCallLine).(int64)
	if file < 0 || file >= int64(len(files)) || files[file] == nil {
		return nil
	}
	ranges, err := data.Ranges(entry)
	for _, r := range ranges {
		if isCode(r[0]) {
			t.inlined = appendOffsets(append(t.inlined, 2), r[0], r[1])
			t.inlined = binary.AppendUvarint(t.inlined, uint64(t.fileNumber(rename(files[file].Name))))
			t.inlined = binary.AppendUvarint(t.inlined, uint64(line))
		}
	}
	return err
}

// fileNumber counts from 1.
func (t *lineTable) fileNumber(path string) int {
	if !slices.Contains(t.files, path) {
		t.files = append(t.files, path)
	}
	return slices.Index(t.files, path) + 1
}

func (t *lineTable) addRow(offset uint64, file, line int) {
	t.moveTo(offset)
	if file != t.file {
		t.program = binary.AppendUvarint(append(t.program, lineFile), uint64(file))
	}
	t.program = append(appendSigned(append(t.program, lineAdvance), int64(line-t.line)), lineCopy)
	t.file, t.line = file, line
}

func (t *lineTable) endSequence(offset uint64) {
	t.moveTo(offset)
	t.program, t.offset = append(t.program, lineExtended, 1, lineEndSequence), 0
}

func (t *lineTable) moveTo(offset uint64) {
	if t.offset == 0 {
		t.program = appendOffsets(append(t.program, lineExtended, 5, lineSetOffset), offset)
		t.file, t.line = 1, 1
	} else {
		t.program = binary.AppendUvarint(append(t.program, lineAdvanceOffset), offset-t.offset)
	}
	t.offset = offset
}

func appendOffsets(out []byte, offsets ...uint64) []byte {
	for _, offset := range offsets {
		out = binary.LittleEndian.AppendUint32(out, uint32(offset))
	}
	return out
}

// appendTo adds the table's sections to a file.
func (t *lineTable) appendTo(file []byte) []byte {
	sized := func(parts ...[]byte) []byte {
		content := slices.Concat(parts...)
		return append(appendOffsets(nil, uint64(len(content))), content...)
	}
	stretch := []byte{byte(dwarf.AttrLowpc), formAddress, byte(dwarf.AttrHighpc), formAddress}
	abbrev := slices.Concat(
		[]byte{1, byte(dwarf.TagCompileUnit), 1, byte(dwarf.AttrStmtList), formOffset}, stretch, []byte{0, 0},
		[]byte{2, byte(dwarf.TagInlinedSubroutine), 0}, stretch,
		[]byte{byte(dwarf.AttrCallFile), formUnsigned, byte(dwarf.AttrCallLine), formUnsigned, 0, 0, 0},
	)
	version, end := []byte{4, 0}, []byte{0}
	// The offset of the abbreviations and the size of an address, then the unit, whose lines are at offset zero.
	info := sized(version, appendOffsets(nil, 0), []byte{4, 1}, appendOffsets(nil, 0, firstOffset, lastOffset), t.inlined, end)
	// The header's numbers, the lengths of the standard opcodes, and no folders.
	header := []byte{1, 1, 1, 0, 1, 10, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0}
	for _, path := range t.files {
		header = append(append(header, path...), 0, 0, 0, 0)
	}
	file = AppendCustom(file, debugAbbrev, abbrev)
	file = AppendCustom(file, debugInfo, info)
	return AppendCustom(file, debugLine, sized(version, sized(header, end), t.program))
}
