// Package plugin finds strategies, modules and callbacks by name, among the built-in ones and in folders, and says
// what each may do.
package plugin

import (
	"context"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/sandbox"
)

// Plugin is one plugin of a Wasm file. A registry returns the same pointer for each of its names.
type Plugin struct {
	Spec    *abi.Plugin
	Builtin bool
	// Path is the plugin's file. For a built-in one it is only a name.
	Path string
	// Collection is the collection whose folder holds the file, if any.
	Collection string

	program *sandbox.Program
}

// Name returns the name in the manifest, which is the one that the plugin's own code goes by.
func (p *Plugin) Name() string { return p.Spec.Name }

// FullName returns the name with its collection, if it has one.
func (p *Plugin) FullName() string {
	if p.Collection == "" {
		return p.Spec.Name
	}
	return p.Collection + "." + lastPart(p.Spec.Name)
}

// Allowed reports whether the plugin has a capability. It has those that its manifest asks for.
func (p *Plugin) Allowed(c abi.Capability) bool { return slices.Contains(p.Spec.Capabilities, c) }

// Warm loads the plugin's file from the cache in the background, so that Start has less to wait for.
func (p *Plugin) Warm() { p.program.Warm() }

// Start returns an instance with fresh state, which the caller must close.
func (p *Plugin) Start(ctx context.Context, imports sandbox.Imports) (*sandbox.Instance, error) {
	return p.program.Start(ctx, p.Spec.Kind, p.FullName(), imports)
}
