package inventory

import (
	"errors"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// Wasm has a sandboxed inventory plugin read the file at path, which holds document, and returns what a script would
// print for it. The document is raw, and t resolves it.
type Wasm func(path string, document *value.Map, t *templar.Templar) (*value.Map, error)

// IsBuiltin reports whether a name is that of one of Ansible's own inventory plugins.
func IsBuiltin(plugin string) bool { return isBuiltin(plugin) }

// wasm returns nil and no error if a name means no Wasm plugin.
func (s *source) wasm(name string, pos diag.Pos) (Wasm, error) {
	if s.Wasm == nil {
		return nil, nil
	}
	read, err := s.Wasm(name)
	if err != nil {
		return nil, refusal{diag.At(pos, err)}
	}
	return read, nil
}

// readAsWasm reads the source with an entry of enable_plugins, and reports whether that is a Wasm plugin which has
// the last word. Such a plugin reads only the files that name it, so a built-in one of its name still gets the others.
func (s *source) readAsWasm(name string) (settled bool, err error) {
	read, err := s.wasm(name, diag.In(s.path))
	if read == nil && err == nil {
		return false, nil
	}
	document, _ := s.document() // What is no YAML names no plugin.
	named, _ := document.Value("plugin").(string)
	own := fqcn.Last(named) == fqcn.Last(name)
	switch {
	case err != nil && (own || isBuiltin(name)):
		return true, err
	case own:
		return true, s.readWasm(read, document)
	}
	return !isBuiltin(name), errOtherFormat
}

// readWasm adds what a plugin lists, and then applies the source's compose, groups and keyed_groups to those hosts.
func (s *source) readWasm(read Wasm, document *value.Map) error {
	if s.Passed != nil {
		return errors.New("it needs an inventory plugin, and a check runs none")
	}
	listing, err := read(s.path, document, s.Templar.For(templar.MapScope(s.ExtraVars)))
	if errors.Is(err, templar.ErrRefused) {
		return refusal{diag.At(document.ValuePos("plugin"), err)}
	} else if err != nil {
		return diag.At(document.ValuePos("plugin"), err)
	}
	if err := s.addListing(listing); err != nil {
		return err
	}
	return s.constructFor(s.listed, document)
}
