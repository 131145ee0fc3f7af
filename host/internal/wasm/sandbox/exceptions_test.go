package sandbox

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
	w "github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmtest"
)

// The tags of a throwing plugin, and its function that throws its argument with the tag one.
const (
	none, one, wide, nested = 0, 1, 2, 3
	thrower                 = w.Entry + 1
)

// throwing returns a plugin whose entry has the i32 locals 0 and 1, and the exnref locals 2 and 3.
func throwing(code ...w.Code) w.File {
	file := w.Plugin(code...)
	file.Tags = []w.Code{none: {}, one: {w.I32}, wide: {w.I32, w.I64, w.I32}, nested: {w.ExnRef}}
	file.Funcs[w.Entry].Locals, file.Funcs[w.Entry].References = 1, 2
	file.Funcs = append(file.Funcs, w.Func{Params: 1, Results: 1, Code: w.Seq(w.Local(0), w.Throw(one))})
	return file
}

func fail(n int32) w.Code { return w.Seq(w.Const(n), w.Call(thrower), w.Drop) }

// caught pushes what the clause, whose label must be 0, gets from the code.
func caught(valueType byte, clause w.Code, code ...w.Code) w.Code {
	return w.Block(valueType, w.TryTable([]w.Code{clause}, code...), w.Unreachable)
}

func valueOf(code ...w.Code) w.Code     { return caught(w.I32, w.Catch(one, 0), code...) }
func referenceTo(code ...w.Code) w.Code { return caught(w.ExnRef, w.CatchAllRef(0), code...) }

// swallowing runs the code within a catch-all of each form.
func swallowing(code ...w.Code) w.Code {
	return w.Block(w.Void, w.TryTable([]w.Code{w.CatchAll(0)}, w.Try(w.Seq(code...), w.OnAny)))
}

var (
	toI64, toI32 = w.Code{0xac}, w.Code{0xa7}
	isNull       = w.Code{0xd1}
	nullExnRef   = w.Code{0xd0, w.ExnRef}
)

func TestExceptions(t *testing.T) {
	throwWide := func(n int32) w.Code { return w.Seq(w.Const(n, -n), toI64, w.Const(2*n), w.Throw(wide)) }
	emitWide := func(code ...w.Code) w.Code {
		last := emit(w.Local(1))
		return w.Try(w.Seq(code...), w.On(wide), w.SetLocal(1), last, toI32, w.SetLocal(1), last, w.SetLocal(1), last)
	}
	for name, c := range map[string]struct {
		code w.Code
		want []int32
	}{
		"out of a call":                 {emit(valueOf(fail(-7))), []int32{-7}},
		"past other tags":               {emit(valueOf(w.Block(w.Void, w.TryTable([]w.Code{w.Catch(none, 0)}, w.Try(fail(3), w.On(none)))))), []int32{3}},
		"locals keep what the body set": {w.Seq(swallowing(w.Const(5), w.SetLocal(1), fail(0)), emit(w.Local(1))), []int32{5}},
		"a try that was left takes nothing": {
			emit(valueOf(w.Block(w.Void, w.Try(w.Br(1), w.OnAny, w.Unreachable)), fail(4))), []int32{4},
		},
		"a handler is outside its try": {emit(valueOf(w.Try(fail(1), w.On(one), fail(2), w.Drop, w.OnAny))), []int32{2}},
		"rethrow after another catch":  {emit(valueOf(w.Try(fail(1), w.OnAny, w.Try(fail(2), w.OnAny, w.Rethrow(1))))), []int32{1}},
		"delegate skips a try":         {emit(valueOf(w.Try(w.Delegate(1, fail(6)), w.OnAny))), []int32{6}},
		"references outlive later throws": {w.Seq(
			referenceTo(fail(-1)), w.SetLocal(2), referenceTo(fail(2)), w.SetLocal(3),
			emit(valueOf(w.Local(2), w.ThrowRef)), emit(valueOf(w.Local(3), w.ThrowRef)), emit(w.Local(2), isNull), emit(nullExnRef, isNull),
		), []int32{-1, 2, 0, 1}},
		"a reference that is never null": {
			emit(valueOf(w.Block(0x64, w.Code{w.ExnRef}, w.TryTable([]w.Code{w.CatchAllRef(0)}, fail(9)), w.Unreachable), w.ThrowRef)), []int32{9},
		},
		"references with many values": {w.Seq(
			referenceTo(throwWide(1)), w.SetLocal(2), referenceTo(throwWide(5)), w.SetLocal(3),
			emitWide(w.Local(2), w.ThrowRef), emitWide(w.Local(3), w.ThrowRef),
		), []int32{2, -1, 1, 10, -5, 5}},
		"an exception in an exception": {w.Seq(
			referenceTo(referenceTo(fail(8)), w.Throw(nested)), w.SetLocal(2), swallowing(nullExnRef, w.Throw(nested)),
			emit(valueOf(caught(w.ExnRef, w.Catch(nested, 0), w.Local(2), w.ThrowRef), w.ThrowRef)),
		), []int32{8}},
	} {
		t.Run(name, func(t *testing.T) {
			// The second sandbox has the program from the cache.
			options := Options{CacheDir: t.TempDir()}
			for range 2 {
				if got := emitted(t, open(t, options, throwing(c.code).Bytes()), Imports{}); !slices.Equal(got, c.want) {
					t.Errorf("got %v, want %v", got, c.want)
				}
			}
		})
	}
}

