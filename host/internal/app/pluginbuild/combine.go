package pluginbuild

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/playwarden/playwarden/host/internal/wasm/builtin/index"
)

const combinedFile = "combined.wasm"

// combinedParts are the files that most playbooks need all of. Together they are half the size, since each has Go's
// runtime, and the modules have most of their libraries in common.
var combinedParts = []string{"core.wasm", "modules-commands.wasm", "modules-facts.wasm", "modules-files.wasm"}

// planCombined returns nil unless the repository has all the parts.
func planCombined(binaries []*binary) *binary {
	combined := &binary{Entry: index.Entry{File: combinedFile, Parts: combinedParts}, platform: wasip1}
	for _, name := range combinedParts {
		i := slices.IndexFunc(binaries, func(b *binary) bool { return b.File == name && b.err == nil })
		if i < 0 {
			return nil
		}
		combined.parts = append(combined.parts, binaries[i])
		combined.Sources = sum([]byte(combined.Sources + binaries[i].Sources))
	}
	return combined
}

// mainClause also finds main_test, since Go wants the tests in a folder to agree with the rest.
var mainClause = regexp.MustCompile(`(?m)^package main`)

// compileCombined builds one program that imports the parts. A main package cannot be imported, so Go is shown an
// overlay in which they have another name. They register their plugins as they are initialised.
func compileCombined(ctx context.Context, root string, parts []*binary) ([]byte, error) {
	root, err := filepath.Abs(root)
	if err == nil {
		root, err = filepath.EvalSymlinks(root) // The overlay's paths must be those that Go sees.
	}
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	main := []byte("package main\n\n")
	for _, part := range parts {
		main = fmt.Appendf(main, "import _ %q\n", part.importPath)
		paths, err := filesEnding(filepath.Join(root, part.dir), ".go")
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			source, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			files[path] = mainClause.ReplaceAll(source, []byte("package part"))
		}
	}
	const mainFolder = pluginsFolder + "/combined"
	files[filepath.Join(root, mainFolder, "main.go")] = append(main, "\nfunc main() {}\n"...)

	scratch, err := os.MkdirTemp("", "playwarden-overlay-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	overlay, err := writeOverlay(scratch, files)
	if err != nil {
		return nil, err
	}
	wasm, err := wasip1.build(ctx, root, "-overlay", overlay, "./"+mainFolder)
	if err != nil {
		return nil, err
	}
	return tidyGo(ctx, root, wasm)
}

// writeOverlay writes files into dir, and returns the argument for "go build -overlay" that shows them at their paths.
func writeOverlay(dir string, files map[string][]byte) (string, error) {
	replace := map[string]string{}
	for path, content := range files {
		replace[path] = filepath.Join(dir, fmt.Sprint(len(replace), ".go"))
		if err := os.WriteFile(replace[path], content, fileMode); err != nil {
			return "", err
		}
	}
	data, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return "", err
	}
	overlay := filepath.Join(dir, "overlay.json")
	return overlay, os.WriteFile(overlay, data, fileMode)
}
