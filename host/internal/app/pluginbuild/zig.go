package pluginbuild

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// The targets. On the first, std.debug.print, std.time and std.crypto.random work.
const zigWASI, zigBare = "wasm32-wasi", "wasm32-freestanding"

// zigTarget keeps an older SDK off WASI. It declares WASI's functions by itself, and std would trap on calling them.
func zigTarget(dir string) string {
	source, _ := os.ReadFile(filepath.Join(dir, CarriedSDK, "engine.zig")) // A program with no SDK may do the same.
	if bytes.Contains(source, []byte("std.os.wasi")) {
		return zigWASI
	}
	return zigBare
}

func compileZig(ctx context.Context, dir string) ([]byte, error) {
	zig, target := tool{program: "zig", install: "install Zig from https://ziglang.org/download/"}, zigTarget(dir)
	wasm, err := zig.produce(ctx, dir, func(output string) []string {
		return []string{"build-exe", "main.zig", "-target", target, "-OReleaseSafe", "-fno-entry", "-rdynamic", "-femit-bin=" + output}
	})
	if err != nil && target == zigBare && strings.Contains(err.Error(), "std/posix.zig") {
		return nil, diag.At(diag.In(dir), err).WithHint("with the SDK, std.debug.print, std.time and std.crypto.random work%s", newerSDK)
	}
	if err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return nil, err
	}
	module, err := wasmfile.Parse(wasm)
	if err != nil {
		return nil, err
	}
	// Zig cannot map the paths in its DWARF as clang does, and stripping that would cost a trap its source line.
	return module.OnlyLines(func(path string) string { return portableZigPath(path, resolved, absolute) })
}

// portableZigPath returns a source's path without what differs from one machine or folder to the next. The plugin's
// folder may have several spellings.
func portableZigPath(path string, spellings ...string) string {
	if filepath.IsLocal(path) {
		return filepath.Clean(path)
	}
	for _, folder := range spellings {
		if own, ok := strings.CutPrefix(path, folder+"/"); ok {
			return own
		}
	}
	// The rest is Zig's own, which a trap's message leaves out by this folder's name.
	return "/zig/std/" + filepath.Base(path)
}