func TestReferencesLastForOneInstance(t *testing.T) {
	for name, c := range map[string]struct {
		section     byte
		entry       w.Code
		load, store w.Code
	}{
		"in a global": {w.GlobalSection, w.Seq(w.Code{w.ExnRef, 1}, nullExnRef, w.Code{0x0b}), w.Global(1), w.Seq(w.Local(2), w.SetGlobal(1))},
		"in a table":  {w.TableSection, w.Code{w.ExnRef, 0, 1}, w.Seq(w.Const(0), w.Op(0x25, 1)), w.Seq(w.Const(0), w.Local(2), w.Op(0x26, 1))},
	} {
		// The first call stores an exception, and the second throws it.
		file := throwing(c.load, isNull, w.If(referenceTo(w.Const(9, 0), toI64, w.Const(0), w.Throw(wide)), w.SetLocal(2), c.store, w.Br(1)),
			w.Try(c.load, w.ThrowRef, w.On(wide), w.Drop, w.Drop, w.SetLocal(1), emit(w.Local(1))))
		file.Tags, file.Extra = file.Tags[:nested], map[byte][]w.Code{c.section: {c.entry}}
		p := open(t, Options{}, file.Bytes())
		for range 2 {
			inst, err := p.Start(t.Context(), abi.KindModule, "test", Imports{})
			if err != nil {
				t.Fatal(err)
			}
			for _, want := range []string{"", "\x09\x00\x00\x00"} {
				if got, err := inst.Call(t.Context(), nil); err != nil || string(got) != want {
					t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
				}
			}
			inst.Close()
		}
	}
}

func TestImportedTagsAndNoTags(t *testing.T) {
	imported := throwing(emit(valueOf(fail(4))))
	// The import becomes tag 0, and the first of the file's own the tag one.
	imported.Tags = []w.Code{{w.I32}}
	imported.Extra = map[byte][]w.Code{
		w.ImportSection: {w.Seq(w.Code("\x03env\x01t\x04\x00"), w.Code{byte(len(imported.Funcs))})},
		w.ExportSection: {w.Code("\x01t\x04\x01")},
	}
	for _, file := range []w.File{imported, w.Plugin(swallowing(emit(w.Const(4)))), w.Plugin(emit(nullExnRef, isNull, w.Const(3), w.Add))} {
		if got := emitted(t, open(t, Options{}, file.Bytes()), Imports{}); !slices.Equal(got, []int32{4}) {
			t.Errorf("got %v", got)
		}
	}
}

func TestUnfitExceptionsAreRefused(t *testing.T) {
	withTag := func(values w.Code, code ...w.Code) []byte {
		file := w.Plugin(code...)
		file.Tags = []w.Code{values}
		return file.Bytes()
	}
	tag, i32 := w.Code("\x03env\x01t\x04\x00\x02"), w.Code{w.I32}
	twice := plugin(nil, func(f *w.File) { f.Extra = map[byte][]w.Code{w.ImportSection: {tag, tag}} })
	expectErrors(t, Limits{}, map[string]misdeed{
		"an unknown tag":          {running(w.Throw(0)), "tag 0, which does not exist"},
		"a tag imported twice":    {twice, `imports the tag "t" twice`},
		"too many values":         {withTag(slices.Repeat(i32, 65)), "too many values"},
		"a vector in a reference": {withTag(w.Code{0x7b}, referenceTo(), w.Drop), "carry vectors"},
		"a bomb of throws":        {withTag(slices.Repeat(i32, 64), w.Unreachable, slices.Repeat(w.Throw(0), 20_000)), "too much code"},
		"a catch without a try":   {running(w.OnAny), "not nested properly"},
		"an else in a catch":      {withTag(nil, w.Try(w.On(0), w.Code{0x05})), "not nested properly"},
		"a rethrow in the body":   {running(w.Try(w.Rethrow(0), w.OnAny)), "not a catch"},
		"a branch to the pad":     {running(w.Try(w.Br(2))), "label 2, which does not exist"},
	})
}

