package sandbox

import (
	"context"
	"encoding/binary"
	"strings"
	"testing"
	"time"

	w "github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmtest"
)

// plugin returns a plugin with this entry, after edit has changed it.
func plugin(entry w.Code, edit func(*w.File)) []byte {
	file := w.Plugin(entry)
	edit(&file)
	return file.Bytes()
}

func running(code ...w.Code) []byte { return w.Plugin(code...).Bytes() }

// saying writes text to standard error, and goes on with then.
func saying(text string, then ...w.Code) []byte {
	vector := binary.LittleEndian.AppendUint32([]byte{16, 0, 0, 0}, uint32(len(text)))
	return plugin(w.Seq(writeStderr, w.Seq(then...)), func(f *w.File) { f.Data = string(vector) + "\x00\x00\x00\x00\x00\x00\x00\x00" + text })
}

var writeStderr = w.Seq(w.Const(2, 0, 1, 8), w.Call(w.FdWrite), w.Drop)

// branching calls itself twice to a depth of 60, which takes for ever without a loop or a deep stack.
func branching() []byte {
	again := w.Seq(w.Local(0), w.Const(1), w.Sub, w.Call(w.Entry+1))
	return plugin(w.Seq(w.Const(60), w.Call(w.Entry+1)), func(f *w.File) {
		f.Funcs = append(f.Funcs, w.Func{Params: 1, Code: w.Seq(w.Local(0), w.If(again, again))})
	})
}

type misdeed struct {
	file []byte
	want string
}

func expectErrors(t *testing.T, limits Limits, cases map[string]misdeed) {
	imports := Imports{Call: func(context.Context, []byte) ([]byte, error) { return nil, nil }, Print: func(int, []byte) {}}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			p := open(t, Options{Limits: limits}, c.file)
			for range 2 {
				_, err := once(t.Context(), p, imports, "input")
				if err == nil || !strings.HasPrefix(err.Error(), "the module test ") || !strings.Contains(err.Error(), c.want) {
					t.Fatalf("got the error %v, want %q", err, c.want)
				}
			}
		})
	}
}

func TestEndlessPluginsAreStopped(t *testing.T) {
	const want, pages = "time limit of 30ms", 64
	grow := w.Seq(w.Const(pages), w.MemoryGrow, w.Drop)
	expectErrors(t, Limits{Compute: 30 * time.Millisecond}, map[string]misdeed{
		"a loop":               {running(w.Forever()), want},
		"recursion":            {branching(), want},
		"filling memory":       {running(grow, w.Forever(w.Const(0, 1, pages<<16), w.MemoryFill)), want},
		"drawing random bytes": {running(grow, w.Forever(w.Const(0, pages<<16), w.Call(w.RandomGet), w.Drop)), want},
		"calling the engine":   {running(w.Forever(w.Const(0, 0), w.Call(w.EngineCall), w.Drop)), want},
		"sleeping":             {running(w.Const(28, 1<<20), w.Store, w.Const(0, 100, 1, 200), w.Call(w.PollOneoff), w.Drop), want},
		"a start function": {plugin(nil, func(f *w.File) {
			f.Funcs, f.Start = append(f.Funcs, w.Func{Code: w.Forever()}), w.Entry+1
		}), "while setting itself up, it was stopped at its " + want},
	})
}

