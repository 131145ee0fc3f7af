package plugin

import (
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/filters"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/lookups"
)

var nativeFilters = sync.OnceValue(func() jinja.Library { return filters.New(filters.Options{}) })

// IsNative reports whether a name means a built-in plugin that is part of the engine, and so is in no registry.
func IsNative(kind abi.Kind, name string) (found bool) {
	switch kind {
	case abi.KindFilter:
		_, found = nativeFilters().Filter(name)
	case abi.KindTest:
		_, found = nativeFilters().Test(name)
	case abi.KindLookup:
		_, found = lookups.New(lookups.Options{}).Lookup(name)
	case abi.KindInventory:
		found = inventory.IsBuiltin(name)
	}
	return found
}

// isBuiltinName reports whether any built-in plugin answers to a name.
func isBuiltinName(kind abi.Kind, name string) bool {
	return builtinNames()[key{kind, name}] || IsNative(kind, name)
}

// hasBuiltin is isBuiltinName from the registry's own index.
func (r *Registry) hasBuiltin(kind abi.Kind, name string) bool {
	return r.builtins[key{kind, name}] != nil || IsNative(kind, name)
}
