// Package prepare does ahead of time what a run would else do to the built-in plugins before it could use them, and cuts
// them so that it compiles little more than it runs.
//
//	initialise.go  runs the program's set-up, and keeps the state that this leaves
//	profile.go     says which functions each plugin usually runs
//	layout.go      shares the functions out among the pieces
package prepare

import (
	"context"
	"embed"
	"io/fs"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/pieces"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// Archive returns a Wasm file, whose functions must have names, in the form of package pieces.
func Archive(ctx context.Context, file []byte, layOut func([]wasmfile.FunctionInfo) Layout) ([]byte, error) {
	module, err := wasmfile.Parse(file)
	if err != nil {
		return nil, err
	}
	functions, err := module.Functions()
	if err != nil {
		return nil, err
	}
	code, err := module.Rewrite()
	if err != nil {
		return nil, err
	}
	memory, globals, err := initialise(ctx, code)
	if err != nil {
		return nil, err
	}
	if module, err = wasmfile.Parse(code.Code); err != nil {
		return nil, err
	}
	layout := layOut(functions)
	split, err := module.Split(layout.PieceOf)
	if err != nil {
		return nil, err
	}
	return pieces.Write(pieces.Contents{Globals: globals, Needs: layout.Needs}, split, memory)
}

//go:embed prepare.go initialise.go profile.go layout.go
var sources embed.FS

// Revision returns a text that changes whenever Archive does.
func Revision() string {
	all := []byte(wasmfile.Revision() + wasmfile.SplitRevision + pieces.Revision)
	names, _ := fs.Glob(sources, "*") // Embedded files can always be read.
	for _, name := range names {
		source, _ := sources.ReadFile(name)
		all = append(all, source...)
	}
	return string(all)
}
