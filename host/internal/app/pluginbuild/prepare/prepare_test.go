package prepare

import (
	"bytes"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/pieces"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
	w "github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmtest"
)

func TestLayOut(t *testing.T) {
	const text = heading + "used by a\n\tlarge-a\n\tsecond-a\nused by a b\n\tlarge-ab\nused by a b c\n\tmost\n" +
		"used by a b c d default\n\tall\nused by b\n\tsmall-b\nused by c\n\tlarge-c\nused by default\n\tprinting\n"
	profile := ParseProfile(text)
	if profile.String() != text {
		t.Errorf("it was written as %q", profile)
	}
	var functions []wasmfile.FunctionInfo
	for name := range strings.FieldsSeq("all new large-a most small-b large-new large-ab printing later large-c second-a") {
		functions = append(functions, wasmfile.FunctionInfo{Name: name, Size: 1 + pieceSize*strings.Count(name, "large")})
	}
	want := Layout{PieceOf: []int{0, 4, 1, 0, 2, 4, 2, 0, 5, 3, 1}, Needs: map[string][]int{"a": {1, 2}, "b": {2}, "c": {3}}}
	if got := profile.LayOut(functions); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// withSetUp returns a file whose function 0 is random_get, and 1 an import of the engine.
func withSetUp(code ...w.Code) []byte {
	return w.File{Pages: 1, Globals: 1, Data: "data", Funcs: []w.Func{
		{Module: "wasi_snapshot_preview1", Name: "random_get", Params: 2, Results: 1},
		{Module: "playwarden", Name: "read", Params: 2, Results: 1},
		{Name: "_initialize", Code: w.Seq(code...)},
	}}.Bytes()
}

func TestTheArchiveHasWhatTheSetUpLeft(t *testing.T) {
	file := withSetUp(w.Const(1), w.MemoryGrow, w.SetGlobal(0), w.Const(4, '!'), w.Store)
	stored, err := Archive(t.Context(), file, Profile{}.LayOut)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := pieces.Open(bytes.NewReader(stored))
	if err != nil {
		t.Fatal(err)
	}
	memory, err := io.ReadAll(archive.Memory())
	if err != nil || len(memory) != 2*wasmfile.PageSize || string(bytes.TrimRight(memory, "\x00")) != "data!" {
		t.Errorf("got %d bytes of memory, %v", len(memory), err)
	}
	if globals := slices.Collect(maps.Values(archive.Globals)); !slices.Equal(globals, []uint64{1}) {
		t.Errorf("got the globals %v", globals)
	}
}

func TestASetUpThatWouldKeepSomethingOfItsMomentIsRefused(t *testing.T) {
	for want, file := range map[string][]byte{
		"more random bytes":      withSetUp(w.Const(8, runtimeSeed+1), w.Call(0), w.Drop),
		`uses the import "read"`: withSetUp(w.Const(0, 0), w.Call(1), w.Drop),
	} {
		if _, err := Archive(t.Context(), file, Profile{}.LayOut); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
