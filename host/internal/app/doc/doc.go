// Package doc finds the pages that "playwarden doc" has besides those of Wasm plugins: built-in filters, tests and
// lookups, keywords, roles, and Python content. It only reads files, and never runs one.
package doc

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/collection"
)

// Types lists what there are pages of here, besides modules.
var Types = []string{"filter", "test", "lookup", "keyword", "role"}

// Shelf is where pages are looked for.
type Shelf struct {
	// Type is module, or one of Types.
	Type        string
	Config      *config.Config
	Collections *collection.Finder
	// CoreDir is the package of the user's ansible-core, and Dir the playbook's folder. Either may be empty.
	CoreDir, Dir string
	// First has the folders of -M or -r.
	First []string
	// EntryPoint limits a role's page to one.
	EntryPoint string
}

// Page is all that is known of one thing.
type Page struct {
	Type, Name, Origin string
	// Data is in the layout of ansible-doc's JSON.
	Data *value.Map
}

// Entry is a line of a list.
type Entry struct {
	Name, Origin, Summary string
	// Data, if set, stands for the summary in JSON.
	Data *value.Map
}

// Find returns nil if there is no such page.
func (s Shelf) Find(name string) (*Page, error) {
	switch s.Type {
	case "keyword":
		return keywordPage(name), nil
	case "role":
		return s.rolePage(name)
	}
	if page := builtinPage(s.Type, name); page != nil && s.OwnFile(name) == "" {
		return page, nil
	}
	return s.pythonPage(name)
}

// List returns what there is, or only what some namespaces or collections have. Of two entries with one name, the first counts.
func (s Shelf) List(only []string) []Entry {
	var all []Entry
	switch s.Type {
	case "keyword":
		return keywordEntries()
	case "role":
		all = s.roleEntries(only)
	default:
		all = slices.Concat(builtinEntries(s.Type), s.pythonEntries(only))
	}
	return slices.DeleteFunc(all, func(e Entry) bool { return !Within(e.Name, only) })
}
