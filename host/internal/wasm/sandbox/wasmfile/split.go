package wasmfile

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
)

// Names that splitting adds.
const (
	// LinkModule and LinkName name an import. It gets a slot of the table that is empty, and must instantiate the piece
	// that fills it.
	LinkModule = "playwarden.pieces"
	LinkName   = "link"
	// mainModule is the name under which the other pieces import from the main one.
	mainModule = "main"
)

const (
	externTable = 1
	opTableGet  = 0x25
	opIsNull    = 0xd1
)

// Split is a module cut into pieces that are compiled one by one.
//
// The first is the main piece, which has the memory, the globals, the table and the original imports and exports. Each
// other imports what it needs from that one, and puts its functions into their slots of the table. A call into any but
// the own or the main piece goes through a dispatcher, which has an empty slot filled first.
type Split struct {
	Pieces [][]byte
	// PieceOfSlot says which piece fills each slot.
	PieceOfSlot []uint16
}

// splitter numbers functions as the whole module does. The import LinkName, and a dispatcher for each type, come last.
type splitter struct {
	*rewriter
	bodies  map[uint32]*Function
	pieceOf map[uint32]int
	slotOf  map[uint32]uint32
	// globalTypes has the encoded type of each global.
	globalTypes [][]byte
	// exported lists the module's exported functions, and lent those that pieces import from the main one.
	exported, lent []uint32
	link           uint32
}

// Split cuts a rewritten module whose table does not change. pieceOf has a piece for each of its own functions, or for
// the first ones. Whatever it says, the main piece keeps those that are exported, call an import, or have no slot.
func (m *Module) Split(pieceOf []int) (*Split, error) {
	s := &splitter{rewriter: m.newRewriter(), bodies: map[uint32]*Function{}, pieceOf: map[uint32]int{}, slotOf: map[uint32]uint32{}}
	if err := cmp.Or(s.readGlobals(), s.readSlots(), s.readBodies(), s.readExports()); err != nil {
		return nil, err
	}
	if !s.result.Cloneable || m.parts[sectionData] != nil {
		return nil, errors.New("it changes its table, or has segments of data")
	}
	s.addDispatchers()
	for own, piece := range pieceOf {
		if function := uint32(len(m.Imports) + own); !s.staysInMain(function) {
			s.pieceOf[function] = piece
		}
	}
	members := make([][]uint32, slices.Max(append([]int{0}, pieceOf...))+1)
	split := &Split{Pieces: make([][]byte, len(members))}
	for function := range uint32(len(s.functions)) {
		if s.bodies[function] == nil {
			continue
		}
		piece := s.pieceOf[function]
		members[piece] = append(members[piece], function)
		s.redirectCalls(function)
		if slot, ok := s.slotOf[function]; ok {
			split.PieceOfSlot = append(split.PieceOfSlot, make([]uint16, max(0, int(slot)+1-len(split.PieceOfSlot)))...)
			split.PieceOfSlot[slot] = uint16(piece)
		}
	}
	for piece := 1; piece < len(members); piece++ {
		split.Pieces[piece] = s.otherPiece(members[piece])
	}
	split.Pieces[0] = s.mainPiece(members[0])
	return split, nil
}

func (s *splitter) readGlobals() error {
	return s.parts.each(sectionGlobal, func(r *reader) {
		s.globalTypes = append(s.globalTypes, r.take(2))
		s.constant(r)
		s.globals++
	})
}

func (s *splitter) readSlots() error {
	return s.parts.each(sectionElement, func(r *reader) {
		form, op, slot, end := r.byte(), r.byte(), uint32(r.signed(32)), r.byte()
		if form != 0 || op != opI32Const || end != opEnd {
			r.failf("an element segment is not a plain list of functions")
		}
		for n := range r.count() {
			function := r.u32()
			if _, twice := s.slotOf[function]; twice {
				r.failf("a function has two slots")
			}
			s.slotOf[function] = slot + n
		}
	})
}

