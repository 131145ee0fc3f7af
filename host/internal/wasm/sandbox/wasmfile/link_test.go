package wasmfile_test

import (
	"context"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmtest"
)

func TestLinkedCodeAndDataWorkWithTheLibrary(t *testing.T) {
	const opEnd, opCall, opLoad8, opConst, opAdd = 0x0b, 0x10, 0x2d, 0x41, 0x6a
	// The library adds what its import gives to what the function pointer in its parameter gives.
	library, err := wasmfile.Parse(wasmtest.File{Pages: 1, Funcs: []wasmtest.Func{
		{Module: "env", Name: "old", Results: 1},
		{Name: "sum", Params: 1, Results: 1, Code: wasmtest.Seq(wasmtest.Call(0), wasmtest.Local(0), wasmtest.Code{0x11, 0, 0, opAdd})},
	}}.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	l, err := library.NewLinker()
	if err != nil {
		t.Fatal(err)
	}
	add := func(code ...wasmfile.Instruction) uint32 {
		return l.AddFunction(wasmfile.Function{Signature: wasmfile.I32(0, 1), Code: append(code, wasmfile.Instruction{Op: opEnd})})
	}
	with := func(op byte, arg uint32) wasmfile.Instruction { return wasmfile.Instruction{Op: op, Arg: int64(arg)} }
	l.ReplaceImport(0, wasmfile.Import{Module: "host", Name: "double", Signature: wasmfile.I32(1, 1)})
	l.AddData([]byte("odd"))
	load := add(with(opConst, l.AddData([]byte{7})), wasmfile.Instruction{Op: opLoad8, Rest: []byte{0}})
	standIn := add(with(opConst, 50), with(opCall, 0))
	sum, _ := l.Exported("sum")
	l.Export("run", add(with(opConst, l.AddToTable(load)), with(opCall, sum)))
	file, err := l.Link(func(f *wasmfile.Function) { f.Code[0] = with(opCall, standIn) })
	if err != nil {
		t.Fatal(err)
	}

	ctx := t.Context()
	runtime := wazero.NewRuntime(ctx)
	defer runtime.Close(ctx)
	double := func(_ context.Context, n uint32) uint32 { return 2 * n }
	if _, err := runtime.NewHostModuleBuilder("host").NewFunctionBuilder().WithFunc(double).Export("double").Instantiate(ctx); err != nil {
		t.Fatal(err)
	}
	module, err := runtime.Instantiate(ctx, file)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := module.ExportedFunction("run").Call(ctx); err != nil || got[0] != 107 {
		t.Errorf("got %v, %v; want 107", got, err)
	}
	if module.ExportedFunction("sum") != nil {
		t.Error("the library's export is still there")
	}
}
