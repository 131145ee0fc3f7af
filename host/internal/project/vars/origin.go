package vars

import (
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// Origin implements templar.TracedScope, by the place where the strongest definition of a variable stands.
func (s *Scope) Origin(name string) templar.Origin {
	store := s.play.store
	stored, _ := store.storedOrigins.Load(name)
	origin, _ := stored.(templar.Origin)
	if store.Files == nil || !store.Files.AnyEncrypted() {
		return origin
	}
	for i, layer := range s.layers {
		v, ok := layer.Get(name)
		if !ok {
			continue
		}
		pos := layer.KeyPos(name)
		if store.merge {
			v = merged(v, name, s.layers[i+1:])
		}
		// A merged mapping has several places, and one that include_vars has named has none but those of its keys.
		if store.inVault(pos) || (store.merge || !pos.Known() && layer == s.state.included) && store.holdsVaulted(v) {
			return templar.Vaulted
		}
		if pos.Known() {
			return origin
		}
		break
	}
	return max(origin, templar.Learned)
}

// NoteStored implements templar.TracedScope. What it notes holds for that name on every host, and for good.
func (s *Scope) NoteStored(name string, origin templar.Origin) {
	store := s.play.store
	switch {
	case origin == templar.Vaulted:
		store.storedOrigins.Store(name, origin)
	case store.Files != nil && store.Files.AnyEncrypted():
		// A stored variable has the place of its task, which says nothing of its value.
		store.storedOrigins.LoadOrStore(name, templar.Learned)
	}
}

func (s *Store) inVault(pos diag.Pos) bool { return pos.Known() && s.Files.WasEncrypted(pos.File.Path) }

// holdsVaulted reports whether a mapping has a key that stands in a vault, at any depth.
func (s *Store) holdsVaulted(v any) bool {
	entries, _ := v.(*value.Map)
	for key, item := range entries.All() {
		if s.inVault(entries.KeyPos(key)) || s.holdsVaulted(item) {
			return true
		}
	}
	return false
}
