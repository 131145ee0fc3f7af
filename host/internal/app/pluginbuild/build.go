// Package pluginbuild makes plugins from their sources: one folder for `playwarden plugin build`, and all the
// binaries that ship inside Playwarden for `go generate`.
package pluginbuild

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

const fileMode = 0o644

// Build compiles the program in dir, adds the manifest that its *.plugin.yml files make, and writes the result
// there under the folder's own name, as NAME.wasm. It returns that file's path.
func Build(ctx context.Context, dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	wasm, err := Compile(ctx, dir)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, filepath.Base(absolute)+".wasm")
	return path, atomicfile.Write(path, wasm, fileMode)
}

// Compile returns the Wasm file that Build would write.
func Compile(ctx context.Context, dir string) ([]byte, error) {
	m, err := LoadManifest(dir)
	if err != nil {
		return nil, err
	}
	lang, err := languageOf(dir)
	if err != nil {
		return nil, err
	}
	wasm, err := lang.compile(ctx, dir)
	if err != nil {
		return nil, err
	}
	if err := sandbox.CheckCode(wasm); err != nil {
		return nil, diag.At(diag.In(dir), err)
	}
	section, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	wasm = wasmfile.AppendCustom(wasm, abi.ManifestSection, section)
	if _, err := manifest.Verify(wasm); err != nil {
		return nil, diag.Errorf(diag.In(dir), "the program does not match its manifest: %w", err).
			WithHint("%s", lang.registering)
	}
	return wasm, nil
}

// filesEnding returns the sorted paths of a folder's files with that ending.
func filesEnding(dir, ending string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ending) && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, err
}
