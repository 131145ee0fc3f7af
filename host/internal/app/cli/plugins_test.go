package cli_test

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host"
	"github.com/playwarden/playwarden/host/internal/action/statements"
	"github.com/playwarden/playwarden/host/internal/app/scaffold"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmtest"
	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestMain(m *testing.M) { testcmd.Main(m, host.Main, nil) }

// TestPluginScripts runs the scripts about strangers' plugins that need no toolchain.
func TestPluginScripts(t *testing.T) {
	params := testcmd.Scripts("testdata")
	params.Cmds = map[string]func(*testscript.TestScript, bool, []string){"wasm": writeWasm, "wasicommand": writeCommand}
	testscript.Run(t, params)
}

// writeWasm is the command "wasm FILE PLUGINS [IMPORT]", where PLUGINS is the JSON between the brackets of the manifest's
// list. As a module, the file says "stranger". As a callback, it prints its events to standard error. As a strategy, it
// does nothing. IMPORT is the name of a function that it needs of the engine.
func writeWasm(ts *testscript.TestScript, _ bool, args []string) {
	const result, buffer, localGet = `{"msg": "stranger"}`, 1024, 0x20
	file := wasmtest.Plugin(wasmtest.Const(0, int32(len(result))), wasmtest.Call(wasmtest.Output))
	file.Data = result
	echo := wasmtest.Seq(wasmtest.Const(abi.Stderr, buffer, buffer), wasmtest.Op(localGet, 0), wasmtest.Call(wasmtest.Read), wasmtest.Call(wasmtest.Print))
	file.Funcs = append(file.Funcs,
		wasmtest.Func{Name: abi.KindCallback.Entry(), Params: 1, Code: echo}, wasmtest.Func{Name: abi.KindStrategy.Entry(), Params: 1})
	if len(args) > 2 {
		file.Funcs[wasmtest.StepOrder].Name = args[2]
	}
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	manifest := `{"abi": 1, "plugins": [` + args[1] + `]}`
	ts.Check(os.WriteFile(path, wasmfile.AppendCustom(file.Bytes(), abi.ManifestSection, []byte(manifest)), 0o600))
}

// writeCommand is the command "wasicommand FILE HEX", which writes a WASI command with these instructions.
func writeCommand(ts *testscript.TestScript, _ bool, args []string) {
	code, err := hex.DecodeString(args[1])
	ts.Check(err)
	file := wasmtest.File{Pages: 1, Funcs: []wasmtest.Func{{Name: "_start", Code: code}}}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), file.Bytes(), 0o600))
}

func TestEveryStatementIsReserved(t *testing.T) {
	for _, name := range statements.Names() {
		if !kinds.Of(abi.KindModule).Reserves(name) {
			t.Errorf("a Wasm module could take the name of the statement %s", name)
		}
	}
}

func TestEveryKindHasItsTemplates(t *testing.T) {
	for _, kind := range kinds.Names() {
		dir := filepath.Join(t.TempDir(), "mine")
		if err := scaffold.New(kind, "c", dir); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"main.c", "mine.plugin.yml", "mine.test.yml"} {
			if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
				t.Errorf("a new %s: %v", kind, err)
			}
		}
	}
}
