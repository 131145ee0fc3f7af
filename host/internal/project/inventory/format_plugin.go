package inventory

import (
	"path/filepath"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// plugins holds what a file may name under its key plugin.
var plugins = map[string]func(*source, *value.Map) error{
	"constructed": (*source).construct,
	"generator":   (*source).generate,
}

func pluginOf(document *value.Map) (string, error) {
	name := value.Str(document.Value("plugin"))
	if plugins[fqcn.Short(name)] == nil {
		return "", refusal{diag.Errorf(document.ValuePos("plugin"), "the inventory plugin %s is not supported", name).
			WithHint("if it is a Wasm or Python plugin, install its collection, or put it in inventory_plugins beside the playbook")}
	}
	return fqcn.Short(name), nil
}

// readPluginFile reads a file that names the plugin only, or any plugin if only is empty.
func (s *source) readPluginFile(only string) error {
	extensions := []string{".yml", ".yaml"}
	if only != "" {
		extensions = append([]string{"", ".config"}, config.YAMLFilenameExtensions.Get(s.Config)...)
	}
	if !slices.Contains(extensions, filepath.Ext(s.path)) {
		return errOtherFormat
	}
	document, err := s.document()
	if err != nil {
		return err
	}
	named, ok := document.Value("plugin").(string)
	if !ok {
		return errOtherFormat
	}
	if read, err := s.wasm(named, document.ValuePos("plugin")); err != nil {
		return err
	} else if read != nil && only != "" {
		return errOtherFormat
	} else if read != nil {
		return s.readWasm(read, document)
	}
	if read, err := s.foreign(named, document.ValuePos("plugin")); err != nil {
		return err
	} else if read != nil && only != "" {
		return errOtherFormat
	} else if read != nil {
		return s.readForeign(read, "ansible.builtin.auto", document)
	}
	name, err := pluginOf(document)
	if err != nil {
		return err
	}
	if only != "" && name != only {
		return errOtherFormat
	}
	return plugins[name](s, document)
}

// fields reads the typed options of a mapping, and keeps the first error.
type fields struct {
	*value.Map
	err *error
}

func (f fields) wrongType(key, want string) {
	if *f.err == nil {
		*f.err = diag.Errorf(f.ValuePos(key), "%s must be %s", key, want)
	}
}

func (f fields) flag(key string, fallback bool) bool {
	if f.Value(key) == nil {
		return fallback
	}
	b, ok := value.Boolean(f.Value(key))
	if !ok {
		f.wrongType(key, "true or false")
	}
	return b
}

func (f fields) text(key, fallback string) string {
	if f.Value(key) == nil {
		return fallback
	}
	return value.Str(f.Value(key))
}

func (f fields) mapping(key string) fields {
	m, ok := asMapping(f.Value(key))
	if !ok {
		f.wrongType(key, "a mapping")
	}
	return fields{m, f.err}
}

func (f fields) list(key string) []any {
	items, ok := value.Seq(f.Value(key))
	if !ok && f.Value(key) != nil {
		f.wrongType(key, "a list")
	}
	return items
}

func (f fields) mappings(key string) []fields {
	var all []fields
	for _, item := range f.list(key) {
		m, ok := item.(*value.Map)
		if !ok {
			f.wrongType(key, "a list of mappings")
		}
		all = append(all, fields{m, f.err})
	}
	return all
}
