// Package fqcn takes apart fully qualified collection names, such as ansible.builtin.copy or acme.web.site.
package fqcn

import (
	"regexp"
	"strings"
)

// The two collections that ansible-core itself stands for. Legacy also covers a project's own plugin folders.
const (
	Builtin = "ansible.builtin"
	Legacy  = "ansible.legacy"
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