func (s *splitter) readBodies() error {
	return s.parts.each(sectionCode, func(r *reader) {
		body := &reader{data: r.sized()}
		s.bodies[uint32(len(s.Imports)+len(s.bodies))] = s.decodeFunction(body)
		if body.err != nil {
			r.fail(body.err)
		}
	})
}

func (s *splitter) readExports() error {
	return s.parts.each(sectionExport, func(r *reader) {
		r.sized()
		if kind, index := r.byte(), r.u32(); kind == externFunction {
			s.exported = append(s.exported, index)
		}
	})
}

// staysInMain takes in the callers of imports because WASI serves a call with the settings of the calling module.
func (s *splitter) staysInMain(function uint32) bool {
	_, hasSlot := s.slotOf[function]
	callsImport := func(i Instruction) bool { return i.Op == opCall && int(i.Arg) < len(s.Imports) }
	return !hasSlot || slices.Contains(s.exported, function) || slices.ContainsFunc(s.bodies[function].Code, callsImport)
}

// addDispatchers adds, for each type, a function that does what call_indirect would once the slot is filled.
func (s *splitter) addDispatchers() {
	original, copied := s.types, *s.Module
	s.Module = &copied
	add := func(signature Signature) uint32 {
		s.types = append(slices.Clip(s.types), signature)
		s.functions = append(slices.Clip(s.functions), uint32(len(s.types)-1))
		return uint32(len(s.functions) - 1)
	}
	s.link = add(I32(1, 0))
	for index, signature := range original {
		slot := Instruction{Op: opLocalGet, Arg: int64(len(signature.params))}
		code := []Instruction{
			slot, {Op: opTableGet}, {Op: opIsNull},
			{Op: opIf, Rest: []byte{blockEmpty}}, slot, {Op: opCall, Arg: int64(s.link)}, {Op: opEnd},
		}
		for param := range slot.Arg + 1 {
			code = append(code, Instruction{Op: opLocalGet, Arg: param})
		}
		code = append(code, Instruction{Op: opCallIndirect, Rest: append(appendU32(nil, uint32(index)), 0)}, Instruction{Op: opEnd})
		s.bodies[add(Signature{signature.params + I32(1, 0).params, signature.results})] = &Function{Code: code}
	}
}

// redirectCalls sends the calls whose callee may be missing through a dispatcher.
func (s *splitter) redirectCalls(function uint32) {
	if function > s.link {
		return
	}
	dispatch := func(typeIndex uint32) Instruction { return Instruction{Op: opCall, Arg: int64(s.link + 1 + typeIndex)} }
	var code []Instruction
	for _, i := range s.bodies[function].Code {
		callee := uint32(i.Arg)
		switch {
		case i.Op == opCallIndirect:
			code = append(code, dispatch((&reader{data: i.Rest}).u32()))
		case i.Op == opCall && s.pieceOf[callee] != 0 && s.pieceOf[callee] != s.pieceOf[function]:
			code = append(code, Instruction{Op: opI32Const, Arg: int64(s.slotOf[callee])}, dispatch(s.functions[callee]))
		default:
			code = append(code, i)
		}
	}
	s.bodies[function].Code = code
}

func functionExport(index uint32) string { return reservedPrefix + "f" + strconv.Itoa(int(index)) }
func globalExport(index uint32) string   { return reservedPrefix + "g" + strconv.Itoa(int(index)) }

const memoryExport, tableExport = reservedPrefix + "memory", reservedPrefix + "table"

// otherPiece imports only the globals that it uses, since the compiler reads each anew after every call.
func (s *splitter) otherPiece(members []uint32) []byte {
	var imports vector
	add := func(name string, kind byte, description ...byte) {
		imports.add(append(append(appendSized(appendSized(nil, mainModule), name), kind), description...))
	}
	add(memoryExport, externMemory, 0, 0)
	add(tableExport, externTable, typeFuncRef, 0, 0)
	var callees, globals []uint32
	for _, function := range members {
		code := s.bodies[function].Code
		for at, i := range code {
			switch index := uint32(i.Arg); {
			case i.Op == opCall && s.pieceOf[index] == 0 && !slices.Contains(callees, index):
				callees = append(callees, index)
				add(functionExport(index), externFunction, appendU32(nil, s.functions[index])...)
			case i.Op == opGlobalGet || i.Op == opGlobalSet:
				if !slices.Contains(globals, index) {
					globals = append(globals, index)
					add(globalExport(index), externGlobal, s.globalTypes[index]...)
				}
				code[at].Arg = int64(slices.Index(globals, index))
			}
		}
	}
	s.lent = append(s.lent, callees...)
	var out sections
	out[sectionImport] = imports.bytes()
	renumbered := s.writeFunctions(&out, callees, members)
	out[sectionElement] = s.fillSlots(members, renumbered)
	return out.join()
}