func TestEndlessThrowingIsStopped(t *testing.T) {
	const want = "time limit of 30ms"
	cases := map[string]misdeed{}
	for name, code := range map[string]w.Code{
		"a loop in a catch-all":    swallowing(w.Forever()),
		"catching each stop":       w.Forever(swallowing(w.Forever())),
		"a loop of catch labels":   w.Loop(w.TryTable([]w.Code{w.CatchAll(0)}, w.Throw(none))),
		"a loop of legacy catches": w.Loop(w.Try(fail(0), w.OnAny, w.Br(1))),
		"throwing one reference":   w.Seq(referenceTo(fail(0)), w.SetLocal(2), w.Forever(swallowing(w.Local(2), w.ThrowRef))),
		"tail calls in a try":      swallowing(w.Local(0), w.TailCall(w.Entry)),
	} {
		cases[name] = misdeed{throwing(code).Bytes(), want}
	}
	expectErrors(t, Limits{Compute: 30 * time.Millisecond}, cases)
}

func TestNoCatchTakesAFailure(t *testing.T) {
	cases := map[string]misdeed{}
	for want, code := range map[string]w.Code{
		"crashed (unreachable)":       w.Unreachable,
		"crashed (stack overflow)":    w.Seq(w.Local(0), w.Call(w.Entry)),
		"out of bounds memory access": w.Seq(w.Const(-4), w.Load, w.Drop),
		"ran out of memory":           w.Seq(w.Const(1000), w.MemoryGrow, w.Drop, w.Unreachable),
		"limit of 1 MiB of output":    w.Forever(w.Const(0, 1<<16), w.Call(w.Output)),
		"a buffer outside its memory": w.Seq(w.Const(1, -1), w.Call(w.Output)),
		"exit with code 3":            w.Seq(w.Const(3), w.Call(w.ProcExit)),
		"threw a null reference":      w.Seq(nullExnRef, w.ThrowRef),
		"16 MiB of caught exceptions": w.Forever(
			w.Local(1), w.Const(1), w.Add, w.SetLocal(1), referenceTo(w.Local(1), w.Const(0), toI64, w.Const(0), w.Throw(wide)), w.Drop),
	} {
		cases[want] = misdeed{throwing(swallowing(code)).Bytes(), want}
	}
	atStart := throwing()
	atStart.Funcs, atStart.Start = append(atStart.Funcs, w.Func{Code: fail(1)}), thrower+1
	maps.Copy(cases, map[string]misdeed{
		"an exception that leaves the entry": {throwing(fail(1)).Bytes(), "crashed (uncaught exception)"},
		"one that leaves the start function": {atStart.Bytes(), "while setting itself up, it crashed (uncaught exception)"},
		"naming the tag in flight":           {throwing(w.Const(9), w.SetGlobal(1)).Bytes(), "global 1, which does not exist"},
		"naming a handler's copy":            {throwing(w.Try(w.OnAny, w.Const(9), w.SetLocal(4))).Bytes(), "local 4, which does not exist"},
		"naming keep":                        {throwing(w.Call(thrower+1), w.Drop).Bytes(), "function 14, which does not exist"},
	})
	expectErrors(t, Limits{Memory: 8 * mebibyte, Output: mebibyte}, cases)
}

func TestNoCatchTakesTheEnginesErrors(t *testing.T) {
	file := throwing(w.Forever(swallowing(w.Const(0, 0), w.Call(w.EngineCall), w.Drop, w.Forever())))
	p := open(t, Options{Limits: Limits{Compute: time.Hour}}, file.Bytes())

	cause := errors.New("no such capability")
	refuse := Imports{Call: func(context.Context, []byte) ([]byte, error) { return nil, cause }}
	if _, err := once(t.Context(), p, refuse, ""); !errors.Is(err, cause) {
		t.Errorf("after an import's error: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancelling := Imports{Call: func(context.Context, []byte) ([]byte, error) { cancel(); return nil, nil }}
	if _, err := once(ctx, p, cancelling, ""); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func TestAnUncaughtExceptionEndsTheInstance(t *testing.T) {
	file := throwing(fail(1))
	file.Tags = file.Tags[:nested]
	p := open(t, Options{}, file.Bytes())
	inst, err := p.Start(t.Context(), abi.KindModule, "test", Imports{})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"uncaught exception", "has already ended"} {
		if _, err := inst.Call(t.Context(), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if !p.code.Cloneable || len(p.idle) != 0 {
		t.Errorf("cloneable: %v, with %d idle machines", p.code.Cloneable, len(p.idle))
	}
}

func TestExceptionsAndReferencesTakeNoneOfTheEnginesMemory(t *testing.T) {
	const rounds = 300_000
	refFunc := w.Op(0xd2, thrower)
	file := throwing(w.Const(rounds), w.SetLocal(1), w.While(
		valueOf(referenceTo(w.Local(1), w.Call(thrower), w.Drop), w.ThrowRef), w.Const(1), w.Sub, w.SetLocal(1), refFunc, w.Drop, w.Local(1)))
	p := open(t, Options{}, file.Bytes())
	emitted(t, p, Imports{})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	emitted(t, p, Imports{})
	runtime.ReadMemStats(&after)
	if allocations := after.Mallocs - before.Mallocs; allocations > rounds/10 {
		t.Errorf("%d allocations in %d rounds", allocations, rounds)
	}
}
