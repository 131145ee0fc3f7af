package sandbox

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
	w "github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmtest"
)

func open(t testing.TB, o Options, file []byte) *Program {
	t.Helper()
	if o.CacheDir == "" {
		o.CacheDir = t.TempDir()
	}
	s := New(o)
	t.Cleanup(s.Close)
	return s.Program(Source{Name: "test.wasm", Read: func() ([]byte, error) { return file, nil }})
}

// once makes one call of a fresh instance.
func once(ctx context.Context, p *Program, imports Imports, input string) ([]byte, error) {
	inst, err := p.Start(ctx, abi.KindModule, "test", imports)
	if err != nil {
		return nil, err
	}
	defer inst.Close()
	return inst.Call(ctx, []byte(input))
}

// emit outputs the i32 that the code pushes.
func emit(code ...w.Code) w.Code {
	const scratch = 1024
	return w.Seq(w.Const(scratch), w.Seq(code...), w.Store, w.Const(scratch, 4), w.Call(w.Output))
}

// emitted makes one call, and returns what it passed to emit.
func emitted(t *testing.T, p *Program, imports Imports) []int32 {
	t.Helper()
	output, err := once(t.Context(), p, imports, "")
	if err != nil {
		t.Fatal(err)
	}
	numbers := make([]int32, len(output)/4)
	if _, err := binary.Decode(output, binary.LittleEndian, numbers); err != nil {
		t.Fatal(err)
	}
	return numbers
}

// relay passes its input to the engine's call, and outputs the reply, which it reads in two parts.
var relay = w.Plugin(
	w.Const(0), w.Const(0), w.Local(0), w.Call(w.Read), w.Call(w.EngineCall), w.SetGlobal(0),
	w.Const(0, 2), w.Call(w.Read), w.Drop,
	w.Const(2, 1000), w.Call(w.Read), w.Drop,
	w.Const(0), w.Global(0), w.Call(w.Output),
).Bytes()

var shout = Imports{Call: func(_ context.Context, request []byte) ([]byte, error) { return bytes.ToUpper(request), nil }}

func TestInstancesRunSideBySide(t *testing.T) {
	p := open(t, Options{}, relay)
	var group sync.WaitGroup
	for i := range 2 * maxIdle {
		group.Go(func() {
			for round := range 5 {
				input := fmt.Sprintf("host %d, round %d", i, round)
				if output, err := once(t.Context(), p, shout, input); err != nil || string(output) != strings.ToUpper(input) {
					t.Errorf("%s: got %q, %v", input, output, err)
				}
			}
		})
	}
	group.Wait()
}

func TestPrintAndStepOrder(t *testing.T) {
	file := w.Plugin(w.Const(abi.Stderr, 0, 2), w.Call(w.Print), emit(w.Const(3, 9), w.Call(w.StepOrder)))
	file.Data = "hi"
	var printed string
	got := emitted(t, open(t, Options{}, file.Bytes()), Imports{
		Print:     func(stream int, text []byte) { printed = fmt.Sprint(stream, string(text)) },
		StepOrder: func(a, b uint32) (int, error) { return int(a) - int(b), nil },
	})
	if printed != "2hi" || got[0] != -1 {
		t.Errorf("printed %q, order %d", printed, got[0])
	}
}

func TestStateLastsBetweenCalls(t *testing.T) {
	p := open(t, Options{}, w.Plugin(w.Global(0), w.Const(1), w.Add, w.SetGlobal(0), emit(w.Global(0))).Bytes())
	inst, err := p.Start(t.Context(), abi.KindModule, "test", Imports{})
	if err != nil {
		t.Fatal(err)
	}
	for want := byte(1); want < 4; want++ {
		if output, err := inst.Call(t.Context(), nil); err != nil || output[0] != want {
			t.Fatalf("call %d: got %v, %v", want, output, err)
		}
	}
	inst.Close()
	if _, err := inst.Call(t.Context(), nil); err == nil {
		t.Error("a closed instance took a call")
	}
}

