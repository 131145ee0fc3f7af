// Package quickjs makes a plugin of a script, by linking it and some glue into the QuickJS of npm's quickjs-wasi.
//
// The file's _initialize runs the script, so the sandbox's snapshot has it parsed. The script and the glue meet in the
// global object __playwarden, which sdk/javascript/glue.ts describes. Authors keep their copy of the SDK while this
// program moves on, so that object only grows.
package quickjs

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// The npm package, and the version of it that new plugins get.
const (
	Package = "quickjs-wasi"
	Version = "3.11.1"
)

// testedBuilds holds the SHA-256 of each quickjs.wasm that the glue is known to fit. It relies on what the package does
// not promise: how values are packed, the C functions' parameters, the size of the stack and the end of the first heap.
var testedBuilds = []string{
	"620dec23ff7e306113f6c5512f7db94aa1539700a4c5e6e8fe6c2290457d33e8", // 3.11.1
}

// ErrUntested is for a quickjs.wasm that is not among the tested ones.
var ErrUntested = errors.New("this is not a build of QuickJS that Playwarden can link")

// Script is a bundle of the SDK and an author's files.
type Script struct {
	Code      []byte    `json:"-"`
	SourceMap SourceMap `json:"sourceMap"`
	// IntegerOptions names the options whose type is number, but whose value may not fit one, under "KIND NAME".
	IntegerOptions map[string][]string `json:"integerOptions"`
}

// SourceMap is as much of a source map as it takes to find a file and a line.
type SourceMap struct {
	Sources  []string `json:"sources"`
	Mappings string   `json:"mappings"`
}

// preamble runs before the script. Its crash reports a script that QuickJS cannot parse, and so has no SDK to do that.
const preamble = `Object.assign(__playwarden, %s, {
  crash(error) { this.log(this.encode("panic: " + error + "\n")); this.exit(1); },
});`

// Link returns a Wasm file with an entry for each kind, and no manifest.
func Link(interpreter []byte, script Script, kinds []abi.Kind) ([]byte, error) {
	if !slices.Contains(testedBuilds, fmt.Sprintf("%x", sha256.Sum256(interpreter))) {
		return nil, ErrUntested
	}
	module, err := wasmfile.Parse(interpreter)
	if err != nil {
		return nil, err
	}
	linker, err := module.NewLinker()
	if err != nil {
		return nil, err
	}
	settings, err := json.Marshal(script)
	if err != nil {
		return nil, err
	}
	g := newGlue(linker, module.Imports)
	g.addInitialize(fmt.Sprintf(preamble, settings), string(script.Code))
	for _, kind := range kinds {
		g.addEntry(kind)
	}
	edit := g.addStops()
	if g.err != nil {
		return nil, g.err
	}
	return linker.Link(edit)
}
