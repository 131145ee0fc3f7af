package pluginbuild

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/app/pluginbuild/optiontypes"
	"github.com/playwarden/playwarden/host/internal/app/pluginbuild/quickjs"
	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

const (
	// scriptStart is the file of the JavaScript SDK that runs before the author's.
	scriptStart = "start.ts"
	npmInstall  = "install Node.js, then run npm install in this folder"
)

// npmTool returns the command that npm has installed for the folder, or else the one on PATH.
func npmTool(dir, name, install string) tool {
	if local := findInNodeModules(dir, filepath.Join(".bin", name)); local != "" {
		name = local
	}
	return tool{program: name, install: install}
}

// findInNodeModules returns a file's absolute path, or "". Like Node.js, it looks in dir and in each folder above.
func findInNodeModules(dir, file string) string {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return ""
	}
	for previous := ""; dir != previous; previous, dir = dir, filepath.Dir(dir) {
		path := filepath.Join(dir, "node_modules", file)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// DeclareOptions writes the types of the options into the folder of a plugin in JavaScript or TypeScript, and returns
// the manifest that they come from.
func DeclareOptions(dir string) (*abi.Manifest, error) {
	m, err := LoadManifest(dir)
	if err != nil {
		return nil, err
	}
	path, declarations := filepath.Join(dir, optiontypes.FileName), optiontypes.Declarations(m)
	if old, _ := os.ReadFile(path); bytes.Equal(old, declarations) {
		return m, nil
	}
	return m, atomicfile.Write(path, declarations, fileMode)
}

func compileJavaScript(ctx context.Context, dir string) ([]byte, error) {
	m, err := DeclareOptions(dir)
	if err != nil {
		return nil, err
	}
	return compileScript(ctx, dir, "main.js", m)
}

func compileTypeScript(ctx context.Context, dir string) ([]byte, error) {
	m, err := DeclareOptions(dir)
	if err != nil {
		return nil, err
	}
	// esbuild only strips types, and would let fetch or a misspelt option through.
	_, err = npmTool(dir, "tsc", npmInstall).run(ctx, dir, "--project", ".", "--noEmit", "--pretty", "false")
	if err != nil {
		return nil, err
	}
	return compileScript(ctx, dir, "main.ts", m)
}

func compileScript(ctx context.Context, dir, main string, m *abi.Manifest) ([]byte, error) {
	esbuild := npmTool(dir, "esbuild", npmInstall)
	script, err := bundle(ctx, esbuild, dir, main)
	if err != nil {
		return nil, err
	}
	script.IntegerOptions = optiontypes.Integers(m)
	var kinds []abi.Kind
	for _, p := range m.Plugins {
		if !slices.Contains(kinds, p.Kind) {
			kinds = append(kinds, p.Kind)
		}
	}

	path := findQuickJS(dir, esbuild)
	if path == "" {
		return nil, diag.Errorf(diag.In(dir), "building this takes the npm package %s, which was not found", quickjs.Package).WithHint(npmInstall)
	}
	wasm, err := linkQuickJS(path, script, kinds)
	if err != nil {
		return nil, diag.At(diag.In(path), err).WithHint("in the plugin's folder, run: npm install --save-exact %s@%s", quickjs.Package, quickjs.Version)
	}
	return wasm, nil
}

// findQuickJS returns the path of the folder's own, or else of one that was installed along with esbuild, or "".
func findQuickJS(dir string, esbuild tool) string {
	file := filepath.Join(quickjs.Package, "quickjs.wasm")
	if path := findInNodeModules(dir, file); path != "" {
		return path
	}
	program, err := exec.LookPath(esbuild.program)
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return ""
	}
	return findInNodeModules(filepath.Dir(program), file)
}

func linkQuickJS(path string, script quickjs.Script, kinds []abi.Kind) ([]byte, error) {
	interpreter, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	wasm, err := quickjs.Link(interpreter, script, kinds)
	if err != nil {
		return nil, err
	}
	// The package's licence asks that its notice goes with each copy.
	notice, err := os.ReadFile(filepath.Join(filepath.Dir(path), "LICENSE"))
	return wasmfile.AppendCustom(wasm, quickjs.Package+".license", notice), err
}

// bundle makes one script of the SDK, the main file and all that they import.
func bundle(ctx context.Context, esbuild tool, dir, main string) (quickjs.Script, error) {
	esbuild.stdin = fmt.Sprintf("import %q; import %q;", "./"+CarriedSDK+"/"+scriptStart, "./"+main)
	esbuild.lacks = []string{"Could not resolve"}
	esbuild.install = npmInstall + ". A plugin can import its own files and pure packages, but no module of Node.js"
	printed, err := esbuild.run(ctx, dir, "--bundle", "--format=iife", "--target=es2024",
		// What a package offers a web worker needs neither Node.js nor a page.
		"--platform=browser", "--conditions=worker,module",
		// Paths are then the same wherever the folder lies, and wherever its links lead.
		"--preserve-symlinks",
		"--sourcemap=inline", "--sources-content=false", "--color=false", "--log-level=error",
		"--log-override:import-is-undefined=error", "--log-override:call-import-namespace=error")
	if err != nil {
		return quickjs.Script{}, err
	}
	const comment = "//# sourceMappingURL=data:application/json;base64,"
	at := bytes.LastIndex(printed, []byte(comment))
	if at < 0 {
		return quickjs.Script{}, diag.Errorf(diag.In(dir), "esbuild made no source map").WithHint(npmInstall)
	}
	script := quickjs.Script{Code: printed[:at]}
	sourceMap := base64.NewDecoder(base64.StdEncoding, bytes.NewReader(printed[at+len(comment):]))
	err = json.NewDecoder(sourceMap).Decode(&script.SourceMap)
	return script, err
}
