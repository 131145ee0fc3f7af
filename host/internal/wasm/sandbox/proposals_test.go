package sandbox

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	w "github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmtest"
)

func TestEndlessTailCallsAreStopped(t *testing.T) {
	const want = "time limit of 30ms"
	expectErrors(t, Limits{Compute: 30 * time.Millisecond}, map[string]misdeed{
		"direct":   {running(w.Local(0), w.TailCall(w.Entry)), want},
		"indirect": {running(w.Local(0), w.TailCallIndirect(w.Entry)), want},
	})
}

// How wazero makes a tail call depends on how many arguments fit in registers.
func TestTailCallsPassTheirArguments(t *testing.T) {
	const countdown, sum = w.Entry + 1, w.Entry + 2
	for params := 1; params <= 12; params++ {
		for name, tailCall := range map[string]func(int) w.Code{"direct": w.TailCall, "indirect": w.TailCallIndirect} {
			// Up to six, they take no stack, which would not hold this many calls.
			depth := int32(10)
			if params == 6 {
				depth = 10_000_000
			}
			var given, rest w.Code
			total, want := w.Const(0), int32(0)
			for i := int32(1); i < int32(params); i++ {
				given, rest = w.Seq(given, w.Const(i)), w.Seq(rest, w.Local(int(i)))
				total, want = w.Seq(total, w.Const(3), w.Mul, w.Local(int(i)), w.Add), want*3+i
			}
			file := w.Plugin(emit(w.Const(depth), given, w.Call(countdown)), w.Const(1024, 4), tailCall(w.Output))
			again := w.If(w.Local(0), w.Const(1), w.Sub, rest, tailCall(countdown))
			file.Funcs = append(file.Funcs,
				w.Func{Params: params, Results: 1, Code: w.Seq(w.Local(0), again, w.Const(0), rest, tailCall(sum))},
				w.Func{Params: params, Results: 1, Code: total})
			if got := emitted(t, open(t, Options{}, file.Bytes()), Imports{}); !slices.Equal(got, []int32{want, want}) {
				t.Errorf("%s, with %d: got %v, want %d twice", name, params, got, want)
			}
		}
	}
}

func TestAnEntryMayEndInATailCallOfWASI(t *testing.T) {
	expectErrors(t, Limits{}, map[string]misdeed{
		"direct":   {running(w.Const(4), w.TailCall(w.ProcExit)), "exit with code 4"},
		"indirect": {running(w.Const(4), w.TailCallIndirect(w.ProcExit)), "exit with code 4"},
	})
}

func TestExtendedConstants(t *testing.T) {
	end, callEntry := w.Code{0x0b}, w.Seq(w.Op(0x11, w.Entry+1), w.Code{0})
	i64Const, i64Mul, i64Sub := byte(0x42), byte(0x7e), byte(0x7d)
	file := w.Plugin(emit(w.Global(2)), emit(w.Global(3), toI32), emit(w.Const(96), w.Load), emit(w.Const(1), callEntry))
	file.Funcs = append(file.Funcs, w.Func{Results: 1, Code: w.Const(77)})
	file.Extra = map[byte][]w.Code{
		w.GlobalSection: {
			w.Seq(w.Code{w.I32, 0}, w.Const(4, 25), w.Mul, end),
			w.Seq(w.Code{w.I32, 1}, w.Const(1<<31-1), w.Global(1), w.Add, end),
			{w.I64, 0, i64Const, 2, i64Const, 3, i64Const, 4, i64Mul, i64Sub, 0x0b},
		},
		w.DataSection:    {w.Seq(w.Code{0}, w.Global(1), w.Const(4), w.Sub, end, w.Code{1, 9})},
		w.ElementSection: {w.Seq(w.Code{0}, w.Global(1), w.Const(99), w.Sub, end, w.Code{1, w.Entry + 1})},
	}
	want := []int32{-1<<31 + 99, -10, 9, 77}
	if got := emitted(t, open(t, Options{}, file.Bytes()), Imports{}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	global := func(code ...w.Code) misdeed {
		return misdeed{withEntry(w.GlobalSection, w.Seq(w.Code{w.I32, 0}, w.Seq(code...), end)...), "a constant expression is malformed"}
	}
	expectErrors(t, Limits{}, map[string]misdeed{
		"a mutable global": global(w.Global(0)),
		"mixed types":      global(w.Const(1), w.Code{i64Const, 1}, w.Add),
		"too few operands": global(w.Const(1), w.Add),
		"too many":         global(w.Const(1, 2)),
		"another operator": global(w.Const(1, 2), w.And),
	})
}

// withEntry returns a plugin with one more entry in a section.
func withEntry(section byte, entry ...byte) []byte {
	return plugin(nil, func(f *w.File) { f.Extra = map[byte][]w.Code{section: {entry}} })
}

func TestOtherProposalsAreRefusedByName(t *testing.T) {
	importOf := func(description string) []byte {
		return withEntry(w.ImportSection, []byte("\x03env\x01m"+description)...)
	}
	suspends := throwing()
	suspends.Extra = map[byte][]w.Code{w.ImportSection: {w.Code("\x03env\x01t\x04\x00\x00")}}
	cases := map[string]misdeed{}
	for name, files := range map[string][][]byte{
		"component-model": {[]byte("\x00asm\x0d\x00\x01\x00")},
		"threads":         {importOf("\x02\x03\x01\x01"), running(w.Code{0xfe, 3, 0}), throwing(w.Code{0xfe, 3, 0}).Bytes()},
		"memory64":        {importOf("\x02\x04\x01"), withEntry(w.TableSection, 0x70, 4, 1)},
		"multi-memory":    {withEntry(w.MemorySection, 0, 1), running(w.Const(0), w.Code{0x28, 0x42, 0, 0}, w.Drop)},
		"gc": {
			withEntry(w.TypeSection, 0x5f, 0), withEntry(w.TypeSection, 0x60, 1, 0x64, 0x6c, 0),
			running(w.Const(0), w.Code{0xfb, 28}, w.Drop), running(w.Block(0x6e, w.Unreachable)),
		},
		"function-references": {
			withEntry(w.TypeSection, 0x60, 1, 0x64, 0, 0), running(w.Op(0xd0, 1)), running(w.Op(0x14, 1)), running(w.Op(0x15, 1)),
		},
		"relaxed-simd":              {running(w.Code{0xfd, 0x80, 2})},
		"half-precision":            {running(w.Code{0xfd, 0xa0, 2})},
		"wide-arithmetic":           {running(w.Code{0xfc, 19})},
		"memory-control":            {running(w.Code{0xfc, 18, 0})},
		"custom-page-sizes":         {importOf("\x02\x08\x01\x00")},
		"stack-switching":           {withEntry(w.TypeSection, 0x5d, 0), running(w.Op(0xe2, 0)), suspends.Bytes()},
		"shared-everything-threads": {withEntry(w.GlobalSection, w.I32, 3, 0x41, 0, 0x0b)},
		"stringref":                 {append(running(), 14, 2, 0, 0)},
		"custom-descriptors":        {withEntry(w.TypeSection, 0x4d, 0, 0x5f, 0)},
		"compact-import-section":    {withEntry(w.ImportSection, 1, 'm', 0, 0x7f, 0)},
	} {
		for i, file := range files {
			want := fmt.Sprintf("proposal %q), which Playwarden does not support\nhint: ", name)
			cases[fmt.Sprint(name, i)] = misdeed{file, want}
			if err := CheckCode(file); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s, file %d: got %v", name, i, err)
			}
		}
	}
	expectErrors(t, Limits{}, cases)
}
