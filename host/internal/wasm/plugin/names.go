package plugin

import "strings"

const (
	builtinPrefix = "ansible.builtin."
	legacyPrefix  = "ansible.legacy."
)

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// spellings returns the names that a plugin answers to: its name and aliases, and the last part of each. A short
// alias also counts in the collection of a full name.
func spellings(name string, aliases []string) []string {
	collection := strings.TrimSuffix(name, lastPart(name))
	all := []string{name, lastPart(name)}
	for _, alias := range aliases {
		all = append(all, alias, lastPart(alias))
		if alias == lastPart(alias) {
			all = append(all, collection+alias)
		}
	}
	return all
}
