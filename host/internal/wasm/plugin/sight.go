package plugin

import (
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

// Sight is what a strategy is told of each host.
type Sight struct {
	Variables []string
	// Groups may hold wildcards.
	Groups []string
}

// SightOf returns what a strategy's manifest names, and what its options do. Each of those is a name or a list of them.
func SightOf(spec *abi.StrategySpec, options *value.Map) Sight {
	named := func(fixed, from []string) []string {
		names := slices.Clone(fixed)
		for _, option := range from {
			items, isList := value.Seq(options.Value(option))
			if !isList {
				items = []any{options.Value(option)}
			}
			for _, item := range items {
				if name := value.StrOrEmpty(item); name != "" && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
		return names
	}
	return Sight{named(spec.Variables, spec.VariablesFrom), named(spec.Groups, spec.GroupsFrom)}
}

// SeesGroup reports whether the strategy is told who is in a group.
func (s Sight) SeesGroup(name string) bool {
	return slices.ContainsFunc(s.Groups, func(pattern string) bool { return pyre.Fnmatch(name, pattern) })
}
