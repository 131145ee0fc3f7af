package grant

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
)

// placeholders has the capabilities that a plugin on the controller gets only for the files and hosts that a grant
// names, and what stands for such a name in a hint.
var placeholders = map[abi.Capability]string{abi.CapRead: "/PATH", abi.CapNetwork: "HOST"}

// Named returns the paths or hosts that s names for a capability, even if it also grants that whole.
func (s Set) Named(kind abi.Capability) []string {
	var named []string
	for _, g := range s {
		if g.Kind == kind && g.Only != "" {
			named = append(named, g.Only)
		}
	}
	return named
}

// Unnamed returns, each with a placeholder, the grants that plugins can have only narrowed, and that s does not narrow.
func (s Set) Unnamed(plugins ...abi.Plugin) Set {
	var unnamed Set
	for _, p := range plugins {
		for _, capability := range p.Capabilities {
			if kinds.Of(p.Kind).OnController && placeholders[capability] != "" && s.Named(capability) == nil {
				unnamed = unnamed.With(Grant{capability, placeholders[capability]})
			}
		}
	}
	return unnamed
}

// Completed returns s with all else that plugins need, for a hint. It may hold placeholders.
func (s Set) Completed(plugins ...abi.Plugin) Set {
	s = s.With(s.Unnamed(plugins...)...)
	return s.With(s.Lacks(Asked(plugins...))...)
}
