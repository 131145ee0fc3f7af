package pluginbuild

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// fileAttributes is the name under which any manifest can include the options mode, owner and group.
const fileAttributes = "file_attributes"

// fileModules are what the SDKs hand those options over to.
var fileModules = []string{"ansible.builtin.file", "ansible.builtin.copy"}

func fileAttributeOptions() []any {
	return []any{
		value.MapOf("name", "mode", "type", "raw", "description", "The permissions, as quoted octal digits ('0644') or in chmod's symbolic form (u=rw,go=r)."),
		value.MapOf("name", "owner", "description", "The owning user, by name or number."),
		value.MapOf("name", "group", "description", "The owning group, by name or number."),
	}
}

// includesFileAttributes reports whether a plugin's own list of options has them, before its includes are expanded.
func includesFileAttributes(document any) bool {
	fields, _ := document.(*value.Map)
	entries, _ := value.Seq(fields.Value("options"))
	return slices.ContainsFunc(entries, func(entry any) bool {
		option, _ := entry.(*value.Map)
		return option.Value("include") == fileAttributes
	})
}