func TestMisbehavingPluginsFail(t *testing.T) {
	const outside = "a buffer outside its memory"
	const goPanic = "noise\npanic: no such \x1b[2Jkey\n\ngoroutine 1 [running]:\npanic({0x1, 0x2})\n\truntime/panic.go:7 +0x1\nmain.run()\n\tdemo/main.go:12 +0x3\n"
	expectErrors(t, Limits{Memory: 8 * mebibyte, Output: mebibyte, Print: mebibyte}, map[string]misdeed{
		"endless recursion":  {running(w.Local(0), w.Call(w.Entry)), "crashed (stack overflow)"},
		"a memory bomb":      {running(w.While(w.Const(1), w.MemoryGrow, w.Const(1), w.Add), w.Unreachable), "ran out of memory: a plugin may use 8 MiB"},
		"a huge memory":      {plugin(nil, func(f *w.File) { f.Pages = 1 << 16 }), "more than the 8 MiB"},
		"an output flood":    {running(w.Forever(w.Const(0, 1<<16), w.Call(w.Output))), "limit of 1 MiB of output"},
		"a terminal flood":   {running(w.Forever(w.Const(1, 0, 1<<16), w.Call(w.Print))), "output to the terminal"},
		"a log flood":        {saying(strings.Repeat("x", 9000), w.Forever(writeStderr)), "output to the log"},
		"a wild read":        {running(w.Const(1<<16-2, 5), w.Call(w.Read), w.Drop), outside},
		"a wild call":        {running(w.Const(-1, 2), w.Call(w.EngineCall), w.Drop), outside},
		"a wild output":      {running(w.Const(1, -1), w.Call(w.Output)), outside},
		"a wild print":       {running(w.Const(1, 1<<20, 1), w.Call(w.Print)), outside},
		"a wild load":        {running(w.Const(1<<16), w.Load, w.Drop), "out of bounds memory access"},
		"an unknown stream":  {running(w.Const(3, 0, 0), w.Call(w.Print)), "stream 3"},
		"a withheld import":  {running(w.Const(1, 2), w.Call(w.StepOrder), w.Drop), `"step_order", which is not open`},
		"an exit":            {running(w.Const(0), w.Call(w.ProcExit)), "exit with code 0"},
		"a panic in Go":      {saying(goPanic, w.Unreachable), "panic: no such  [2Jkey (at demo/main.go:12)"},
		"a panic in another": {saying("noise\npanicked at lib.rs:3:\nno luck\n", w.Unreachable), "(unreachable): panicked at lib.rs:3: no luck"},
	})
}

func TestUnfitFilesAreRefusedBeforeTheyRun(t *testing.T) {
	expectErrors(t, Limits{}, map[string]misdeed{
		"not Wasm":           {[]byte("#!/bin/sh\n"), "not a core WebAssembly module"},
		"truncated":          {relay[:len(relay)-20], "ends too early"},
		"a newer ABI":        {plugin(nil, func(f *w.File) { f.Funcs[w.Entry].Name = "playwarden_module_v2" }), `ABI "2"`},
		"another kind":       {plugin(nil, func(f *w.File) { f.Funcs[w.Entry].Name = "playwarden_callback_v1" }), "it is not a module"},
		"a wrong entry":      {plugin(nil, func(f *w.File) { f.Funcs[w.Entry].Params = 0 }), "must take one i32"},
		"an unknown import":  {plugin(nil, func(f *w.File) { f.Funcs[w.Read].Name = "spawn" }), `imports "spawn"`},
		"a foreign import":   {plugin(nil, func(f *w.File) { f.Funcs[w.Read].Module = "env" }), `from "env"`},
		"an unknown in WASI": {plugin(nil, func(f *w.File) { f.Funcs[w.FdClose].Name = "sock_open" }), "sock_open"},
		"a wrong import":     {plugin(nil, func(f *w.File) { f.Funcs[w.Read].Params = 3 }), "wrong parameters"},
		"naming the counter": {running(w.Const(0), w.SetGlobal(1)), "global 1, which does not exist"},
		"naming the refill":  {running(w.Call(w.Entry + 1)), "function 13, which does not exist"},
		"an unknown opcode":  {running(w.Code{0x27}), "instruction 0x27"},
		"a bomb of locals":   {plugin(nil, func(f *w.File) { f.Funcs[w.Entry].Locals = 1 << 30 }), "too many local"},
		"ill-typed code":     {running(w.Add), "not usable Wasm"},
	})
}
