package modcall

import (
	"context"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/turns"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
)

// takeTurn waits until no other call edits what this one does, and returns the function that ends its turn.
func (s *callState) takeTurn(ctx context.Context) (end func(), err error) {
	var paths []string
	// A second turn could wait for a call that is waiting for the first.
	if !s.Check && !s.hasTurn {
		paths = s.editedPaths()
		s.hasTurn = len(paths) > 0
	}
	return turns.Take(ctx, turns.Edit{Target: s.Target, Delegated: s.Delegated, Env: s.Env, Paths: paths})
}

// editedPaths fills in the manifest's edits with the call's arguments.
func (s *callState) editedPaths() (paths []string) {
	module := s.Plugin.Spec.Module
	if module.Edits == nil && !s.Plugin.Builtin && (s.Plugin.Allowed(abi.CapWrite) || module.DiffMode) {
		return []string{turns.Everything}
	}
	for _, pattern := range module.Edits {
		paths = append(paths, manifest.EditedPaths(pattern, s.optionValues)...)
	}
	return paths
}

// optionValues returns an option's value, or the items of a list, as text.
func (s *callState) optionValues(name string) (texts []string) {
	v := s.valid.Args.Value(name)
	items, isList := value.Seq(v)
	if !isList {
		items = []any{v}
	}
	for _, item := range items {
		if item != nil && item != "" {
			texts = append(texts, value.Str(item))
		}
	}
	return texts
}
