package wasmfile_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
	w "github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmtest"
)

// generator makes programs that always end. Each function takes and returns an i32, and calls only earlier ones.
type generator struct {
	*rand.Rand
	function int
}

func (g generator) address() w.Code { return w.Seq(g.expression(1), w.Const(0xfff), w.And) }

func (g generator) expression(depth int) w.Code {
	if depth == 0 {
		return []w.Code{w.Const(g.Int32()), w.Const(-g.Int32N(200)), w.Local(0), w.Global(g.IntN(3))}[g.IntN(4)]
	}
	operand, callee := g.expression(depth-1), g.IntN(g.function)
	switch g.IntN(7) {
	case 0:
		return w.Seq(operand, w.Call(callee))
	case 1: // call_indirect
		return w.Seq(operand, w.Const(int32(callee)), w.Op(0x11, callee), w.Code{0})
	case 2:
		return w.Seq(operand, w.Const(0xfff), w.And, w.Load)
	case 3: // a vector constant whose bytes look like instructions, replace_lane, extract_lane
		return w.Seq(w.Code{0xfd, 12}, bytes.Repeat(w.Code{0x03, 0x40, 0x10, 0x01}, 4), operand, w.Code{0xfd, 28, 3, 0xfd, 27, byte(g.IntN(4))})
	case 4: // f32.const, i32.trunc_sat_f32_s
		return w.Seq(operand, w.Code{0x43, 0x10, 0x03, 0x03, 0x44, 0xfc, 0}, w.Add)
	}
	return w.Seq(operand, g.expression(depth-1), []w.Code{w.Add, w.Sub, w.Mul}[g.IntN(3)])
}

func (g generator) statement(depth int) w.Code {
	switch choice, callee := g.IntN(7), g.IntN(g.function); {
	case choice == 6:
		tailCall := []w.Code{w.TailCall(callee), w.TailCallIndirect(callee)}[g.IntN(2)]
		return w.Seq(g.expression(1), w.Const(1), w.And, w.If(g.expression(1), tailCall))
	case choice == 0:
		return w.Seq(g.address(), g.expression(2), w.Store)
	case choice == 1:
		return w.Seq(g.address(), g.address(), g.address(), []w.Code{w.MemoryFill, w.MemoryCopy}[g.IntN(2)])
	case choice == 2 && depth > 0:
		return w.Seq(g.expression(1), w.Const(1), w.And, w.If(g.statement(depth-1)))
	case choice == 3 && depth > 0: // local.set, local.tee
		return w.Seq(w.Const(1+g.Int32N(3)), w.Op(0x21, depth), w.While(g.statement(depth-1), w.Local(depth), w.Const(1), w.Sub, w.Op(0x22, depth)))
	}
	return w.Seq(g.expression(2), w.SetGlobal(g.IntN(2)))
}

func program(seed uint64) []byte {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	file := w.File{Pages: 1, Globals: 2, Data: "some data", Funcs: []w.Func{{Module: "test", Name: "mix", Params: 1, Results: 1}}}
	// Global 2 and a piece of data have extended constants.
	end := w.Code{0x0b}
	file.Extra = map[byte][]w.Code{
		w.GlobalSection: {w.Seq(w.Code{w.I32, 0}, w.Const(g.Int32(), g.Int32(), g.Int32()), w.Mul, w.Sub, end)},
		w.DataSection:   {w.Seq(w.Code{0}, w.Const(g.Int32N(50), g.Int32N(50)), w.Add, end, w.Code("\x04more"))},
	}
	for g.function = 1; g.function < 4; g.function++ {
		code := w.Seq(g.statement(2), g.statement(2), g.statement(2), g.expression(2))
		file.Funcs = append(file.Funcs, w.Func{Params: 1, Results: 1, Locals: 2, Code: code})
	}
	file.Funcs[3].Name, file.Start = "run", 4
	file.Funcs = append(file.Funcs, w.Func{Code: w.Seq(w.Const(0), w.Load, w.Call(1), w.SetGlobal(1))})
	return file.Bytes()
}

func rewrite(file []byte) (*wasmfile.Rewritten, error) {
	module, err := wasmfile.Parse(file)
	if err != nil {
		return nil, err
	}
	return module.Rewrite()
}

var errTooLong = errors.New("stopped at a poll")

// exceptionsKey holds the Exceptions of the instance that runs.
type exceptionsKey struct{}

func exceptionsOf(ctx context.Context) *wasmfile.Exceptions {
	return ctx.Value(exceptionsKey{}).(*wasmfile.Exceptions)
}

func keep(ctx context.Context) uintptr {
	reference, err := exceptionsOf(ctx).Keep()
	if err != nil {
		panic(err)
	}
	return uintptr(reference)
}

func restore(ctx context.Context, reference uintptr) {
	if err := exceptionsOf(ctx).Restore(uint64(reference)); err != nil {
		panic(err)
	}
}

