package fqcn

import "testing"

func TestNames(t *testing.T) {
	for _, c := range []struct{ name, collection, rest, short, last string }{
		{"copy", "", "copy", "copy", "copy"},
		{"ansible.builtin.copy", Builtin, "copy", "copy", "copy"},
		{"ansible.legacy.copy", Legacy, "copy", "copy", "copy"},
		{"acme.web.sub.copy", "acme.web", "sub.copy", "acme.web.sub.copy", "copy"},
		{"geerlingguy.java", "", "geerlingguy.java", "geerlingguy.java", "java"},
		{"roles/a.b.c", "", "roles/a.b.c", "roles/a.b.c", "c"},
	} {
		collection, rest, ok := Split(c.name)
		if collection != c.collection || rest != c.rest || ok != (c.collection != "") || Short(c.name) != c.short || Last(c.name) != c.last {
			t.Errorf("%s: got %q, %q, %v, %q and %q", c.name, collection, rest, ok, Short(c.name), Last(c.name))
		}
	}
}
