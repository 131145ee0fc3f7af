// Package gowasm tidies the WebAssembly that Go's compiler emits, so that it compiles and runs faster.
//
// Go must be able to leave a function at any call and to enter it there again. So it cuts each function into
// segments, numbers them with a program counter, and makes every jump set that counter and pass through one table at
// the function's head. It also works out addresses in 64 bits, so that each needs a bounds check of its own.
//
//	segments.go   recovers the segments and their jumps
//	aborts.go     lets the checks for nil share one call
//	loops.go      finds the loops, and who enters them
//	emit.go       writes the jumps as plain branches
//	addresses.go  lets the accesses to a stack frame share a bounds check
//
// A function of another shape is left as it is. This runs when a plugin is built, on the author's own code, so the
// sandbox does not depend on it.
package gowasm

import (
	"embed"
	"go/version"
	"io/fs"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// testedReleases are the releases of Go whose own tests have passed after Tidy. It knows where the runtime re-enters
// a function, and another release may do that elsewhere, so that a tidied program would go wrong without a sign.
var testedReleases = []string{"go1.26"}

// Tested reports whether Tidy may be used on the output of a toolchain, which is named as by "go env GOVERSION".
// Release candidates, builds from source and toolchains with experiments are not the releases that were tested.
func Tested(toolchain string) bool {
	release := version.Lang(toolchain)
	patch, isRelease := strings.CutPrefix(toolchain, release+".")
	return isRelease && slices.Contains(testedReleases, release) && strings.Trim(patch, "0123456789") == ""
}

// Tidy returns a Go program that does what file does, if its toolchain is Tested.
func Tidy(file []byte) ([]byte, error) {
	module, err := wasmfile.Parse(file)
	if err != nil {
		return nil, err
	}
	if file, err = module.EditFunctions(tidy); err != nil {
		return nil, err
	}
	if module, err = wasmfile.Parse(file); err != nil {
		return nil, err
	}
	return module.JoinData()
}

func tidy(f *wasmfile.Function) {
	if f.Signature != wasmfile.I32(1, 1) || !matches(f.Code, loadSP...) {
		return
	}
	if body := cut(f.Code[len(loadSP):]); body != nil {
		body.shareAborts(f)
		f.Code = body.emit()
	}
	f.Code = shareChecks(f, simplify(f.Code))
}

//go:embed gowasm.go opcodes.go segments.go aborts.go loops.go emit.go addresses.go
var sources embed.FS

// Revision returns a text that changes whenever Tidy does.
func Revision() string {
	var all []byte
	names, _ := fs.Glob(sources, "*") // Embedded files can always be read.
	for _, name := range names {
		source, _ := sources.ReadFile(name)
		all = append(all, source...)
	}
	return string(all)
}