func (s *splitter) mainPiece(members []uint32) []byte {
	out := *s.parts
	link := appendSized(appendSized(nil, LinkModule), LinkName)
	out[sectionImport] = extended(out[sectionImport], appendU32(append(link, externFunction), s.functions[s.link]))
	var imported []uint32
	for function := range uint32(len(s.Imports)) {
		imported = append(imported, function)
	}
	renumbered := s.writeFunctions(&out, append(imported, s.link), members)
	out[sectionElement] = s.fillSlots(slices.Concat(imported, members), renumbered)

	var exports vector
	add := func(name string, kind byte, index uint32) {
		if kind == externFunction {
			index = renumbered[index]
		}
		exports.add(appendU32(append(appendSized(nil, name), kind), index))
	}
	_ = s.parts.each(sectionExport, func(r *reader) { add(string(r.sized()), r.byte(), r.u32()) }) // It has been read before.
	add(memoryExport, externMemory, 0)
	add(tableExport, externTable, 0)
	for global := range uint32(s.globals) {
		add(globalExport(global), externGlobal, global)
	}
	slices.Sort(s.lent)
	for _, function := range slices.Compact(s.lent) {
		add(functionExport(function), externFunction, function)
	}
	out[sectionExport] = exports.bytes()
	return out.join()
}

// writeFunctions writes a piece's types and functions, and returns the new index of each function that it knows.
// All pieces have the same types in the same order.
func (s *splitter) writeFunctions(out *sections, imported, members []uint32) map[uint32]uint32 {
	renumbered := map[uint32]uint32{}
	var types, functions, bodies vector
	for index, function := range slices.Concat(imported, members) {
		renumbered[function] = uint32(index)
	}
	for _, signature := range s.types {
		types.add(signature.encode())
	}
	for _, function := range members {
		body := s.bodies[function]
		for at, i := range body.Code {
			if i.Op == opCall {
				body.Code[at].Arg = int64(renumbered[uint32(i.Arg)])
			}
		}
		functions.add(appendU32(nil, s.functions[function]))
		bodies.add(appendSized(nil, body.encode()))
	}
	out[sectionType], out[sectionFunction], out[sectionCode] = types.bytes(), functions.bytes(), bodies.bytes()
	return renumbered
}

// fillSlots returns an element section with a segment for each run of neighbouring slots.
func (s *splitter) fillSlots(members []uint32, renumbered map[uint32]uint32) []byte {
	var elements, run vector
	for at, function := range members {
		slot, ok := s.slotOf[function]
		if !ok {
			continue
		}
		run.add(appendU32(nil, renumbered[function]))
		if at+1 == len(members) || s.slotOf[members[at+1]] != slot+1 {
			elements.add(append(segmentAt(slot+1-run.count), run.bytes()...))
			run = vector{}
		}
	}
	return elements.bytes()
}

// OutlineOf returns a file with functions that only trap, and without its custom sections.
func OutlineOf(file []byte) ([]byte, error) {
	all, err := spans(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	parts, err := split(file, all)
	if err != nil {
		return nil, err
	}
	return parts.outline(), nil
}

func (s sections) outline() []byte {
	functions := (&reader{data: s[sectionFunction]}).u32()
	trap := appendSized(nil, []byte{0, opUnreachable, opEnd})
	s[sectionCode] = append(appendU32(nil, functions), bytes.Repeat(trap, int(functions))...)
	return s.join()
}