func TestNoStateOfAnEarlierInstance(t *testing.T) {
	const page, badFile = 1 << 16, 8
	var (
		tableGet = w.Code{0x25, 0}
		tableSet = w.Code{0x26, 0}
		null     = w.Code{0xd0, 0x70}
		// Each case reports what it finds, and then leaves a mark.
		fill = func(pages int32) w.Code {
			return w.Seq(emit(w.MemorySize), w.Const(pages), w.MemoryGrow, w.Drop,
				emit(w.Const(0), w.Load), emit(w.Const(8), w.Load), emit(w.Const(pages*page), w.Load),
				w.Const(0, 0xff, (pages+1)*page), w.MemoryFill)
		}
	)
	for name, c := range map[string]struct {
		code w.Code
		want []int32
	}{
		"a little memory": {fill(1), []int32{1, 'x', 7, 0}},
		"much memory":     {fill(100), []int32{1, 'x', 7, 0}},
		"a global":        {w.Seq(emit(w.Global(0)), w.Const(1), w.SetGlobal(0)), []int32{5}},
		"a table":         {w.Seq(emit(w.Const(0), tableGet, isNull), w.Const(0), null, tableSet), []int32{0}},
		"a closed file":   {w.Seq(emit(w.Const(2), w.Call(w.FdClose)), emit(w.Const(2), w.Call(w.FdClose))), []int32{0, badFile}},
	} {
		t.Run(name, func(t *testing.T) {
			file := w.Plugin(c.code)
			file.Data, file.Start = "x", w.Entry+1
			file.Funcs = append(file.Funcs,
				w.Func{Code: w.Seq(w.Const(5), w.SetGlobal(0))},
				w.Func{Name: initializeExport, Code: w.Seq(w.Const(8), w.Global(0), w.Const(2), w.Add, w.Store)})
			p := open(t, Options{}, file.Bytes())
			for round := range 3 {
				if got := emitted(t, p, Imports{}); !slices.Equal(got, c.want) {
					t.Errorf("instance %d found %v, want %v", round, got, c.want)
				}
			}
		})
	}
}

func TestAMachineThatGrewIsUsedAgain(t *testing.T) {
	if _, copies := new(image).open(1 << 16).(*copied); copies {
		t.Skip("this system gives each instance a copy")
	}
	p := open(t, Options{}, w.Plugin(emit(w.Const(3), w.MemoryGrow)).Bytes())
	if emitted(t, p, Imports{}); len(p.idle) != 1 {
		t.Errorf("%d idle machines, want 1", len(p.idle))
	}
}

func TestWASIOffersOnlyRandomnessAndClocks(t *testing.T) {
	t.Setenv("SOME_SECRET", "value")
	p := open(t, Options{}, w.Plugin(
		w.Const(0, 4), w.Call(w.EnvironSizes), w.Drop, emit(w.Const(0), w.Load),
		emit(w.Const(3, 0), w.Call(w.PrestatGet)),
		w.Const(0, 8), w.Call(w.RandomGet), w.Drop, w.Const(0, 8), w.Call(w.Output),
	).Bytes())
	first, second := emitted(t, p, Imports{}), emitted(t, p, Imports{})
	if variables, folderError := first[0], first[1]; variables != 0 || folderError == 0 {
		t.Errorf("the guest sees %d variables, and the error %d for a folder", variables, folderError)
	}
	if slices.Equal(first, second) {
		t.Error("two instances got the same random bytes")
	}
}

func TestTimeInTheEngineIsNotCounted(t *testing.T) {
	const limit = 100 * time.Millisecond
	request := w.Seq(w.Const(0, 0), w.Call(w.EngineCall), w.Drop)
	p := open(t, Options{Limits: Limits{Compute: limit}}, w.Plugin(request, request, request).Bytes())
	slow := Imports{Call: func(context.Context, []byte) ([]byte, error) { time.Sleep(limit); return nil, nil }}
	if _, err := once(t.Context(), p, slow, ""); err != nil {
		t.Error(err)
	}
}

func TestAnImportsErrorComesBack(t *testing.T) {
	cause := errors.New("no such capability")
	refuse := Imports{Call: func(context.Context, []byte) ([]byte, error) { return nil, cause }}
	if _, err := once(t.Context(), open(t, Options{}, relay), refuse, "x"); !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

func TestASpinningCallCanBeEnded(t *testing.T) {
	p := open(t, Options{Limits: Limits{Compute: time.Hour}}, w.Plugin(w.Const(1, 0, 0), w.Call(w.Print), w.Forever()).Bytes())

	ctx, cancel := context.WithCancel(t.Context())
	if _, err := once(ctx, p, Imports{Print: func(int, []byte) { cancel() }}, ""); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}

	var inst *Instance
	inst, err := p.Start(t.Context(), abi.KindModule, "test", Imports{Print: func(int, []byte) { go inst.Close() }})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := inst.Call(t.Context(), nil); !errors.Is(err, errClosed) {
		t.Errorf("after closing: %v", err)
	}
}

func BenchmarkStart(b *testing.B) {
	p := open(b, Options{}, relay)
	for b.Loop() {
		inst, err := p.Start(b.Context(), abi.KindModule, "test", shout)
		if err != nil {
			b.Fatal(err)
		}
		inst.Close()
	}
}

func BenchmarkCall(b *testing.B) {
	inst, err := open(b, Options{}, relay).Start(b.Context(), abi.KindModule, "test", shout)
	if err != nil {
		b.Fatal(err)
	}
	defer inst.Close()
	for b.Loop() {
		if _, err := inst.Call(b.Context(), []byte("request")); err != nil {
			b.Fatal(err)
		}
	}
}
