package plugin

import (
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
)

const (
	builtinPrefix = fqcn.Builtin + "."
	legacyPrefix  = fqcn.Legacy + "."
)

// isEnginesName reports whether a name is under a prefix that no plugin's file can claim.
func isEnginesName(name string) bool {
	return strings.HasPrefix(name, builtinPrefix) || strings.HasPrefix(name, legacyPrefix)
}

// spellings returns the names that a plugin answers to: its name and aliases, and the last part of each. A short
// alias also counts in the collection of a full name.
func spellings(name string, aliases []string) []string {
	collection := strings.TrimSuffix(name, fqcn.Last(name))
	all := []string{name, fqcn.Last(name)}
	for _, alias := range aliases {
		all = append(all, alias, fqcn.Last(alias))
		if alias == fqcn.Last(alias) {
			all = append(all, collection+alias)
		}
	}
	return all
}
