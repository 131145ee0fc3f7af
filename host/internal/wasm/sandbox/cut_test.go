package sandbox

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/pieces"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
	w "github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmtest"
)

// The functions that cutArchive adds to a plugin. Each is in the piece of its place in this list, from 1.
const (
	count = w.Entry + 1 + iota
	countTwice
	growAndStore
	spin
	trap
	// report stays in the main piece all the same, since it calls an import.
	report
)

func callSlot(function int) w.Code {
	return w.Seq(w.Const(int32(function)), w.Op(0x11, function), w.Code{0})
}

// cutArchive returns a plugin whose entry runs the code. Its global starts at 100, and its memory with a 7.
func cutArchive(t *testing.T, entry ...w.Code) *pieces.Archive {
	t.Helper()
	file := w.Plugin(entry...)
	file.Funcs = append(file.Funcs,
		w.Func{Params: 1, Results: 1, Code: w.Seq(w.Global(0), w.Local(0), w.Add, w.SetGlobal(0), w.Global(0))},
		w.Func{Results: 1, Code: w.Seq(w.Const(1), w.Call(count), w.Drop, w.Const(10), callSlot(count))},
		w.Func{Code: w.Seq(w.Const(1), w.MemoryGrow, w.Drop, w.Const(wasmfile.PageSize, 0), w.Load, w.Store)},
		w.Func{Code: w.Forever()},
		w.Func{Code: w.Unreachable},
		w.Func{Params: 1, Code: emit(w.Local(0))},
	)
	module, err := wasmfile.Parse(file.Bytes())
	must(t, err)
	code, err := module.Rewrite()
	must(t, err)
	module, err = wasmfile.Parse(code.Code)
	must(t, err)
	split, err := module.Split([]int{0, 1, 2, 3, 4, 5, 6})
	must(t, err)
	memory := append([]byte{7}, make([]byte, wasmfile.PageSize-1)...)
	contents := pieces.Contents{Globals: map[string]uint64{code.Globals[0]: 100}, Needs: map[string][]int{"expected": {4}}}
	stored, err := pieces.Write(contents, split, memory)
	must(t, err)
	archive, err := pieces.Open(bytes.NewReader(stored))
	must(t, err)
	return archive
}

func openCut(t *testing.T, o Options, archive *pieces.Archive) *Program {
	s := New(o)
	t.Cleanup(s.Close)
	return s.CutProgram("test.zip", archive)
}

func loadedPieces(p *Program) (indexes []int) {
	for index, piece := range p.pieces {
		select {
		case <-piece.loaded:
			indexes = append(indexes, index)
		default:
		}
	}
	return indexes
}

var usesThreePieces = w.Seq(
	w.Call(countTwice), w.Call(report), w.Global(0), callSlot(report),
	w.Call(growAndStore), w.Const(wasmfile.PageSize), w.Load, w.Call(report), w.MemorySize, w.Call(report),
)

func wantThreePieces(t *testing.T, p *Program) {
	t.Helper()
	if got, want := emitted(t, p, Imports{}), []int32{111, 111, 7, 2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPiecesShareTheStateOfTheirInstance(t *testing.T) {
	p := openCut(t, Options{CacheDir: t.TempDir()}, cutArchive(t, usesThreePieces))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 3 {
				wantThreePieces(t, p)
			}
		})
	}
	group.Wait()
	if got := loadedPieces(p); !slices.Equal(got, []int{0, 1, 2, 3}) {
		t.Errorf("the pieces %v were loaded", got)
	}
}

func TestOnlyThePiecesOfAnExpectedPluginAreLoadedAhead(t *testing.T) {
	p := openCut(t, Options{CacheDir: t.TempDir()}, cutArchive(t))
	p.Warm("some.collection.expected")
	p.sandbox.background.running.Wait()
	if got := loadedPieces(p); !slices.Equal(got, []int{0, 4}) {
		t.Errorf("the pieces %v were loaded", got)
	}
}

func TestTheLimitsHoldInAPiece(t *testing.T) {
	for want, code := range map[string]w.Code{
		"time limit":            w.Call(spin),
		"crashed (unreachable)": w.Call(trap),
		"type mismatch":         w.Seq(w.Const(count), w.Op(0x11, spin), w.Code{0}),
		"invalid table access":  w.Seq(w.Const(1000), w.Op(0x11, spin), w.Code{0}),
		"ran out of memory":     w.Seq(slices.Repeat(w.Call(growAndStore), 16), w.Call(trap)),
	} {
		o := Options{CacheDir: t.TempDir(), Limits: Limits{Compute: 200 * time.Millisecond, Memory: mebibyte}}
		_, err := once(t.Context(), openCut(t, o, cutArchive(t, code)), Imports{}, "")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPiecesAreCachedAndRepairedWithAnyWazero(t *testing.T) {
	defer func(tested []string) { testedWazero = tested }(testedWazero)
	archive := cutArchive(t, usesThreePieces)
	for _, testedWazero = range [][]string{testedWazero, nil} {
		dir := t.TempDir()
		run := func() {
			p := openCut(t, Options{CacheDir: dir}, archive)
			wantThreePieces(t, p)
			p.sandbox.Close()
		}
		run()
		files := filesUnder(dir)
		if len(files) < 4 {
			t.Fatalf("the cache holds %v", files)
		}
		for _, path := range files {
			before, err := os.Stat(path)
			must(t, err)
			run()
			if after, err := os.Stat(path); err != nil || !os.SameFile(before, after) {
				t.Errorf("%s was not kept: %v", path, err)
			}
			must(t, os.Truncate(path, 20))
			run()
			run()
			if after, err := os.Stat(path); err != nil || after.Size() != before.Size() {
				t.Errorf("%s was not repaired: %v", path, err)
			}
		}
	}
}
