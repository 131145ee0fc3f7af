package pluginbuild

import (
	"context"
	"os"
	"path/filepath"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// hostGlobals are what AssemblyScript's standard library leaves to a JavaScript host, and the SDK stands in for.
var hostGlobals = []string{"console", "Date", "performance"}

func compileAssemblyScript(ctx context.Context, dir string) ([]byte, error) {
	asc := npmTool(dir, "asc", npmInstall+", or npm install --global assemblyscript")
	args := []string{"main.ts", "--optimize", "--exportStart", "_initialize",
		"--use", "abort=" + CarriedSDK + "/engine/abort", "--use", "seed=" + CarriedSDK + "/engine/seed"}
	if _, err := os.Stat(filepath.Join(dir, CarriedSDK, "globals.ts")); err == nil {
		for _, name := range hostGlobals {
			args = append(args, "--use", name+"="+CarriedSDK+"/globals/"+name)
		}
	}
	wasm, err := asc.produce(ctx, dir, func(output string) []string { return append(args, "--outFile", output) })
	if err != nil {
		return nil, err
	}
	return wasm, checkHostImports(dir, wasm)
}

func checkHostImports(dir string, wasm []byte) error {
	module, err := wasmfile.Parse(wasm)
	if err != nil {
		return err
	}
	for _, wanted := range module.Imports {
		if wanted.Module == "env" {
			return diag.Errorf(diag.In(dir), "%s needs a JavaScript host", wanted.Name).
				WithHint("the SDK has console, Date.now, performance.now and Math.random%s", newerSDK)
		}
	}
	return nil
}
