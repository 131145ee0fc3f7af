package wasmfile

import (
	"bytes"
	"cmp"
)

// FunctionInfo describes one of a module's own functions.
type FunctionInfo struct {
	// Name is empty if the name section has none.
	Name string
	// Size is the length of its code.
	Size int
}

// Functions lists the module's own functions in order.
func (m *Module) Functions() ([]FunctionInfo, error) {
	var functions []FunctionInfo
	codeErr := m.parts.each(sectionCode, func(r *reader) { functions = append(functions, FunctionInfo{Size: len(r.sized())}) })
	section, err := Custom(bytes.NewReader(m.file), "name")
	const functionNames = 1
	all := &reader{data: section}
	for all.more() {
		id, names := all.byte(), &reader{data: all.sized()}
		if id != functionNames {
			continue
		}
		for range names.count() {
			own, name := int(names.u32())-len(m.Imports), names.sized()
			if own >= 0 && own < len(functions) {
				functions[own].Name = string(name)
			}
		}
	}
	return functions, cmp.Or(codeErr, err, all.err)
}
