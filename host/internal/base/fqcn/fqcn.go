// Package fqcn takes apart fully qualified collection names, such as ansible.builtin.copy or acme.web.site.
package fqcn

import (
	"regexp"

	"github.com/playwarden/playwarden/internal/pluginname"
)

// The two collections that ansible-core itself stands for.
const (
	Builtin = pluginname.Builtin
	Legacy  = pluginname.Legacy
)

var qualified = regexp.MustCompile(`^(\w+\.\w+)\.([\w.-]+)$`)

// Split cuts a full name into the collection's name and the rest, which may hold more dots. Any other name is all rest.
func Split(name string) (collection, rest string, ok bool) {
	m := qualified.FindStringSubmatch(name)
	if m == nil {
		return "", name, false
	}
	return m[1], m[2], true
}

// Short drops ansible.builtin or ansible.legacy from a name, and no other collection.
func Short(name string) string { return pluginname.Short(name) }

// Last returns what follows the last dot, whatever the collection.
func Last(name string) string { return pluginname.Last(name) }
