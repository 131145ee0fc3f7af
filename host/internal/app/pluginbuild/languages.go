package pluginbuild

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/host/internal/app/pluginbuild/gowasm"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// CarriedSDK is the folder in which a plugin's own folder carries its SDK.
const CarriedSDK = "playwarden"

// newerSDK ends a hint about something that the first SDKs lacked.
const newerSDK = "; an older SDK must first be replaced with the " + CarriedSDK + "/ of a new scaffold"

type language struct {
	// marker is a pattern for the file that shows a folder to be in this language.
	marker string
	// sdkFile, if set, must be in the carried SDK too.
	sdkFile string
	compile func(ctx context.Context, dir string) ([]byte, error)
	// registering says how a program gets the entry for a kind of plugin.
	registering string
}

const registeringScripts = `register each plugin at the top level, with a function from "./playwarden"`

// languages has C last, since a program in another language may have C files too.
var languages = []language{
	{"*.go", "", compileGo, "a plugin imports the SDK's package for its kind, and registers itself in init()"},
	{"Cargo.toml", "", compileRust, "list each plugin in playwarden::modules!, strategies!, callbacks!, filters!, tests!, lookups! or inventories!"},
	{"main.zig", "", compileZig, "register each plugin in a comptime block, with register from the SDK's module, strategy, callback or function"},
	{"main.ts", scriptStart, compileTypeScript, registeringScripts},
	{"main.js", scriptStart, compileJavaScript, registeringScripts},
	{"main.ts", "", compileAssemblyScript, `export the entry for each kind, as in: export { playwarden_module_v1 } from "./playwarden/module"`},
	{"*.c", "", compileC, "register each plugin with PW_MODULE, PW_STRATEGY, PW_CALLBACK, PW_FILTER, PW_TEST, PW_LOOKUP or PW_INVENTORY"},
}

func languageOf(dir string) (language, error) {
	var markers []string
	for _, lang := range languages {
		if lang.isIn(dir) {
			return lang, nil
		}
		if lang.sdkFile == "" {
			markers = append(markers, lang.marker)
		}
	}
	return language{}, diag.Errorf(diag.In(dir), "this folder has no program: none of %s, nor main.js with its SDK in %s/", strings.Join(markers, ", "), CarriedSDK).
		WithHint("for another language, build with its own tools and add the manifest as docs/abi.md describes")
}

func (l language) isIn(dir string) bool {
	found, _ := fs.Glob(os.DirFS(dir), l.marker)
	if len(found) == 0 || l.sdkFile == "" {
		return len(found) > 0
	}
	_, err := os.Stat(filepath.Join(dir, CarriedSDK, l.sdkFile))
	return err == nil
}

func compileGo(ctx context.Context, dir string) ([]byte, error) {
	wasm, err := wasip1.build(ctx, dir)
	if err != nil {
		return nil, err
	}
	return tidyGo(ctx, dir, wasm)
}

// tidyGo tidies a program that was built in dir, if that is safe for the toolchain there.
func tidyGo(ctx context.Context, dir string, wasm []byte) ([]byte, error) {
	toolchain, err := wasip1.toolchain(ctx, dir)
	if err != nil {
		return nil, err
	}
	if !gowasm.Tested(toolchain) {
		return wasm, nil
	}
	return gowasm.Tidy(wasm)
}

func compileC(ctx context.Context, dir string) ([]byte, error) {
	clang := tool{
		program: "clang",
		install: "on Debian or Ubuntu, install clang, lld, wasi-libc and libclang-rt-dev-wasm32; " +
			"elsewhere, unpack https://github.com/WebAssembly/wasi-sdk and set WASI_SDK_PATH to its folder",
		lacks: []string{
			"wasm-ld\" doesn't exist", "posix_spawn failed", "crt1-reactor.o", "libclang_rt.builtins", "No available targets",
			"'stdlib.h' file not found", "'bits/libc-header-start.h' file not found",
		},
	}
	if root := os.Getenv("WASI_SDK_PATH"); root != "" {
		clang.program = filepath.Join(root, "bin", "clang")
	}
	args := []string{"--target=wasm32-wasi", "-mexec-model=reactor", "-gline-tables-only", "-fdebug-compilation-dir=.", "-Wall",
		// Given a plain -O2, clang also runs any wasm-opt that it finds, which moves the code away from its lines.
		"-Xclang", "-O2",
		// With the stack first, one that overflows traps, and does not overwrite the data.
		"-Wl,--stack-first,-z,stack-size=1048576"}
	for _, pattern := range []string{"*.c", CarriedSDK + "/*.c"} {
		sources, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, source := range sources {
			args = append(args, "./"+source)
		}
	}
	return clang.produce(ctx, dir, func(output string) []string { return append(args, "-o", output) })
}
