package gowasm

import (
	"bytes"
	"crypto/rand"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

var packages = flag.String("packages", "./testdata/flows", `the packages whose own tests to run tidied, such as "runtime sync encoding/json"`)

func TestTidiedProgramsPassTheirTests(t *testing.T) {
	testneed.Program(t, "go")
	for _, pkg := range strings.Fields(*packages) {
		t.Run(pkg, func(t *testing.T) {
			binary := filepath.Join(t.TempDir(), "test.wasm")
			goTool(t, "test", "-c", "-vet=off", "-o", binary, pkg)
			file, err := os.ReadFile(binary)
			if err == nil {
				file, err = Tidy(file)
			}
			if err != nil {
				t.Fatal(err)
			}
			if left := tablesIn(t, file); left > 0 {
				t.Errorf("%d functions still jump through a table: has Go's compiler changed their shape?", left)
			}
			run(t, file, goTool(t, "list", "-f", "{{.Dir}}", pkg))
		})
	}
}

func goTool(t *testing.T, args ...string) string {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.TrimSpace(string(out))
}

func tablesIn(t *testing.T, file []byte) (count int) {
	module, err := wasmfile.Parse(file)
	if err == nil {
		_, err = module.EditFunctions(func(f *wasmfile.Function) {
			if matches(f.Code, loadSP...) && slices.ContainsFunc(f.Code, func(i instruction) bool { return i.Op == opBrTable }) {
				count++
			}
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return count
}

func run(t *testing.T, file []byte, dir string) {
	runtime := wazero.NewRuntime(t.Context())
	defer runtime.Close(t.Context())
	wasi_snapshot_preview1.MustInstantiate(t.Context(), runtime)
	var out bytes.Buffer
	config := wazero.NewModuleConfig().WithArgs("test", "-test.short").WithStdout(&out).WithStderr(&out).WithEnv("PWD", dir).
		WithSysNanotime().WithSysWalltime().WithSysNanosleep().WithRandSource(rand.Reader).
		WithFSConfig(wazero.NewFSConfig().WithReadOnlyDirMount("/", "/").WithDirMount(t.TempDir(), "/tmp"))
	if _, err := runtime.InstantiateWithConfig(t.Context(), file, config); err != nil || !strings.Contains(out.String(), "PASS") {
		t.Errorf("%v\n%s", err, &out)
	}
}

func TestOtherShapesAreLeftAlone(t *testing.T) {
	head := []instruction{opening(opLoop), opening(opBlock), getPC, {Op: opBrTable, Rest: []byte{0, 0}}, op(opEnd)}
	tail := []instruction{op(opEnd), op(opUnreachable), op(opEnd)}
	for name, test := range map[string]struct {
		code []instruction
		cut  bool
	}{
		"a jump":                   {[]instruction{with(opI32Const, 0), setPC, with(opBr, 0)}, true},
		"a computed jump":          {[]instruction{getSP, setPC, with(opBr, 0)}, false},
		"a reading of the counter": {[]instruction{getPC, op(opDrop)}, false},
		"a branch out":             {[]instruction{with(opI32Const, 0), with(opBr, 1)}, false},
		"a segment too many":       {[]instruction{op(opEnd)}, false},
	} {
		if got := cut(slices.Concat(head, test.code, tail)) != nil; got != test.cut {
			t.Errorf("%s: cut is %v", name, got)
		}
	}
}
