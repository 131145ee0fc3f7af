// Package plugin finds plugins by kind and name, among the built-in ones and in folders, and says what each may do.
package plugin

import (
	"context"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// Plugin is one plugin of a Wasm file. A registry returns the same pointer for each name that it may use.
type Plugin struct {
	Spec    *abi.Plugin
	Builtin bool
	// Path is the plugin's file. For a built-in one it is only a name.
	Path string
	// Collection is the collection whose folder holds the file, if any.
	Collection string
	// Command says that it is a plain WASI command, which gets only its arguments.
	Command bool

	program *sandbox.Program
	// siblings are all the plugins of its file.
	siblings []abi.Plugin
	// trust is a function, since a lock file may be read after the plugin was found.
	trust func() trust
	// bundle is "role" or "collection" if the file came inside one.
	bundle string
	// unlistedName is the built-in's name by which the plugin was found, if the lock file does not list that.
	unlistedName string
	// tooNew is why this version cannot run the file.
	tooNew error
}

func (p *Plugin) kind() *kinds.Kind { return kinds.Of(p.Spec.Kind) }

// Name returns the name in the manifest, which is the one that the plugin's own code goes by.
func (p *Plugin) Name() string { return p.Spec.Name }

// FullName returns the name with its collection, if it has one.
func (p *Plugin) FullName() string {
	if p.Collection == "" {
		return p.Spec.Name
	}
	return p.Collection + "." + fqcn.Last(p.Spec.Name)
}

// Warm loads the plugin's code in the background, so that Start has less to wait for.
func (p *Plugin) Warm() {
	if p.tooNew == nil {
		p.program.Warm(p.FullName())
	}
}

// Start returns an instance with fresh state, which the caller must close.
func (p *Plugin) Start(ctx context.Context, imports sandbox.Imports) (*sandbox.Instance, error) {
	if err := p.Refusal(diag.Pos{}); err != nil {
		return nil, err
	}
	return p.program.Start(ctx, p.Spec.Kind, p.FullName(), only(p.kind().Imports, imports))
}

// only leaves out the imports that are not named, so that a plugin which calls one fails.
func only(names []string, imports sandbox.Imports) sandbox.Imports {
	if !slices.Contains(names, abi.ImportCall) {
		imports.Call = nil
	}
	if !slices.Contains(names, abi.ImportPrint) {
		imports.Print = nil
	}
	if !slices.Contains(names, abi.ImportStepOrder) {
		imports.StepOrder = nil
	}
	return imports
}
