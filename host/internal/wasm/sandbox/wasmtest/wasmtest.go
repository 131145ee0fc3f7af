// Package wasmtest assembles small Wasm files for tests, which so need no compiler.
package wasmtest

import (
	"encoding/binary"
	"slices"

	"github.com/playwarden/playwarden/abi"
)

// Code is a sequence of instructions.
type Code = []byte

// Instructions without operands, or with fixed ones.
var (
	Unreachable = Code{0x00}
	Drop        = Code{0x1a}
	Load        = Code{0x28, 2, 0}
	Store       = Code{0x36, 2, 0}
	MemorySize  = Code{0x3f, 0}
	MemoryGrow  = Code{0x40, 0}
	MemoryCopy  = Code{0xfc, 10, 0, 0}
	MemoryFill  = Code{0xfc, 11, 0}
	Add         = Code{0x6a}
	Sub         = Code{0x6b}
	Mul         = Code{0x6c}
	And         = Code{0x71}
)

// Seq joins instructions.
func Seq(parts ...Code) Code { return slices.Concat(parts...) }

// Op is an instruction with an index, such as a branch.
func Op(opcode byte, index int) Code { return binary.AppendUvarint(Code{opcode}, uint64(index)) }

// Const pushes each number as an i32.
func Const(numbers ...int32) Code {
	var code Code
	for _, n := range numbers {
		code = append(code, 0x41)
		for ; n < -0x40 || n >= 0x40; n >>= 7 {
			code = append(code, byte(n)|0x80)
		}
		code = append(code, byte(n)&0x7f)
	}
	return code
}

// Call calls a function. The imports come first.
func Call(function int) Code { return Op(0x10, function) }

// Local pushes a parameter or a local variable.
func Local(index int) Code { return Op(0x20, index) }

// Global pushes a global.
func Global(index int) Code { return Op(0x23, index) }

// SetGlobal pops into a global.
func SetGlobal(index int) Code { return Op(0x24, index) }

// If runs its body if it pops anything but zero.
func If(body ...Code) Code { return Seq(Code{0x04, 0x40}, Seq(body...), Code{0x0b}) }

// While repeats its body as long as that leaves anything but zero.
func While(body ...Code) Code { return Seq(Code{0x03, 0x40}, Seq(body...), Code{0x0d, 0, 0x0b}) }

// Forever repeats its body.
func Forever(body ...Code) Code { return While(Seq(body...), Const(1)) }

// Func is a function whose parameters, results and locals are all i32. It is an import if it has a Module, and is
// exported if it has only a Name. Its type has the same index as itself.
type Func struct {
	Module, Name            string
	Params, Results, Locals int
	Code                    Code
	// References is the number of exnref locals, which follow the others.
	References int
}

// File is a module with one memory. Its table holds each function at its own index.
type File struct {
	// Funcs lists the imports first.
	Funcs []Func
	Pages int
	// Globals is the number of mutable i32 globals.
	Globals int
	// Data is the start of the memory.
	Data string
	// Start is the index of the start function. Zero means none.
	Start int
	// Tags has the value types of each tag. Their types follow those of the functions.
	Tags []Code
	// Extra has more entries, already encoded, for the sections with these ids. They follow the others.
	Extra map[byte][]Code
}

// The ids of some sections.
const (
	TypeSection    = 1
	ImportSection  = 2
	TableSection   = 4
	MemorySection  = 5
	GlobalSection  = 6
	ExportSection  = 7
	ElementSection = 9
	DataSection    = 11
)

// The indexes of the functions in a Plugin.
const (
	Read = iota
	EngineCall
	Output
	Print
	StepOrder
	FdWrite
	FdClose
	RandomGet
	PollOneoff
	EnvironSizes
	PrestatGet
	ProcExit
	Entry
)

