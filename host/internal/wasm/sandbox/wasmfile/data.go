package wasmfile

import (
	"bytes"
	"cmp"
	"slices"
)

// JoinData returns the file with its data as one segment. Go's linker cuts the data at each run of zeros, into tens of
// thousands of segments whose addresses keep it from compressing. A file whose code can name segments is left as it is.
func (m *Module) JoinData() ([]byte, error) {
	if m.parts[sectionDataCount] != nil || m.parts[sectionData] == nil {
		return m.file, nil
	}
	w := m.newRewriter()
	if err := cmp.Or(w.globalSection(), w.data()); err != nil {
		return nil, err
	}
	content := bytes.TrimLeft(w.result.Data, "\x00")
	address := len(w.result.Data) - len(content)
	segment := append(appendI32([]byte{0, opI32Const}, uint32(address)), opEnd)
	var segments vector
	segments.add(appendSized(segment, content))
	return m.withSection(sectionData, segments.bytes())
}

// withSection returns the file with other content in a section that it has. Custom sections keep their places.
func (m *Module) withSection(id byte, replacement []byte) ([]byte, error) {
	all, err := spans(bytes.NewReader(m.file))
	file := slices.Grow([]byte(header), len(m.file))
	for _, s := range all {
		content := m.file[s.start : s.start+s.size]
		if s.id == id {
			content = replacement
		}
		file = appendSized(append(file, s.id), content)
	}
	return file, err
}
