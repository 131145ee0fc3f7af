// Package pluginname shortens qualified names, for the engine and the built-in plugins alike. It is apart from fqcn,
// whose regular expression the plugins that every run compiles must not carry.
package pluginname

import "strings"

// The two collections that ansible-core itself stands for. Legacy also covers a project's own plugin folders.
const (
	Builtin = "ansible.builtin"
	Legacy  = "ansible.legacy"
)

// Short drops ansible.builtin or ansible.legacy from a name. Names in other collections stay whole, so that
// acme.web.copy is never taken for copy.
func Short(name string) string {
	if short, ok := strings.CutPrefix(name, Builtin+"."); ok {
		return short
	}
	return strings.TrimPrefix(name, Legacy+".")
}

// Last returns what follows the last dot, whatever the collection.
func Last(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