// Plugin returns a module plugin whose entry runs the code. It has one page of memory and one global.
func Plugin(code ...Code) File {
	const wasi = "wasi_snapshot_preview1"
	return File{Pages: 1, Globals: 1, Funcs: []Func{
		Read:         {Module: abi.ImportModule, Name: abi.ImportRead, Params: 2, Results: 1},
		EngineCall:   {Module: abi.ImportModule, Name: abi.ImportCall, Params: 2, Results: 1},
		Output:       {Module: abi.ImportModule, Name: abi.ImportOutput, Params: 2},
		Print:        {Module: abi.ImportModule, Name: abi.ImportPrint, Params: 3},
		StepOrder:    {Module: abi.ImportModule, Name: abi.ImportStepOrder, Params: 2, Results: 1},
		FdWrite:      {Module: wasi, Name: "fd_write", Params: 4, Results: 1},
		FdClose:      {Module: wasi, Name: "fd_close", Params: 1, Results: 1},
		RandomGet:    {Module: wasi, Name: "random_get", Params: 2, Results: 1},
		PollOneoff:   {Module: wasi, Name: "poll_oneoff", Params: 4, Results: 1},
		EnvironSizes: {Module: wasi, Name: "environ_sizes_get", Params: 2, Results: 1},
		PrestatGet:   {Module: wasi, Name: "fd_prestat_get", Params: 2, Results: 1},
		ProcExit:     {Module: wasi, Name: "proc_exit", Params: 1},
		Entry:        {Name: abi.KindModule.Entry(), Params: 1, Code: Seq(code...)},
	}}
}

func number(n int) []byte { return binary.AppendUvarint(nil, uint64(n)) }

func sized(content ...[]byte) []byte { return Seq(number(len(Seq(content...))), Seq(content...)) }

func list(entries ...[]byte) []byte { return Seq(number(len(entries)), Seq(entries...)) }

func (f File) section(id byte, entries ...[]byte) []byte {
	return Seq(Code{id}, sized(list(slices.Concat(entries, f.Extra[id])...)))
}

// Bytes returns the file in the binary format.
func (f File) Bytes() []byte {
	i32, end := Code{0x7f}, Code{0x0b}
	var types, imports, functions, exports, elements, bodies [][]byte
	for i, fn := range f.Funcs {
		types = append(types, Seq(Code{0x60}, sized(slices.Repeat(i32, fn.Params)), sized(slices.Repeat(i32, fn.Results))))
		elements = append(elements, number(i))
		if fn.Module != "" {
			imports = append(imports, Seq(sized([]byte(fn.Module)), sized([]byte(fn.Name)), Op(0, i)))
			continue
		}
		functions = append(functions, number(i))
		locals := [][]byte{Seq(number(fn.Locals), i32)}
		if fn.References > 0 {
			locals = append(locals, Seq(number(fn.References), Code{ExnRef}))
		}
		bodies = append(bodies, sized(list(locals...), fn.Code, end))
		if fn.Name != "" {
			exports = append(exports, Seq(sized([]byte(fn.Name)), Op(0, i)))
		}
	}
	var tags [][]byte
	for _, values := range f.Tags {
		tags = append(tags, Op(0, len(types)))
		types = append(types, Seq(Code{0x60}, sized(values), sized()))
	}
	var start, tagSection []byte
	if len(tags) > 0 {
		tagSection = f.section(13, tags...)
	}
	if f.Start != 0 {
		start = Seq(Code{8}, sized(number(f.Start)))
	}
	return Seq(
		[]byte("\x00asm\x01\x00\x00\x00"),
		f.section(1, types...), f.section(2, imports...), f.section(3, functions...),
		f.section(4, Seq(Code{0x70}, Op(0, len(f.Funcs)))), f.section(5, Op(0, f.Pages)), tagSection,
		f.section(6, slices.Repeat([][]byte{Seq(i32, Code{1}, Const(0), end)}, f.Globals)...),
		f.section(7, exports...), start,
		f.section(9, Seq(Code{0}, Const(0), end, list(elements...))),
		f.section(10, bodies...),
		f.section(11, Seq(Code{0}, Const(0), end, sized([]byte(f.Data)))),
	)
}