func newRuntime(t testing.TB, config wazero.RuntimeConfig, poll func()) wazero.Runtime {
	features := api.CoreFeaturesV2 | experimental.CoreFeaturesTailCall | experimental.CoreFeaturesExtendedConst
	r := wazero.NewRuntimeWithConfig(t.Context(), config.WithMemoryLimitPages(16).WithCoreFeatures(features))
	t.Cleanup(func() { r.Close(context.Background()) })
	_, err := r.NewHostModuleBuilder("test").NewFunctionBuilder().WithFunc(func(n uint32) uint32 { return n*31 + 7 }).Export("mix").Instantiate(t.Context())
	if err == nil {
		_, err = r.NewHostModuleBuilder(wasmfile.PollModule).
			NewFunctionBuilder().WithFunc(poll).Export(wasmfile.PollName).
			NewFunctionBuilder().WithFunc(keep).Export(wasmfile.KeepName).
			NewFunctionBuilder().WithFunc(restore).Export(wasmfile.RestoreName).
			Instantiate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// effects are what a program has returned, and a checksum of its memory.
type effects struct {
	results string
	memory  uint32
}

// outcome runs a program. An original is passed as the Code of an otherwise empty one.
func outcome(ctx context.Context, r wazero.Runtime, program *wasmfile.Rewritten, calls uint64) (effects, error) {
	module, err := r.InstantiateWithConfig(ctx, program.Code, wazero.NewModuleConfig().WithName(""))
	if err != nil {
		return effects{}, err
	}
	defer module.Close(ctx)
	exceptions := program.Exceptions.Bind(func(name string) wasmfile.Global { return module.ExportedGlobal(name).(api.MutableGlobal) })
	ctx = context.WithValue(ctx, exceptionsKey{}, exceptions)
	module.Memory().Write(0, program.Data)
	if start := module.ExportedFunction(wasmfile.StartExport); start != nil {
		if _, err := start.Call(ctx); err != nil {
			return effects{}, err
		}
	}
	run := module.ExportedFunction("run")
	if run == nil {
		return effects{}, errors.New("nothing to run")
	}
	var results []uint32
	for input := range calls {
		result, err := run.Call(ctx, input)
		if err != nil {
			return effects{}, err
		}
		if exceptions.InFlight() {
			return effects{}, errors.New("uncaught exception")
		}
		for _, n := range result {
			results = append(results, uint32(n))
		}
	}
	memory, _ := module.Memory().Read(0, module.Memory().Size())
	return effects{fmt.Sprint(results), crc32.ChecksumIEEE(memory)}, nil
}

func TestARewrittenModuleComputesTheSame(t *testing.T) {
	polls := 0
	r := newRuntime(t, wazero.NewRuntimeConfig(), func() { polls++ })
	for seed := range uint64(60) {
		file := program(seed)
		want, err := outcome(t.Context(), r, &wasmfile.Rewritten{Code: file}, 500)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		rewritten, err := rewrite(file)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if got, err := outcome(t.Context(), r, rewritten, 500); got != want {
			t.Fatalf("seed %d: got %v, %v; want %v", seed, got, err, want)
		}
	}
	if polls == 0 {
		t.Error("no program ran long enough to poll")
	}
}

// survive checks that a file is refused, or else runs to an end or a poll, and computes what it did before.
func survive(t *testing.T, r wazero.Runtime, file []byte) (ran bool) {
	_, _ = wasmfile.Custom(bytes.NewReader(file), "name")
	rewritten, err := rewrite(file)
	if err != nil {
		return false
	}
	got, err := outcome(t.Context(), r, rewritten, 3)
	if err != nil {
		return false
	}
	// The original may be invalid in a part that the rewriter drops.
	if want, err := outcome(t.Context(), r, &wasmfile.Rewritten{Code: file}, 3); err == nil && got != want {
		t.Fatalf("%x: got %v, want %v", file, got, want)
	}
	return true
}

func TestDamagedModules(t *testing.T) {
	r := newRuntime(t, wazero.NewRuntimeConfigInterpreter(), func() { panic(errTooLong) })
	random := rand.New(rand.NewPCG(1, 2))
	ran := 0
	for seed := range uint64(1500) {
		file := program(seed % 50)
		if seed%3 == 0 {
			file, _ = throwingProgram(seed % 50)
		}
		for range 1 + random.IntN(2) {
			file[random.IntN(len(file))] = byte(random.Uint32())
		}
		if survive(t, r, file) {
			ran++
		}
		survive(t, r, file[:random.IntN(len(file))])
	}
	if ran < 50 {
		t.Errorf("only %d damaged modules still ran", ran)
	}
}

func FuzzRewrite(f *testing.F) {
	for seed := range uint64(4) {
		f.Add(program(seed))
		file, _ := throwingProgram(seed)
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		survive(t, newRuntime(t, wazero.NewRuntimeConfigInterpreter(), func() { panic(errTooLong) }), file)
	})
}

func TestTheLastCustomSectionCounts(t *testing.T) {
	file := program(0)
	for _, section := range [][2]string{{"notes", "old"}, {"notes", "new"}, {"notes2", "other"}, {"", ""}} {
		file = wasmfile.AppendCustom(file, section[0], []byte(section[1]))
	}
	for name, want := range map[string]string{"notes": "new", "note": ""} {
		if got, err := wasmfile.Custom(bytes.NewReader(file), name); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
