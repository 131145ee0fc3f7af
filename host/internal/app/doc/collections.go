package doc

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/collection"
)

// Within reports whether a full name lies in one of some namespaces or collections. If there are none, all do.
func Within(name string, only []string) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(owner string) bool { return strings.HasPrefix(name, owner+".") })
}

// Installed returns the copy of each installed collection that playbooks get.
func (s Shelf) Installed(only []string) (all []*collection.Collection) {
	paths := s.Collections.Paths()
	if s.CoreDir != "" && config.CollectionsScanSysPath.Get(s.Config) {
		paths = append(paths, filepath.Dir(s.CoreDir))
	}
	for _, path := range paths {
		for _, installed := range layout.Collections(layout.CollectionsIn(path)) {
			if c := s.Collections.Find(installed.Name); c != nil && Within(c.Name+".", only) && !slices.Contains(all, c) {
				all = append(all, c)
			}
		}
	}
	return all
}

func child(m *value.Map, key string) *value.Map {
	inner, _ := m.Value(key).(*value.Map)
	return inner
}

// texts returns a list, for which one item may stand.
func texts(v any) (all []string) {
	items, ok := value.Seq(v)
	if !ok && v != nil {
		items = []any{v}
	}
	for _, item := range items {
		all = append(all, value.Str(item))
	}
	return all
}
